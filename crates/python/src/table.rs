//! The columns of a data frame, as a table of the library.

use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyString};
use rkbs_table::{Column, Kind, Table};

use crate::cells::PyBrief;
use crate::job::raise;
use crate::model::{PyModel, warn};
use crate::points::{Owned, PyPoints};

#[derive(FromPyObject)]
pub enum Cells<'py> {
    Numbers(Owned<f64>),
    Objects(Vec<Bound<'py, PyAny>>),
}

/// What has settled the columns and their kinds already.
#[derive(FromPyObject)]
pub enum Earlier<'py> {
    Model(PyRef<'py, PyModel>),
    Sample(PyRef<'py, PyPoints>),
    Brief(PyRef<'py, PyBrief>),
}

/// Takes each column's name, `"category"` or `"date"` if its type says so, and its cells.
#[pyfunction]
pub fn table(
    py: Python<'_>,
    columns: Vec<(String, Option<String>, Cells<'_>)>,
    earlier: Option<Earlier<'_>>,
) -> PyResult<PyPoints> {
    let settled = match &earlier {
        Some(Earlier::Model(model)) => Some((model.0.schema(), model.0.features())),
        Some(Earlier::Sample(first)) => first.0.schema().zip(Some(first.0.features())),
        Some(Earlier::Brief(brief)) => Some((&brief.0.schema, brief.0.columns)),
        None => None,
    };
    let columns = columns.into_iter().map(column).collect::<PyResult<Vec<_>>>()?;
    let table = match settled {
        Some((schema, features)) => Table::for_model(schema, features, columns),
        None => Table::new(columns),
    };
    let table = table.map_err(raise)?;
    warn(py, table.warnings())?;
    Ok(PyPoints(table.points().clone()))
}

/// Each row's time, from a column as [`table`] takes one.
#[pyfunction]
pub fn times(cells: (String, Option<String>, Cells<'_>)) -> PyResult<Vec<f64>> {
    rkbs_table::times(column(cells)?, &Default::default(), &[]).map_err(raise)
}

fn column((name, typed, cells): (String, Option<String>, Cells<'_>)) -> PyResult<Column> {
    // A list or a dict is no mistyped number.
    let is_nested = |it: &Bound<'_, PyAny>| !it.is_instance_of::<PyString>() && it.len().is_ok();
    let is_date = typed.as_deref() == Some("date");
    let declared = match &cells {
        _ if is_date => Some(Kind::Date),
        _ if typed.is_some() => Some(Kind::Category),
        Cells::Numbers(_) => Some(Kind::Number),
        Cells::Objects(objects) => objects.iter().any(is_nested).then_some(Kind::Text),
    };
    let mut column = Column::new(name, declared);
    match cells {
        Cells::Numbers(seconds) if is_date => {
            seconds.0.into_iter().for_each(|it| column.push_instant(it));
        }
        Cells::Numbers(numbers) => numbers.0.into_iter().for_each(|it| column.push_number(it)),
        Cells::Objects(objects) => {
            for object in objects {
                match object.cast::<PyFloat>() {
                    Ok(number) => column.push_number(number.value()),
                    Err(_) if object.is_none() => column.push(""),
                    Err(_) => column.push(&object.str()?.to_cow()?),
                }
            }
        }
    }
    Ok(column)
}
