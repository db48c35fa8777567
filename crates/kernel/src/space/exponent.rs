//! The pair of conjugate exponents.

use serde::{Deserialize, Serialize};

use crate::{Error, Result, Spec, ensure};

/// The exponents of a space: functions are normed in L^p and embeddings in L^q, where
/// 1/p + 1/q = 1. Each lies between 1.01 and 101.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored")]
pub struct Exponent {
    q: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    q: f64,
}

impl Exponent {
    /// p = q = 2, which makes a Hilbert space.
    pub const HILBERT: Self = Self { q: 2.0 };

    /// p = 3/2, the default of the twinpeak kernel.
    pub(crate) const TWINPEAK: Self = Self { q: 3.0 };

    /// p = 1.2, the default of the table space.
    pub(super) const TABLE: Self = Self { q: 6.0 };

    /// The pair with the given `p`.
    pub fn from_p(p: f64) -> Result<Self> {
        in_range("p", p)?;
        Ok(Self { q: conjugate(p) })
    }

    /// The pair with the given `q`.
    pub fn from_q(q: f64) -> Result<Self> {
        in_range("q", q)?;
        Ok(Self { q })
    }

    /// The exponent of the norm on functions.
    pub fn p(self) -> f64 {
        conjugate(self.q)
    }

    /// The exponent of the norm on embeddings.
    pub fn q(self) -> f64 {
        self.q
    }

    /// q / 2, if q is an even number.
    pub fn half_of_even(self) -> Option<usize> {
        (self.q % 2.0 == 0.0).then_some(self.q as usize / 2)
    }

    /// The pair that the key `p` or `q` of a SPEC gives.
    pub(crate) fn by_key(key: &str, value: f64) -> Result<Self> {
        if key == "p" { Self::from_p(value) } else { Self::from_q(value) }
    }

    /// Adds whichever of `p` and `q` is the shorter to write and reads back exactly.
    pub(crate) fn write(self, spec: Spec) -> Spec {
        let (p, q) = (self.p(), self.q());
        let by_p = Self::from_p(p) == Ok(self) && format!("{p:?}").len() <= format!("{q:?}").len();
        if by_p && q != 2.0 { spec.with("p", p) } else { spec.with("q", q) }
    }
}

fn in_range(name: &str, value: f64) -> Result<()> {
    let holds = (1.01..=101.0).contains(&value);
    ensure!(holds, Parameter, "{name} must lie between 1.01 and 101, but is {value:?}");
    Ok(())
}

/// Undoes rounding, so that p = 1.2 gives the even q = 6 and q = 6 gives p = 1.2 back.
fn conjugate(exponent: f64) -> f64 {
    let raw = exponent / (exponent - 1.0);
    let short = (raw * 1e6).round() / 1e6;
    if (short - raw).abs() < 1e-13 * raw { short } else { raw }
}

impl TryFrom<Stored> for Exponent {
    type Error = Error;

    fn try_from(stored: Stored) -> Result<Self> {
        Self::from_q(stored.q)
    }
}
