//! Any bytes, under options that the first two bytes choose.

#![no_main]

use rkbs_data::Reader;

const OPTIONS: [fn(Reader) -> Reader; 12] = [
    |reader| reader.drop_missing(true),
    |reader| reader.label("1"),
    |reader| reader.label("y"),
    |reader| reader.no_label(),
    |reader| reader.ignore(["2"]),
    |reader| reader.columns(["a", "2-3"]),
    |reader| reader.delimiter('§'),
    |reader| reader.encoding("latin1"),
    |reader| reader.categorical(["1"]),
    |reader| reader.header(),
    |reader| reader.no_header(),
    |reader| reader.numbers_only(),
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&bits, file)) = input.split_first_chunk() else { return };
    let bits = u16::from_le_bytes(bits);
    let chosen = OPTIONS.iter().enumerate().filter(|(bit, _)| bits >> bit & 1 == 1);
    rkbs_fuzz::check_reading(&chosen.fold(Reader::new(), |reader, (_, set)| set(reader)), file);
});
