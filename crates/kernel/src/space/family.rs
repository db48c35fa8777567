//! The built-in pairs of a feature and a measure.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Family {
    Rbf,
    SparseRbf { order: usize },
    Matern { nu: f64 },
    Sinc,
    Mgf,
    MgfGaussian,
    Twinpeak,
    Linear,
}

impl Family {
    pub fn is_fourier(self) -> bool {
        self.has_sigma() || self == Self::Sinc
    }

    pub fn has_sigma(self) -> bool {
        matches!(self, Self::Rbf | Self::SparseRbf { .. } | Self::Matern { .. })
    }
}
