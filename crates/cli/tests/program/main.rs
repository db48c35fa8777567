//! The `rkbs` program, run as a user runs it.

mod advice;
mod answers;
mod decisions;
mod defaults;
mod explain;
mod files;
mod flags;
mod generate;
mod harness;
mod kinds;
mod labels;
mod pictures;
mod predict;
#[cfg(unix)]
mod process;
mod refusals;
mod rows;
mod scoring;
mod selection;
mod table_model;
mod tables;
mod train;
mod two_sample;
mod validation;
