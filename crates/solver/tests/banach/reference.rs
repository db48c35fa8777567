//! Values computed independently with NumPy on dense midpoint grids. Each `error` is how far the
//! value moved, relatively, when its grid was halved; `scores_error` is absolute.

use std::sync::LazyLock;

use rkbs_kernel::Points;
use serde_json::Value;

pub static REFERENCE: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("banach.json")).unwrap());

pub fn cases(kind: &str) -> &'static [Value] {
    REFERENCE[kind].as_array().unwrap()
}

pub fn number(case: &Value, key: &str) -> f64 {
    case[key].as_f64().unwrap()
}

pub fn points(rows: &Value) -> Points {
    Points::from_rows(&serde_json::from_value::<Vec<Vec<f64>>>(rows.clone()).unwrap()).unwrap()
}

/// The samples `a` and `b` and the queries of a case.
pub fn samples(case: &Value) -> [Points; 3] {
    ["a", "b", "queries"].map(|name| points(&REFERENCE["samples"][case["d"].to_string()][name]))
}

/// The SPEC of a case's space.
pub fn spec(case: &Value) -> String {
    let name = case["space"].as_str().unwrap();
    let exponent = if case.get("p").is_some() { "p" } else { "q" };
    let key = if name == "rbf" { "sigma" } else { "width" };
    let scale = case.get("scale").unwrap_or(&1.into()).clone();
    format!("{name}:{exponent}={},{key}={scale}", case[exponent])
}

/// Both samples of a case, with `a` labelled true.
pub fn labelled(case: &Value) -> (Points, Vec<bool>) {
    let [a, b, _] = samples(case);
    let points = Points::collect(a.rows().chain(b.rows()), a.features(), false);
    (points, (0..a.len() + b.len()).map(|row| row < a.len()).collect())
}
