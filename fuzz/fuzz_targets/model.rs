//! Any bytes, as an rkbs model file.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    rkbs_solver::Model::from_json(input).iter().for_each(rkbs_fuzz::models::check_model);
});
