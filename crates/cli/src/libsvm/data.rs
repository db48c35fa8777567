//! Data files, as LIBSVM reads them.

use std::io::BufRead;
use std::path::Path;

use rkbs::data::{Dataset, Reader};
use rkbs::{Points, Result, Schema};
use rkbs_kernel::error;

use crate::console;
use crate::options::source;

/// A whole data file, whose labels are all numbers.
pub struct Data {
    pub points: Points,
    pub labels: Vec<f64>,
    pub schema: Schema,
}

impl Data {
    pub fn read(path: &Path) -> Result<Self> {
        let data = Reader::new().numbers_only().read(source(path))?;
        data.warnings().iter().for_each(console::tell);
        let labels = numeric_labels(&data, path)?;
        Ok(Self { points: data.points().clone(), labels, schema: data.schema().clone() })
    }

    pub fn none() -> Result<Self> {
        let points = Points::from_vec(Vec::new(), 1)?;
        Ok(Self { points, labels: Vec::new(), schema: Schema::default() })
    }

    /// The index that the file gives to the first feature.
    pub fn base(&self) -> usize {
        usize::from(!self.schema.zero_based)
    }
}

/// Whether there is not a byte to read, which is no error when predicting or scaling.
pub fn is_empty(path: &Path) -> Result<bool> {
    Ok(match path == "-" {
        true => std::io::stdin().lock().fill_buf()?.is_empty(),
        false => path.is_file() && path.metadata()?.len() == 0,
    })
}

pub fn numeric_labels(data: &Dataset, path: &Path) -> Result<Vec<f64>> {
    let refusal =
        |cause| error!(Data, "{path:?}: {cause}", hint = "each line must start with a number");
    let labels = data.labels().ok_or_else(|| refusal("the rows have no labels".into()))?;
    labels.targets().map_err(|_| {
        let word = labels.to_vec().into_iter().find(|label| label.number().is_none());
        refusal(format!("the label {:?} is not a number", word.unwrap_or_else(|| "".into())))
    })
}
