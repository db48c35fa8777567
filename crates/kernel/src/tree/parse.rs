//! Reading a kernel's SPEC: named kernels joined by `+`, `*` and brackets.

use std::sync::Arc;

use super::kernel::SharedKernel;
use super::named::Named;
use super::print::MAX_NESTING;
use crate::{LinearMap, Result, ensure, error};

pub(crate) fn kernel(text: &str) -> Result<SharedKernel> {
    let product = |text| factors(text).map(|(factor, parts)| SharedKernel::product(factor, parts));
    Ok(SharedKernel::sum(split(text, b'+')?.into_iter().map(product).collect::<Result<_>>()?))
}

/// The terms of a sum, each as its factor and its kernel.
pub(crate) fn terms(text: &str) -> Result<Vec<(f64, SharedKernel)>> {
    let term =
        |text| factors(text).map(|(factor, parts)| (factor, SharedKernel::product(1.0, parts)));
    split(text, b'+')?.into_iter().map(term).collect()
}

/// The product of the numbers in a product, and its kernels.
fn factors(text: &str) -> Result<(f64, Vec<SharedKernel>)> {
    let (mut factor, mut parts) = (1.0, Vec::new());
    for term in split(text, b'*')? {
        match term.parse::<f64>() {
            Ok(number) => factor *= number,
            Err(_) => parts.push(single(term)?),
        }
    }
    ensure!(!parts.is_empty(), Parameter, "{text:?} is a number, not a kernel");
    Ok((factor, parts))
}

fn single(text: &str) -> Result<SharedKernel> {
    match text.strip_suffix(')').and_then(|text| text.split_once('(')) {
        Some(("", inner)) => kernel(inner),
        Some(("symmetrised", inner)) => Ok(kernel(inner)?.symmetrised()),
        Some((name @ ("columns" | "mapped"), inner)) => {
            let [inner, list] = split(inner, b';')?[..] else {
                return Err(error!(
                    Parameter,
                    "{name}(...) takes a kernel, a semicolon and a list, as in columns(rbf; 1, 3-5) \
                     or mapped(rbf; 1:0.5 2:-1, 3:2)"
                ));
            };
            let read = if name == "columns" { columns } else { matrix };
            Ok(kernel(inner)?.after(Arc::new(read(list)?)))
        }
        _ => Named::read(&text.parse()?).map(SharedKernel::Named),
    }
}

fn columns(list: &str) -> Result<LinearMap> {
    let mut columns = Vec::new();
    for item in list.split(',') {
        let (first, last) = item.split_once('-').unwrap_or((item, item));
        let (first, last) = (position(first)?, position(last)?);
        ensure!(first <= last, Parameter, "the columns {item:?} run backwards");
        LinearMap::check_outputs(columns.len().saturating_add(last - first + 1))?;
        columns.extend(first..=last);
    }
    Ok(LinearMap::choosing(columns))
}

fn matrix(rows: &str) -> Result<LinearMap> {
    let term = |word: &str| {
        let parts = word.split_once(':').and_then(|(at, w)| Some((at, w.parse::<f64>().ok()?)));
        let (at, weight) = parts.ok_or_else(|| {
            error!(Parameter, "{word:?} in a map is not column:weight, such as 1:0.5")
        })?;
        Ok((position(at)?, weight))
    };
    let row = |row: &str| row.split_whitespace().map(term).collect::<Result<Vec<_>>>();
    Ok(LinearMap::new(rows.split(',').map(row).collect::<Result<Vec<_>>>()?))
}

/// The feature that a SPEC's number, counted from 1, stands for.
fn position(text: &str) -> Result<usize> {
    let number = text.trim().parse::<u32>().ok().and_then(|number| number.checked_sub(1));
    let unfit = || error!(Parameter, "{:?} is no column's number; they count from 1", text.trim());
    number.map(|feature| feature as usize).ok_or_else(unfit)
}

/// Cuts at each operator outside brackets.
fn split(text: &str, operator: u8) -> Result<Vec<&str>> {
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
