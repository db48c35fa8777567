//! Writing a model's answers: plain lines, or a table that joins back to the input.

use std::borrow::Cow;
use std::io::{self, Write};
use std::iter::{once, repeat_n};

use rkbs::Result;
use rkbs::data::{Dataset, Label};
use rkbs::results::Predicted;
use rkbs_output::text::{guarded_cell, is_formula, one_line, printable, verbatim_cell};

use super::answers::Question;
use super::grounds::Ground;
use super::typed::{Cell, Format, Heading, Table};
use crate::console;

/// Where predictions go, and in what form.
pub struct Destination<'a> {
    pub out: &'a mut dyn Write,
    /// Anything but a regular file may end on a terminal.
    pub is_file: bool,
    /// For a table, the columns to copy from the input.
    pub keep: Option<&'a [String]>,
    /// Whether CSV holds text unchanged, even if a spreadsheet would run it.
    pub is_verbatim: bool,
    /// The format of a table that is not CSV.
    pub format: Option<Format>,
}

/// Writes the answers for one chunk after another. Every number reads back exactly.
pub(super) struct Predictions<'a> {
    to: Destination<'a>,
    question: Question,
    spellings: Vec<String>,
    /// The cells of a row after its prediction.
    details: usize,
    /// The first text that got an apostrophe.
    guarded: Option<String>,
    typed: Option<Box<dyn Table>>,
    /// The classes as numbers, if each is spelled just as its number prints.
    class_numbers: Option<Vec<f64>>,
}

impl<'a> Predictions<'a> {
    /// Starts the output, with a header if it is a table.
    pub fn start(
        to: Destination<'a>,
        question: Question,
        classes: &[Label],
        mut headings: Vec<String>,
        of_grounds: Vec<Heading>,
    ) -> Result<Self> {
        headings.push("prediction".into());
        let before = headings.len();
        // With two classes there is one score, which speaks for the last.
        let scored = if classes.len() == 2 { &classes[1..] } else { classes };
        for (is_asked, kind, classes) in
            [(question.scores, "score", scored), (question.probabilities, "probability", classes)]
        {
            let named = classes.iter().map(|class| format!("{kind}_{}", class.as_str()));
            headings.extend(named.filter(|_| is_asked));
        }
        let spellings = classes.iter().map(|class| to.spell(class.as_str())).collect();
        let as_number = |class: &Label| {
            let is_exact = |it: &f64| it.is_finite() && it.to_string() == class.as_str();
            class.as_str().parse().ok().filter(is_exact)
        };
        let class_numbers: Option<Vec<f64>> = classes.iter().map(as_number).collect();
        let first_numeric = before - usize::from(class_numbers.is_some());
        let mut typed = Vec::from_iter(
            headings
                .iter()
                .enumerate()
                .map(|(at, name)| Heading { name: name.clone(), is_numeric: at >= first_numeric }),
        );
        headings.extend(of_grounds.iter().map(|heading| heading.name.clone()));
        typed.extend(of_grounds);
        let typed = to.format.map(|format| format.start(&typed)).transpose()?;
        if to.keep.is_some() && typed.is_none() {
            let cells = Vec::from_iter(headings.iter().map(|heading| to.spell(heading)));
            writeln!(to.out, "{}", cells.join(","))?;
        }
        let texts = headings.iter().map(String::as_str).chain(classes.iter().map(Label::as_str));
        let guarded = to.first_guarded(texts);
        let details = headings.len() - before;
        Ok(Self { to, question, spellings, details, guarded, typed, class_numbers })
    }

    pub fn write(
        &mut self,
        chunk: &Dataset,
        answers: &Predicted,
        grounds: &[Ground],
    ) -> Result<()> {
        let Some(table) = &mut self.typed else {
            return Ok(self.write_lines(chunk, answers, grounds)?);
        };
        let mut answered = 0;
        for (kept, is_dropped) in chunk.input_rows() {
            let copied =
                kept.iter().map(|it| if it.is_empty() { Cell::Missing } else { Cell::Text(it) });
            let mut row = Vec::from_iter(copied);
            if is_dropped {
                row.extend(repeat_n(Cell::Missing, 1 + self.details));
            } else {
                row.push(match (answers.classes.get(answered), &self.class_numbers) {
                    (None, _) => Cell::Number(answers.values[answered]),
                    (Some(&class), Some(numbers)) => Cell::Number(numbers[class]),
                    (Some(&class), None) => Cell::Text(&self.spellings[class]),
                });
                row.extend(details(self.question, answers, grounds, answered));
                answered += 1;
            }
            table.push(&row, self.to.out)?;
        }
        Ok(())
    }

    fn write_lines(
        &mut self,
        chunk: &Dataset,
        answers: &Predicted,
        grounds: &[Ground],
    ) -> io::Result<()> {
        if chunk.input_rows().next().is_none() {
            return (0..chunk.points().len())
                .try_for_each(|row| self.write_answer(answers, grounds, row));
        }
        let mut answered = 0;
        for (kept, is_dropped) in chunk.input_rows() {
            if self.guarded.is_none() {
                self.guarded = self.to.first_guarded(kept.iter().map(String::as_str));
            }
            for cell in kept {
                write!(self.to.out, "{},", self.to.spell(cell))?;
            }
            if is_dropped && self.to.keep.is_none() {
                writeln!(self.to.out)?;
            } else if is_dropped {
                // Readers of CSV pass over a line with nothing on it.
                let empty = if kept.is_empty() && self.details == 0 { "\"\"" } else { "" };
                writeln!(self.to.out, "{empty}{}", ",".repeat(self.details))?;
            } else {
                self.write_answer(answers, grounds, answered)?;
                answered += 1;
            }
        }
        Ok(())
    }

    /// Ends the output, and tells of text that was not written as it was read.
    pub fn finish(self) -> Result<()> {
        if let Some(text) = self.guarded {
            console::note(format_args!(
                "text such as {:?} got an apostrophe in front, so that a spreadsheet does not \
                 run it",
                format!("{text:.40}")
            ));
            console::hint("to join on it, add --verbatim");
        }
        self.typed.map_or(Ok(()), |table| table.finish(self.to.out))
    }

    fn write_answer(
        &mut self,
        answers: &Predicted,
        grounds: &[Ground],
        row: usize,
    ) -> io::Result<()> {
        let separator = if self.to.keep.is_some() { ',' } else { ' ' };
        match answers.classes.get(row) {
            Some(&class) => self.to.out.write_all(self.spellings[class].as_bytes())?,
            None => write!(self.to.out, "{:?}", answers.values[row])?,
        }
        for cell in details(self.question, answers, grounds, row) {
            match cell {
                Cell::Missing => write!(self.to.out, "{separator}")?,
                Cell::Number(number) => write!(self.to.out, "{separator}{number:?}")?,
                Cell::Text(text) => {
                    self.guarded =
                        self.guarded.take().or_else(|| self.to.first_guarded(once(text)));
                    write!(self.to.out, "{separator}{}", self.to.spell(text))?;
                }
            }
        }
        self.to.out.write_all(b"\n")
    }
}

/// The scores, probabilities and grounds of one row, as far as they were asked for.
fn details<'a>(
    question: Question,
    answers: &'a Predicted,
    grounds: &'a [Ground],
    row: usize,
) -> impl Iterator<Item = Cell<'a>> {
    let scores = question.scores.then_some(&answers.scores);
    let probabilities = question.probabilities.then_some(&answers.probabilities);
    let numbers = scores.into_iter().chain(probabilities).flat_map(move |numbers| {
        let width = numbers.len().checked_div(answers.classes.len()).unwrap_or(0);
        numbers[row * width..][..width].iter().copied()
    });
    numbers.map(Cell::Number).chain(grounds.get(row).into_iter().flat_map(Ground::cells))
}

impl Destination<'_> {
    fn first_guarded<'a>(&self, mut texts: impl Iterator<Item = &'a str>) -> Option<String> {
        let guards = self.keep.is_some() && !self.is_verbatim && self.format.is_none();
        texts.find(|text| guards && is_formula(text)).map(String::from)
    }

    /// Users' text as it is to stand in the output.
    fn spell(&self, text: &str) -> String {
        let cell = if self.is_verbatim { verbatim_cell } else { guarded_cell };
        match (self.keep.is_some(), self.is_file) {
            _ if self.format.is_some() => text.into(),
            (true, true) => cell(text),
            (true, false) => {
                let lines: Vec<Cow<str>> = text.split('\n').map(printable).collect();
                cell(&lines.join("\n"))
            }
            (false, true) => one_line(text).into(),
            (false, false) => printable(text).into(),
        }
    }
}
