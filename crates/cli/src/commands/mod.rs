//! The commands of the `rkbs` program, one to a file.

mod explain;
mod export;
mod fitting;
mod generate;
mod info;
mod plot;
mod predict;
mod selection;
mod train;
mod two_sample;

use std::any::TypeId;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue};
use clap::{Arg, CommandFactory, FromArgMatches, Parser};
use rkbs::Result;
use rkbs_kernel::text::brief;

use crate::console::exit;

const ABOUT: &str = "Learn a model from a raw table, and use it:

  rkbs train customers.csv --label left -o customers.model
  rkbs predict customers.model new.csv --keep customer --probability --reasons 2

train learns a kernel from the columns, fits the table model with it, and says how well that
should do on new rows. It also fits plain SVMs and Parzen classifiers, in Hilbert or Banach spaces.";

/// The commands, by what they are for.
const GROUPS: [(&str, &[&str]); 3] = [
    ("Learn and use a model", &["train", "predict", "explain", "info"]),
    ("Choose a model", &["tune", "compare"]),
    ("Look at data, and convert", &["two-sample", "plot", "generate", "export"]),
];

#[derive(Parser)]
#[command(name = "rkbs", bin_name = "rkbs", version, max_term_width = 100, about = ABOUT)]
enum Command {
    Train(train::Train),
    Predict(predict::Predict),
    Tune(selection::Tune),
    Compare(selection::Compare),
    Explain(explain::Explain),
    TwoSample(two_sample::TwoSample),
    Generate(generate::Generate),
    Plot(plot::Plot),
    Info(info::Info),
    Export(export::Export),
}

impl Command {
    fn run(self) -> Result<()> {
        match self {
            Self::Train(command) => command.fit.running.run(|| command.run()),
            Self::Predict(command) => command.running.run(|| command.run()),
            Self::Tune(command) => command.fit.running.run(|| command.run()),
            Self::Compare(command) => command.running.run(|| command.run()),
            Self::Explain(command) => command.running.run(|| command.run()),
            Self::TwoSample(command) => command.running.run(|| command.run()),
            Self::Generate(command) => command.run(),
            Self::Plot(command) => command.run(),
            Self::Info(command) => command.run(),
            Self::Export(command) => command.run(),
        }
    }
}

/// The grammar of the `rkbs` program.
pub fn command() -> clap::Command {
    // `-C -inf` and `--class-weight -1=3` must reach our own checks as values.
    let allow_minus = |arg: Arg| {
        let is_path = arg.get_value_parser().type_id() == TypeId::of::<PathBuf>();
        let is_value = arg.get_action().takes_values() && !arg.is_positional() && !is_path;
        arg.allow_hyphen_values(is_value)
    };
    let program = Command::command().mut_subcommands(|command| command.mut_args(allow_minus));
    let mut help = String::from("{about}\n\nUsage: {usage}\n");
    for (heading, names) in GROUPS {
        help += &format!("\n{heading}:\n");
        for command in names.iter().filter_map(|name| program.find_subcommand(name)) {
            let about = command.get_about().unwrap_or_default();
            help += &format!("  {:<12}{about}\n", command.get_name());
        }
    }
    program.help_template(
        help + "\nOptions:\n{options}\n\nrkbs COMMAND --help lists a command's options.",
    )
}

/// Runs the `rkbs` program. The first of the `arguments` is its own name.
pub fn main(arguments: impl Iterator<Item = OsString>) -> ExitCode {
    let parsed = command()
        .try_get_matches_from(arguments)
        .and_then(|found| Command::from_arg_matches(&found));
    exit::run(|| parsed.unwrap_or_else(|error| with_tip(with_brief_value(error)).exit()).run())
}

/// Shortens the value that an error repeats.
fn with_brief_value(mut error: clap::Error) -> clap::Error {
    if let Some(value) = error.get(ContextKind::InvalidValue).map(brief) {
        error.insert(ContextKind::InvalidValue, ContextValue::String(value));
    }
    error
}

/// Points the flags of other SVM programs to ours.
fn with_tip(mut error: clap::Error) -> clap::Error {
    let flag = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
    let tip = match flag.as_str() {
        "-c" | "--c" | "--C" | "--cost" => "the penalty is -C, as in -C 10",
        "-g" | "--gamma" | "--sigma" | "--degree" | "--coef0" => {
            "a kernel's parameters go in its SPEC, as in --kernel rbf:gamma=0.5"
        }
        "-p" | "--p" | "--q" | "--nodes" => {
            "a space's parameters go in its SPEC, as in --space rbf:p=1.5"
        }
        _ => return error,
    };
    error.remove(ContextKind::SuggestedArg);
    error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    error
}
