//! Parsing a model file, or a part of one.

use rkbs_kernel::{Result, error};
use serde::Deserialize;

pub(super) fn parse<'a, D: Deserialize<'a>>(json: &'a [u8]) -> Result<D> {
    serde_json::from_slice(json).map_err(|cause| {
        if cause.is_eof() {
            return error!(Model, "the model file is cut short");
        }
        let cause = cause.to_string().escape_debug().to_string();
        error!(Model, "this is no sound rkbs model: {cause}")
    })
}
