//! What `f32` and `f64` code share.

use fearless_simd::SimdFloatElement;

/// The processor's widest vector of `F` at level `S`.
pub type Vector<F, S> = <F as SimdFloatElement>::Native<S>;

/// `f32` or `f64`, with the constants of the vector functions.
pub trait Float: SimdFloatElement + Send + Sync + 'static {
    /// The largest relative error of one rounding.
    const UNIT: f64;
    /// The values in a cache line. Every vector length divides it.
    const LINE: usize = 64 / size_of::<Self>();
    /// The stored bits of the significand.
    const FRACTION_BITS: u32;
    /// Powers of two below this are flushed, long before products with them become denormal and slow.
    const LOWEST_EXPONENT: f64;
    /// 2^x on [−1/2, 1/2], highest power first, from a Chebyshev fit of (2^x − 1) / x.
    const EXP2: &[Self];
    /// sin(πx) / πx on [−1/2, 1/2] in powers of x², fitted likewise.
    const SINC: &[Self];

    /// The nearest value.
    fn of(value: f64) -> Self;
    /// The same value as an `f64`.
    fn get(self) -> f64;
    /// The low 32 bits of the representation.
    fn low_bits(self) -> u32;
    /// The value whose representation is this integer.
    fn from_low_bits(bits: u32) -> Self;
}

#[allow(clippy::approx_constant, reason = "a fitted coefficient happens to lie near ln 2")]
impl Float for f32 {
    const UNIT: f64 = f32::EPSILON as f64 / 2.0;
    const FRACTION_BITS: u32 = 23;
    const LOWEST_EXPONENT: f64 = -60.0;
    const EXP2: &[Self] =
        &[1.3381302e-03, 9.666368e-03, 5.550381e-02, 2.402235e-01, 6.931472e-01, 1.0];
    const SINC: &[Self] = &[2.4999967e-02, -1.9057368e-01, 8.1173354e-01, -1.6449339e+00, 1.0];

    #[inline(always)]
    fn of(value: f64) -> Self {
        value as f32
    }

    #[inline(always)]
    fn get(self) -> f64 {
        self.into()
    }

    #[inline(always)]
    fn low_bits(self) -> u32 {
        self.to_bits()
    }

    #[inline(always)]
    fn from_low_bits(bits: u32) -> Self {
        Self::from_bits(bits)
    }
}

#[allow(clippy::approx_constant, reason = "as above")]
impl Float for f64 {
    const UNIT: f64 = f64::EPSILON / 2.0;
    const FRACTION_BITS: u32 = 52;
    const LOWEST_EXPONENT: f64 = -900.0;
    const EXP2: &[Self] = &[
        4.4549605981865186e-10,
        7.072585949269223e-09,
        1.0178062445845774e-07,
        1.321544258792169e-06,
        1.525273382983612e-05,
        0.0001540353044173605,
        0.0013333558146416936,
        0.009618129107606888,
        0.0555041086648216,
        0.24022650695910097,
        0.6931471805599453,
        1.0,
    ];
    const SINC: &[Self] = &[
        2.459180384815939e-07,
        -6.972960555564221e-06,
        0.00014842817816693618,
        -0.0023460809634923995,
        0.026147847813078808,
        -0.19075182412194128,
        0.8117424252833519,
        -1.6449340668482264,
        1.0,
    ];

    #[inline(always)]
    fn of(value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn get(self) -> f64 {
        self
    }

    #[inline(always)]
    fn low_bits(self) -> u32 {
        self.to_bits() as u32
    }

    #[inline(always)]
    fn from_low_bits(bits: u32) -> Self {
        Self::from_bits(bits.into())
    }
}
