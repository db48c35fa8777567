//! Lines and colours lie where the model puts them.

use std::cell::Cell;

use rkbs_data::plot::{Figure, Regions, View};
use rkbs_kernel::{Points, Result};

use crate::{each, shipped, svg, words};

/// The points (0, 0) and (±3, ±3), from which a picture's coordinates can be recovered.
fn landmarks() -> Points {
    Points::from_rows(&[[0.0, 0.0], [3.0, 3.0], [-3.0, -3.0], [3.0, -3.0], [-3.0, 3.0]]).unwrap()
}

#[test]
fn the_boundary_and_margins_of_a_disc_are_circles() {
    let x = landmarks();
    let regions = Regions::new(&x, &[0; 5]).predict(each(|p| i32::from(p.squared_norm() < 4.0)));
    let svg = svg(regions.margins(each(|p| 2.0 * (2.0 - p.squared_norm().sqrt()))));
    let document = roxmltree::Document::parse(&svg).unwrap();
    let discs = document.descendants().filter(|node| node.has_tag_name("circle")).take(5);
    let discs: Vec<[f64; 2]> = discs
        .map(|node| ["cx", "cy"].map(|name| node.attribute(name).unwrap().parse().unwrap()))
        .collect();
    let centre = [0, 1].map(|k| discs.iter().map(|disc| disc[k]).sum::<f64>() / 5.0);
    let unit = discs.iter().map(|disc| disc[0] - centre[0]).fold(0.0, f64::max) / 3.0;

    for (width, radii) in [("5", &[2.0][..]), ("4", &[1.5, 2.5])] {
        let lines =
            document.descendants().filter(|node| node.attribute("stroke-width") == Some(width));
        let corners = lines.flat_map(|node| node.attribute("points").unwrap().split_whitespace());
        let found = corners.map(|corner| {
            let (x, y) = corner.split_once(',').unwrap();
            (x.parse::<f64>().unwrap() - centre[0]).hypot(y.parse::<f64>().unwrap() - centre[1])
                / unit
        });
        // What lies outside the frame is the legend's key.
        let found: Vec<_> = found.filter(|&radius| radius < 3.3).collect();
        let near = |a: f64, b: f64| (a - b).abs() < 0.008;
        assert!(found.iter().all(|&a| radii.iter().any(|&b| near(a, b))), "{found:?}");
        assert!(radii.iter().all(|&b| found.iter().filter(|&&a| near(a, b)).count() > 40));
    }
}

#[test]
fn nested_regions_cover_their_true_areas_in_a_png() -> Result<()> {
    let x = landmarks();
    let annulus = each(|p| i32::from((1.0..4.0).contains(&p.squared_norm())));
    let png = Figure::new().panel(Regions::new(&x, &[0; 5]).predict(annulus))?.to_png()?;
    let mut reader = png::Decoder::new(std::io::Cursor::new(png)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    let count = |colour: [u8; 3]| pixels.chunks(3).filter(|pixel| *pixel == colour).count() as f64;
    let (blue, orange) = (count([204, 227, 240]), count([247, 223, 204]));
    let expected = 3.0 * std::f64::consts::PI / (6.6 * 6.6);
    assert!((orange / (blue + orange) - expected).abs() < 0.006, "{orange} and {blue}");
    Ok(())
}

#[test]
fn a_model_is_asked_about_the_plane_that_is_shown() -> Result<()> {
    // These points lie on the plane z = 2x − y + 5, with a constant fourth feature.
    let rows = [[0.0, 0.0], [10.0, 1.0], [4.0, 3.0], [-2.0, 8.0]]
        .map(|[x, y]| [x, y, 2.0 * x - y + 5.0, 7.0]);
    let x = Points::from_rows(&rows)?;
    let views = [View::new(), View::new().divisors([]), View::new().columns(2, 0)];
    for (index, view) in views.into_iter().enumerate() {
        let asked = Cell::new(0);
        svg(Regions::new(&x, &[0; 4]).view(view).predict(each(|p| {
            let on_plane = if index < 2 { 2.0 * p.get(0) + 5.0 - p.get(2) } else { 3.0 };
            assert!((p.get(1) - on_plane).abs() < 1e-9 && p.get(3) == 7.0, "{p:?}");
            asked.set(asked.get() + 1);
            0
        })));
        assert!(asked.get() > 10_000);
    }
    Ok(())
}

#[test]
fn sparse_and_dense_points_give_one_picture() {
    let (dense, y, _) = shipped("wine");
    let sparse = Points::collect(dense.rows(), dense.features(), true);
    let label = |p: &rkbs_kernel::Point| y[if p.get(0) > 13.0 { 0 } else { 100 }].clone();
    let [a, b] = [&dense, &sparse].map(|x| svg(Regions::new(x, &y).predict(each(label))));
    assert!(a == b);
}

#[test]
fn sparse_points_may_have_billions_of_features() -> Result<()> {
    let indices = [0u32, 7, 1_000_000, 4_000_000_000];
    let x = Points::from_csr(&[0, 1, 2, 3, 4], &indices, &[1.0, 2.0, 3.0, 4.0], 4_000_000_001)?;
    let regions =
        Regions::new(&x, &[0, 0, 1, 1]).predict(each(|p| i32::from(p.get(4_000_000_000) > 1.0)));
    let words = words(&svg(regions));
    assert!(words.contains("4,000,000,001 unscaled") && words.contains("boundary"), "{words}");
    Ok(())
}
