//! `rkbs two-sample`.

mod columns;

use std::path::PathBuf;

use clap::Args;
use rkbs::kernel::AnyKernel;
use rkbs::plot::{Field, Figure, View};
use rkbs::space::AnySpace;
use rkbs::two_sample::{TwoSampleResult, TwoSampleTest};
use rkbs::{Points, Result, Scaling};
use rkbs_kernel::error;

use self::columns::Columns;
use crate::console::{self, Paths, ProgressBar, Summary, number, rounded};
use crate::options::{DataOptions, PictureOptions, RunOptions, pass_on_notes, source};

/// Test whether two samples come from one distribution
///
/// With no kernel or space, it combines the rbf space at q = 2, 4 and 16 and five widths, and each
/// column alone.
#[derive(Args)]
#[command(mut_arg("label", |arg| arg.help("A column to leave out as a label [default: none]")))]
pub struct TwoSample {
    /// The first sample: a table or an svmlight file; - is the standard input
    a: PathBuf,
    /// The second sample, whose columns are matched by name
    b: PathBuf,
    /// Test the MMD of a kernel, such as rbf:sigma=1; repeat it to combine several
    #[arg(long, value_name = "SPEC")]
    kernel: Vec<AnyKernel>,
    /// Test the distance in a Banach space, such as rbf:q=4; repeat it to combine several
    #[arg(long, value_name = "SPEC")]
    space: Vec<AnySpace>,
    /// The number of random permutations; with 0, only the distance means anything [default: 999]
    #[arg(long, value_name = "N")]
    permutations: Option<usize>,
    /// The level at which to reject [default: 0.05]
    #[arg(long)]
    alpha: Option<f64>,
    /// none, standard or minmax, fitted on both samples together [default: standard for tables,
    /// unless a SPEC gives its own width]
    #[arg(long, value_name = "SCALING")]
    scale: Option<Scaling>,
    /// Refine the nodes of spaces until three errors are within this share of the distance
    #[arg(long)]
    tol: Option<f64>,
    /// The seed of the permutations and of sampled nodes
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Draw the function that separates the samples and the columns that differ, as a .png or .svg file
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    reading: DataOptions,
    #[command(flatten)]
    drawing: PictureOptions,
    #[command(flatten)]
    pub running: RunOptions,
}

impl TwoSample {
    pub fn run(&self) -> Result<()> {
        let mut paths = Paths::reading([&self.a, &self.b])?;
        let plot = paths.picture(self.plot.as_deref())?;
        let (a, b) = self.reading.reader().read_pair(source(&self.a), source(&self.b))?;
        [&a, &b].into_iter().for_each(pass_on_notes);
        let samples = [a.points(), b.points()];
        let view = self.drawing.view(a.schema(), a.points().features())?;

        let bar = ProgressBar::new("testing");
        let result = self.test().observer(bar.observer()).run(samples[0], samples[1])?;
        let (result, seconds) = (result.with_schema(a.schema()), bar.finish());

        let mut summary = Summary::default();
        let verdict = if result.reject() { "the samples differ" } else { "no difference found" };
        summary.line("verdict", verdict).add(&result).warnings(result.warnings());
        summary.fact("dropped_rows", a.dropped() + b.dropped()).fact("seconds", seconds);
        let columns = Columns { tests: result.columns(), alpha: result.alpha() };
        summary.list(columns.differing(), &["column"]);
        if result.parts().len() > 1 {
            summary.list(result.parts(), &["nodes", "unbiased_square", "injective"]);
        }
        summary.list(result.most_significant().summands(), &[]);
        if let Some(plot) = plot {
            plot.draw(&self.picture(&result, &columns, samples, view)?)?;
        }
        summary.print(self.running.json, &paths)
    }

    fn test(&self) -> TwoSampleTest {
        let test = TwoSampleTest::combined();
        let test = self.permutations.into_iter().fold(test, TwoSampleTest::permutations);
        let test = self.alpha.into_iter().fold(test, TwoSampleTest::alpha);
        let test = self.kernel.iter().cloned().fold(test, TwoSampleTest::kernel);
        let test = self.space.iter().cloned().fold(test, TwoSampleTest::space);
        let test = self.scale.into_iter().fold(test, TwoSampleTest::scaling);
        self.tol.into_iter().fold(test, TwoSampleTest::tolerance).seed(self.seed)
    }

    fn picture(
        &self,
        result: &TwoSampleResult,
        columns: &Columns,
        [a, b]: [&Points; 2],
        view: View,
    ) -> Result<Figure> {
        let mut names = [&self.a, &self.b].map(|path| console::name(path));
        if names[0] == names[1] {
            names = ["first", "second"].map(String::from);
        }
        let mut figure = self.drawing.figure();
        // Categories and missing values have no place in a plane.
        let has_plane = !a.is_raw() && !b.is_raw();
        if has_plane {
            let witness = result.witness()?;
            let part = rounded(result.most_significant().spec());
            let view = view.divisors(result.most_significant().scaler().divisors());
            let field = Field::new("witness", |x| witness.scores(x)).view(view);
            let field = field.signed().sample(&names[0], a).sample(&names[1], b);
            let field = field.title(format!("Positive where {} is denser", names[0]));
            figure = figure
                .panel(field.subtitle(format!("{part}; p-value {}", number(result.p_value()))))?;
        }
        match columns.tests.len() {
            0 | 1 if has_plane => Ok(figure),
            0 => Err(error!(
                Parameter,
                "--plot needs --permutations to draw categories or missing values"
            )),
            _ => columns.draw(figure, [(&names[0], a), (&names[1], b)]),
        }
    }
}
