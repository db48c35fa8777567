//! `rkbs info`.

use std::path::PathBuf;

use clap::Args;
use rkbs::Result;
use rkbs::results::linear_functions;
use serde_json::json;

use crate::console::{self, Paths};
use crate::model;

const LISTED_FUNCTIONS: usize = 10;
/// What the summary of training leaves out.
const DETAILS: [&str; 11] = [
    "loss",
    "scale",
    "probability",
    "noise_scale",
    "nodes",
    "parts",
    "support_vectors",
    "status",
    "objective",
    "gap",
    "iterations",
];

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
            summary.field("feature_names", names.as_slice());
        }
        if let Some(name) = &schema.label_name {
            summary.field("label_name", name.as_str());
        }
        summary.show(model.is_table_model().then_some("space")).show(DETAILS);
        if let Some(functions) = linear_functions(&model) {
            for function in functions.iter().take(LISTED_FUNCTIONS) {
                if let Some([first, second]) = &function.classes {
                    summary.line("function", format_args!("{second} (+) against {first} (−)"));
                }
                summary
                    .line("offset", console::number(function.offset))
                    .list(&function.columns, &[]);
            }
            if functions.len() > LISTED_FUNCTIONS {
                console::note(format_args!("--json lists all {} functions", functions.len()));
            }
            summary.field("weights", json!(functions));
        }
        summary.print(self.json, &paths)
    }
}
