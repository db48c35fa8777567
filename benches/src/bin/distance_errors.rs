//! Whether the reported error of quadrature is honest, at q = 4 against the closed form.

use rkbs_benches::normal;
use rkbs_kernel::Result;
use rkbs_kernel::space::AnySpace;
use rkbs_solver::two_sample::{Algorithm, Distance};

const FEATURES: [usize; 7] = [1, 2, 3, 4, 5, 10, 20];
const SPACES: [&str; 8] =
    ["rbf", "rbf:order=2", "laplacian", "matern", "sinc", "mgf", "mgf-gaussian", "twinpeak"];
/// A fixed number of nodes or refinement, and the seeds to try it with.
const NODES: [(Option<usize>, u64); 2] = [(None, 3), (Some(4096), 20)];

struct Trial {
    features: usize,
    /// The real and the reported relative error, or `None` if quadrature was refused.
    errors: Option<(f64, f64)>,
}

fn trials(name: &str) -> Result<[Vec<Trial>; 2]> {
    let mut trials = [Vec::new(), Vec::new()];
    for features in FEATURES {
        for (rows, scale) in [(12, 1.0), (12, (features as f64).sqrt()), (30, 0.5)] {
            let seed = (rows * features) as u64;
            let a = normal(rows, features, 0.0, 0.8, 2 * seed);
            let b = normal(rows, features, 0.6, 1.1, 2 * seed + 1);
            let space = name.parse::<AnySpace>()?.with_parameter("q", 4.0)?.with_scale(scale)?;
            // An mgf may overflow, and then there is nothing to compare with.
            let closed = Distance::new(space.clone()).algorithm(Algorithm::ClosedForm);
            let Ok(exact) = closed.between(&a, &b).map(|exact| exact.distance()) else { continue };
            for (trials, (nodes, seeds)) in trials.iter_mut().zip(NODES) {
                let space = nodes.map_or(Ok(space.clone()), |n| space.clone().with_nodes(n))?;
                let distance = Distance::new(space).algorithm(Algorithm::Quadrature);
                for _ in 0..seeds {
                    let found = distance.clone().seed(trials.len() as u64).between(&a, &b).ok();
                    let errors = found.map(|found| {
                        ((found.distance() / exact - 1.0).abs(), found.error() / exact)
                    });
                    trials.push(Trial { features, errors });
                }
            }
        }
    }
    Ok(trials)
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}

fn main() -> Result<()> {
    println!("space        nodes   trials refused covered reported/real  real at {FEATURES:?}");
    for name in SPACES {
        for (trials, (nodes, _)) in trials(name)?.iter().zip(NODES) {
            let kept = || trials.iter().filter_map(|trial| trial.errors);
            let covered = kept().filter(|(real, reported)| *real <= 3.0 * reported).count();
            print!(
                "{name:12} {:7} {:6} {:7} {:6.1}% {:13.1} ",
                nodes.map_or("refined".into(), |nodes| nodes.to_string()),
                trials.len(),
                trials.len() - kept().count(),
                100.0 * covered as f64 / kept().count() as f64,
                median(kept().map(|(real, reported)| reported / real)),
            );
            for features in FEATURES {
                let chosen = trials.iter().filter(|trial| trial.features == features);
                print!(" {:5.0e}", median(chosen.filter_map(|trial| Some(trial.errors?.0))));
            }
            println!();
        }
    }
    Ok(())
}
