//! The block formula against a plain one, and the gradient against differences of plain refits.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rkbs_kernel::Points;
use rkbs_kernel::algebra::DMatrix;
use rkbs_kernel::gram::{Packed, Targets};

use crate::axis::interpolate;
use crate::start::start;
use crate::{Field, Reading, Study, TableKernel, Text};

const ROWS: usize = 300;

/// Two numbers, one of them with ties, three levels that may all be absent, and two words.
fn table(random: &mut ChaCha8Rng) -> (Points, [Field; 3], [Text; 1]) {
    let row = |_| {
        let level = random.random_range(0..4);
        let [a, b, c] = [0, 1, 2].map(|own| f64::from(own == level));
        let [x, y, u, v] = [(); 4].map(|()| random.random::<f64>());
        [x.powi(3), (5.0 * y).round(), a, b, c, u, v]
    };
    let readings = [Reading::Levels(2..5), Reading::Number(0), Reading::Number(1)];
    (
        Points::from_rows(&Vec::from_iter((0..ROWS).map(row))).unwrap(),
        readings.map(|reading| Field { column: 0, reading }),
        [Text { column: None, features: 5..7 }],
    )
}

fn plain_value(kernel: &TableKernel, x: &Points, [a, b]: [usize; 2]) -> f64 {
    let weights = &kernel.weights;
    let (mut distance, mut sum, mut squares, mut along) = (0.0, 0.0, 0.0, [0.0; 8]);
    for (axis, own) in kernel.axes.iter().zip(&weights.axes) {
        let at = [a, b].map(|row| axis.position(axis.field.reading.cell(x.row(row))));
        let (heights, overlap) = if axis.is_curve() {
            let apart = interpolate(&axis.softs, at[0]) - interpolate(&axis.softs, at[1]);
            squares += own.smooth * apart * apart;
            along.iter_mut().zip(own.directions.unwrap()).for_each(|(sum, it)| *sum += apart * it);
            let heights = at.map(|at| interpolate(&own.heights(), at));
            (heights, heights[0].min(heights[1]))
        } else {
            let heights = at.map(|at| if at.is_nan() { 0.0 } else { own.rises[at as usize] });
            (heights, if at[0] == at[1] { heights[0] } else { 0.0 })
        };
        distance += own.rough * (heights[0] + heights[1] - 2.0 * overlap);
        sum += own.additive * overlap;
    }
    squares += along.iter().map(|it| it * it).sum::<f64>();
    let words: f64 = (5..7).map(|word| x.row(a).get(word) * x.row(b).get(word)).sum();
    weights.rough * (-distance).exp()
        + weights.sharp * (-4.0 * distance).exp()
        + weights.smooth * (-squares).exp()
        + weights.texts[0] * words
        + sum
}

/// The coefficients and then the offset of ridge regression on some rows, for each column of `y`.
fn refit(kernel: &DMatrix<f64>, ridges: &[f64], rows: &[usize], y: &DMatrix<f64>) -> DMatrix<f64> {
    let size = rows.len();
    let system = DMatrix::from_fn(size + 1, size + 1, |a, b| match (rows.get(a), rows.get(b)) {
        (Some(&a), Some(&b)) => kernel[(a, b)] + if a == b { ridges[a] } else { 0.0 },
        (None, None) => 0.0,
        _ => 1.0,
    });
    system.lu().solve(&y.select_rows(rows).insert_row(size, 0.0)).unwrap()
}

#[test]
fn blocks_hold_the_formula_in_both_precisions() {
    let random = &mut ChaCha8Rng::seed_from_u64(1);
    let (x, fields, texts) = table(random);
    let (mut kernel, _) = start(&x, &fields, &texts, random).unwrap();
    kernel.weights.each_mut().for_each(|(value, _)| *value *= random.random_range(0.2..8.0));
    let (gram, rows) = (kernel.bind(&x).unwrap(), Vec::from_iter(0..53));
    let double = Packed::<f64>::new(&*gram, Targets::sources(&rows)).block(&rows);
    let single = Packed::<f32>::new(&*gram, Targets::sources(&rows)).block(&rows);
    let bound = gram.single_rounding().unwrap().worst();
    for (pair, (double, single)) in double.into_iter().zip(single).enumerate() {
        let plain = plain_value(&kernel, &x, [pair / 53, pair % 53]);
        assert!((double - plain).abs() < 1e-12, "{double} against {plain}");
        assert!((f64::from(single) - plain).abs() < bound);
    }
    assert!((gram.diagonal(7) - plain_value(&kernel, &x, [7, 7])).abs() < 1e-12);
}

#[test]
fn the_gradient_is_that_of_refitting_without_each_group() {
    const BATCH: usize = 21;
    const FREEDOM_COST: f64 = 0.01;
    let random = &mut ChaCha8Rng::seed_from_u64(2);
    let (x, fields, texts) = table(random);
    let targets = [(); 2].map(|()| Vec::from_iter((0..ROWS).map(|_| random.random::<f64>())));
    let weights = Vec::from_iter((0..ROWS).map(|_| random.random_range(0.5..1.5)));
    let groups = Vec::from_iter((0..ROWS as u32).map(|row| if row < 12 { row / 4 } else { row }));
    let study = Study {
        features: &x,
        fields: &fields,
        texts: &texts,
        targets: &targets,
        has_classes: false,
        weights: &weights,
        groupings: &[],
        p: 2.0,
        seed: 0,
        watch: &|| Ok(()),
    };
    let (mut kernel, rows) = start(&x, &fields, &texts, random).unwrap();
    kernel.weights.each_mut().for_each(|(value, _)| *value *= random.random_range(0.5..3.0));
    let y = DMatrix::from_fn(BATCH, 2, |row, target| targets[target][row]);
    let objective = |kernel: &TableKernel| {
        let values = DMatrix::from_fn(BATCH, BATCH, |a, b| plain_value(kernel, &x, [a, b]));
        let ridges = Vec::from_iter(weights.iter().map(|it| (kernel.weights.ridge + 1e-3) / it));
        let miss = |row: usize| {
            let others = Vec::from_iter((0..BATCH).filter(|&other| groups[other] != groups[row]));
            let terms = values.row(row).select_columns(&others).insert_column(others.len(), 1.0);
            weights[row]
                * (y.row(row) - terms * refit(&values, &ridges, &others, &y)).norm_squared()
        };
        let all =
            refit(&values, &ridges, &Vec::from_iter(0..BATCH), &DMatrix::identity(BATCH, BATCH));
        let freedom: f64 = (0..BATCH).map(|row| 1.0 - ridges[row] * all[(row, row)]).sum();
        (0..BATCH).map(miss).sum::<f64>().ln() / 2.0 + FREEDOM_COST * freedom
    };
    let batch = Vec::from_iter(0..BATCH as u32);
    let (_, mut gradient) =
        study.gradient(&kernel, &rows, &batch, &groups[..BATCH], FREEDOM_COST).unwrap();
    for (number, (&mut slope, _)) in gradient.each_mut().enumerate() {
        let moved = |change: f64| {
            let mut kernel = kernel.clone();
            let (value, is_factor) = kernel.weights.each_mut().nth(number).unwrap();
            *value = if is_factor { *value * change.exp() } else { *value + change };
            objective(&kernel)
        };
        let difference = (moved(1e-5) - moved(-1e-5)) / 2e-5;
        assert!(
            (slope - difference).abs() < 2e-5 + 5e-3 * difference.abs(),
            "{number}: {slope} against {difference}"
        );
    }
}
