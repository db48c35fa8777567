//! Reading a kernel's SPEC: named kernels joined by `+`, `*` and brackets.

use std::sync::Arc;

use super::combined::Joined;
use super::{
    Laplacian, Linear, Matern, Mgf, Polynomial, Precomputed, RadialSinc, Rbf, Sigmoid, Sinc,
    Symmetrised, Twinpeak,
};
use crate::gram::Operation;
use crate::{Result, SharedKernel, Spec, ensure, error};

const MAX_NESTING: usize = 32;

type Reader = fn(&mut Spec) -> Result<SharedKernel>;

const NAMED: &[(&str, Reader)] = &[
    ("rbf", |spec| Ok(Arc::new(Rbf::read(spec)?))),
    ("linear", |_| Ok(Arc::new(Linear))),
    ("poly", |spec| Ok(Arc::new(Polynomial::read(spec)?))),
    ("sigmoid", |spec| Ok(Arc::new(Sigmoid::read(spec)))),
    ("laplacian", |spec| Ok(Arc::new(Laplacian::read(spec)))),
    ("matern", |spec| Ok(Arc::new(Matern::read(spec)))),
    ("sinc", |spec| Ok(Arc::new(Sinc { width: spec.take("width") }))),
    ("radial-sinc", |spec| Ok(Arc::new(RadialSinc { width: spec.take("width") }))),
    ("mgf", |spec| Ok(Arc::new(Mgf::read(spec, false)?))),
    ("mgf-gaussian", |spec| Ok(Arc::new(Mgf::read(spec, true)?))),
    ("twinpeak", |spec| Ok(Arc::new(Twinpeak::read(spec)?))),
    ("precomputed", |_| Ok(Arc::new(Precomputed))),
];

pub(super) fn expression(text: &str) -> Result<SharedKernel> {
    Spec::check_length(text)?;
    sum(text)
}

/// Refuses a kernel whose SPEC, as printed, would not read back from a model file.
pub(super) fn check_printed(spec: Option<String>) -> Result<()> {
    let Some(text) = spec else { return Ok(()) };
    let (length, most) = (text.len(), Spec::MAX_LENGTH);
    ensure!(
        length <= most,
        Limit,
        "with all its parameters the kernel's SPEC takes {length} bytes, past the limit of {most}"
    );
    split(&text, b'+').map(drop)
}

fn sum(text: &str) -> Result<SharedKernel> {
    let parts = split(text, b'+')?.into_iter().map(product).collect::<Result<_>>()?;
    Ok(joined(Operation::Add, 1.0, parts))
}

fn product(text: &str) -> Result<SharedKernel> {
    let (mut factor, mut parts) = (1.0, Vec::new());
    for term in split(text, b'*')? {
        match term.parse::<f64>() {
            Ok(number) => factor *= number,
            Err(_) => parts.push(single(term)?),
        }
    }
    ensure!(!parts.is_empty(), Parameter, "{text:?} is a number, not a kernel");
    Ok(joined(Operation::Multiply, factor, parts))
}

fn single(text: &str) -> Result<SharedKernel> {
    match text.strip_suffix(')').and_then(|text| text.split_once('(')) {
        Some(("", inner)) => return sum(inner),
        Some(("symmetrised", inner)) => return Ok(Arc::new(Symmetrised(sum(inner)?))),
        _ => {}
    }
    let mut spec: Spec = text.parse()?;
    let (_, read) = NAMED.iter().find(|entry| entry.0 == spec.name()).ok_or_else(|| {
        let names: Vec<_> = NAMED.iter().map(|entry| entry.0).collect();
        error!(Parameter, "there is no kernel {:?}; choose from {}", spec.name(), names.join(", "))
    })?;
    let kernel = read(&mut spec)?;
    spec.finish()?;
    Ok(kernel)
}

fn joined(operation: Operation, factor: f64, mut parts: Vec<SharedKernel>) -> SharedKernel {
    match parts.len() == 1 && factor == 1.0 {
        true => parts.remove(0),
        false => Arc::new(Joined { operation, factor, parts }),
    }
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
