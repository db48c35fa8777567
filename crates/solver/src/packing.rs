//! Long lists in a model file, such as the functions of hundreds of classes.
//!
//! A short list is plain JSON. A long one is an object of columns of 64-bit words. A column holds the
//! lowest byte of every word, then the next byte of every word, and so on, since like bytes compress
//! well. That is deflated, and written in Base64.

use std::collections::BTreeMap;
use std::fmt;
use std::io::Read;
use std::marker::PhantomData;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::read::{ZlibDecoder, ZlibEncoder};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

/// The longest list that stays plain. The pairs of 45 classes just fit.
pub(crate) const MOST_PLAIN: usize = 1000;

const WORD: usize = size_of::<u64>();

/// An item of a list that can be packed.
pub(crate) trait Record: Sized {
    /// The names of its columns.
    const COLUMNS: &[&str];

    /// Appends its words to the columns.
    fn write(&self, columns: &mut [Vec<u64>]);

    /// Takes the same words back, unless they are missing or make no record.
    fn read(columns: &mut [Words]) -> Option<Self>;
}

/// The words of a column that are yet to be read.
pub(crate) type Words = std::vec::IntoIter<u64>;

/// The number with these bits, if JSON could have held it.
pub(crate) fn finite(word: u64) -> Option<f64> {
    Some(f64::from_bits(word)).filter(|number| number.is_finite())
}

pub(crate) fn serialize<R: Record + Serialize, S: Serializer>(
    records: &[R],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    if records.len() <= MOST_PLAIN {
        return records.serialize(serializer);
    }
    let mut columns = vec![Vec::new(); R::COLUMNS.len()];
    records.iter().for_each(|record| record.write(&mut columns));
    let texts: std::io::Result<Vec<String>> = columns.iter().map(|words| pack(words)).collect();
    serializer.collect_map(R::COLUMNS.iter().zip(texts.map_err(ser::Error::custom)?))
}

pub(crate) fn deserialize<'de, R: Record + Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<R>, D::Error> {
    deserializer.deserialize_any(PlainOrPacked(PhantomData))
}

struct PlainOrPacked<R>(PhantomData<R>);

impl<'de, R: Record + Deserialize<'de>> Visitor<'de> for PlainOrPacked<R> {
    type Value = Vec<R>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list, or its packed columns")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Vec<R>, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(list))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Vec<R>, A::Error> {
        let texts = BTreeMap::deserialize(MapAccessDeserializer::new(map))?;
        records(&texts).ok_or_else(|| de::Error::custom("a packed list is damaged"))
    }
}

fn records<R: Record>(texts: &BTreeMap<String, String>) -> Option<Vec<R>> {
    let columns = R::COLUMNS.iter().map(|&name| Some(unpack(texts.get(name)?)?.into_iter()));
    let mut columns: Vec<Words> = columns.collect::<Option<_>>()?;
    let records = (0..columns[0].len()).map(|_| R::read(&mut columns)).collect::<Option<_>>()?;
    let is_all = texts.len() == columns.len() && columns.iter().all(|rest| rest.len() == 0);
    is_all.then_some(records)
}

fn pack(words: &[u64]) -> std::io::Result<String> {
    let plane = |byte: usize| words.iter().map(move |word| word.to_le_bytes()[byte]);
    let planes = Vec::from_iter((0..WORD).flat_map(plane));
    let mut deflated = Vec::new();
    ZlibEncoder::new(&planes[..], Compression::new(2)).read_to_end(&mut deflated)?;
    Ok(BASE64_STANDARD.encode(deflated))
}

/// Whether a column has more than this many words. They are counted, not kept.
pub(crate) fn is_longer(text: &str, words: u64) -> bool {
    let most = words.saturating_mul(WORD as u64);
    let deflated = BASE64_STANDARD.decode(text).unwrap_or_default();
    let mut planes = ZlibDecoder::new(&deflated[..]).take(most.saturating_add(1));
    // Damage within the bound is for `unpack` to find.
    std::io::copy(&mut planes, &mut std::io::sink()).is_ok_and(|bytes| bytes > most)
}

fn unpack(text: &str) -> Option<Vec<u64>> {
    let mut planes = Vec::new();
    ZlibDecoder::new(&BASE64_STANDARD.decode(text).ok()?[..]).read_to_end(&mut planes).ok()?;
    let len = planes.len() / WORD;
    let word = |at: usize| u64::from_le_bytes(std::array::from_fn(|byte| planes[byte * len + at]));
    (planes.len() == len * WORD).then(|| (0..len).map(word).collect())
}
