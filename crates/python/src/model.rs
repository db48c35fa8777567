//! A fitted model of any kind.

use std::iter::repeat_n;
use std::sync::Arc;

use numpy::{Element, PyArray1};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rkbs_kernel::{Points, Result, Schema, SharedKernel, error};
use rkbs_solver::notes::Novelties;
use rkbs_solver::{
    Basis, Classifier, Encoder, Expansion, Model, NodeExpansion, Warning, WarningKind,
};
use rkbs_table::{Column, Kind, Table};

use crate::formula::{kernel_formula, node_formula};
use crate::job::{raise, run};
use crate::label::Label;
use crate::points::{Array, Owned, Parts, PyPoints};
use crate::space::PySpace;
use crate::spelling::spelled;

type Terms<'py> = (Array<'py, u32>, Array<'py, u32>, Array<'py>);

#[pyclass(frozen, name = "Model", module = "rkbs._core")]
pub struct PyModel(pub Arc<Model<Label>>);

impl From<Model<Label>> for PyModel {
    fn from(model: Model<Label>) -> Self {
        Self(Arc::new(model))
    }
}

/// Whether each warning is about convergence, and its message.
pub fn messages(warnings: &[Warning]) -> Vec<(bool, String)> {
    let is_unfinished = |warning: &Warning| warning.kind() == WarningKind::NotConverged;
    warnings.iter().map(|warning| (is_unfinished(warning), spelled(warning))).collect()
}

/// Raises each as a warning of Python.
pub fn warn(py: Python<'_>, warnings: &[Warning]) -> PyResult<()> {
    if !warnings.is_empty() {
        py.import("rkbs._report")?.call_method1("warn_all", (messages(warnings),))?;
    }
    Ok(())
}

fn classifier(model: &Model<Label>) -> Result<&Classifier<Label>> {
    match model {
        Model::Classifier(classifier) => Ok(classifier),
        other => Err(error!(Model, "a model of method {} has no classes", other.method())),
    }
}

#[derive(FromPyObject)]
enum Cells {
    Numbers(Vec<f64>),
    Texts(Vec<String>),
}

impl PyModel {
    fn answer<'py, V: Element + 'static>(
        &self,
        x: &Bound<'py, PyPoints>,
        answer: impl Fn(&Model<Label>, &Points) -> Result<Vec<V>> + Send + 'static,
    ) -> PyResult<Array<'py, V>> {
        let (model, points) = (self.0.clone(), x.get().0.clone());
        let (all, notes) = run(x.py(), move |stop| {
            let all = stop.map_batches(&points, |x| answer(&model, x))?;
            let mut novelties = Novelties::default();
            novelties.add(&model, &points);
            Ok((all, novelties.notes(&model)))
        })?;
        warn(x.py(), &notes)?;
        Ok(PyArray1::from_vec(x.py(), all))
    }

    fn expansion(&self) -> PyResult<&Expansion> {
        self.0.expansion().ok_or_else(|| raise(error!(Model, "the model has no kernel")))
    }

    fn kernel(&self) -> PyResult<SharedKernel> {
        let kernel = self.expansion()?.kernel().map(SharedKernel::new);
        kernel.ok_or_else(|| raise(error!(Model, "the kernel is a custom one")))
    }

    fn node_expansion(&self) -> PyResult<&NodeExpansion> {
        self.0.node_expansion().ok_or_else(|| raise(error!(Model, "the model has no space")))
    }
}

#[pymethods]
impl PyModel {
    #[staticmethod]
    fn from_json(py: Python<'_>, json: String, own: Option<PySpace>) -> PyResult<Self> {
        let space =
            own.and_then(|own| if let Basis::Space(it) = own.basis { Some(it) } else { None });
        run(py, move |_| Model::from_json_in(json.as_bytes(), space.as_ref())).map(Self::from)
    }

    fn to_json(&self, py: Python<'_>) -> PyResult<String> {
        let model = self.0.clone();
        run(py, move |_| model.to_json())
    }

    /// The model that first applies a scaler of scikit-learn, whose parameters come as JSON.
    fn after_scaler(
        &self,
        scaler: &str,
        shifts: Owned<f64>,
        divisors: Owned<f64>,
    ) -> PyResult<Self> {
        let scaler = serde_json::from_str(scaler)
            .map_err(|cause| raise(error!(Parameter, "this is no sound scaler: {cause}")))?;
        let model = Model::clone(&self.0).after_scaling(scaler, &shifts.0, &divisors.0);
        model.map(Self::from).map_err(raise)
    }

    /// The JSON of the settings of the fit, which is null if they are unknown.
    fn settings(&self) -> String {
        serde_json::json!(self.0.settings()).to_string()
    }

    /// The score on held-out rows, as JSON.
    fn validation(&self) -> String {
        serde_json::json!(self.0.validation()).to_string()
    }

    /// The positive class and the threshold, as JSON.
    fn decision(&self) -> String {
        serde_json::json!(self.0.decision()).to_string()
    }

    fn scaling_name(&self) -> String {
        self.0.scaler().scaling().to_string()
    }

    /// The value of every function, row after row.
    fn values<'py>(&self, x: &Bound<'py, PyPoints>) -> PyResult<Array<'py>> {
        self.answer(x, |model, x| match model {
            Model::Regressor(regressor) => regressor.predict(x),
            Model::Detector(detector) => detector.scores(x),
            other => classifier(other)?.pair_scores(x),
        })
    }

    fn scores<'py>(&self, x: &Bound<'py, PyPoints>) -> PyResult<Array<'py>> {
        self.answer(x, |model, x| classifier(model)?.scores(x))
    }

    fn probabilities<'py>(&self, x: &Bound<'py, PyPoints>) -> PyResult<Array<'py>> {
        self.answer(x, |model, x| classifier(model)?.probabilities(x))
    }

    /// The lower and the upper bound of each row in turn.
    fn intervals<'py>(&self, x: &Bound<'py, PyPoints>, level: f64) -> PyResult<Array<'py>> {
        self.answer(x, move |model, x| match model {
            Model::Regressor(model) => Ok(model.predict_interval(x, level)?.into_flattened()),
            other => Err(error!(Model, "a model of method {} has no intervals", other.method())),
        })
    }

    /// For each row in turn: the baseline, the rest, and the column and effect of each reason.
    fn reasons<'py>(&self, x: &Bound<'py, PyPoints>, count: usize) -> PyResult<Array<'py>> {
        self.answer(x, move |model, x| {
            let mut numbers = Vec::new();
            for row in model.reasons(x, count)? {
                numbers.extend([row.baseline, row.rest]);
                numbers.extend(row.leading.iter().flat_map(|it| [it.column as f64, it.effect]));
            }
            Ok(numbers)
        })
    }

    fn winners<'py>(
        &self,
        x: &Bound<'py, PyPoints>,
        break_ties: bool,
    ) -> PyResult<Array<'py, usize>> {
        self.answer(x, move |model, x| match classifier(model)? {
            model if break_ties => model.predict_indices(x),
            model => model.most_voted(x),
        })
    }

    /// The kernel between the features that two sets of rows become, row after row.
    fn kernel_values<'py>(&self, a: &Bound<'py, PyPoints>, b: &PyPoints) -> PyResult<Array<'py>> {
        let kernel = self.kernel()?;
        let columns = self.0.scaler().transform(&b.0).map_err(raise)?;
        let columns = Vec::from_iter(columns.iter());
        self.answer(a, move |model, rows| {
            Ok(kernel.block(&Vec::from_iter(model.scaler().transform(rows)?.iter()), &columns))
        })
    }

    /// The positions of the labels that had weight.
    fn classes(&self) -> PyResult<Vec<usize>> {
        let labels = classifier(&self.0).map_err(raise)?.classes();
        Ok(labels.iter().map(|label| label.position).collect())
    }

    fn method(&self) -> String {
        self.0.method().to_string()
    }

    /// The number of training rows and columns, and the names of the columns. A precomputed
    /// kernel's serial numbers are no column.
    fn columns(&self) -> (usize, usize, Option<Vec<String>>) {
        let has_serials = self.is_precomputed() && !self.0.takes_plain_matrix();
        let columns = self.0.features().saturating_sub(usize::from(has_serials));
        (self.0.rows(), columns, self.0.schema().feature_names.clone())
    }

    /// Whether the model learned from a table, and so takes categories and missing values.
    fn takes_tables(&self) -> bool {
        !self.0.scaler().encoder().columns().is_empty()
    }

    fn is_precomputed(&self) -> bool {
        let kernel = self.0.expansion().and_then(Expansion::kernel);
        kernel.is_some_and(|kernel| kernel.is_precomputed())
    }

    fn has_probabilities(&self) -> bool {
        classifier(&self.0).is_ok_and(Classifier::has_probabilities)
    }

    fn cells(&self) -> Option<usize> {
        self.0.cells()
    }

    /// If it keeps only its weights, whether those are of each class against the rest.
    fn keeps_weights(&self) -> Option<bool> {
        self.0.keeps_weights()
    }

    fn has_space(&self) -> bool {
        self.0.node_expansion().is_some() || self.0.learned_sum().is_some()
    }

    /// The p of a table model, and of no other.
    fn table_p(&self) -> Option<f64> {
        let sum = self.0.learned_sum().filter(|_| self.0.is_table_model())?;
        Some(sum.space()?.exponent().p())
    }

    /// The JSON of a table model's kernel and functions, which is null for any other.
    fn table_functions(&self) -> String {
        serde_json::to_string(&self.0.table_functions()).expect("a model can be saved")
    }

    fn calibrations(&self) -> Vec<(f64, f64)> {
        let all = classifier(&self.0).ok().and_then(Classifier::calibrations).unwrap_or_default();
        all.iter().map(|sigmoid| (sigmoid.a, sigmoid.b)).collect()
    }

    /// The status, the objective, the gap, and the iterations of each solve.
    fn report(&self) -> (String, f64, f64, Vec<u64>) {
        let report = self.0.report();
        let iterations = report.solves().iter().map(|solve| solve.iterations).collect();
        (report.status().to_string(), report.objective(), report.gap(), iterations)
    }

    fn warnings(&self) -> Vec<(bool, String)> {
        messages(self.0.report().warnings())
    }

    /// The kernel or space, with every parameter filled in.
    fn spec(&self) -> PyResult<Option<String>> {
        if let Some(sum) = self.0.learned_sum() {
            return Ok(sum.space().map(ToString::to_string));
        }
        Ok(match self.0.node_expansion() {
            Some(nodes) => nodes.space().map(ToString::to_string),
            None => self.expansion()?.kernel().map(|kernel| kernel.to_string()),
        })
    }

    /// The training rows that the model keeps or rests on, in rising order.
    fn support<'py>(&self, py: Python<'py>) -> Array<'py, usize> {
        let rows = self.0.expansion().map(Expansion::support_rows).or(self.0.support_rows());
        PyArray1::from_slice(py, rows.unwrap_or_default())
    }

    fn offsets(&self) -> PyResult<Vec<f64>> {
        Ok(match self.0.node_expansion() {
            Some(nodes) => nodes.offsets().to_vec(),
            None if let Some(offsets) = self.0.table_offsets() => offsets,
            None if self.0.cells().is_some() => Vec::new(),
            None => self.expansion()?.functions().iter().map(|function| function.offset).collect(),
        })
    }

    fn linear_weights<'py>(&self, py: Python<'py>) -> Option<Parts<'py>> {
        let weights = match self.0.node_expansion() {
            Some(nodes) => nodes.linear_weights(),
            None => self
                .0
                .expansion()
                .filter(|_| self.cells().is_none())
                .and_then(Expansion::linear_weights),
        };
        weights.map(|weights| Parts::new(py, &weights))
    }

    /// The nodes, and the spectrum of each pair of classes in turn.
    fn spectra<'py>(&self, py: Python<'py>) -> PyResult<(Parts<'py>, Array<'py>)> {
        let expansion = self.node_expansion()?;
        let spectra = (0..).map_while(|pair| expansion.spectrum(pair)).flatten();
        Ok((
            Parts::new(py, &expansion.locations().map_err(raise)?),
            PyArray1::from_iter(py, spectra),
        ))
    }

    /// Each part of a sum of kernels: its name, its columns, its weight and its share.
    fn parts(&self) -> Vec<(&str, &[usize], f64, f64)> {
        let parts = self.0.learned_sum().into_iter().flat_map(|sum| sum.parts());
        parts.map(|part| (part.name(), part.columns(), part.weight(), part.share())).collect()
    }

    /// The JSON of what becomes of each column of a table.
    fn encodings(&self) -> String {
        serde_json::json!(self.0.scaler().encoder()).to_string()
    }

    /// The features that these cells become in one column of a table, read as the model reads it.
    fn encoded<'py>(&self, py: Python<'py>, column: usize, cells: Cells) -> PyResult<Parts<'py>> {
        let known = self.0.schema();
        let mut schema = Schema::default();
        schema.categories =
            Some(Vec::from_iter((known.kind(column) == Kind::Category).then_some(0)));
        schema.readings.extend(known.readings.get(column).cloned());
        schema.missing_words.clone_from(&known.missing_words);
        let mut given = Column::new("", Some(known.kind(column)));
        match cells {
            Cells::Numbers(numbers) => numbers.into_iter().for_each(|it| given.push_number(it)),
            Cells::Texts(texts) => texts.iter().for_each(|it| given.push(it)),
        }
        let table = Table::for_model(&schema, 1, [given]).map_err(raise)?;
        let encoding = self.0.scaler().encoder().columns().get(column).cloned();
        let features = Encoder::from(Vec::from_iter(encoding)).transform(table.points());
        Ok(Parts::new(py, &features.map_err(raise)?))
    }

    /// The words that the model reads as missing, if they are its own.
    fn missing_words(&self) -> Option<Vec<String>> {
        self.0.schema().missing_words.clone()
    }

    /// The shift and the divisor of each feature that this many columns become.
    fn scaling(&self, columns: usize) -> Vec<(f64, f64)> {
        let scaler = self.0.scaler();
        (0..scaler.encoder().features(columns)).map(|at| scaler.shift_and_divisor(at)).collect()
    }

    /// The JSON that describes the kernel.
    fn kernel_formula(&self) -> PyResult<String> {
        Ok(kernel_formula(&self.kernel()?).map_err(raise)?.to_string())
    }

    /// The support vectors, and each term's function, support vector and coefficient.
    fn terms<'py>(&self, py: Python<'py>) -> PyResult<(Parts<'py>, Terms<'py>)> {
        let expansion = self.expansion()?;
        let all = || expansion.functions().iter();
        let functions = all().zip(0..).flat_map(|(it, at)| repeat_n(at, it.support.len()));
        let terms = (
            PyArray1::from_iter(py, functions),
            PyArray1::from_iter(py, all().flat_map(|it| it.support.iter().copied())),
            PyArray1::from_iter(py, all().flat_map(|it| it.coefficients.iter().copied())),
        );
        Ok((Parts::new(py, expansion.support_vectors()), terms))
    }

    fn node_formula<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyDict>>> {
        self.0.node_expansion().map(|nodes| node_formula(py, nodes.function())).transpose()
    }

    fn mean_distances(&self) -> Option<&[f64]> {
        self.0.mean_distances()
    }
}
