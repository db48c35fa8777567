//! Finding what each column says among the encoded features.

use rkbs_kernel::Points;
use rkbs_recipe::{Field, Reading, Text};

use crate::encode::{Encoder, Encoding};

/// Sparse points of more features than this are taken for the words of one text.
const MOST_SPARSE_FEATURES: usize = 2000;

pub(super) fn fields(encoder: &Encoder, features: &Points) -> (Vec<Field>, Vec<Text>) {
    let (mut fields, mut texts) = (Vec::new(), Vec::new());
    let columns = encoder.column_of(features.features().max(1) - 1) + 1;
    if encoder.is_identity() && columns > MOST_SPARSE_FEATURES && !features.is_mostly_filled() {
        return (fields, vec![Text { column: None, features: 0..columns }]);
    }
    for column in 0..columns {
        let (mut rest, encoding) = (encoder.features_of(column), encoder.columns().get(column));
        let mut add = |reading| fields.push(Field { column, reading });
        if let Some(Encoding::Text(_)) = encoding {
            texts.push(Text { column: Some(column), features: rest });
            continue;
        }
        if encoder.is_measure(rest.start) {
            rest.next().map(Reading::Number).into_iter().for_each(&mut add);
        }
        if let Some(Encoding::Date(date)) = encoding {
            for _ in &date.cycles {
                rest.end -= 2;
                add(Reading::Cycle(rest.end));
            }
        }
        if !rest.is_empty() {
            add(Reading::Levels(rest));
        }
    }
    (fields, texts)
}
