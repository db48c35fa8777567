//! Any kernel on chosen columns, or after a linear map.

use std::sync::Arc;

use super::expression::check_printed;
use crate::gram::{self, Gram};
use crate::spec::shortest;
use crate::{
    Batch, Composition, Definiteness, Domain, Kernel, LinearMap, Point, Points, Properties, Result,
    SharedKernel, ensure, error,
};

/// kernel(Ma, Mb) for a matrix M, which may just choose some features.
///
/// Its SPEC is `columns(KERNEL; 1, 3-5)`, or `mapped(KERNEL; 1:0.5 2:-1, 3:2)` with a comma between
/// the rows of M. A SPEC counts from 1. An open scale is taken from the mapped training rows.
/// In a table, a column stands for all the features that it is encoded as.
#[derive(Clone)]
pub struct Mapped {
    map: Arc<LinearMap>,
    kernel: SharedKernel,
}

impl Mapped {
    /// The kernel on these features alone, counted from zero.
    pub fn columns(kernel: impl Kernel, columns: impl IntoIterator<Item = usize>) -> Self {
        Self::with_map(Arc::new(kernel), Arc::new(LinearMap::choosing(columns)))
    }

    /// The kernel on the dot products of a point with each row of the matrix.
    pub fn linear(kernel: impl Kernel, matrix: &Points) -> Self {
        Self::with_map(
            Arc::new(kernel),
            Arc::new(LinearMap::new(matrix.rows().map(|row| row.entries()))),
        )
    }

    #[doc(hidden)]
    pub fn with_map(kernel: SharedKernel, map: Arc<LinearMap>) -> Self {
        Self { map, kernel }
    }

    /// Reads what follows the semicolon in `columns(...)`.
    pub(super) fn read_columns(kernel: SharedKernel, list: &str) -> Result<Self> {
        const MOST_COLUMNS: usize = 1 << 20;
        let mut columns = Vec::new();
        for item in list.split(',') {
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            let (first, last) = (position(first)?, position(last)?);
            ensure!(first <= last, Parameter, "the columns {item:?} run backwards");
            let fits = last - first < MOST_COLUMNS - columns.len();
            ensure!(fits, Limit, "a kernel's columns are past the limit of {MOST_COLUMNS}");
            columns.extend(first..=last);
        }
        Ok(Self { map: Arc::new(LinearMap::choosing(columns)), kernel })
    }

    /// Reads what follows the semicolon in `mapped(...)`.
    pub(super) fn read_matrix(kernel: SharedKernel, rows: &str) -> Result<Self> {
        let term = |word: &str| {
            let parts = word.split_once(':').and_then(|(at, w)| Some((at, w.parse::<f64>().ok()?)));
            let (at, weight) = parts.ok_or_else(|| {
                error!(Parameter, "{word:?} in a map is not column:weight, such as 1:0.5")
            })?;
            Ok((position(at)?, weight))
        };
        let row = |row: &str| row.split_whitespace().map(term).collect::<Result<Vec<_>>>();
        let rows = rows.split(',').map(row).collect::<Result<Vec<_>>>()?;
        Ok(Self { map: Arc::new(LinearMap::new(rows)), kernel })
    }

    fn on_images(&self, a: &Point, b: &Point, value: impl Fn(&Point, &Point) -> f64) -> f64 {
        let images = self.map.apply(&Points::from(&[a.clone(), b.clone()][..])).ok();
        let pair = images.and_then(|images| images.get(0).zip(images.get(1)));
        pair.map_or(f64::NAN, |(a, b)| value(&a, &b))
    }
}

/// The feature that a SPEC's number, counted from 1, stands for.
fn position(text: &str) -> Result<usize> {
    let number = text.trim().parse::<u32>().ok().and_then(|number| number.checked_sub(1));
    let unfit = || error!(Parameter, "{:?} is no column's number; they count from 1", text.trim());
    number.map(|feature| feature as usize).ok_or_else(unfit)
}

fn print_columns(columns: &[usize]) -> String {
    let run = |run: &[usize]| match run {
        [first, .., last] => format!("{}-{}", first + 1, last + 1),
        _ => (run[0] + 1).to_string(),
    };
    Vec::from_iter(columns.chunk_by(|a, b| a + 1 == *b).map(run)).join(", ")
}

fn print_matrix(map: &LinearMap) -> String {
    let term = |(feature, weight): (usize, f64)| format!("{}:{}", feature + 1, shortest(weight));
    let row = |terms: Vec<(usize, f64)>| Vec::from_iter(terms.into_iter().map(term)).join(" ");
    Vec::from_iter(map.outputs().into_iter().map(row)).join(", ")
}

impl Kernel for Mapped {
    fn eval(&self, a: &Point, b: &Point) -> f64 {
        self.on_images(a, b, |a, b| self.kernel.eval(a, b))
    }

    fn log_eval(&self, a: &Point, b: &Point) -> f64 {
        self.on_images(a, b, |a, b| self.kernel.log_eval(a, b))
    }

    fn definiteness(&self, _features: usize) -> Definiteness {
        self.kernel.definiteness(self.map.width())
    }

    fn validate(&self) -> Result<()> {
        let is_precomputed = self.kernel.known_properties().domain == Domain::KernelValues;
        ensure!(!is_precomputed, Parameter, "a precomputed kernel has no columns to choose or map");
        self.map.validate()?;
        check_printed(self.spec())?;
        self.kernel.validate()
    }

    fn spec(&self) -> Option<String> {
        let kernel = self.kernel.spec()?;
        Some(match self.map.chosen() {
            Some(columns) => format!("columns({kernel}; {})", print_columns(&columns)),
            None => format!("mapped({kernel}; {})", print_matrix(&self.map)),
        })
    }

    fn known_properties(&self) -> Properties {
        Properties { shape: None, scale: None, ..self.kernel.known_properties() }
    }

    fn composition(&self) -> Composition<'_> {
        Composition::Mapped { map: &self.map, kernel: &self.kernel }
    }

    fn adapt(&self, training: &Batch) -> Result<Option<SharedKernel>> {
        let Some(points) = training.points() else { return Ok(None) };
        let last = self.map.entries().last().map_or(0, |entry| entry.feature as usize + 1);
        let features = points.features();
        ensure!(
            last <= features,
            Parameter,
            "the kernel reads column {last}, counted from 1, but the rows have {features} features"
        );
        let kernel = self.kernel.adapt(&self.map.apply(points)?.into())?;
        Ok(kernel.map(|kernel| Arc::new(Self { map: self.map.clone(), kernel }) as _))
    }

    fn tuned(&self, sources: &Batch) -> Option<Box<dyn Gram>> {
        gram::bind_mapped(&self.kernel, &self.map, sources.points()?).ok()
    }
}
