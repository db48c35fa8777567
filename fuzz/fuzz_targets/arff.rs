//! Any lines after a first one that marks the file as ARFF.

#![no_main]

use rkbs_data::Reader;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&options, lines)) = input.split_first() else { return };
    let reader = Reader::new().drop_missing(options & 1 != 0);
    let reader = if options & 2 == 0 { reader } else { reader.label("1") };
    let reader = if options & 4 == 0 { reader } else { reader.categorical(["2"]) };
    let reader = if options & 8 == 0 { reader } else { reader.columns(["3", "2"]) };
    rkbs_fuzz::check_reading(&reader, &[b"@relation r\n", lines].concat());
});
