//! Lists of finite numbers in a model file, for serde's `with`.
//!
//! A short list is plain. A long one is little-endian bytes in Base64, under the key `f64`, or under
//! `f32` if that loses nothing. It is then smaller, and many times as fast to read.

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

const MOST_PLAIN: usize = 2000;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Bytes {
    F32(String),
    F64(String),
}

/// Writes a list.
pub fn serialize<S: Serializer>(numbers: &[f64], serializer: S) -> Result<S::Ok, S::Error> {
    if numbers.len() <= MOST_PLAIN || !serializer.is_human_readable() {
        return numbers.serialize(serializer);
    }
    let bytes = if numbers.iter().all(|&number| f64::from(number as f32) == number) {
        let words = Vec::from_iter(numbers.iter().map(|&number| (number as f32).to_le_bytes()));
        Bytes::F32(BASE64_STANDARD.encode(words.as_flattened()))
    } else {
        let words = Vec::from_iter(numbers.iter().map(|number| number.to_le_bytes()));
        Bytes::F64(BASE64_STANDARD.encode(words.as_flattened()))
    };
    bytes.serialize(serializer)
}

/// Reads a list in either form.
pub fn deserialize<'de, D: Deserializer<'de>, N: From<Vec<f64>>>(
    deserializer: D,
) -> Result<N, D::Error> {
    match deserializer.is_human_readable() {
        true => deserializer.deserialize_any(PlainOrBytes).map(N::from),
        false => Vec::deserialize(deserializer).map(N::from),
    }
}

struct PlainOrBytes;

impl<'de> Visitor<'de> for PlainOrBytes {
    type Value = Vec<f64>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of numbers, or their bytes")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Vec<f64>, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(list))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Vec<f64>, A::Error> {
        let numbers = match Bytes::deserialize(MapAccessDeserializer::new(map))? {
            Bytes::F32(text) => decoded(&text, |word| f32::from_le_bytes(word).into()),
            Bytes::F64(text) => decoded(&text, f64::from_le_bytes),
        };
        numbers.ok_or_else(|| A::Error::custom("a list of numbers is damaged"))
    }
}

fn decoded<const WORD: usize>(text: &str, number: impl Fn([u8; WORD]) -> f64) -> Option<Vec<f64>> {
    let bytes = BASE64_STANDARD.decode(text).ok()?;
    let (words, []) = bytes.as_chunks() else { return None };
    let numbers = Vec::from_iter(words.iter().copied().map(number));
    numbers.iter().all(|number| number.is_finite()).then_some(numbers)
}
