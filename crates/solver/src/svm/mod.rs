//! Support vector machines in Hilbert spaces: thin formulations over the one solver.

pub(crate) mod calibrate;
mod classify;
pub(crate) mod fit;
pub(crate) mod formulation;
mod hard_margin;
mod held_out;
mod one_class;
pub(crate) mod regress;
mod resume;
pub(crate) mod warm_start;

pub(crate) use classify::ClassPairs;
pub use classify::{NuSvc, Svc};
pub(crate) use held_out::{noise_scale, score_fold};
pub use one_class::OneClassSvm;
pub(crate) use regress::check_targets;
pub use regress::{NuSvr, Svr};
