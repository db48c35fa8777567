//! `rkbs generate`.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Args, ValueEnum};
use rkbs::data::{Generator, Writer};
use rkbs::{Result, Schema};

use crate::console::{Paths, Summary};

/// Write a seeded data set with the labels -1 and 1
#[derive(Args)]
pub struct Generate {
    /// The shape of the two classes
    #[arg(value_parser = PossibleValuesParser::new(Generator::NAMES))]
    shape: String,
    /// Write here; - is the standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// How to write the rows
    #[arg(long, value_enum, default_value_t = Format::Csv)]
    format: Format,
    /// The number of points, in both classes together
    #[arg(long, value_name = "N", default_value_t = 1000)]
    rows: usize,
    /// The same seed gives the same points
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The standard deviation of the shape's own noise [default: by shape]
    #[arg(long, value_name = "SD")]
    noise: Option<f64>,
    /// Add this many columns that say nothing about the label
    #[arg(long, value_name = "N", default_value_t = 0)]
    noise_columns: usize,
    /// Their standard deviation [default: that of the shape's columns]
    #[arg(long, value_name = "SD", requires = "noise_columns")]
    noise_spread: Option<f64>,
    /// The radii of circles or rings
    #[arg(long, value_name = "R1,R2,...", value_delimiter = ',')]
    radii: Option<Vec<f64>>,
    /// The squares along each side of a checkerboard [default: 8]
    #[arg(long, value_name = "N")]
    cells: Option<usize>,
    /// Half the side of a checkerboard [default: that of unit squares]
    #[arg(long, value_name = "LENGTH")]
    extent: Option<f64>,
    /// Write only the points of this class, without labels, as a sample for two-sample
    #[arg(long, value_name = "LABEL", value_parser = ["-1", "1"])]
    only: Option<String>,
    /// Print one JSON object in place of the summary
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Csv,
    Svmlight,
}

impl Generate {
    pub fn run(&self) -> Result<()> {
        let mut paths = Paths::reading([])?;
        let (output, generator) = (paths.text(&self.output)?, self.generator()?);
        let mut schema = Schema::default();
        schema.feature_names = Some(generator.column_names()?);
        let (points, labels) = match self.only.as_deref() {
            Some("-1") => (generator.samples()?.0, None),
            Some(_) => (generator.samples()?.1, None),
            None => generator.generate().map(|(points, labels)| (points, Some(labels)))?,
        };
        let writer = labels.into_iter().fold(Writer::new(&points), Writer::labels).schema(&schema);
        output.write(|out| match self.format {
            Format::Csv => writer.csv(out),
            Format::Svmlight => writer.svmlight(out),
        })?;
        if paths.uses_stdout() && !self.json {
            return Ok(());
        }
        let mut summary = Summary::default();
        summary.fact("shape", self.shape.as_str()).fact("seed", self.seed);
        summary.fact("rows", points.len()).fact("features", points.features());
        summary.print(self.json, &paths)
    }

    fn generator(&self) -> Result<Generator> {
        let generator = Generator::named(&self.shape)?.rows(self.rows).seed(self.seed);
        let generator = self.noise.into_iter().fold(generator, Generator::noise);
        let generator = self.noise_spread.into_iter().fold(generator, Generator::noise_spread);
        let generator = self.radii.as_deref().into_iter().fold(generator, Generator::radii);
        let generator = self.cells.into_iter().fold(generator, Generator::cells);
        let generator = self.extent.into_iter().fold(generator, Generator::extent);
        Ok(generator.noise_columns(self.noise_columns))
    }
}
