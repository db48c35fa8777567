//! `rkbs export`.

use std::path::PathBuf;

use clap::Args;
use rkbs::{LibsvmModel, Result};

use crate::console::{self, Paths};
use crate::model;

/// Write a model in LIBSVM's format, or say why it has none
#[derive(Args)]
pub struct Export {
    /// A model file of rkbs
    model: PathBuf,
    /// Where to write it; - is the standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
}

impl Export {
    pub fn run(&self) -> Result<()> {
        let output = Paths::reading([&self.model])?.text(&self.output)?;
        let model = model::load(&self.model)?;
        let file = LibsvmModel::from_model(&model)?;
        if model.schema().feature_names.is_some() {
            console::note(
                "the file has no column names: its indices count the features from 1, in the order that rkbs info lists",
            );
        }
        output.write(|out| file.write(out))
    }
}
