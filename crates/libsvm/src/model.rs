//! A model in LIBSVM's form, and the rules by which it predicts.

use rkbs_kernel::{Points, Result, Samples, Spec};
use rkbs_solver::{Method, Model, best, no_probabilities};

/// The methods that LIBSVM has, by their names in its files.
pub(crate) const METHODS: [(&str, Method); 5] = [
    ("c_svc", Method::Svc),
    ("nu_svc", Method::NuSvc),
    ("one_class", Method::OneClass),
    ("epsilon_svr", Method::Svr),
    ("nu_svr", Method::NuSvr),
];

/// The kernels that LIBSVM has: the name in its files, the name in a SPEC, and the parameters.
pub(crate) const KERNELS: [(&str, &str, &[&str]); 5] = [
    ("linear", "linear", &[]),
    ("polynomial", "poly", &["degree", "gamma", "coef0"]),
    ("rbf", "rbf", &["gamma"]),
    ("sigmoid", "sigmoid", &["gamma", "coef0"]),
    ("precomputed", "precomputed", &[]),
];

/// Where LIBSVM stops coupling, well short of the optimum.
const COUPLING_TOLERANCE: f64 = 0.005;

/// A model in the form that LIBSVM's files hold.
///
/// ```
/// use rkbs_kernel::{Points, kernels::Linear};
/// use rkbs_libsvm::LibsvmModel;
/// use rkbs_solver::{Model, Svc};
///
/// let x = Points::from_rows(&[[0.0], [2.0]])?;
/// let model = Model::from(Svc::new(Linear).fit(&x, &[3, 7])?);
/// let mut text = Vec::new();
/// LibsvmModel::from_model(&model)?.write(&mut text)?;
/// assert!(text.starts_with(b"svm_type c_svc\nkernel_type linear\n"));
/// assert_eq!(LibsvmModel::from_text(text)?.predict(&x)?, [3.0, 7.0]);
/// # Ok::<(), rkbs_kernel::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct LibsvmModel {
    pub(crate) method: Method,
    /// One of [`KERNELS`], with all its parameters.
    pub(crate) kernel: Spec,
    pub(crate) content: Content,
}

#[derive(Clone, Debug)]
pub(crate) enum Content {
    /// A classifier's classes are in the order of the file.
    Model(Box<Model<i32>>),
    /// What LIBSVM learns from a single class.
    OneLabel { label: i32, has_probabilities: bool },
}

impl LibsvmModel {
    /// The way the model was learned.
    pub fn method(&self) -> Method {
        self.method
    }

    /// A classifier's labels in the order of the file. Other models have none.
    pub fn labels(&self) -> &[i32] {
        match (&self.content, self.model()) {
            (Content::OneLabel { label, .. }, _) => std::slice::from_ref(label),
            (_, Some(Model::Classifier(model))) => model.classes(),
            _ => &[],
        }
    }

    /// Predicts as LIBSVM does: a label, with tied votes going to the earliest in the file; a
    /// regression's value; or 1 for an ordinary point and −1 for an outlier.
    pub fn predict(&self, x: &Points) -> Result<Vec<f64>> {
        let labels = self.labels();
        Ok(match self.model() {
            Some(Model::Classifier(model)) => {
                let winners = model.most_voted(x)?;
                winners.into_iter().map(|class| f64::from(labels[class])).collect()
            }
            Some(Model::Regressor(model)) => model.predict(x)?,
            Some(Model::Detector(model)) => model
                .predict(x)?
                .into_iter()
                .map(|inside| if inside { 1.0 } else { -1.0 })
                .collect(),
            _ => vec![f64::from(labels[0]); x.len()],
        })
    }

    /// The model itself, with classes in the order of the file, unless it knows a single label.
    pub fn model(&self) -> Option<&Model<i32>> {
        match &self.content {
            Content::Model(model) => Some(model),
            Content::OneLabel { .. } => None,
        }
    }

    /// Whether the model was trained with probabilities on.
    pub fn has_probabilities(&self) -> bool {
        match self.model() {
            Some(Model::Classifier(model)) => model.has_probabilities(),
            Some(Model::Regressor(model)) => model.noise_scale().is_some(),
            Some(Model::Detector(model)) => model.has_probabilities(),
            _ => matches!(self.content, Content::OneLabel { has_probabilities: true, .. }),
        }
    }

    /// The predictions of `svm-predict -b 1`, and for each in turn the probabilities: of each label,
    /// of being ordinary and an outlier, or none for a regression.
    pub fn predict_with_probabilities(&self, x: &Points) -> Result<(Vec<f64>, Vec<f64>)> {
        if !self.has_probabilities() {
            return Err(no_probabilities());
        }
        let probabilities = match self.model() {
            Some(Model::Classifier(model)) => {
                let (labels, all) = (self.labels(), model.coupled(x.batch(), COUPLING_TOLERANCE)?);
                let winners =
                    all.chunks_exact(labels.len()).map(|row| f64::from(labels[best(row)]));
                return Ok((winners.collect(), all));
            }
            Some(Model::Regressor(_)) => Vec::new(),
            Some(Model::Detector(model)) => {
                model.probabilities(x)?.into_iter().flat_map(|p| [p, 1.0 - p]).collect()
            }
            _ => vec![1.0; x.len()],
        };
        Ok((self.predict(x)?, probabilities))
    }
}
