//! The power of the two-sample test against the exponent q. A large q looks at the frequency where
//! two laws differ most, so it finds a faint ripple that q = 2, the usual MMD, misses.

use rkbs::data::Generator;
use rkbs::plot::{Axis, Figure, Lines, Series};
use rkbs::space::{AnySpace, Exponent};
use rkbs::two_sample::{Distance, TwoSampleTest};
use rkbs::{Points, Result};
use rkbs_examples::{normal_samples, save, steps};

const EXPONENTS: [f64; 5] = [1.25, 2.0, 4.0, 8.0, 16.0];
const ROWS: usize = 200;
const TRIALS: u64 = 200;

/// Draws two samples from a seed.
type Draw = fn(u64) -> Result<(Points, Points)>;

fn rippled(seed: u64) -> Result<(Points, Points)> {
    Generator::rippled().rows(2 * ROWS).seed(seed).samples()
}

fn space(sigma: f64, q: f64) -> Result<AnySpace> {
    AnySpace::rbf(Exponent::from_q(q)?).with_scale(sigma)
}

/// The share of trials in which the test rejects at level 0.05.
fn power(draw: Draw, space: AnySpace) -> Result<f64> {
    let mut rejections = 0;
    for seed in 0..TRIALS {
        let (a, b) = draw(seed)?;
        let test = TwoSampleTest::new(space.clone()).permutations(99).seed(seed);
        rejections += u32::from(test.run(&a, &b)?.reject());
    }
    Ok(f64::from(rejections) / TRIALS as f64)
}

/// The functions by which two exponents tell one pair of samples apart.
fn witnesses() -> Result<Lines> {
    let ((normal, ripple), x) = (rippled(0)?, steps(-3.0, 3.0, 301));
    let mut lines = Lines::new(Axis::new("x"), Axis::new("value, over its largest"));
    for q in [2.0, 16.0] {
        let witness = Distance::new(space(1.0 / 3.0, q)?).witness(&ripple, &normal)?;
        let scores = witness.scores(&Points::from_slice(&x, 1)?)?;
        let largest = scores.iter().fold(0.0, |most, score| score.abs().max(most));
        let scaled: Vec<_> = scores.iter().map(|score| score / largest).collect();
        lines = lines.series(Series::new(format!("q = {q}"), &x, &scaled));
    }
    let truth: Vec<_> = x.iter().map(|x| (6.0 * x).sin()).collect();
    Ok(lines
        .series(Series::new("the ripple, sin 6x", &x, &truth).dashed())
        .title("What the test sees")
        .subtitle("the function that best separates two samples"))
}

fn main() -> Result<()> {
    let cases: [(&str, f64, Draw); 3] = [
        ("rippled", 1.0 / 3.0, rippled),
        ("shifted by 0.25", 1.0, |seed| normal_samples(ROWS, 0.25, seed)),
        ("itself", 1.0, |seed| normal_samples(ROWS, 0.0, seed)),
    ];
    let mut lines =
        Lines::new(Axis::new("q").log(), Axis::new("share of trials rejected").include(0.0));
    println!("{:16} {EXPONENTS:5?}", "N(0, 1), at q =");
    for (name, sigma, draw) in cases {
        let powers = EXPONENTS.iter().map(|&q| power(draw, space(sigma, q)?));
        let powers = powers.collect::<Result<Vec<_>>>()?;
        println!("{name:16} {powers:5.2?}");
        let [low, high] = [-1.0, 1.0].map(|side| {
            Vec::from_iter(powers.iter().map(|p| p + side * (p * (1.0 - p) / TRIALS as f64).sqrt()))
        });
        lines = lines.series(Series::new(name, &EXPONENTS, &powers).band(&low, &high));
    }
    let lines = lines
        .level("level 0.05", 0.05)
        .title("Power against a standard normal law")
        .subtitle(format!("{ROWS} points a side, {TRIALS} trials, ± one standard error"));
    save(&Figure::new().panel(lines)?.panel(witnesses()?)?, "two_sample")
}
