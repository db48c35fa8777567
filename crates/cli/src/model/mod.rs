//! What commands do with a fitted model.

mod answers;
mod evaluate;
mod grounds;
mod overview;
mod picture;
mod predictions;
mod spectrum;
mod typed;

use std::io::Read;
use std::path::Path;

pub use answers::Question;
pub use evaluate::evaluate;
pub use overview::{describe, leading_columns};
pub use picture::{Picture, check_drawable};
pub use predictions::Destination;
use rkbs::data::{Dataset, Label, Labels};
use rkbs::{Error, LibsvmModel, Model, Points, Result};
use rkbs_kernel::error;
use rkbs_libsvm::is_unended;
use rkbs_solver::Targets;
pub use spectrum::spectrum;
pub use typed::Format;

use crate::console;

/// Reads a model file of rkbs or LIBSVM.
pub fn load(path: &Path) -> Result<Model<Label>> {
    read_whole(path, |content| match LibsvmModel::recognises(content) {
        true => LibsvmModel::from_text(content)?.to_model(|label| Label::new(&label.to_string())),
        false if !content.trim_ascii_start().starts_with(b"{") && !content.is_empty() => {
            Err(error!(
                Model,
                "this is no model file of rkbs or LIBSVM",
                hint = "MODEL comes before DATA"
            ))
        }
        false => Model::from_json(content),
    })
}

/// Parses a file, or for `-` the standard input.
pub fn read_whole<T>(path: &Path, parse: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
    let read = || {
        let mut content = Vec::new();
        match path == "-" {
            true => std::io::stdin().read_to_end(&mut content)?,
            false => std::fs::File::open(path)?.read_to_end(&mut content)?,
        };
        let parsed = parse(&content)?;
        if is_unended(&content) && !content.trim_ascii_end().ends_with(b"}") {
            console::note(format_args!("{path:?} has no final line break, so it may be cut short"));
        }
        Ok::<T, Error>(parsed)
    };
    read().map_err(|error| error.context(format_args!("{path:?}")))
}

/// The points to judge a model on: those that have a label, or all if none has.
pub fn judged(model: &Model<Label>, data: &Dataset) -> Result<(Points, Option<Labels>)> {
    let (points, labels) = data.judged_by(match model {
        Model::Classifier(classifier) => classifier.classes(),
        _ => &[],
    })?;
    let (used, all) = (points.len(), data.points().len());
    if used < all {
        console::note(format_args!("{used} of {all} rows have a label, and only those are used"));
    }
    Ok((points, labels))
}

/// The labels as a model of this kind is judged by them.
pub fn truth(model: &Model<Label>, labels: Option<&Labels>) -> Result<Targets<Label>> {
    Ok(match (labels, model) {
        (Some(labels), Model::Classifier(_)) => Targets::Classes(labels.to_vec()),
        (Some(labels), Model::Regressor(_)) => Targets::Values(labels.targets()?),
        _ => Targets::None,
    })
}
