//! Reading a kernel's SPEC: named kernels joined by `+`, `*` and brackets.

use std::sync::Arc;

use super::combined::{Joined, Operation};
use super::expression::{check_length, split};
use super::{
    Chi2, Intersection, Laplacian, Linear, Manhattan, Mapped, Matern, Mgf, Polynomial, Precomputed,
    RadialSinc, Rbf, Sigmoid, Sinc, Symmetrised, Twinpeak,
};
use crate::{Result, SharedKernel, Spec, ensure, error};

type Reader = fn(&mut Spec) -> Result<SharedKernel>;

const NAMED: &[(&str, Reader)] = &[
    ("rbf", |spec| Ok(Arc::new(Rbf::read(spec)?))),
    ("linear", |_| Ok(Arc::new(Linear))),
    ("poly", |spec| Ok(Arc::new(Polynomial::read(spec)?))),
    ("sigmoid", |spec| Ok(Arc::new(Sigmoid::read(spec)))),
    ("laplacian", |spec| Ok(Arc::new(Laplacian::read(spec)))),
    ("matern", |spec| Ok(Arc::new(Matern::read(spec)))),
    ("manhattan", |spec| Ok(Arc::new(Manhattan { sigma: spec.take("sigma") }))),
    ("chi2", |spec| Ok(Arc::new(Chi2 { gamma: spec.take("gamma") }))),
    ("intersection", |_| Ok(Arc::new(Intersection))),
    ("sinc", |spec| Ok(Arc::new(Sinc { width: spec.take("width") }))),
    ("radial-sinc", |spec| Ok(Arc::new(RadialSinc { width: spec.take("width") }))),
    ("mgf", |spec| Ok(Arc::new(Mgf::read(spec, false)?))),
    ("mgf-gaussian", |spec| Ok(Arc::new(Mgf::read(spec, true)?))),
    ("twinpeak", |spec| Ok(Arc::new(Twinpeak::read(spec)?))),
    ("precomputed", |_| Ok(Arc::new(Precomputed))),
];

pub(super) fn expression(text: &str) -> Result<SharedKernel> {
    check_length(text)?;
    sum(text)
}

fn sum(text: &str) -> Result<SharedKernel> {
    let parts = split(text, b'+')?.into_iter().map(product).collect::<Result<_>>()?;
    Ok(joined(Operation::Add, 1.0, parts))
}

/// The terms of a sum, each as its factor and its kernel.
pub(super) fn terms(text: &str) -> Result<Vec<(f64, SharedKernel)>> {
    check_length(text)?;
    let term = |text| {
        let (factor, parts) = factors(text)?;
        Ok((factor, joined(Operation::Multiply, 1.0, parts)))
    };
    split(text, b'+')?.into_iter().map(term).collect()
}

fn product(text: &str) -> Result<SharedKernel> {
    let (factor, parts) = factors(text)?;
    Ok(joined(Operation::Multiply, factor, parts))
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
        Some(("", inner)) => return sum(inner),
        Some(("symmetrised", inner)) => return Ok(Arc::new(Symmetrised(sum(inner)?))),
        Some((name @ ("columns" | "mapped"), inner)) => {
            let [kernel, map] = split(inner, b';')?[..] else {
                return Err(error!(
                    Parameter,
                    "{name}(...) takes a kernel, a semicolon and a list, as in columns(rbf; 1, 3-5) \
                     or mapped(rbf; 1:0.5 2:-1, 3:2)"
                ));
            };
            let read = if name == "columns" { Mapped::read_columns } else { Mapped::read_matrix };
            return Ok(Arc::new(read(sum(kernel)?, map)?));
        }
        _ => {}
    }
    let mut spec: Spec = text.parse()?;
    let (_, read) = NAMED.iter().find(|entry| entry.0 == spec.name()).ok_or_else(|| {
        let names: Vec<_> = NAMED.iter().map(|entry| entry.0).collect();
        error!(
            Parameter,
            "there is no kernel {:?}",
            spec.name(),
            hint = format!("choose from {}", names.join(", "))
        )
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
