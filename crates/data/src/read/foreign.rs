//! Files of other formats, which are named for what they are.

use rkbs_kernel::{Result, error};

/// Enough of a file's start to tell its format.
pub(super) const MAGIC_BYTES: u64 = 8;

const BINARY: [(&[u8], &str); 3] = [
    (b"\xd0\xcf\x11\xe0", "an old or encrypted Excel workbook, or another Office document"),
    (b"\x93NUMPY", "a NumPy file"),
    (b"ARROW1\0", "an Arrow or Feather file"),
];

/// Refuses a file by its first bytes.
pub(super) fn refuse_binary(start: &[u8]) -> Result<()> {
    match BINARY.iter().find(|(magic, _)| start.starts_with(magic)) {
        Some((_, format)) => Err(error!(Data, "this is {format}", hint = "save its table as CSV")),
        None => Ok(()),
    }
}

/// Refuses a file by its first line. A header may start with a bracket too, as `[m],[kg]` does.
pub(super) fn refuse_json(first_line: &str) -> Result<()> {
    let mut marks = first_line.chars().filter(|c| !c.is_whitespace());
    match (marks.next(), marks.next()) {
        (Some('{'), None | Some('"')) | (Some('['), None | Some('{' | '[' | '"')) => {
            Err(error!(Data, "this is JSON", hint = "save its table as CSV"))
        }
        _ => Ok(()),
    }
}
