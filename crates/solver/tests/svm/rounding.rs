//! The status and gap that a fit reports, against gradients in twice the precision of `f64`.

use std::ops::{Add, Mul};

use rand::RngExt;
use rkbs_kernel::Points;
use rkbs_kernel::kernels::AnyKernel;
use rkbs_solver::{Status, Svr};

use crate::hostile::{points, size};
use crate::rng;

/// The unevaluated sum of a number and its rounding error.
#[derive(Clone, Copy)]
struct Wide(f64, f64);

fn wide(value: f64) -> Wide {
    Wide(value, 0.0)
}

fn exact_sum(a: f64, b: f64) -> Wide {
    let sum = a + b;
    let of_b = sum - a;
    Wide(sum, (a - (sum - of_b)) + (b - of_b))
}

impl Add for Wide {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let Wide(sum, error) = exact_sum(self.0, other.0);
        exact_sum(sum, error + self.1 + other.1)
    }
}

impl Mul for Wide {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let product = self.0 * other.0;
        exact_sum(product, self.0.mul_add(other.0, -product) + self.0 * other.1 + self.1 * other.0)
    }
}

/// exp(x) for x ≤ 0, as the 2²⁰th power of a short series.
fn exp(x: Wide) -> Wide {
    if x.0 < -100.0 {
        return wide(0.0);
    }
    let small = x * wide(0.5_f64.powi(20));
    let term = |sum, k: u8| wide(1.0) + small * sum * reciprocal(k.into());
    (0..20).fold((1..8).rev().fold(wide(1.0), term), |power, _| power * power)
}

fn reciprocal(value: f64) -> Wide {
    Wide(1.0 / value, (1.0 / value).mul_add(-value, 1.0) / value)
}

enum Formula {
    Linear,
    Poly { degree: usize, gamma: f64, offset: f64 },
    Rbf { gamma: f64 },
}

impl Formula {
    fn kernel(&self) -> AnyKernel {
        let spec = match self {
            Self::Linear => "linear".into(),
            Self::Poly { degree, gamma, offset } => {
                format!("poly:degree={degree},gamma={gamma},coef0={offset}")
            }
            Self::Rbf { gamma } => format!("rbf:gamma={gamma}"),
        };
        spec.parse().unwrap()
    }

    fn value(&self, x: &Points, a: usize, b: usize) -> Wide {
        let pairs = (0..x.features()).map(|k| (x.row(a).get(k), x.row(b).get(k)));
        let dot = || pairs.clone().fold(wide(0.0), |sum, (a, b)| sum + wide(a) * wide(b));
        match *self {
            Self::Linear => dot(),
            Self::Poly { degree, gamma, offset } => {
                let base = wide(gamma) * dot() + wide(offset);
                (0..degree).fold(wide(1.0), |power, _| power * base)
            }
            Self::Rbf { gamma } => {
                let differences = pairs.clone().map(|(a, b)| exact_sum(a, -b));
                exp(wide(-gamma) * differences.fold(wide(0.0), |sum, step| sum + step * step))
            }
        }
    }
}

struct Case {
    formula: Formula,
    x: Points,
    y: Vec<f64>,
    weights: Vec<f64>,
    c: f64,
    tolerance: f64,
    steps: u64,
}

impl Case {
    /// The status and gap that SVR reports, and the true gap of its coefficients.
    fn fit(&self) -> (Status, f64, f64) {
        let svr = Svr::new(self.formula.kernel()).c(self.c).epsilon(0.0).tolerance(self.tolerance);
        let model = svr.max_iterations(self.steps).fit_weighted(&self.x, &self.y, &self.weights);
        let model = model.unwrap();
        let expansion = model.expansion().unwrap();
        let function = &expansion.functions()[0];
        let mut beta = vec![0.0; self.y.len()];
        for (&number, &coefficient) in function.support.iter().zip(&function.coefficients) {
            beta[expansion.support_rows()[number as usize]] = coefficient;
        }
        let gradient = |row: usize| {
            let term = |other: usize| wide(beta[other]) * self.formula.value(&self.x, other, row);
            (0..beta.len()).map(term).fold(wide(-self.y[row]), Wide::add)
        };
        // Gradients may share an offset that is far larger than their differences.
        let origin = gradient(0) * wide(-1.0);
        let variables = (0..beta.len()).map(|row| {
            let bound = self.c * self.weights[row];
            [beta[row], -bound, bound, (gradient(row) + origin).0]
        });
        let gap = crate::optimality::violation(variables);
        (model.report().status(), model.report().gap(), gap)
    }
}

#[test]
fn a_gap_that_rounding_hides_is_not_called_converged() {
    let file: serde_json::Value =
        serde_json::from_str(include_str!("files/false_converged.json")).unwrap();
    let numbers = |values: &serde_json::Value| -> Vec<f64> {
        serde_json::from_value(values.clone()).unwrap()
    };
    let rows: Vec<Vec<f64>> = file["x"].as_array().unwrap().iter().map(numbers).collect();
    let case = Case {
        formula: Formula::Poly { degree: 4, gamma: 1.020650468908672e-34, offset: -1.0 },
        x: Points::from_rows(&rows).unwrap(),
        y: numbers(&file["y"]),
        weights: numbers(&file["sample_weight"]),
        c: 40299631.596015126,
        tolerance: 1e-3,
        steps: 60_000,
    };
    let (status, reported, gap) = case.fit();
    assert_eq!(status, Status::Stalled);
    assert!(gap <= reported, "{gap} is above {reported}");
}

#[test]
fn the_reported_gap_bounds_the_true_one_on_hostile_data() {
    let mut converged = 0;
    for seed in 0..300 {
        let rng = &mut rng(seed);
        let rows = rng.random_range(4..70);
        let x = points(rng, rows, 6.0);
        let largest = x.rows().map(|row| row.squared_norm()).fold(1e-30, f64::max);
        let gamma = size(rng, 3.0) / largest;
        let formula = match seed % 3 {
            0 => Formula::Linear,
            1 => {
                let offset = f64::from(rng.random_range(-1..2));
                Formula::Poly { degree: rng.random_range(2..5), gamma, offset }
            }
            _ => Formula::Rbf { gamma },
        };
        let case = Case {
            formula,
            x,
            y: (0..rows).map(|_| rng.random_range(-1.0..1.0)).collect(),
            weights: (0..rows).map(|_| size(rng, 6.0)).collect(),
            c: size(rng, 8.0),
            tolerance: if rng.random() { 1e-3 } else { 1e-10 },
            steps: 10_000,
        };
        let (status, reported, gap) = case.fit();
        let slack = 1e-12 * reported + 1e-3 * case.tolerance;
        assert!(gap <= reported + slack, "case {seed}: {gap} is above {reported}");
        converged += usize::from(status == Status::Converged);
    }
    assert!(converged > 80, "{converged}");
}
