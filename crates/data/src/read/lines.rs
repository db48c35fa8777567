//! Numbered lines of bounded length, whichever way they end.

use std::collections::VecDeque;
use std::io::{BufRead, ErrorKind};

use rkbs_kernel::{Result, Setting, ensure, error};

use super::foreign::refuse_json;
use crate::limits::MAX_LINE_BYTES;

/// The form of a file is judged from this many lines, or fewer if they are long.
const HEAD_LINES: usize = 200;
/// Comments come on top of that, up to this many.
const HEAD_COMMENTS: usize = 2000;
const HEAD_BYTES: usize = 1 << 20;
/// Enough for a title, a header and some rows.
const HEAD_LINES_AT_LEAST: usize = 6;

#[derive(Default)]
pub(super) struct Line {
    pub number: u64,
    pub text: String,
}

/// What gives the lines of a file, one after another.
pub(super) trait LineSource {
    /// Replaces `line` with the next one, and says whether there was one.
    fn advance(&mut self, line: &mut Line) -> Result<bool>;
}

/// Lines, of which the first can be looked at before they are taken.
pub(super) struct Lines<'a> {
    source: Box<dyn LineSource + 'a>,
    head: VecDeque<Line>,
    current: Line,
}

impl<'a> Lines<'a> {
    pub fn new(source: Box<dyn LineSource + 'a>) -> Result<Self> {
        let mut lines = Self { source, head: VecDeque::new(), current: Line::default() };
        lines.fill_head()?;
        Ok(lines)
    }

    pub fn of_text(input: Box<dyn BufRead + 'a>) -> Result<Self> {
        let lines = Self::new(Box::new(Text { input, count: 0, after_carriage_return: false }))?;
        let first = lines.head.front().ok_or_else(|| error!(Data, "the file is empty"))?;
        ensure!(
            !first.text.contains('\0'),
            Data,
            "line {} holds NUL bytes, so this is not plain text",
            first.number,
            hint = ("if it is UTF-16, use ", Setting::Encoding.to("utf-16le"))
        );
        refuse_json(&first.text)?;
        Ok(lines)
    }

    /// Reads ahead, until the head is as long as at the start of the file.
    pub fn fill_head(&mut self) -> Result<()> {
        let mut bytes = 0;
        let mut comments = 0;
        while self.head.len() < HEAD_LINES + comments.min(HEAD_COMMENTS)
            && (bytes < HEAD_BYTES || self.head.len() < HEAD_LINES_AT_LEAST)
            && self.source.advance(&mut self.current)?
        {
            bytes += self.current.text.len();
            comments += usize::from(self.current.text.starts_with(['#', '%']));
            self.head.push_back(std::mem::take(&mut self.current));
        }
        Ok(())
    }

    /// The first lines, which [`Self::next`] has yet to give.
    pub fn head(&mut self) -> &[Line] {
        self.head.make_contiguous()
    }

    pub fn next(&mut self) -> Result<Option<&Line>> {
        match self.head.pop_front() {
            Some(line) => self.current = line,
            None if self.source.advance(&mut self.current)? => {}
            None => return Ok(None),
        }
        Ok(Some(&self.current))
    }
}

/// The lines that are not blank. Tabs alone are not, since they may part empty cells.
struct Text<'a> {
    input: Box<dyn BufRead + 'a>,
    count: u64,
    after_carriage_return: bool,
}

impl LineSource for Text<'_> {
    fn advance(&mut self, line: &mut Line) -> Result<bool> {
        loop {
            let mut bytes = std::mem::take(&mut line.text).into_bytes();
            if !self.read_line(&mut bytes)? {
                return Ok(false);
            }
            self.count += 1;
            let number = self.count;
            let mut text = String::from_utf8(bytes).map_err(|_| {
                error!(
                    Data,
                    "line {number} is not UTF-8 text",
                    hint = ("name its encoding, as in ", Setting::Encoding.to("windows-1252"))
                )
            })?;
            // Files that were joined keep their byte-order marks.
            if text.starts_with('\u{feff}') {
                text.remove(0);
            }
            *line = Line { number, text };
            if !line.text.trim_start().is_empty() || line.text.contains('\t') {
                return Ok(true);
            }
        }
    }
}

impl Text<'_> {
    fn read_line(&mut self, line: &mut Vec<u8>) -> Result<bool> {
        line.clear();
        loop {
            let available = match self.input.fill_buf() {
                Ok([]) => return Ok(!line.is_empty()),
                Ok(available) => available,
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Err(error) => return Err(error.into()),
            };
            if std::mem::take(&mut self.after_carriage_return) && available[0] == b'\n' {
                self.input.consume(1);
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', available);
            let taken = end.unwrap_or(available.len());
            ensure!(
                line.len() + taken <= MAX_LINE_BYTES,
                Limit,
                "line {} is longer than the limit of {} MiB",
                self.count + 1,
                MAX_LINE_BYTES >> 20
            );
            line.extend_from_slice(&available[..taken]);
            self.after_carriage_return = available.get(taken) == Some(&b'\r');
            self.input.consume(taken + usize::from(end.is_some()));
            if end.is_some() {
                return Ok(true);
            }
        }
    }
}
