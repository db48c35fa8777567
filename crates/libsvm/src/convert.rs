//! Between rkbs models and LIBSVM's form of them.

use std::fmt::Display;

use rkbs_kernel::kernels::AnyKernel;
use rkbs_kernel::text::brief;
use rkbs_kernel::{Result, Setting, SharedKernel, Spec, ensure, error};
use rkbs_solver::{Class, Conventions, Method, Model, Scaling};

use super::model::{Content, KERNELS, LibsvmModel, METHODS};

impl LibsvmModel {
    /// LIBSVM's form of a model, or an error that says why it has none.
    ///
    /// It must be an SVM in a Hilbert space, without scaling, with one of LIBSVM's five kernels and
    /// with labels that print as whole numbers. Of two labels the later is listed first, so that
    /// decision values keep their sign.
    pub fn from_model<L: Class + Display>(model: &Model<L>) -> Result<Self> {
        Self::converted(model).map_err(|error| error.context("the model has no LIBSVM form"))
    }

    fn converted<L: Class + Display>(model: &Model<L>) -> Result<Self> {
        let (method, scaling) = (model.method(), model.scaler().scaling());
        let is_svm = METHODS.iter().any(|known| known.1 == method);
        ensure!(is_svm, Model, "it is a {method} rule, and LIBSVM has only SVMs");
        ensure!(
            !model.is_table_model(),
            Model,
            "it is a table model, and LIBSVM lacks its learned kernel",
            hint = ("train a plain SVM, with ", Setting::Method.to(method))
        );
        let is_one_sum = model.cells().is_none() && model.keeps_weights().is_none();
        ensure!(
            is_one_sum,
            Model,
            "it keeps cells or weights, and LIBSVM needs one set of support vectors"
        );
        let expansion = model.expansion().ok_or_else(|| {
            error!(
                Model,
                "it was learned in a Banach space, and LIBSVM has only sums of kernel values"
            )
        })?;
        let kernel =
            expansion.kernel().ok_or_else(|| error!(Model, "its kernel is a custom one"))?;
        let kernel = kernel_spec(&kernel)?;
        ensure!(
            scaling == Scaling::None,
            Model,
            "it applies {scaling} scaling, which the file cannot hold",
            hint = "scale the data first, as rkbs-svm-scale does, and train without scaling"
        );
        ensure!(
            model.scaler().encoder().is_identity(),
            Model,
            "it encodes categories or missing values, which the file cannot hold"
        );
        let has_threshold = model.decision().is_some_and(|it| it.threshold.is_some());
        ensure!(!has_threshold, Model, "it has a threshold, which the file cannot hold");
        let largest = model.features().saturating_sub(usize::from(model.schema().zero_based));
        ensure!(
            i32::try_from(largest).is_ok(),
            Model,
            "feature index {largest} is past LIBSVM's largest, {}",
            i32::MAX
        );
        let model = relabelled(model, whole_number, |labels| match labels.len() {
            2 => vec![1, 0],
            classes => (0..classes).collect(),
        })?;
        Ok(Self { method, kernel, content: Content::Model(Box::new(model)) })
    }

    /// The model under the rules of rkbs, with `label` making each of its labels. The classes are
    /// then sorted, and tied votes fall as for any classifier.
    ///
    /// The file does not record the training data. So the model has zero [`rows`](Model::rows), its
    /// features end with the last that a support vector uses, and it takes wider points too.
    pub fn to_model<L: Class>(&self, label: impl Fn(i32) -> L) -> Result<Model<L>> {
        let model = self.model().ok_or_else(|| {
            let only = self.labels()[0];
            error!(
                Model,
                "the model has only one class, {only}",
                hint = "rkbs-svm-predict can apply it"
            )
        })?;
        relabelled(
            model,
            |&number| Ok(label(number)),
            |labels| order_by(labels, |label| label.clone()),
        )
    }

    /// The same model with its labels in the order in which they appear in `order`.
    pub fn with_label_order(self, order: &[i32]) -> Result<Self> {
        let Some(model) = self.model() else { return Ok(self) };
        let place = |label: &i32| order.iter().position(|listed| listed == label);
        let model = relabelled(model, |&label| Ok(label), |labels| order_by(labels, place))?;
        Ok(Self { content: Content::Model(Box::new(model)), ..self })
    }

    /// The classifier of data with a single class.
    #[doc(hidden)]
    pub fn one_label(
        method: Method,
        kernel: &AnyKernel,
        label: i32,
        has_probabilities: bool,
    ) -> Result<Self> {
        let content = Content::OneLabel { label, has_probabilities };
        Ok(Self { method, kernel: kernel_spec(kernel)?, content })
    }
}

fn kernel_spec(kernel: &AnyKernel) -> Result<Spec> {
    let is_known = |spec: &Spec| KERNELS.iter().any(|known| known.1 == spec.name());
    let spec = SharedKernel::new(kernel.clone())
        .named()
        .map(|named| named.spec())
        .filter(is_known)
        .ok_or_else(|| {
            let names = KERNELS.map(|known| known.1).join(", ");
            error!(Model, "its kernel is {}, and LIBSVM has only {names}", brief(kernel))
        })?;
    // A kernel whose gamma was never set is evaluated with gamma = 1.
    let gamma = spec.get("gamma").or(spec.get("sigma").map(|sigma| 0.5 / (sigma * sigma)));
    Ok(spec.with("sigma", None).with("gamma", gamma.unwrap_or(1.0)))
}

fn whole_number(label: &impl Display) -> Result<i32> {
    let text = label.to_string();
    let value: f64 = text.parse().unwrap_or(f64::NAN);
    ensure!(
        f64::from(value as i32) == value,
        Model,
        "its label {text:?} is not a whole number of 32 bits",
        hint = "number the classes and train again"
    );
    Ok(value as i32)
}

fn order_by<L, K: Ord>(labels: &[L], key: impl Fn(&L) -> K) -> Vec<usize> {
    let mut order = Vec::from_iter(0..labels.len());
    order.sort_by_cached_key(|&class| key(&labels[class]));
    order
}

/// The same model with new labels, in the order that `arrange` gives for them.
fn relabelled<L: Class, M: Class>(
    model: &Model<L>,
    label: impl Fn(&L) -> Result<M>,
    arrange: impl FnOnce(&[M]) -> Vec<usize>,
) -> Result<Model<M>> {
    let classes = if let Model::Classifier(model) = model { model.classes() } else { &[] };
    let labels = classes.iter().map(label).collect::<Result<Vec<M>>>()?;
    let order = arrange(&labels);
    Ok(match model.with_labels(labels, Conventions::default())? {
        Model::Classifier(model) => model.reordered(&order).into(),
        other => other,
    })
}
