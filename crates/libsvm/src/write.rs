//! Writing a model file.

use std::io::{BufWriter, Result, Write};
use std::path::Path;

use rkbs_kernel::spec::shortest;
use rkbs_output::file::write_atomically;
use rkbs_solver::{Function, Model, pairs};

use super::model::{KERNELS, LibsvmModel, METHODS};

impl LibsvmModel {
    /// Writes the content of a model file. Every number reads back exactly.
    pub fn write(&self, mut out: impl Write) -> rkbs_kernel::Result<()> {
        Ok(model(self, &mut out)?)
    }

    /// Writes a model file atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> rkbs_kernel::Result<()> {
        write_atomically(path.as_ref(), |out| self.write(out))
    }
}

/// A coefficient, with its place in the file.
struct Entry {
    class: usize,
    vector: u32,
    column: usize,
    coefficient: f64,
}

/// The coefficients in the order of the file. A term's sign tells which class its vector is of.
fn terms(functions: &[Function], labels: usize) -> Vec<Entry> {
    let mut terms = Vec::new();
    for (function, (first, second)) in functions.iter().zip(pairs(labels.max(2))) {
        for (&vector, &value) in function.support.iter().zip(&function.coefficients) {
            let (class, column, coefficient) = match labels {
                0 => (0, 0, value),
                _ if value < 0.0 => (first, second - 1, -value),
                _ => (second, first, -value),
            };
            terms.push(Entry { class, vector, column, coefficient });
        }
    }
    terms.sort_by_key(|term| (term.class, term.vector));
    terms
}

fn line(out: &mut dyn Write, key: &str, values: impl IntoIterator<Item = f64>) -> Result<()> {
    write!(out, "{key}")?;
    values.into_iter().try_for_each(|value| write!(out, " {}", shortest(value + 0.0)))?;
    writeln!(out)
}

fn model(file: &LibsvmModel, out: &mut dyn Write) -> Result<()> {
    let out = &mut BufWriter::new(out);
    for (name, _) in METHODS.iter().filter(|known| known.1 == file.method) {
        writeln!(out, "svm_type {name}")?;
    }
    for (name, _, keys) in KERNELS.iter().filter(|known| known.1 == file.kernel.name()) {
        writeln!(out, "kernel_type {name}")?;
        keys.iter().try_for_each(|key| line(out, key, file.kernel.get(key)))?;
    }
    let (labels, expansion) = (file.labels(), file.model().and_then(Model::expansion));
    let functions = expansion.map_or(&[][..], |expansion| expansion.functions());
    let terms = terms(functions, labels.len());
    let rows = || terms.chunk_by(|a, b| (a.class, a.vector) == (b.class, b.vector));
    // LIBSVM's classifiers favour the earlier class, and ours the later.
    let (classes, sign) = if labels.is_empty() { (2, 1.0) } else { (labels.len(), -1.0) };
    writeln!(out, "nr_class {classes}\ntotal_sv {}", rows().count())?;
    line(out, "rho", functions.iter().map(|function| -sign * function.offset))?;
    if !labels.is_empty() {
        line(out, "label", labels.iter().map(|&label| f64::from(label)))?;
    }
    if file.has_probabilities() {
        probabilities(file.model(), out)?;
    }
    if !labels.is_empty() {
        let mut sizes = vec![0.0; classes];
        rows().for_each(|row| sizes[row[0].class] += 1.0);
        line(out, "nr_sv", sizes)?;
    }
    writeln!(out, "SV")?;
    if let Some((model, expansion)) = file.model().zip(expansion) {
        let base = usize::from(!model.schema().zero_based && file.kernel.name() != "precomputed");
        for row in rows() {
            let mut coefficients = vec![0.0; classes - 1];
            row.iter().for_each(|term| coefficients[term.column] += term.coefficient);
            coefficients.into_iter().try_for_each(|value| write!(out, "{} ", shortest(value)))?;
            for (feature, value) in
                expansion.support_vectors().row(row[0].vector as usize).entries()
            {
                write!(out, "{}:{} ", feature + base, shortest(value))?;
            }
            writeln!(out)?;
        }
    }
    out.flush()
}

fn probabilities(model: Option<&Model<i32>>, out: &mut dyn Write) -> Result<()> {
    let calibrations = match model {
        Some(Model::Regressor(model)) => return line(out, "probA", model.noise_scale()),
        Some(model @ Model::Detector(_)) => {
            return line(out, "prob_density_marks", model.marks().iter().flat_map(|marks| marks.0));
        }
        Some(Model::Classifier(model)) => model.calibrations().unwrap_or_default(),
        _ => &[],
    };
    line(out, "probA", calibrations.iter().map(|calibration| calibration.a))?;
    line(out, "probB", calibrations.iter().map(|calibration| -calibration.b))
}
