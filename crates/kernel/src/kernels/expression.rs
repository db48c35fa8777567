//! The text of a kernel that is made of others: its brackets and its limits.

use crate::{Result, ensure, error};

const MAX_NESTING: usize = 32;

/// The most bytes of a whole SPEC. It has room for the matrices of linear maps.
const MAX_LENGTH: usize = 4_000_000;

pub(super) fn check_length(text: &str) -> Result<()> {
    let length = text.len();
    ensure!(
        length <= MAX_LENGTH,
        Limit,
        "with all its parameters the kernel's SPEC takes {length} bytes, past the limit of {MAX_LENGTH}"
    );
    Ok(())
}

/// Refuses a kernel whose SPEC, as printed, would not read back from a model file.
pub(super) fn check_printed(spec: Option<String>) -> Result<()> {
    let Some(text) = spec else { return Ok(()) };
    check_length(&text)?;
    split(&text, b'+').map(drop)
}

/// A SPEC as a factor of a product. Brackets keep the order of operations, and so the last digits.
pub(super) fn as_factor(spec: String) -> String {
    let is_loose = |operator| split(&spec, operator).is_ok_and(|terms| terms.len() > 1);
    if is_loose(b'+') || is_loose(b'*') { format!("({spec})") } else { spec }
}

/// Cuts at each operator outside brackets.
pub(super) fn split(text: &str, operator: u8) -> Result<Vec<&str>> {
    let bytes = text.as_bytes();
    let (mut terms, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    let unbalanced = || error!(Parameter, "the brackets of {text:?} do not match");
    for (at, &byte) in bytes.iter().enumerate() {
        let is_sign = matches!(bytes[..at], [.., b'='] | [.., b'0'..=b'9' | b'.', b'e' | b'E']);
        if byte == b'(' {
            depth += 1;
            ensure!(
                depth <= MAX_NESTING,
                Limit,
                "kernels nest past the limit of {MAX_NESTING} levels"
            );
        } else if byte == b')' {
            depth = depth.checked_sub(1).ok_or_else(unbalanced)?;
        } else if byte == operator && depth == 0 && !is_sign {
            terms.push(text[start..at].trim());
            start = at + 1;
        }
    }
    terms.push(text[start..].trim());
    if depth == 0 { Ok(terms) } else { Err(unbalanced()) }
}
