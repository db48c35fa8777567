//! `rkbs plot`.

use std::path::{Path, PathBuf};

use clap::Args;
use rkbs::Result;
use rkbs::data::{Label, Labels};
use rkbs::plot::{Figure, Regions};
use rkbs_kernel::error;

use crate::console::{self, Paths, Summary};
use crate::model::{self, Picture};
use crate::options::{DataOptions, PictureOptions, RunOptions, pass_on_notes, source};

/// Draw data, a model over data, or the spectrum that a Banach model learned
#[derive(Args)]
#[command(override_usage = "rkbs plot [OPTIONS] -o <FILE> [MODEL] <DATA>
       rkbs plot [OPTIONS] -o <FILE> --spectrum <MODEL>")]
pub struct Plot {
    /// A model file; or, if nothing follows, the data
    #[arg(value_name = "MODEL")]
    first: PathBuf,
    /// A table or an svmlight file, perhaps compressed; - is the standard input
    data: Option<PathBuf>,
    /// The picture, a .png or .svg file
    #[arg(short, long = "output", id = "plot", value_name = "FILE")]
    output: PathBuf,
    /// Draw only the weight that a Banach model gives to each of its nodes
    #[arg(long, conflicts_with_all = ["data", "DataOptions"])]
    spectrum: bool,
    #[command(flatten)]
    drawing: PictureOptions,
    #[command(flatten)]
    reading: DataOptions,
    #[command(flatten)]
    running: RunOptions,
}

impl Plot {
    pub fn run(&self) -> Result<()> {
        let mut paths = Paths::reading([&self.first].into_iter().chain(&self.data))?;
        let output = paths.picture(Some(&self.output))?.expect("a file is named");
        let figure = self.running.run(|| match self.data.is_some() || self.spectrum {
            true => self.of_model(),
            false => self.of_data(&self.first),
        })?;
        output.draw(&figure)?;
        let mut summary = Summary::default();
        summary.fact("picture", self.output.to_string_lossy());
        summary.print(self.running.json, &paths)
    }

    fn of_model(&self) -> Result<Figure> {
        let model = model::load(&self.first)?;
        let Some(data) = &self.data else {
            return model::spectrum(self.drawing.figure(), &model.of_encoded(), &self.drawing);
        };
        let picture = Picture::new(&model, &self.drawing)?;
        let reader = self.reading.reader().for_model(model.schema(), model.features());
        let data = reader.read(source(data)).inspect(pass_on_notes)?;
        let (points, labels) = model::judged(&model, &data)?;
        picture.over(&points, labels.as_ref())
    }

    fn of_data(&self, path: &Path) -> Result<Figure> {
        let is_model = || path.is_file() && model::load(path).is_ok();
        let data = self.reading.read(path).map_err(|cause| match is_model() {
            true => error!(Parameter, "{path:?} is a model", hint = "add its DATA, or --spectrum"),
            false => cause,
        })?;
        let labels = data.class_labels().unwrap_or_else(|_| {
            if data.labels().is_some() {
                console::note("the labels are not classes, so they are not shown");
                console::hint("add a model");
            }
            vec![Label::new("rows"); data.points().len()]
        });
        let (points, view) = self.drawing.encoded(data.points(), data.schema())?;
        let scatter = Regions::new(&points, &labels).view(view).title(console::name(path));
        let column = data.labels().and_then(Labels::column).filter(|_| data.class_labels().is_ok());
        let scatter =
            column.iter().fold(scatter, |s, name| s.subtitle(format!("labelled by {name}")));
        self.drawing.figure().panel(scatter)
    }
}
