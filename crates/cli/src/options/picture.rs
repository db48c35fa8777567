//! How a picture shows the data.

use clap::Args;
use rkbs::plot::{Figure, View};
use rkbs::{Points, Result, Schema};
use rkbs_kernel::{ensure, error};
use rkbs_solver::Encoder;

/// The options of a picture of points. They require an argument with the id `plot`.
#[derive(Args, Clone)]
#[command(next_help_heading = "Drawing")]
pub struct PictureOptions {
    /// The two features to draw, by name, as COLUMN=LEVEL, or by position among the features [default: the first
    /// two principal components, if there are more than two; a table model is explained instead]
    #[arg(long, value_name = "A,B", value_delimiter = ',', requires = "plot")]
    axes: Vec<String>,
    /// A title above the picture
    #[arg(long, value_name = "TEXT", requires = "plot")]
    title: Option<String>,
}

impl PictureOptions {
    /// A figure with no panel yet.
    pub fn figure(&self) -> Figure {
        self.titled(Figure::new())
    }

    /// The figure under the title that was given.
    pub fn titled(&self, figure: Figure) -> Figure {
        figure.title(self.title.clone().unwrap_or_default())
    }

    /// Whether a plane was asked for.
    pub fn has_axes(&self) -> bool {
        !self.axes.is_empty()
    }

    /// The plane to show of data with these columns.
    pub fn view(&self, schema: &Schema, features: usize) -> Result<View> {
        let view = View::new().names(schema.feature_names.as_deref().unwrap_or_default());
        Ok(self.axes(schema, features)?.into_iter().fold(view, |view, [a, b]| view.columns(a, b)))
    }

    /// The features that a table's columns become, and the plane to show of them.
    pub fn encoded(&self, points: &Points, schema: &Schema) -> Result<(Points, View)> {
        let encoder = Encoder::fit(points);
        let points = encoder.transform(points)?;
        let view = self.view(&encoder.schema(schema), points.features())?;
        Ok((points, view))
    }

    /// The two features that were asked for, counted from zero.
    pub fn axes(&self, schema: &Schema, features: usize) -> Result<Option<[usize; 2]>> {
        let names = schema.feature_names.as_deref().unwrap_or_default();
        let find = |axis: &String| {
            let position = axis.parse::<usize>().ok().filter(|at| (1..=features).contains(at));
            // A date's name stands for its instant, which is the first of its features.
            let prefix = format!("{axis}: ");
            let found = names.iter().position(|name| name == axis);
            let found = found.or_else(|| names.iter().position(|name| name.starts_with(&prefix)));
            let found = found.or(position.map(|at| at - 1));
            found.ok_or_else(|| {
                error!(
                    Parameter,
                    "--axes {axis:?} is neither a feature's name nor a position from 1 to {features}"
                )
            })
        };
        match &self.axes[..] {
            [] => Ok(None),
            [across, up] => {
                let axes = [find(across)?, find(up)?];
                ensure!(axes[0] != axes[1], Parameter, "--axes names {up:?} twice");
                Ok(Some(axes))
            }
            axes => Err(error!(Parameter, "--axes takes two features, but has {axes:?}")),
        }
    }
}
