//! Labels that are amounts.

use rkbs_kernel::{Decimal, Reading};

use super::Typing;
use crate::column::Column;
use crate::kind::amount::flag;
use crate::kind::cells::{Cells, Stray, distinct};
use crate::kind::number::{Numbers, plain};
use crate::text::{Texts, finite};

/// Labels with a unit are classes, and keep their spelling, up to this many different ones.
const MOST_CLASSES: usize = 20;

impl Typing {
    /// Spells the labels so that anyone can parse them, if they are numbers by the rules for a column.
    pub(super) fn respell(&mut self, labels: &mut Texts) -> Result<(), Stray> {
        let rows = 0..labels.ends.len();
        let mut column = Column::default();
        rows.clone().for_each(|row| column.push_parsed(labels.get(row)));
        let cells = Cells::new(&mut column, &self.conventions);
        let earlier = self.label_reading.clone().or(self.is_settled.then(Reading::default));
        let mut numbers = Numbers::new(&cells, earlier.as_ref());
        let is_new_unit =
            numbers.unit.is_some() && earlier.as_ref().is_none_or(|it| it.unit.is_none());
        if is_new_unit
            && (self.is_settled
                || distinct(numbers.values(Decimal::Point).into_iter().flatten()) <= MOST_CLASSES)
        {
            numbers.forget_unit();
        }
        // Among words, `(1)` and `2-` are names of classes.
        let has_words = numbers.others(&cells).next().is_some();
        self.around.observe(&numbers);
        let mut reading = earlier.unwrap_or_default();
        let values = numbers.read(&cells, &mut reading, &self.conventions, self.around)?;
        self.label_reading = Some(reading).filter(|reading| *reading != Reading::default());
        if cells.words.is_empty() {
            return Ok(());
        }
        let mut respelled = Texts::default();
        for (row, value) in rows.zip(cells.into_values(&values)) {
            let label = labels.get(row);
            let is_name = flag(label).is_some() || (has_words && !label.contains([',', '−']));
            match plain(label) {
                _ if value.is_nan() || is_name => respelled.push(label),
                digits if finite(&digits) == Some(value) => respelled.push(&digits),
                _ => respelled.push(&value.to_string()),
            }
        }
        *labels = respelled;
        Ok(())
    }
}
