//! What nodes are made for.

use crate::space::NodeRequest;
use crate::space::family::Family;

/// A measure and what it is to integrate.
pub(in crate::space) struct Integral<'a> {
    pub family: Family,
    pub q: f64,
    pub scale: f64,
    pub request: &'a NodeRequest,
}

impl Integral<'_> {
    /// How far beyond the data the q-th power of a twinpeak feature matters.
    pub(super) fn twinpeak_margin(&self, level: f64) -> f64 {
        0.9 + (3.0 + 0.3 * level) / self.q.sqrt()
    }
}
