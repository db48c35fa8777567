//! Any lines after a first one that marks the file as svmlight.

#![no_main]

use rkbs_data::Reader;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&options, lines)) = input.split_first() else { return };
    let first: &[u8] = if options & 1 == 0 { b"1 1:1\n" } else { b"1:1\n" };
    let reader = Reader::new().drop_missing(options & 2 != 0);
    rkbs_fuzz::check_reading(&reader, &[first, lines].concat());
});
