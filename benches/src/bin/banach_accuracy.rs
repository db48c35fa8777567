//! Where p near 1 beats a tuned RBF SVM and a tuned p = 2, and where it only ties.
//!
//! Every figure is the mean test accuracy over five seeds, with parameters chosen on a validation
//! set. Any arguments are data files, which are scaled and split 2 : 1 : 1 in place of the generators.

use std::path::Path;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rkbs_data::Reader;
use rkbs_data::generate::Generator;
use rkbs_kernel::kernels::Rbf;
use rkbs_kernel::space::AnySpace;
use rkbs_kernel::{Points, Result};
use rkbs_solver::{BanachSvc, Class, Classifier, Scaler, Scaling, Svc};

const SEEDS: u64 = 5;

/// Rows to train on, to choose parameters on, and to test on.
type Split<L> = [(Points, Vec<L>); 3];

/// The values of sigma and of C to choose from.
type Grid<'a> = (&'a [f64], &'a [f64]);

fn accuracy<L: Class>(model: &Classifier<L>, (x, y): &(Points, Vec<L>)) -> Result<f64> {
    let right = model.predict(x)?.iter().zip(y).filter(|pair| pair.0 == pair.1).count();
    Ok(100.0 * right as f64 / y.len() as f64)
}

/// The mean accuracy in a space, or without one that of the RBF kernel.
fn tuned<L: Class>(splits: &[Split<L>], spec: Option<&str>, (sigmas, costs): Grid) -> Result<f64> {
    let (space, mut mean) = (spec.map(str::parse::<AnySpace>).transpose()?, 0.0);
    for ([(x, y), validation, test], seed) in splits.iter().zip(0..) {
        let mut best = (0.0, None);
        for (&sigma, &c) in sigmas.iter().flat_map(|sigma| costs.iter().map(move |c| (sigma, c))) {
            let model = match space.clone() {
                Some(space) => {
                    BanachSvc::new(space.with_scale(sigma)?).c(c).seed(seed).fit(x, y)?
                }
                None => Svc::new(Rbf::with_sigma(sigma)).c(c).fit(x, y)?,
            };
            let score = accuracy(&model, validation)?;
            if score > best.0 {
                best = (score, Some(model));
            }
        }
        mean += best.1.map_or(Ok(0.0), |model| accuracy(&model, test))? / splits.len() as f64;
    }
    Ok(mean)
}

fn generated() -> Result<()> {
    let rings = Generator::rings().radii(&[1.0, 2.0, 3.0, 4.0]).noise(0.22);
    let noisy = rings.clone().noise_columns(8).noise_spread(1.9);
    let grid: Grid = (&[0.2, 0.3, 0.45, 0.6, 1.0, 2.0, 4.0], &[0.3, 1.0, 3.0, 10.0, 100.0]);
    println!("{:<28}{:>10}{:>12}{:>9}", "data", "tuned RBF", "tuned p = 2", "p = 1.1");
    for (name, generator, keys, sigma) in [
        ("checkerboard", Generator::checkerboard(), "", 0.3),
        ("rings with noise columns", noisy, ",order=2", 0.6),
        ("rings", rings, "", 0.6),
    ] {
        let draw = |rows, seed| generator.clone().rows(rows).seed(seed).generate();
        let split = |seed| Ok([draw(400, seed)?, draw(1000, 100 + seed)?, draw(4000, 200 + seed)?]);
        let splits = (0..SEEDS).map(split).collect::<Result<Vec<_>>>()?;
        let [hilbert, banach] = [2.0, 1.1].map(|p| format!("rbf:p={p},nodes=1024{keys}"));
        let (kernel, hilbert) =
            (tuned(&splits, None, grid)?, tuned(&splits, Some(&hilbert), grid)?);
        let banach = tuned(&splits, Some(&banach), (&[sigma], &[0.3]))?;
        println!("{name:<28}{kernel:>10.1}{hilbert:>12.1}{banach:>9.1}");
    }
    Ok(())
}

fn table(path: &str) -> Result<()> {
    let data = Reader::new().read(Path::new(path))?;
    let (x, y) = (data.points().to_dense(), data.class_labels()?);
    let split = |seed| {
        let mut rows = Vec::from_iter(0..y.len());
        rows.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
        let (train, rest) = rows.split_at(y.len() / 2);
        let (validation, test) = rest.split_at(rest.len() / 2);
        let scaler = Scaler::fit(Scaling::Standard, &x.select(train)?)?;
        let part = |rows: &[usize]| -> Result<_> {
            let labels = Vec::from_iter(rows.iter().map(|&row| y[row].clone()));
            Ok((scaler.transform(&x.select(rows)?)?, labels))
        };
        Ok([part(train)?, part(validation)?, part(test)?])
    };
    let splits = (0..SEEDS).map(split).collect::<Result<Vec<_>>>()?;
    let sigmas = [0.5, 1.0, 2.0].map(|share| share * (x.features() as f64).sqrt());
    let grid: Grid = (&sigmas, &[0.3, 3.0, 30.0]);
    let (kernel, banach) = (tuned(&splits, None, grid)?, tuned(&splits, Some("rbf:p=1.2"), grid)?);
    println!("{path:<32} tuned RBF {kernel:.1}  tuned p = 1.2 {banach:.1}");
    Ok(())
}

fn main() -> Result<()> {
    match std::env::args().len() {
        ..2 => generated(),
        _ => std::env::args().skip(1).try_for_each(|path| table(&path)),
    }
}
