//! Testing a kernel's claims.

use nalgebra::DMatrix;

pub use crate::tree::scales::evenly_spaced;
use crate::{Definiteness, Input, Kernel, Points, Result, Samples, ensure};

/// The most samples that a check looks at, which keeps its cubic cost small.
const MOST_SAMPLES: usize = 300;

/// Tests a kernel on up to 300 of the samples, evenly spaced: that its values are finite, that its
/// blocks and logarithms equal its single values, that it is symmetric unless it says otherwise,
/// and that it is positive definite if it says so.
///
/// The error names the first claim that fails.
pub fn check_kernel<T: Input>(
    kernel: &impl Kernel<T>,
    samples: &(impl Samples<T> + ?Sized),
) -> Result<()> {
    kernel.validate()?;
    let batch = samples.batch();
    batch.require_numbers()?;
    ensure!(batch.len() >= 2, Data, "checking a kernel takes at least two samples");
    let chosen = evenly_spaced(batch.len(), MOST_SAMPLES);
    let subset = batch.gather(chosen.iter().copied());
    let items = subset.items();
    let values = items.iter().flat_map(|a| items.iter().map(|b| kernel.eval(a, b))).collect();
    let matrix = KernelSample::new(chosen, values)?;
    let (size, slack) = (items.len(), matrix.slack());

    // A block that is not square shows rows and columns that were swapped.
    let block = kernel.block(&items[1..], &items);
    let expected = &matrix.values[size..];
    let (given, needed) = (block.len(), expected.len());
    ensure!(given == needed, Parameter, "block gives {given} values where {needed} are needed");
    for (at, (&fast, &plain)) in block.iter().zip(expected).enumerate() {
        let (a, b) = (at / size + 1, at % size);
        let name = || matrix.entry_name(a, b);
        let agrees = |value: f64| (value - plain).abs() <= slack;
        ensure!(agrees(fast), Parameter, "block gives {} = {fast:?}, eval gives {plain:?}", name());
        let log = kernel.log_eval(&items[a], &items[b]);
        let holds = plain <= 0.0 || agrees(log.exp());
        ensure!(holds, Parameter, "log_eval gives {log:?} where {} = {plain:?}", name());
    }
    let coefficients: Vec<f64> = (1..=size).map(|row| (row as f64).sin() / size as f64).collect();
    let sums = kernel.block_times(&items, &coefficients, &items[1..]);
    let plain =
        |column| (0..size).map(|row| coefficients[row] * matrix.at(row, column)).sum::<f64>();
    let holds = sums.len() == size - 1
        && sums.iter().zip(1..).all(|(sum, column)| (sum - plain(column)).abs() <= slack);
    ensure!(holds, Parameter, "block_times differs from the sums of eval");

    let claim = kernel.definiteness(batch.features());
    if claim != Definiteness::Asymmetric {
        let is_exact = matrix.symmetry()? == Symmetry::Exact;
        ensure!(is_exact, Parameter, "the kernel is asymmetric, though only as by rounding");
    }
    ensure!(
        claim != Definiteness::PositiveDefinite || matrix.is_positive_semidefinite(),
        Parameter,
        "the kernel claims to be positive definite, but its matrix has a negative eigenvalue"
    );
    Ok(())
}

/// A kernel's matrix on a few rows.
pub struct KernelSample {
    rows: Vec<usize>,
    values: Vec<f64>,
}

impl KernelSample {
    /// Takes the square matrix of the given rows, and refuses values that are not finite.
    pub fn new(rows: Vec<usize>, values: Vec<f64>) -> Result<Self> {
        let (size, sample) = (rows.len(), Self { rows, values });
        for (at, value) in sample.values.iter().enumerate() {
            let name = || sample.entry_name(at / size, at % size);
            ensure!(value.is_finite(), Parameter, "the kernel gives {} = {value}", name());
        }
        Ok(sample)
    }

    fn at(&self, a: usize, b: usize) -> f64 {
        self.values[a * self.rows.len() + b]
    }

    fn entry_name(&self, a: usize, b: usize) -> String {
        format!("K({}, {})", self.rows[a], self.rows[b])
    }

    fn largest(&self) -> f64 {
        self.values.iter().fold(f64::MIN_POSITIVE, |most, value| most.max(value.abs()))
    }

    fn slack(&self) -> f64 {
        1e-9 * self.largest()
    }

    /// How the matrix compares with its transpose.
    pub fn symmetry(&self) -> Result<Symmetry> {
        symmetry(&self.rows, self.largest(), |a, b| self.at(a, b))
    }

    /// Whether a Cholesky factor exists once the diagonal is raised by what rounding explains.
    pub fn is_positive_semidefinite(&self) -> bool {
        let size = self.rows.len();
        let lift = STORED_PRECISION * self.largest() * (size as f64).sqrt();
        let lifted = |a, b| self.at(a, b) + if a == b { lift } else { 0.0 };
        DMatrix::from_fn(size, size, lifted).cholesky().is_some()
    }
}

/// Matrices are often computed in `f32` or written with six digits.
const STORED_PRECISION: f64 = 1e-5;

/// Printing four digits moves an entry and its mirror image apart by up to half of this.
const PRINTED_PRECISION: f64 = 2e-3;

/// How a matrix that passes for symmetric compares with its transpose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Symmetry {
    /// Too closely for a solver to notice.
    Exact,
    /// As if its entries had been rounded one by one. The two should be averaged.
    Rounded,
}

/// Compares a whole precomputed matrix with its transpose.
pub fn precomputed_symmetry(matrix: &Points) -> Result<Symmetry> {
    let serials: Vec<usize> = matrix.rows().map(|row| row.get(0) as usize).collect();
    let at = |a: usize, b: usize| matrix.row(a).get(serials[b]);
    let diagonal = (0..matrix.len()).fold(0.0_f64, |most, a| most.max(at(a, a).abs()));
    symmetry(&Vec::from_iter(0..matrix.len()), diagonal, at)
}

/// Refuses a matrix of the given scale, on these rows, that is asymmetric beyond rounding.
fn symmetry(rows: &[usize], scale: f64, at: impl Fn(usize, usize) -> f64) -> Result<Symmetry> {
    let mut found = Symmetry::Exact;
    for (a, b) in (0..rows.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
        let (ab, ba) = (at(a, b), at(b, a));
        let scale = scale.max(ab.abs());
        if (ab - ba).abs() > STORED_PRECISION * scale {
            let (a, b) = (rows[a], rows[b]);
            ensure!(
                (ab - ba).abs() <= PRINTED_PRECISION * scale,
                Parameter,
                "the kernel is asymmetric: K({a}, {b}) = {ab:?} but K({b}, {a}) = {ba:?}",
                hint = ASYMMETRY_REMEDY
            );
            found = Symmetry::Rounded;
        }
    }
    Ok(found)
}

/// What to do about an asymmetric kernel.
pub const ASYMMETRY_REMEDY: &str =
    "use the Banach SVM on its space, or average K(a, b) and K(b, a) with symmetrised(...)";
