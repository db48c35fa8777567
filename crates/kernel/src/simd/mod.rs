//! Vector arithmetic, with the instruction set chosen at run time.
//!
//! A function that takes a [`Simd`] token must be `#[inline(always)]`, all the way down from
//! [`dispatch!`], or it is compiled without the level's instructions.

mod aligned;
mod float;
mod functions;

use once_cell::race::OnceBox;

pub use aligned::Aligned;
pub use fearless_simd::{Level, dispatch, prelude::*};
pub use float::{Float, Vector};
pub use functions::{
    cos_sin_pi, dot, exp2, exp2_each, load, polynomial, sinc, splat, tanh, transform,
    transform_fours,
};

/// The levels that this processor runs, by name, best first.
pub fn levels() -> Vec<(&'static str, Level)> {
    let mut levels = Vec::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    {
        let best = Level::new();
        levels.extend(best.as_avx512().map(|simd| ("avx512", simd.level())));
        levels.extend(best.as_avx2().map(|simd| ("avx2", simd.level())));
        levels.extend(best.as_sse4_2().map(|simd| ("sse4.2", simd.level())));
    }
    #[cfg(target_arch = "aarch64")]
    levels.extend(Level::new().as_neon().map(|simd| ("neon", simd.level())));
    levels.push(("portable", Level::baseline()));
    levels
}

/// The level in use: the one that `RKBS_SIMD` names if the processor has it, else the best.
pub fn level() -> Level {
    static CHOSEN: OnceBox<Level> = OnceBox::new();
    *CHOSEN.get_or_init(|| {
        let wanted = std::env::var("RKBS_SIMD").unwrap_or_default();
        let named = levels().into_iter().find(|level| level.0 == wanted);
        Box::new(named.map_or(Level::new(), |level| level.1))
    })
}
