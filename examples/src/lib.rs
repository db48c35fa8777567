//! What the examples share: held-out accuracy, a picture of a classifier, and where to save it.

use std::fmt;
use std::path::{Path, PathBuf};

use rkbs::data::Generator;
use rkbs::plot::{Figure, Regions};
use rkbs::selection::Confusion;
use rkbs::{Classifier, Points, Result};

/// A classifier of generated data, whose labels are −1 and +1.
pub type Model = Classifier<i32>;

/// The mean and standard deviation of accuracy over several seeds, in percent.
#[derive(Clone, Copy, Debug)]
pub struct Accuracy {
    /// The mean.
    pub mean: f64,
    /// The standard deviation.
    pub spread: f64,
}

impl Accuracy {
    /// Trains on the samples of the first `seeds` seeds, and tests each model on fresh points.
    pub fn measure(
        data: &Generator,
        seeds: u64,
        fit: impl Fn(&Points, &[i32]) -> Result<Model>,
    ) -> Result<Self> {
        let runs = (0..seeds).map(|seed| held_out(data, seed, &fit)).collect::<Result<Vec<_>>>()?;
        let count = runs.len() as f64;
        let mean = runs.iter().sum::<f64>() / count;
        let squares: f64 = runs.iter().map(|run| (run - mean).powi(2)).sum();
        Ok(Self { mean, spread: (squares / (count - 1.0)).sqrt() })
    }
}

impl fmt::Display for Accuracy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{:.1}% ± {:.1}", self.mean, self.spread))
    }
}

/// Trains on the sample of one seed, and gives the percentage right among 2,000 fresh points.
pub fn held_out(
    data: &Generator,
    seed: u64,
    fit: impl Fn(&Points, &[i32]) -> Result<Model>,
) -> Result<f64> {
    let (x, y) = data.clone().seed(seed).generate()?;
    let (x_test, y_test) = data.clone().seed(seed + 1000).rows(2000).generate()?;
    Ok(100.0 * Confusion::new(&y_test, &fit(&x, &y)?.predict(&x_test)?)?.accuracy())
}

/// Two one-column samples of `rows` rows each, from N(0, 1) and N(`shift`, 1).
pub fn normal_samples(rows: usize, shift: f64, seed: u64) -> Result<(Points, Points)> {
    // The first of this generator's two samples is standard normal.
    let (normal, _) = Generator::rippled().rows(4 * rows).seed(seed).samples()?;
    let mut first: Vec<f64> = normal.iter().map(|point| point.get(0)).collect();
    let second = first.drain(rows..).map(|value| value + shift).collect();
    Ok((Points::from_vec(first, 1)?, Points::from_vec(second, 1)?))
}

/// `count` evenly spaced values, both ends included.
pub fn steps(from: f64, to: f64, count: u32) -> Vec<f64> {
    (0..count).map(|step| from + (to - from) * f64::from(step) / f64::from(count - 1)).collect()
}

/// A panel of the training points over the model's regions.
pub fn regions<'a>(x: &'a Points, y: &'a [i32], model: &'a Model) -> Regions<'a, i32> {
    Regions::new(x, y).predict(|points| model.predict(points))
}

/// Writes the figure to the program's first argument, or else to `target/examples/NAME.png`.
pub fn save(figure: &Figure, name: &str) -> Result<()> {
    let path = match std::env::args_os().nth(1) {
        Some(path) => PathBuf::from(path),
        None => {
            let folder = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("target/examples");
            std::fs::create_dir_all(&folder)?;
            folder.join(name).with_extension("png")
        }
    };
    figure.save(&path)?;
    println!("The picture is in {}", path.display());
    Ok(())
}

#[cfg(doctest)]
mod manual {
    include!(concat!(env!("OUT_DIR"), "/manual.rs"));
}
