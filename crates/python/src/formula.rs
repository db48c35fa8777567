//! The mathematics of a model as plain data, from which Python writes an ONNX graph.

use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rkbs_kernel::space::{DualFunction, Feature};
use rkbs_kernel::{Composition, Kernel, Result, SharedKernel, Spec, error};
use serde_json::{Map, Value, json};

use crate::points::Parts;

/// A built-in kernel's `form`, and what that form needs.
pub fn kernel_formula(kernel: &dyn Kernel) -> Result<Value> {
    let of = |kernel: &SharedKernel| kernel_formula(&**kernel);
    let of_all = |parts: &[SharedKernel]| parts.iter().map(of).collect::<Result<Vec<_>>>();
    Ok(match kernel.composition() {
        Composition::Single => {
            let spec = kernel.spec().ok_or_else(|| error!(Model, "the kernel is a custom one"))?;
            let spec: Spec = spec.parse()?;
            let parameters =
                spec.parameters().iter().map(|(key, value)| (key.clone(), json!(value)));
            json!({"form": "named", "name": spec.name(), "parameters": Map::from_iter(parameters)})
        }
        Composition::Sum { factor, parts } => {
            json!({"form": "sum", "factor": factor, "parts": of_all(parts)?})
        }
        Composition::Product { factor, parts } => {
            json!({"form": "product", "factor": factor, "parts": of_all(parts)?})
        }
        Composition::Symmetrised(kernel) => json!({"form": "symmetrised", "parts": [of(kernel)?]}),
        Composition::Mapped { map, kernel } => {
            json!({"form": "mapped", "outputs": map.outputs(), "parts": [of(kernel)?]})
        }
    })
}

/// The sums over the nodes of a space whose feature is built in and is no coordinate.
pub fn node_formula<'py>(py: Python<'py>, function: &DualFunction) -> PyResult<Bound<'py, PyDict>> {
    let space = function.discretisation();
    let names = [
        (Feature::FOURIER, "fourier"),
        (Feature::EXPONENTIAL, "exponential"),
        (Feature::TWINPEAK, "twinpeak"),
    ];
    let name = names.iter().find(|(feature, _)| feature == space.feature()).map(|named| named.1);
    let window = function.window().map(|window| {
        (0..window.features()).map(|feature| window.bounds(feature)).unzip::<_, _, Vec<_>, Vec<_>>()
    });
    let formula = PyDict::new(py);
    formula.set_item("feature", name)?;
    formula.set_item("scale", space.scale())?;
    formula.set_item("centre", space.centre())?;
    formula.set_item("window", window)?;
    formula.set_item("nodes", Parts::new(py, space.nodes().points()))?;
    formula.set_item("offsets", space.nodes().offsets())?;
    formula.set_item("coefficients", PyArray1::from_slice(py, function.coefficients()))?;
    Ok(formula)
}
