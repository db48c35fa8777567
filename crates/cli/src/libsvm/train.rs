//! `rkbs-svm-train`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use rkbs::selection::Folds;
use rkbs::{LibsvmModel, Method, Model, Result, Warning, WarningKind};
use rkbs_kernel::error;
use rkbs_solver::{Plan, Targets, pairs};

use super::arguments::Arguments;
use super::data::Data;
use super::learner::{Learner, fit};
use super::results::{Tally, noise_lines, say};
use crate::console::{self, Output, Paths, ProgressBar};

const USAGE: &str = "\
Usage: rkbs-svm-train [OPTIONS] DATA [MODEL]

Trains an SVM and writes it in LIBSVM's format, by default to DATA's name plus .model.

  -s TYPE     0 C-SVC, 1 nu-SVC, 2 one-class, 3 epsilon-SVR, 4 nu-SVR [default: 0]
  -t KERNEL   0 linear, 1 polynomial, 2 rbf, 3 sigmoid, 4 precomputed [default: 2]
  -d DEGREE   The polynomial's degree [default: 3]
  -g GAMMA    The kernel's gamma [default: 1 / the largest index]
  -r COEF0    The constant term of the polynomial and the sigmoid [default: 0]
  -c C        The penalty on errors, for types 0, 3 and 4 [default: 1]
  -n NU       Nu, for types 1, 2 and 4 [default: 0.5]
  -p EPSILON  The error that costs nothing, for type 3 [default: 0.1]
  -wLABEL W   Multiply C by W for one class, as in -w-1 5, for type 0
  -b 0|1      Whether to prepare probabilities [default: 0]
  -v FOLDS    Cross-validate, and write no model
  -e GAP      The tolerance at which to stop [default: 0.001]
  -m MB       The most memory for kernel values [default: 100]
  -h 0|1      No effect: the solver shrinks whenever that pays
  -q          Print only warnings and the result of -v
";

/// Runs the program.
pub fn main() -> ExitCode {
    Arguments::run(USAGE, train)
}

fn train(mut arguments: Arguments) -> Result<()> {
    let (mut learner, mut folds, mut is_quiet) = (Learner::default(), None, false);
    while let Some(flag) = arguments.flag() {
        match flag.as_str() {
            "-q" => is_quiet = true,
            "-v" => folds = Some(arguments.whole(2..=u32::MAX)?),
            _ => learner.set(&flag, &mut arguments)?,
        }
    }
    let files = arguments.files(1..=2)?;
    let mut paths = Paths::reading(&files[..1])?;
    let model_path = files.get(1).cloned().unwrap_or_else(|| default_model_path(&files[0]));
    let output = paths.optional(folds.is_none().then_some(&model_path))?;

    let data = Data::read(&files[0])?;
    if learner.is_classifier() {
        check_classes(&data.labels)?;
    }
    if learner.plan.method != Method::Svc && !learner.class_weights.is_empty() {
        console::warn("-w has no effect, because only C-SVC (-s 0) weights its classes");
    }
    let is_quiet = is_quiet || paths.uses_stdout();
    // Of a fold, only a classifier's predictions depend on its probabilities.
    learner.plan.probability &= folds.is_none() || learner.is_classifier();
    let run = Run { learner, data, is_quiet };
    match output {
        Some(output) => run.train(&output),
        None => folds.map_or(Ok(()), |folds| run.cross_validate(folds)),
    }
}

fn default_model_path(data: &Path) -> PathBuf {
    let mut name = data.file_name().unwrap_or_default().to_owned();
    name.push(".model");
    name.into()
}

fn check_classes(labels: &[f64]) -> Result<()> {
    if let Some(label) = labels.iter().find(|label| f64::from(**label as i32) != label.trunc()) {
        return Err(error!(Data, "the class label {label:?} does not fit in 32 bits"));
    }
    if let Some(label) = labels.iter().find(|label| label.fract() != 0.0) {
        let class = *label as i32;
        console::warn(format_args!(
            "class labels lose their fractions, so {label:?} counts as {class}"
        ));
        console::hint("for regression use -s 3");
    }
    Ok(())
}

fn warnings(file: &LibsvmModel) -> &[Warning] {
    file.model().map_or(&[], |model| model.report().warnings())
}

struct Run {
    learner: Learner,
    data: Data,
    is_quiet: bool,
}

impl Run {
    fn train(&self, output: &Output) -> Result<()> {
        let bar = ProgressBar::new("training").towards(self.learner.plan.tolerance);
        let examples = self.learner.examples(&self.data)?;
        let model = fit(&self.estimator(&bar)?, &examples, &self.data.schema)?;
        drop(bar);
        self.warn(warnings(&model));
        if let [only] = model.labels() {
            console::warn(format_args!(
                "the data has one class, so the model always predicts {only}"
            ));
        }
        output.write(|out| model.write(out))?;
        say(self.log(&model, &self.data.labels))
    }

    fn cross_validate(&self, count: usize) -> Result<()> {
        let Data { points, labels, schema } = &self.data;
        let examples = self.learner.examples(&self.data)?;
        let folds = match examples.targets() {
            Targets::Classes(classes) => Folds::stratified(classes, count, 0)?,
            _ => Folds::shuffled(labels.len(), count, 0)?,
        };
        if folds.count() < count {
            console::warn("there are more folds than rows, so each row is a fold of its own");
        }
        let labels_of = |rows: &[usize]| Vec::from_iter(rows.iter().map(|&row| labels[row]));
        let bar = ProgressBar::new("cross-validating");
        let outcomes = self.estimator(&bar)?.map_folds(&examples, &folds, |estimator, fold| {
            let training = folds.training(fold);
            let model = fit(estimator, &examples.gather(&training), schema)?;
            let queries = points.select(folds.held_out(fold))?;
            let predicted = match estimator.probability {
                true => model.predict_with_probabilities(&queries)?.0,
                false => model.predict(&queries)?,
            };
            Ok((predicted, self.log(&model, &labels_of(&training)), warnings(&model).to_vec()))
        })?;
        drop(bar);
        self.warn(outcomes.iter().flat_map(|(_, _, warnings)| warnings));
        let mut tally = Tally::new(self.learner.plan.method);
        for (fold, (predicted, log, _)) in outcomes.iter().enumerate() {
            say(log)?;
            tally.add(&labels_of(folds.held_out(fold)), predicted)?;
        }
        say(tally.lines(true))
    }

    fn estimator(&self, bar: &ProgressBar) -> Result<Plan<i32>> {
        let estimator = self.learner.estimator(&self.data)?;
        Ok(if self.is_quiet { estimator } else { estimator.observed_by(bar.observer()) })
    }

    /// Passes on one warning of each kind, since folds repeat one another.
    fn warn<'a>(&self, warnings: impl IntoIterator<Item = &'a Warning>) {
        let mut told = HashSet::new();
        if self.is_quiet {
            told.extend([WarningKind::Scaling, WarningKind::Indefinite]);
        }
        warnings.into_iter().filter(|warning| told.insert(warning.kind())).for_each(console::tell);
    }

    /// LIBSVM's lines about each solve of a model that learned from labels `y`.
    fn log(&self, file: &LibsvmModel, y: &[f64]) -> String {
        if self.is_quiet {
            return String::new();
        }
        let (labels, expansion) = (file.labels(), file.model().and_then(Model::expansion));
        let solves = file.model().map_or(&[][..], |model| model.report().solves());
        let functions = expansion.map_or(&[][..], |expansion| expansion.functions());
        let mut text = String::new();
        if let Some(Model::Regressor(model)) = file.model() {
            text.extend(model.noise_scale().map(|scale| noise_lines(scale, true)));
        }
        for ((solve, function), capacity) in
            solves.iter().zip(functions).zip(self.capacities(labels, y))
        {
            text += &format!("optimization finished, #iter = {}\n", solve.iterations);
            let size: f64 = function.coefficients.iter().map(|value| value.abs()).sum();
            let implied = match file.method() {
                Method::NuSvc => solve.implied.map(|c| ("C", c)),
                Method::NuSvr => solve.implied.map(|epsilon| ("epsilon", epsilon)),
                Method::OneClass => None,
                _ => capacity.map(|capacity| ("nu", size / capacity)),
            };
            text.extend(implied.map(|(name, value)| format!("{name} = {value:.6}\n")));
            let rho = if labels.is_empty() { -function.offset } else { function.offset };
            text += &format!("obj = {:.6}, rho = {rho:.6}\n", solve.objective);
            text += &format!("nSV = {}, nBSV = {}\n", function.support.len(), solve.bounded);
        }
        if !labels.is_empty() {
            text += &format!(
                "Total nSV = {}\n",
                expansion.map_or(0, |expansion| expansion.support_count())
            );
        }
        text
    }

    /// For each solve, C × its rows, if they all have one C.
    fn capacities(&self, labels: &[i32], y: &[f64]) -> Vec<Option<f64>> {
        let (c, class_weights) = (self.learner.plan.c.unwrap_or(1.0), &self.learner.class_weights);
        if labels.is_empty() {
            return vec![Some(c * y.len() as f64)];
        }
        let class = |label: &i32| {
            let rows = y.iter().filter(|&&found| found as i32 == *label).count();
            (c * class_weights.get(label).unwrap_or(&1.0), rows)
        };
        let classes = Vec::from_iter(labels.iter().map(class));
        let pairs = pairs(classes.len()).map(|(first, second)| (classes[first], classes[second]));
        pairs.map(|(a, b)| (a.0 == b.0).then(|| a.0 * (a.1 + b.1) as f64)).collect()
    }
}
