//! Runs the Rust code of the README and the manual as tests.

#[doc = include_str!("../../README.md")]
mod readme {}

#[doc = include_str!("../../docs/banach.md")]
mod banach {}

#[doc = include_str!("../../docs/from-libsvm.md")]
mod from_libsvm {}

#[doc = include_str!("../../docs/from-linfa.md")]
mod from_linfa {}

#[doc = include_str!("../../docs/kernels.md")]
mod kernels {}

#[doc = include_str!("../../docs/models.md")]
mod models {}

#[doc = include_str!("../../docs/plots.md")]
mod plots {}

#[doc = include_str!("../../docs/tuning.md")]
mod tuning {}

#[doc = include_str!("../../docs/two-sample.md")]
mod two_sample {}
