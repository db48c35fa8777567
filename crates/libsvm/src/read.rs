//! Reading a model file. No count in it is trusted until that many values have been read.

use std::collections::BTreeMap;
use std::path::Path;

use rkbs_kernel::{Error, Points, Result, Schema, Spec, ensure, error};
use rkbs_solver::{
    Calibration, Function, Head, Imported, MAX_CLASSES, Marks, TargetKind, from_file, pairs,
};

use super::model::{Content, KERNELS, LibsvmModel, METHODS};
use super::text::{finite, is_unended, lines, shown, whole};

const KEYS: &str = "svm_type kernel_type degree gamma coef0 nr_class total_sv rho label probA probB prob_density_marks nr_sv";

impl LibsvmModel {
    /// Whether the content of a file starts as that of a LIBSVM model does.
    pub fn recognises(content: &[u8]) -> bool {
        let content = content.strip_prefix("\u{feff}".as_bytes()).unwrap_or(content);
        let first = content.trim_ascii_start().split(u8::is_ascii_whitespace).next();
        KEYS.split(' ').any(|key| first == Some(key.as_bytes()))
    }

    /// Reads the content of a model file.
    pub fn from_text(content: impl AsRef<[u8]>) -> Result<Self> {
        let content = content.as_ref();
        ensure!(
            Self::recognises(content),
            Model,
            "this is no LIBSVM model: it does not start with svm_type"
        );
        let doubt = if is_unended(content) { ", and may be cut short" } else { "" };
        parse(content)
            .map_err(|cause| error!(Model, "this is no sound LIBSVM model{doubt}: {cause}"))
    }

    /// Reads a model file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        from_file(path.as_ref(), |content| Self::from_text(content))
    }
}

/// The rest of the line after each key.
struct Header<'a>(BTreeMap<&'a str, &'a str>);

impl<'a> Header<'a> {
    fn read(lines: &mut impl Iterator<Item = (usize, &'a str)>) -> Result<Self> {
        let mut entries = BTreeMap::new();
        for (number, line) in lines {
            let (key, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
            if line == "SV" {
                return Ok(Self(entries));
            }
            let is_known = KEYS.split(' ').any(|known| known == key);
            ensure!(is_known, Model, "line {number}: {} is no word of the header", shown(key));
            ensure!(
                entries.insert(key, rest).is_none(),
                Model,
                "line {number}: {key} is given twice"
            );
        }
        Err(error!(Model, "the file is cut short: it ends before the line \"SV\""))
    }

    fn optional<V>(
        &self,
        key: &str,
        count: usize,
        parse: impl Fn(&'a str) -> Result<V>,
    ) -> Result<Option<Vec<V>>> {
        let Some(words) = self.0.get(key).map(|rest| rest.split_ascii_whitespace()) else {
            return Ok(None);
        };
        let given = words.clone().count();
        ensure!(given == count, Model, "{key} has {given} values where {count} are needed");
        words.map(parse).collect::<Result<_>>().map(Some).map_err(|error| error.context(key))
    }

    fn list<V>(
        &self,
        key: &str,
        count: usize,
        parse: impl Fn(&'a str) -> Result<V>,
    ) -> Result<Vec<V>> {
        self.optional(key, count, parse)?.ok_or_else(|| error!(Model, "the header lacks {key}"))
    }

    fn one<V>(&self, key: &str, parse: impl Fn(&'a str) -> Result<V>) -> Result<V> {
        Ok(self.list(key, 1, parse)?.remove(0))
    }

    fn kernel(&self) -> Result<Spec> {
        let (_, name, keys) = self.one("kernel_type", |word| {
            KERNELS.iter().find(|known| known.0 == word).ok_or_else(|| unknown(word))
        })?;
        keys.iter()
            .try_fold(Spec::new(name), |spec, key| Ok(spec.with(key, self.one(key, finite)?)))
    }

    fn calibrations(&self, pairs: usize) -> Result<Option<Vec<Calibration>>> {
        if !self.0.contains_key("probA") && !self.0.contains_key("probB") {
            return Ok(None);
        }
        let (a, b) = (self.list("probA", pairs, finite)?, self.list("probB", pairs, finite)?);
        Ok(Some(a.into_iter().zip(b).map(|(a, b)| Calibration::new(a, -b)).collect()))
    }
}

fn unknown(word: &str) -> Error {
    error!(Model, "{} is not one that LIBSVM has", shown(word))
}

/// The lines after the header.
struct Body {
    /// Row after row.
    coefficients: Vec<f64>,
    vectors: Points,
    zero_based: bool,
}

impl Body {
    fn read<'a>(lines: impl Iterator<Item = (usize, &'a str)>, columns: usize) -> Result<Self> {
        let (mut coefficients, mut offsets, mut entries) = (Vec::new(), vec![0], Vec::new());
        let (mut zero_based, mut largest) = (false, 0);
        let mut read_row = |line: &str| {
            let mut words = line.split_ascii_whitespace();
            for _ in 0..columns {
                let word = words.next().filter(|word| !word.contains(':'));
                let lacking = || error!(Model, "a support vector needs {columns} coefficients");
                coefficients.push(finite(word.ok_or_else(lacking)?)?);
            }
            let mut last = None;
            while let Some(word) = words.next() {
                let pair = word.split_once(':');
                let (index, value) =
                    pair.ok_or_else(|| error!(Model, "{} is not index:value", shown(word)))?;
                let value = if value.is_empty() { words.next().unwrap_or(value) } else { value };
                let (index, value) = (whole::<u32>(index)?, finite(value)?);
                ensure!(last < Some(index), Model, "index {index} is out of order");
                (last, zero_based, largest) =
                    (Some(index), zero_based || index == 0, largest.max(index));
                entries.extend((value != 0.0).then_some((index, value)));
            }
            offsets.push(entries.len());
            Ok(())
        };
        for (number, line) in lines {
            read_row(line).map_err(|error| error.context(format_args!("line {number}")))?;
        }
        let base = u32::from(!zero_based);
        let (indices, values) =
            entries.into_iter().map(|(index, value)| (index - base, value)).unzip();
        let features = (largest as usize + usize::from(zero_based)).max(1);
        let vectors = Points::from_csr_parts(offsets, indices, values, features)?;
        let vectors = if vectors.is_mostly_filled() && !vectors.is_empty() {
            vectors.to_dense()
        } else {
            vectors
        };
        Ok(Self { coefficients, vectors, zero_based })
    }

    /// sign × (Σ coefficient × K − rho), over the (row, column) places of its terms.
    fn function(
        &self,
        places: impl Iterator<Item = (usize, usize)>,
        rho: f64,
        sign: f64,
    ) -> Function {
        let columns = self.coefficients.len() / self.vectors.len().max(1);
        let terms = places
            .map(|(row, column)| (row as u32, sign * self.coefficients[row * columns + column]));
        let (support, coefficients) = terms.filter(|term| term.1 != 0.0).unzip();
        Function::new(support, coefficients, -sign * rho)
    }

    /// The function of each pair, turned to favour the later class.
    fn pair_functions(&self, sizes: &[u32], rho: &[f64]) -> Result<Vec<Function>> {
        let mut starts = vec![0];
        sizes.iter().for_each(|&size| starts.push(starts[starts.len() - 1] + size as usize));
        let (sum, total) = (starts[sizes.len()], self.vectors.len());
        ensure!(sum == total, Model, "nr_sv adds up to {sum}, but total_sv is {total}");
        let places =
            |class: usize, column| (starts[class]..starts[class + 1]).map(move |row| (row, column));
        let function = |((first, second), &rho): ((usize, usize), _)| {
            self.function(places(first, second - 1).chain(places(second, first)), rho, -1.0)
        };
        Ok(pairs(sizes.len()).zip(rho).map(function).collect())
    }

    /// The columns that a query needs, if the vectors are serial numbers of a precomputed kernel.
    fn precomputed_features(&self) -> Result<usize> {
        self.vectors.rows().zip(1..).try_fold(1, |features: usize, (row, number): (_, usize)| {
            let serial = row.get(0);
            ensure!(
                self.zero_based && serial >= 1.0 && f64::from(serial as i32) == serial,
                Model,
                "support vector {number} of a precomputed kernel lacks its serial number, such as 0:1"
            );
            Ok(features.max(serial as usize + 1))
        })
    }
}

fn parse(content: &[u8]) -> Result<LibsvmModel> {
    let mut lines = lines(content)?;
    let header = Header::read(&mut lines)?;
    let &(_, method) = header.one("svm_type", |word| {
        METHODS.iter().find(|known| known.0 == word).ok_or_else(|| unknown(word))
    })?;
    let spec = header.kernel()?;
    let kernel = spec.kernel()?;
    let classes: usize = header.one("nr_class", whole)?;
    let is_classifier = method.target_kind() == TargetKind::Classes;
    let allowed = if is_classifier { 1..=MAX_CLASSES } else { 2..=2 };
    ensure!(allowed.contains(&classes), Model, "nr_class cannot be {classes}");
    let rho = header.list("rho", classes * (classes - 1) / 2, finite)?;

    let (total, body) = (header.one("total_sv", whole::<usize>)?, Body::read(lines, classes - 1)?);
    let found = body.vectors.len();
    ensure!(
        found >= total,
        Model,
        "the file is cut short after {found} of {total} support vectors"
    );
    ensure!(found == total, Model, "there are {found} support vectors, but total_sv is {total}");

    let functions = match is_classifier {
        true => body.pair_functions(&header.list("nr_sv", classes, whole)?, &rho)?,
        false => vec![body.function((0..total).map(|row| (row, 0)), rho[0], 1.0)],
    };
    let head = match method.target_kind() {
        TargetKind::Classes => {
            let (classes, calibrations) =
                (header.list("label", classes, whole)?, header.calibrations(rho.len())?);
            if let [label] = classes[..] {
                return LibsvmModel::one_label(method, &kernel, label, calibrations.is_some());
            }
            Head::Classifier {
                classes,
                calibrations,
                conventions: Default::default(),
                decision: None,
            }
        }
        TargetKind::Values => Head::Regressor {
            noise_scale: header.optional("probA", 1, finite)?.map(|scale| scale[0]),
            intervals: None,
        },
        TargetKind::None => {
            let marks = header.optional("prob_density_marks", Marks::COUNT, finite)?;
            Head::Detector { marks: marks.and_then(|marks| marks.try_into().ok()).map(Marks) }
        }
    };
    let is_precomputed = kernel.is_precomputed();
    let features =
        if is_precomputed { body.precomputed_features()? } else { body.vectors.features() };
    let mut schema = Schema::default();
    schema.zero_based = body.zero_based || is_precomputed;
    let parts =
        Imported { method, kernel, vectors: body.vectors, features, schema, functions, head };
    Ok(LibsvmModel { method, kernel: spec, content: Content::Model(Box::new(parts.into_model()?)) })
}
