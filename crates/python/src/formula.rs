//! The mathematics of a model as plain data, from which Python writes an ONNX graph.

use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rkbs_kernel::space::{DualFunction, Feature};
use rkbs_kernel::{InputMap, Result, SharedKernel, error};
use serde_json::{Map, Value, json};

use crate::points::Parts;

/// A built-in kernel's `form`, and what that form needs.
pub fn kernel_formula(kernel: &SharedKernel) -> Result<Value> {
    let of_all =
        |parts: &[SharedKernel]| parts.iter().map(kernel_formula).collect::<Result<Vec<_>>>();
    Ok(match kernel {
        SharedKernel::Named(named) => {
            let spec = named.spec();
            let parameters =
                spec.parameters().iter().map(|(key, value)| (key.clone(), json!(value)));
            json!({"form": "named", "name": spec.name(), "parameters": Map::from_iter(parameters)})
        }
        SharedKernel::Sum(parts) => json!({"form": "sum", "factor": 1.0, "parts": of_all(parts)?}),
        SharedKernel::Product { factor, parts } => {
            json!({"form": "product", "factor": factor, "parts": of_all(parts)?})
        }
        SharedKernel::Symmetrised(kernel) => {
            json!({"form": "symmetrised", "parts": [kernel_formula(kernel)?]})
        }
        SharedKernel::Mapped { map: InputMap::Linear(map), kernel } => {
            json!({"form": "mapped", "outputs": map.outputs(), "parts": [kernel_formula(kernel)?]})
        }
        SharedKernel::Own(_) | SharedKernel::Mapped { map: InputMap::Own(_), .. } => {
            return Err(error!(Model, "the kernel is a custom one"));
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
