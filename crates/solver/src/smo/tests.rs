//! The error bounds of gradients that many `f32` updates have built up.

use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rkbs_kernel::kernels::AnyKernel;
use rkbs_kernel::{Batch, Points, SharedKernel, adapted, gram};

use super::*;
use crate::loss::{Loss, Penalty, changes};

/// Rows that are plain, far from the origin, mixed with outliers, near copies, sparse or binary.
fn hostile(rng: &mut ChaCha8Rng, kind: usize, rows: usize, features: usize) -> Points {
    let mut value = |cell: usize| {
        let noise: f64 = rng.random_range(-1.0..1.0);
        match kind {
            0 => noise,
            1 => 1e4 + noise,
            2 if (cell / features).is_multiple_of(50) => 8.0 * noise,
            2 => noise,
            3 => ((cell % (3 * features)) as f64).sin() + 1e-3 * noise,
            4 => noise * f64::from(noise > 0.6),
            _ => f64::from(noise > 0.3),
        }
    };
    Points::from_vec((0..rows * features).map(&mut value).collect(), features).unwrap()
}

#[test]
fn accumulated_gradients_stay_within_their_bounds() {
    let specs = ["rbf", "rbf:gamma=1", "poly:degree=3,coef0=-1", "sigmoid", "matern", "manhattan"];
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    let (mut checked, mut closest) = (0, 0.0_f64);
    for case in 0..109 {
        // The last case is large enough to start on a sample.
        let (rows, features) =
            if case == 108 { (6000, 5) } else { (150, *[2, 9, 200].choose(rng).unwrap()) };
        let points = hostile(rng, case % 6, rows, features);
        let inputs = Batch::from(points);
        let kernel = SharedKernel::new(specs[case / 6 % 6].parse::<AnyKernel>().unwrap());
        let kernel = adapted(&kernel, &inputs).unwrap();
        let gram = gram::bind(&kernel, &inputs);
        if gram.single_rounding().is_none() {
            continue;
        }
        let c = 10_f64.powf(rng.random_range(-1.0..4.0));
        let signs = (0..rows).map(|_| if rng.random() { 1.0 } else { -1.0 });
        let penalty = Penalty { loss: Loss::Hinge, c };
        let duals = Vec::from_iter(signs.map(|sign| (penalty.row(0, sign, 1.0), sign)));
        let problem = changes(duals.into_iter());
        let mut state = State::new(&*gram, &Vec::from_iter(0..rows as u32)).unwrap();
        let mut descent = Descent {
            grain: None,
            problem: &problem,
            start: Some(vec![0.0; rows]),
            aim: 1e-3,
            most_steps: 5000,
            steps: 0,
            is_reused: false,
            watch: &|_| Ok(()),
        };
        let cache = *[0, 1 << 20].choose(rng).unwrap();
        descent.run(&mut state, &mut Engine::<f32>::new(&*gram, cache)).unwrap();
        state.settle_error_bounds();
        let items = inputs.items();
        for at in (0..rows).step_by(rows / 30) {
            let point = &items[state.order[at] as usize];
            let terms = items.iter().zip(&state.weights).filter(|term| *term.1 != 0.0);
            let exact: f64 = terms.map(|(other, weight)| weight * kernel.eval(other, point)).sum();
            let (error, bound) = ((state.sums[at] - exact).abs(), state.error_bounds[at]);
            assert!(error <= bound, "case {case}: {error} is above {bound}");
            closest = closest.max(error / bound);
        }
        checked += 1;
    }
    assert!(checked > 80 && closest > 0.005, "{checked} cases, which came to {closest} of a bound");
}
