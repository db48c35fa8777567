//! `rkbs tune`.

use std::path::PathBuf;

use clap::Args;
use rkbs::selection::Candidate;
use rkbs::{Result, Status, WarningKind};
use rkbs_kernel::{Error, Warning, ensure, error};
use rkbs_solver::selection::Search;
use serde_json::Value;

use super::folding::FoldOptions;
use super::{Searched, by_name, cells, fields, file_name, heat_map, settings};
use crate::console::{self, Paths, ProgressBar, Summary, number};
use crate::model;
use crate::options::{
    BasisOptions, DataOptions, RunOptions, ScoreOptions, TrainOptions, TrainingSet,
};

/// The candidates that the summary lists. The JSON object has all.
const LISTED: usize = 10;

/// Find the best parameters by cross-validation, and learn a model with them
#[derive(Args)]
#[command(mut_arg("curves", |arg| arg.requires("test")))]
pub struct Tune {
    /// A table or an svmlight file, perhaps compressed; - is the standard input
    data: PathBuf,
    /// Save the best model, fitted on all rows, here
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    /// Values to try for C, nu, epsilon or a key of the SPEC, such as gamma=0.1,1,2^3; repeat it for
    /// each parameter [default: a grid scaled to the data, over what no other option sets]
    #[arg(long, value_name = "NAME=V1,V2,...", value_parser = axis)]
    grid: Vec<(String, Vec<f64>)>,
    /// Score the best model on this file
    #[arg(long, value_name = "DATA")]
    test: Option<PathBuf>,
    /// Draw the scores as a heat map, in a .png or .svg file
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    folds: FoldOptions,
    #[command(flatten)]
    basis: BasisOptions,
    #[command(flatten)]
    options: TrainOptions,
    #[command(flatten)]
    scoring: ScoreOptions,
    #[command(flatten)]
    reading: DataOptions,
    #[command(flatten)]
    pub running: RunOptions,
}

fn axis(text: &str) -> Result<(String, Vec<f64>)> {
    let (name, values) = text
        .split_once('=')
        .ok_or_else(|| error!(Parameter, "write NAME=V1,V2,..., such as C=1,10,100"))?;
    let name = name.trim().to_lowercase();
    let is_choice = ["kernel", "space", "method"].contains(&name.as_str());
    ensure!(
        !is_choice,
        Parameter,
        "a grid holds numbers",
        hint = format!("rkbs compare --tune tries each {name}")
    );
    let value = |text: &str| {
        let (base, power) = text.split_once('^').unwrap_or((text, "1"));
        let parts = base.trim().parse::<f64>().ok().zip(power.trim().parse::<f64>().ok());
        let value = parts.map(|(base, power)| base.powf(power));
        value.ok_or_else(|| {
            error!(
                Parameter,
                "{text:?} is not a number",
                hint = "each parameter takes a --grid of its own"
            )
        })
    };
    Ok((
        if name == "c" { "C".into() } else { name },
        values.split(',').map(value).collect::<Result<_>>()?,
    ))
}

impl Tune {
    pub fn run(&self) -> Result<()> {
        let options = &self.options;
        let plan = options.plan(&self.basis.basis());
        plan.check()?;
        let validation = self.folds.validation(options.seed);
        let metric = validation.metric_for(options.method)?;
        for (name, values) in &self.grid {
            let is_fixed = plan.given_parameters().any(|fixed| fixed.eq_ignore_ascii_case(name));
            ensure!(!is_fixed, Parameter, "{name} is set both by --grid and by another option");
            self.plot.as_ref().map_or(Ok(()), |_| heat_map::check(name, values))?;
        }
        let mut paths = Paths::reading([&self.data].into_iter().chain(&self.test))?;
        let output = paths.optional(self.output.as_deref())?;
        let picture = paths.picture(self.plot.as_deref())?;
        let scoring = self.scoring.scoring(options.method, &mut paths)?;
        let set = TrainingSet::read(&self.data, self.reading.reader(), options)?;

        let bar = ProgressBar::new("tuning");
        let examples = set.judged_examples(options.method, &self.scoring.outliers)?;
        let grid = (!self.grid.is_empty()).then(|| self.grid.clone());
        let mut searched =
            Search::new(plan.observed_by(bar.observer()), validation, grid).run(&examples, true)?;
        let seconds = bar.finish();
        if searched.prefers_no_scaling {
            console::note("the features are not scaled, since the folds scored better that way");
        }

        let model = searched.model.take().expect("the search refits");
        let model = model.with_schema(set.schema.clone())?;
        if let Some(output) = output {
            output.save(model.to_json()?)?;
        }
        if let Some(picture) = picture {
            picture.draw(&heat_map::draw(&searched, &file_name(&self.data))?)?;
        }
        let (best, mut summary) = (&searched.candidates[searched.best], Summary::default());
        summary.line("best", settings(best.parameters())).field("best", by_name(best.parameters()));
        summary.line(&metric.to_string(), &cells(best.scores())[0]);
        summary.field("metric", metric.to_string()).field("score", best.scores().mean());
        summary.field("spread", best.scores().spread()).fact("folds", best.scores().folds().len());
        summary.line("candidates", searched.candidates.len()).fact("seconds", seconds);
        summary.field("rows", set.points.len());
        set.report(&mut summary);
        summary.field("grid", by_name(&searched.grid));
        summary.field("candidates", Value::from_iter(searched.candidates.iter().map(described)));
        summary
            .table(&leaders(&searched), 0)
            .warnings(&doubts(&searched, model.report().warnings()));
        note_edges(&searched);
        summary.section("model", "The best model, on all rows", model::describe(&model));
        if let Some(test) = &self.test {
            let scoring = scoring.after_training(options.method, set.data.labels());
            let tested = model::test(&model, test, &self.reading, &scoring)?;
            summary.field("test_score", tested.get(&model::metric_key(metric)).cloned());
            summary.section("test", "On the test data", tested);
        }
        summary.print(self.running.json, &paths)
    }
}

fn described(candidate: &Candidate) -> Value {
    let mut fields = fields(candidate.scores());
    fields.insert("parameters".into(), by_name(candidate.parameters()));
    fields.into()
}

/// The table of the best candidates.
fn leaders(searched: &Searched) -> Vec<Vec<String>> {
    let metric = searched.candidates[0].scores().metric();
    let mut rest =
        Vec::from_iter(searched.candidates.iter().filter(|c| c.scores().error().is_none()));
    let names = searched.grid.iter().map(|axis| axis.0.clone());
    let mut rows =
        vec![Vec::from_iter(names.chain([metric.to_string(), "support vectors".into()]))];
    while !rest.is_empty() && rows.len() <= LISTED {
        let score = |at: usize| rest[at].scores().mean();
        let better =
            |best, other| if metric.prefers(score(other), score(best)) { other } else { best };
        let leader = rest.remove((1..rest.len()).fold(0, better));
        let values = leader.parameters().iter().map(|parameter| number(parameter.1));
        rows.push(values.chain(cells(leader.scores())).collect());
    }
    rows
}

/// Failed and unfinished candidates, and what the best one's folds warn of that its refit does not.
fn doubts(searched: &Searched, of_refit: &[Warning]) -> Vec<Warning> {
    let all = &searched.candidates;
    let count = |outcome: &str, cause: &dyn Fn(&Candidate) -> Option<Error>| {
        let mut causes = all.iter().filter_map(|candidate| Some((candidate, cause(candidate)?)));
        let (first, cause) = causes.next()?;
        let (count, first) = (causes.count() + 1, settings(first.parameters()));
        let outcome = format!("{count} of {} candidates {outcome}, such as {first}", all.len());
        Some(cause.causing(WarningKind::Candidates, outcome))
    };
    let failed = count("failed", &|candidate| candidate.scores().error().cloned());
    let unfinished = count("did not converge", &|candidate| {
        let status = candidate.scores().status();
        (status != Status::Converged)
            .then(|| error!(Limit, "{status}, so their scores are of unfinished fits"))
    });
    let is_new =
        |kind| kind != WarningKind::NotConverged && of_refit.iter().all(|w| w.kind() != kind);
    let of_best = all[searched.best].scores().warnings().iter().filter(|w| is_new(w.kind()));
    failed.into_iter().chain(unfinished).chain(of_best.cloned()).collect()
}

/// Says where the score still improves at the end of a parameter's range.
fn note_edges(searched: &Searched) {
    for (name, is_top) in searched.open_ends() {
        let end = if is_top { "largest" } else { "smallest" };
        console::note(format_args!("the best {name} is the {end} that was tried"));
        console::hint("a wider --grid may do better");
    }
}
