//! `rkbs info`.

use std::path::PathBuf;

use clap::Args;
use rkbs::Result;

use crate::console::Paths;
use crate::model;

/// Describe a model
#[derive(Args)]
pub struct Info {
    /// A model file of rkbs or LIBSVM
    model: PathBuf,
    /// Print one JSON object in place of the summary
    #[arg(long)]
    json: bool,
}

impl Info {
    pub fn run(&self) -> Result<()> {
        let paths = Paths::reading([&self.model])?;
        let model = model::load(&self.model)?;
        let (mut summary, schema) = (model::describe(&model), model.schema());
        if let Some(names) = &schema.feature_names {
            summary.fact("feature_names", names.as_slice());
        }
        if let Some(name) = &schema.label_name {
            summary.fact("label_name", name.as_str());
        }
        model::report_weights(&model, &mut summary);
        summary.print(self.json, &paths)
    }
}
