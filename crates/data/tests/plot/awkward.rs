//! Odd data, odd text and failures.

use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rkbs_data::generate::Generator;
use rkbs_data::plot::{
    Axis, Dots, Field, Figure, HeatMap, Lift, Lines, Plot, Regions, Series, View, Weights,
};
use rkbs_kernel::{ErrorKind, Points, Result, error};

use crate::{each, svg, words};

fn refusal(plot: impl Plot) -> String {
    Figure::new().panel(plot).unwrap_err().to_string()
}

/// Whether the plot is drawn. If so it must be sound, and if not its values must be past the limit.
fn survives(plot: impl Plot, as_png: bool) -> bool {
    match Figure::new().panel(plot) {
        Ok(figure) => {
            let svg = figure.to_svg().unwrap();
            let document = roxmltree::Document::parse(&svg).unwrap();
            let width: f64 = document.root_element().attribute("width").unwrap().parse().unwrap();
            assert!(
                width < 1100.0 && !svg.contains("NaN") && !svg.contains("2147483647"),
                "{}",
                words(&svg)
            );
            assert!(!as_png || figure.to_png().unwrap().starts_with(b"\x89PNG"));
            true
        }
        Err(error) => {
            assert_eq!(error.kind(), ErrorKind::Limit, "{error}");
            false
        }
    }
}

#[test]
fn degenerate_values_give_a_picture_or_name_the_limit() -> Result<()> {
    let finite = [
        0.0,
        1.0,
        -1.0,
        1.0 + f64::EPSILON,
        0.1,
        5e-324,
        1e-300,
        -1e-160,
        1e-285,
        1e15,
        1e15 + 200.0,
        -1e99,
        1e100,
        f64::MAX,
    ];
    let (mut drawn, seeds) = (0, 60);
    for seed in 0..seeds {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let (rows, features, png) =
            (rng.random_range(1..6), rng.random_range(1..5), seed % 20 == 0);
        let mut pool: Vec<f64> = finite.sample(&mut rng, 1 + seed as usize % 3).copied().collect();
        let mut draw = |pool: &[f64], count| {
            (0..count).map(|_| *pool.choose(&mut rng).unwrap()).collect::<Vec<_>>()
        };
        let x = Points::from_vec(draw(&pool, rows * features), features)?;
        let lifted = Points::from_vec(draw(&pool, rows * 3), 3)?;
        let weights: Vec<_> = draw(&pool, rows).iter().map(|weight| weight.abs()).collect();
        pool.extend([f64::NAN, f64::NEG_INFINITY]);
        let (u, v, y) = (draw(&pool, rows), draw(&pool, rows), Vec::from_iter(0..rows));
        let score = |p: &rkbs_kernel::Point| if p.get(0) > x.row(0).get(0) { u[0] } else { v[0] };
        let axis = || if seed % 2 == 0 { Axis::new("a") } else { Axis::new("a").log() };
        let regions = Regions::new(&x, &y).view(if seed % 2 == 0 {
            View::new()
        } else {
            View::new().divisors([])
        });
        let outcomes = [
            survives(
                regions.predict(each(|p| usize::from(p.get(0) > 0.0))).margins(each(score)),
                png,
            ),
            survives(Field::new("f", each(score)).targets(&x, &u), png),
            survives(Field::new("f", each(score)).signed().sample("a", &x), false),
            survives(Lift::new(&lifted, &y).plane([1.0, 0.0, -1.0], 0.0), png),
            survives(Weights::new("w", &x, &weights), false),
            survives(
                Lines::new(axis(), axis())
                    .series(Series::new("s", &u, &v).band(&u, &v))
                    .level("r", v[0]),
                png,
            ),
            survives(Dots::new(axis()).dot("a", u[0], v[0]).reference("r", v[0]), false),
            survives(HeatMap::new("h", &u).columns("c", &weights), false),
        ];
        drawn += outcomes.iter().filter(|&&outcome| outcome).count() as u64;
    }
    assert!(drawn > 6 * seeds, "{drawn}");
    Ok(())
}

#[test]
fn text_stays_text_and_keeps_its_ends() {
    let x = Points::from_rows(&[[0.0, 1.0], [1.0, 0.0], [2.0, 2.0]]).unwrap();
    let long = format!("start{}end", "W".repeat(1_000_000));
    let labels = ["</text><script>&", "a\0b\x1b[0m\u{ffff}\u{202e}\nc", &long];
    let plot = || {
        Regions::new(&x, &labels)
            .title(r#"x opacity="1" 名"#)
            .view(View::new().names(&[&long, &long]))
    };
    let svg = svg(plot());
    let words = words(&svg);
    for expected in [labels[0], "a�b�[0m�� c", "startWW", "W…W", "WWend", r#"x opacity="1" 名"#]
    {
        assert!(words.contains(expected), "{words}");
    }
    assert!(
        !svg.contains("<script") && svg.len() < 20_000 && survives(plot().subtitle(&long), true)
    );
}

#[test]
fn thinning_keeps_rare_classes_and_peaks() -> Result<()> {
    let (x, mut y) = Generator::moons().rows(100_000).generate()?;
    y[77_777] = 4242;
    assert!(words(&svg(Regions::new(&x, &y))).contains("4242 2,001 of 100,000 points"));

    let x = Vec::from_iter((0..100_000).map(f64::from));
    let line = |y: &[f64]| {
        svg(Lines::new(Axis::new("x"), Axis::new("y").include(1.0)).series(Series::new("", &x, y)))
    };
    let mut y = vec![0.0; x.len()];
    let flat = line(&y);
    y[77_777] = 1.0;
    assert!(line(&y) != flat && words(&flat).contains("of 100,000 points"));
    Ok(())
}

#[test]
fn fewer_very_long_vectors_are_drawn() -> Result<()> {
    let (x, y) = Generator::moons().rows(500).noise_columns(9998).generate()?;
    let words = words(&svg(Regions::new(&x, &y).view(View::new().columns(0, 1))));
    assert!(words.contains("Two of 10,000 features are shown. 400 of 500 points"), "{words}");
    Ok(())
}

#[test]
fn mistakes_are_refused_by_name() -> Result<()> {
    let (x, y) = Generator::moons().rows(1001).generate()?;
    let (regions, none) = (|| Regions::new(&x, &y), x.select(&[])?);
    let chart = || Lines::new(Axis::new("x"), Axis::new("y"));
    let (line, _) = Generator::rippled().generate()?;
    let cases = [
        (refusal(Regions::new(&x, &y[..5])), "5 labels for 1001 points"),
        (refusal(Regions::new(&none, &y[..0])), "no points"),
        (refusal(Regions::new(&x, &Vec::from_iter(0..1001))), "1000 classes"),
        (refusal(regions().support(&[1001])), "support vector 1001"),
        (refusal(regions().view(View::new().columns(0, 2))), "feature 2"),
        (refusal(regions().view(View::new().columns(1, 1))), "against itself"),
        (refusal(regions().predict(|_| Ok(vec![1]))), "gave 1 values"),
        (refusal(regions().margins(|_| Err(error!(Model, "my own words")))), "my own words"),
        (refusal(Lift::new(&x, &y)), "3 features"),
        (refusal(Field::new("f", each(|_| 0.0))), "needs a sample"),
        (refusal(Field::new("f", each(|_| 0.0)).sample("a", &x).sample("b", &line)), "1 features"),
        (refusal(Weights::new("w", &x, &[-1.0; 1001])), "weight 0 is -1"),
        (refusal(chart()), "needs a series"),
        (
            refusal(chart().series(Series::new("s", &[1.0], &[1.0]).band(&[], &[2.0]))),
            "0 values for 1",
        ),
        (refusal(HeatMap::new("h", &[1.0; 3]).columns("c", &[1.0, 2.0])), "3 values"),
        (refusal(HeatMap::new("h", &[1.0]).best(1)), "best cell"),
        (Figure::new().to_png().unwrap_err().to_string(), "no panel"),
    ];
    for (message, expected) in cases {
        assert!(message.contains(expected), "{message}");
    }
    Ok(())
}

#[test]
fn the_extension_picks_the_format_and_a_failure_spoils_nothing() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = |name: &str| folder.path().join(name);
    let figure = Figure::new().panel(Dots::new(Axis::new("a")).dot("b", 1.0, 0.1))?;
    figure.save(path("a.PNG"))?;
    figure.save(path("a.svg"))?;
    assert!(Figure::new().save(path("a.svg")).is_err());
    assert!(std::fs::read(path("a.PNG"))?.starts_with(b"\x89PNG"));
    assert_eq!(std::fs::read_to_string(path("a.svg"))?, figure.to_svg()?);
    assert!(figure.save(path("a.jpg")).unwrap_err().to_string().contains(".png or .svg"));
    assert!(figure.save(path("absent/a.svg")).unwrap_err().to_string().contains("absent"));
    assert_eq!(std::fs::read_dir(folder.path())?.count(), 2);
    Ok(())
}

#[test]
fn a_line_that_turns_back_stays_in_its_place() -> Result<()> {
    let x = Vec::from_iter((0..400).map(f64::from));
    let y = Vec::from_iter(x.iter().map(|x| x % 2.0));
    let chart = Lines::new(Axis::new("x"), Axis::new("y").include(-1.0).include(2.0));
    let png = Figure::new().panel(chart.series(Series::new("", &x, &y)))?.to_png()?;
    let mut reader = png::Decoder::new(std::io::Cursor::new(png)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let line = reader.next_frame(&mut pixels).unwrap().line_size;
    let is_blue = |row: &&[u8]| row.chunks(3).any(|pixel| pixel == [0, 114, 178]);
    // The line covers one of the 3.3 units of an axis that is 800 pixels long.
    assert!(pixels.chunks(line).filter(is_blue).count().abs_diff(242) < 6);
    Ok(())
}

#[test]
fn every_range_has_round_ticks() {
    let (linear, log) = (|| Axis::new("x"), || Axis::new("x").log());
    for (axis, x, ticks) in [
        (linear(), [-1.0, 1.0], "-1 -0.5 0 0.5 1"),
        (linear(), [0.0, 4e-30], "1e-30 2e-30 3e-30"),
        (linear(), [1e6, 1e6 + 4.0], "1000001 1000002 1000003"),
        (log(), [2.0, 8.0], "2 3 4 5 6 7 8"),
        (log(), [1.25, 16.0], "2 5 10"),
        (log(), [1e-300, 1e300], "1e-200 1e-100 1 1e100 1e200"),
    ] {
        let words = words(&svg(Lines::new(axis, Axis::new("y")).series(Series::new(
            "",
            &x,
            &x.map(|_| 7.0),
        ))));
        assert!(words.contains(ticks), "{words}");
    }
}
