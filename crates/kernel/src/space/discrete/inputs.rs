//! Rows of points in the form that features read.

use super::Discretisation;
use crate::Points;
use crate::space::Region;
use crate::space::feature::Form;

/// Rows that are centred and scaled. Where the feature depends on ⟨x, t⟩ alone, zeros are left
/// out, so that dense and sparse points share one path.
pub(super) struct Inputs {
    ends: Vec<usize>,
    features: Vec<u32>,
    values: Vec<f64>,
    strays: Vec<(usize, Vec<usize>)>,
}

impl Inputs {
    pub fn new(
        space: &Discretisation,
        points: &Points,
        rows: impl Iterator<Item = usize>,
        window: Option<&Region>,
    ) -> Self {
        let keep_zeros = !matches!(space.feature().0, Form::Fourier | Form::Exponential);
        let mut inputs = Self { ends: vec![0], features: vec![], values: vec![], strays: vec![] };
        let (mut dense, scale) = (vec![0.0; space.input_features()], space.scale());
        for (place, row) in rows.enumerate() {
            points.row(row).write_dense(&mut dense);
            let mut strays = Vec::new();
            for (feature, &value) in dense.iter().enumerate() {
                let mut value = match window.is_none_or(|window| window.holds(feature, value)) {
                    true => value - space.0.centre.get(feature).unwrap_or(&0.0),
                    false => {
                        strays.push(feature);
                        0.0
                    }
                };
                if value != 0.0 || keep_zeros {
                    value /= scale;
                    inputs.features.push(feature as u32);
                    inputs.values.push(value);
                }
            }
            inputs.ends.push(inputs.values.len());
            if !strays.is_empty() {
                inputs.strays.push((place, strays));
            }
        }
        inputs
    }

    pub fn len(&self) -> usize {
        self.ends.len() - 1
    }

    /// The features of a row and their values.
    #[inline(always)]
    pub fn row(&self, row: usize) -> (&[u32], &[f64]) {
        let span = self.ends[row]..self.ends[row + 1];
        (&self.features[span.clone()], &self.values[span])
    }

    /// The rows that left the window, with the features in which they did. Those were set to zero.
    pub fn strays(&self) -> &[(usize, Vec<usize>)] {
        &self.strays
    }
}
