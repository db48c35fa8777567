//! Seeded two-class data sets for experiments.

mod pattern;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rkbs_kernel::{Points, Result, check, ensure, error};

use pattern::Pattern;

/// A recipe for a seeded data set with the labels −1 and +1.
///
/// Each shape lies in the first two columns (one for [`rippled`](Self::rippled)). More rows or
/// added noise columns leave the values of a smaller set with the same seed as they were.
///
/// ```
/// # use rkbs_data::generate::Generator;
/// let (x, y) = Generator::rings().rows(400).noise_columns(8).seed(7).generate()?;
/// assert_eq!((x.len(), x.features(), y.len()), (400, 10, 400));
/// # Ok::<(), rkbs_kernel::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Generator {
    name: &'static str,
    shape: Pattern,
    rows: usize,
    seed: u64,
    noise: f64,
    noise_columns: usize,
    noise_spread: Option<f64>,
    /// A setting that was given, but that this shape lacks.
    misplaced: Option<&'static str>,
}

impl Generator {
    /// The names that [`named`](Self::named) takes.
    pub const NAMES: &[&str] =
        &["circles", "rings", "erratic", "checkerboard", "moons", "spirals", "rippled"];
    /// The most values, rows times columns, that one set may have.
    pub const MAX_VALUES: usize = 500_000_000;

    fn new(name: &'static str, shape: Pattern, noise: f64) -> Self {
        let (noise_spread, misplaced) = (None, None);
        Self { name, shape, rows: 1000, seed: 0, noise, noise_columns: 0, noise_spread, misplaced }
    }

    /// Two circles of radii 1 and 2, with radial noise 0.1. The inner one is labelled +1.
    pub fn circles() -> Self {
        Self::new("circles", Pattern::Rings { radii: vec![1.0, 2.0] }, 0.1)
    }

    /// Rings of radii 1.5, 3, 4.5 and 6, with radial noise 0.33. Labels alternate from +1.
    pub fn rings() -> Self {
        Self::new("rings", Pattern::Rings { radii: vec![1.5, 3.0, 4.5, 6.0] }, 0.33)
    }

    /// Points (a, b) uniform on [−5, 5]², labelled by the sign of
    /// sin(1.3a + cos b) + cos(1.1b − 0.4a) + 0.03a plus noise of 0.35.
    pub fn erratic() -> Self {
        Self::new("erratic", Pattern::Erratic, 0.35)
    }

    /// Uniform points on a board of 8 × 8 unit squares about the origin. Noise, none by default,
    /// moves the points after they are labelled.
    pub fn checkerboard() -> Self {
        Self::new("checkerboard", Pattern::Checkerboard { cells: 8, extent: None }, 0.0)
    }

    /// Two interlocking half circles of radius 1, with noise 0.15.
    pub fn moons() -> Self {
        Self::new("moons", Pattern::Moons, 0.15)
    }

    /// Two spiral arms of two turns each, one unit apart, with noise 0.15.
    pub fn spirals() -> Self {
        Self::new("spirals", Pattern::Spirals, 0.15)
    }

    /// One column: the standard normal law (−1) against its density times 1 + 0.45 sin 6x (+1).
    /// Noise, none by default, blurs the ripple.
    pub fn rippled() -> Self {
        Self::new("rippled", Pattern::Rippled, 0.0)
    }

    /// The generator with one of the [`NAMES`](Self::NAMES).
    pub fn named(name: &str) -> Result<Self> {
        let all = [
            Self::circles(),
            Self::rings(),
            Self::erratic(),
            Self::checkerboard(),
            Self::moons(),
            Self::spirals(),
            Self::rippled(),
        ];
        all.into_iter().find(|generator| generator.name == name).ok_or_else(|| {
            error!(
                Parameter,
                "there is no generator {name:?}",
                hint = format!("try {}", Self::NAMES.join(", "))
            )
        })
    }

    /// The number of points. The default is 1,000.
    pub fn rows(self, rows: usize) -> Self {
        Self { rows, ..self }
    }

    /// The seed. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The standard deviation of the shape's own normal noise.
    pub fn noise(self, noise: f64) -> Self {
        Self { noise, ..self }
    }

    /// Appends columns that say nothing about the label. They are uniform for the erratic data and
    /// the checkerboard, and normal otherwise.
    pub fn noise_columns(self, noise_columns: usize) -> Self {
        Self { noise_columns, ..self }
    }

    /// The standard deviation of the noise columns. The default is that of the shape's columns.
    pub fn noise_spread(self, spread: f64) -> Self {
        Self { noise_spread: Some(spread), ..self }
    }

    /// The radii of circles or rings, which share the points equally.
    pub fn radii(mut self, new: &[f64]) -> Self {
        match &mut self.shape {
            Pattern::Rings { radii } => *radii = new.to_vec(),
            _ => self.misplaced = Some("radii"),
        }
        self
    }

    /// The number of squares along each side of a checkerboard.
    pub fn cells(mut self, count: usize) -> Self {
        match &mut self.shape {
            Pattern::Checkerboard { cells, .. } => *cells = count,
            _ => self.misplaced = Some("cells"),
        }
        self
    }

    /// Stretches a checkerboard over [−`half_side`, `half_side`]². The default gives unit squares.
    pub fn extent(mut self, half_side: f64) -> Self {
        match &mut self.shape {
            Pattern::Checkerboard { extent, .. } => *extent = Some(half_side),
            _ => self.misplaced = Some("extent"),
        }
        self
    }

    /// The names of the columns: `x1`, `x2`, then `noise1` and so on.
    pub fn column_names(&self) -> Result<Vec<String>> {
        self.check()?;
        let own = (1..=self.shape.columns()).map(|column| format!("x{column}"));
        Ok(own.chain((1..=self.noise_columns).map(|column| format!("noise{column}"))).collect())
    }

    /// Draws the points and their labels.
    pub fn generate(&self) -> Result<(Points, Vec<i32>)> {
        self.check()?;
        let features = self.shape.columns() + self.noise_columns;
        let spread = self.noise_spread.unwrap_or_else(|| self.shape.spread(self.noise));
        let mut shape_rng = ChaCha8Rng::seed_from_u64(self.seed);
        let mut noise_rng = ChaCha8Rng::seed_from_u64(self.seed);
        noise_rng.set_stream(1);
        let mut values = Vec::with_capacity(self.rows * features);
        let mut labels = Vec::with_capacity(self.rows);
        for row in 0..self.rows {
            let (place, positive) = self.shape.draw(row, self.noise, &mut shape_rng);
            values.extend(&place[..self.shape.columns()]);
            values.extend(
                (0..self.noise_columns).map(|_| spread * self.shape.filler(&mut noise_rng)),
            );
            labels.push(if positive { 1 } else { -1 });
        }
        let points = Points::from_vec(values, features)
            .map_err(|_| error!(Parameter, "the sizes given for {} overflow", self.name))?;
        Ok((points, labels))
    }

    /// Draws the same points as two samples: those labelled −1, and those labelled +1.
    pub fn samples(&self) -> Result<(Points, Points)> {
        let (points, labels) = self.generate()?;
        let (negative, positive): (Vec<_>, Vec<_>) =
            (0..self.rows).partition(|&row| labels[row] < 0);
        Ok((points.select(&negative)?, points.select(&positive)?))
    }

    fn check(&self) -> Result<()> {
        const MAX_NOISE_COLUMNS: usize = 1_000_000;
        if let Some(setting) = self.misplaced {
            return Err(error!(Parameter, "the {} generator takes no {setting}", self.name));
        }
        let (rows, extra, most) = (self.rows, self.noise_columns, Self::MAX_VALUES);
        ensure!(rows > 0, Parameter, "rows must be at least 1");
        ensure!(
            extra <= MAX_NOISE_COLUMNS,
            Limit,
            "{extra} noise columns are past the limit of {MAX_NOISE_COLUMNS}"
        );
        let columns = self.shape.columns() + extra;
        ensure!(
            rows.saturating_mul(columns) <= most,
            Limit,
            "{rows} rows of {columns} columns are past the limit of {most} values"
        );
        check::non_negative("noise", self.noise)?;
        check::non_negative("the noise spread", self.noise_spread.unwrap_or(0.0))?;
        self.shape.check()
    }
}
