//! The words of a text that move a table model's answer most.

use rkbs_kernel::Point;
use serde::{Deserialize, Serialize};

use crate::encode::Encoding;
use crate::model::Core;

/// About so many are named, shared among the directions in which an answer can move.
const WORDS: usize = 16;

/// A word or a pair of words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Word {
    /// In lower case.
    pub word: String,
    /// For each of the explanation's [`outputs`](super::Explanation::outputs), what a text of this word
    /// alone adds to the prediction or to the logarithm of the odds.
    pub weights: Vec<f64>,
}

/// Those of one column: the strongest for each output, and if there is one output also against it.
/// `sign` is −1 if that output is the opposite of the model's function.
pub(super) fn strongest(core: &Core<Point>, column: usize, sign: f64) -> Vec<Word> {
    let encoding = core.scaler.encoder().columns().get(column);
    let (Some(table), Some(Encoding::Text(text))) = (core.functions.table(), encoding) else {
        return Vec::new();
    };
    let (outputs, (terms, length)) = (table.word_weights(column), text.vocabulary());
    let (each, mut chosen) = (WORDS.div_ceil(outputs.len().max(2)), Vec::new());
    for weights in &outputs {
        let mut order = Vec::from_iter((0..terms.len()).filter(|&term| weights[term] != 0.0));
        order.sort_by(|&a, &b| (sign * weights[b]).total_cmp(&(sign * weights[a])));
        let against =
            if outputs.len() == 1 { order.len().saturating_sub(each) } else { order.len() };
        for &term in order.iter().take(each).chain(&order[against..]) {
            chosen.extend((!chosen.contains(&term)).then_some(term));
        }
    }
    let word = |term: usize| {
        let weights = outputs.iter().map(|weights| sign * length * weights[term]).collect();
        Word { word: terms[term].clone(), weights }
    };
    chosen.into_iter().map(word).collect()
}
