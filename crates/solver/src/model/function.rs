//! One sum of kernel values.

use serde::{Deserialize, Serialize};

use crate::packing::{Record, Words, finite};

/// f(x) = offset + Σ coefficients\[k\] × K(support vector number support\[k\], x), on scaled inputs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Function {
    /// The support vectors with a term, numbered as in the [`Expansion`](super::Expansion).
    pub support: Vec<u32>,
    /// The coefficient of each term. In a classifier its sign is that of its class.
    pub coefficients: Vec<f64>,
    /// The constant term, which is LIBSVM's −rho.
    pub offset: f64,
}

impl Function {
    /// The function with these terms.
    pub fn new(support: Vec<u32>, coefficients: Vec<f64>, offset: f64) -> Self {
        Self { support, coefficients, offset }
    }
}

impl Record for Function {
    const COLUMNS: &[&str] = &["terms", "support", "coefficients", "offset"];

    fn write(&self, columns: &mut [Vec<u64>]) {
        let [terms, support, coefficients, offset] = columns else { return };
        terms.push(self.support.len() as u64);
        support.extend(self.support.iter().map(|&number| u64::from(number)));
        coefficients.extend(self.coefficients.iter().map(|value| value.to_bits()));
        offset.push(self.offset.to_bits());
    }

    fn read(columns: &mut [Words]) -> Option<Self> {
        let [terms, support, coefficients, offset] = columns else { return None };
        let terms = 0..terms.next()?;
        Some(Self {
            support: terms
                .clone()
                .map(|_| support.next()?.try_into().ok())
                .collect::<Option<_>>()?,
            coefficients: terms.map(|_| finite(coefficients.next()?)).collect::<Option<_>>()?,
            offset: finite(offset.next()?)?,
        })
    }
}
