//! Pictures of a model.

use std::borrow::Cow;
use std::collections::HashSet;

use rkbs::data::{Label, Labels};
use rkbs::explain::Explainer;
use rkbs::kernel::AnyKernel;
use rkbs::plot::{self, Axis, Field, Figure, Lines, Regions, Series, View};
use rkbs::results::Description;
use rkbs::{Classifier, Method, Model, Point, Points, Regressor, Result};
use rkbs_kernel::{ensure, error};

use super::spectrum;
use crate::console::rounded;
use crate::options::PictureOptions;

/// A model, and the plane in which to show it.
pub struct Picture<'a> {
    /// The plane lies among the features that the encoder makes, so this takes those.
    model: Cow<'a, Model<Label>>,
    original: &'a Model<Label>,
    options: &'a PictureOptions,
    view: View,
    is_of_training: bool,
}

/// Refuses a kernel whose rows are not points in a space.
pub fn check_drawable(kernel: &AnyKernel) -> Result<()> {
    let is_precomputed = kernel.is_precomputed();
    ensure!(!is_precomputed, Parameter, "a precomputed kernel has no space of points to plot");
    Ok(())
}

impl<'a> Picture<'a> {
    pub fn new(original: &'a Model<Label>, options: &'a PictureOptions) -> Result<Self> {
        let model = original.of_encoded();
        let view = options.view(model.schema(), model.features())?;
        Ok(Self { model, original, options, view, is_of_training: false })
    }

    /// Says that the rows to draw are those that the model learned from.
    pub fn of_training(self) -> Self {
        Self { is_of_training: true, ..self }
    }

    /// The model over these rows, and what else there is to see of its kind. A table model that has no
    /// plane is explained instead.
    pub fn over(mut self, x: &Points, labels: Option<&Labels>) -> Result<Figure> {
        let figure = self.options.figure();
        if self.original.is_table_model() && self.model.features() > 2 && !self.options.has_axes() {
            // Against its own training labels, a column that it memorised would seem to matter.
            let labels = labels.filter(|_| !self.is_of_training);
            let found =
                Explainer::new().model(self.original, x, super::truth(self.original, labels)?)?;
            return Ok(self.options.titled(plot::explanation(&found)?));
        }
        let x = &self.original.scaler().encoder().transform(x)?;
        // A model takes points of another width, as a wider svmlight file gives, only if sparse.
        let is_wider = x.features() != self.model.features();
        let x = &if is_wider { Points::collect(x.rows(), x.features(), true) } else { x.clone() };
        self.view = plot::scaled_as(self.original, x, self.view);
        let kernel = self.model.expansion().and_then(|expansion| expansion.kernel());
        kernel.as_ref().map_or(Ok(()), check_drawable)?;
        match &*self.model {
            Model::Classifier(classifier) => {
                let figure = self.classes(figure, classifier, x, labels)?;
                match classifier.node_expansion() {
                    Some(_) => spectrum(figure, &self.model, self.options),
                    None => Ok(figure),
                }
            }
            Model::Regressor(regressor) => self.values(figure, regressor, x, labels),
            Model::Detector(detector) => {
                let name = |inside| if inside { "ordinary" } else { "outlier" };
                let verdicts =
                    |x: &Points| Ok(Vec::from_iter(detector.predict(x)?.into_iter().map(name)));
                let verdict_of_row = verdicts(x)?;
                let regions = Regions::new(x, &verdict_of_row).predict(verdicts);
                figure.panel(
                    regions.view(self.view.clone()).title("Outliers").subtitle(self.subtitle()),
                )
            }
            other => Err(error!(Model, "cannot draw a model of method {}", other.method())),
        }
    }

    fn classes(
        &self,
        figure: Figure,
        classifier: &Classifier<Label>,
        x: &Points,
        labels: Option<&Labels>,
    ) -> Result<Figure> {
        let (labels, title) = match labels {
            Some(labels) => (labels.to_vec(), "Decision regions"),
            None => (classifier.predict(x)?, "Decision regions and predicted labels"),
        };
        let mut regions = plot::classifier(classifier, x, &labels).view(self.view.clone());
        if matches!(classifier.method(), Method::Svc | Method::NuSvc)
            && !self.model.is_table_model()
        {
            regions = regions.support(&self.support_among(x)?);
        }
        figure.panel(regions.title(title).subtitle(self.subtitle()))
    }

    fn values(
        &self,
        figure: Figure,
        regressor: &Regressor,
        x: &Points,
        labels: Option<&Labels>,
    ) -> Result<Figure> {
        let name = regressor.schema().label_name.as_deref().unwrap_or("target");
        let field = Field::new(name, |x| regressor.predict(x)).view(self.view.clone());
        let field = field.title("Regression").subtitle(self.subtitle());
        let Some(targets) = labels.map(Labels::targets).transpose()? else {
            return figure.panel(field.sample("rows", x));
        };
        let span = [f64::min, f64::max].map(|pick| targets.iter().copied().fold(f64::NAN, pick));
        let [across, up] =
            ["observed", "predicted"].map(|kind| Axis::new(format!("{kind} {name}")));
        let agreement = Lines::new(across, up)
            .title("Predicted against observed")
            .series(Series::new("rows", &targets, &regressor.predict(x)?).dots())
            .series(Series::new("no error", &span, &span).dashed());
        figure.panel(field.targets(x, &targets))?.panel(agreement)
    }

    /// The rows that are support vectors. In a file that need not be the training file, they are
    /// found by value.
    fn support_among(&self, x: &Points) -> Result<Vec<usize>> {
        if let Some(rows) = self.original.support_rows().filter(|_| self.is_of_training) {
            return Ok(rows.into());
        }
        let Some(expansion) = self.model.expansion() else { return Ok(Vec::new()) };
        let key = |point: Point| {
            Vec::from_iter(point.entries().map(|(feature, value)| (feature, value.to_bits())))
        };
        let support: HashSet<_> = expansion.support_vectors().iter().map(key).collect();
        let scaled = self.model.scaler().transform(x)?;
        let is_support = scaled.iter().map(|point| support.contains(&key(point)));
        Ok(is_support.enumerate().filter_map(|(row, is)| is.then_some(row)).collect())
    }

    fn subtitle(&self) -> String {
        let spec =
            Description::new(&self.model).basis.map(|it| rounded(it.as_str())).unwrap_or_default();
        format!("{}, {spec}", self.model.method())
    }
}
