//! LIBSVM's style of command line, which clap cannot express: `-w-1 5` is a flag with a value.

use std::env::{ArgsOs, args_os};
use std::iter::{Peekable, Skip};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use rkbs::{Error, Result};
use rkbs_kernel::{Setting, ensure, error};

use super::results::say;
use crate::console::{self, exit};

/// LIBSVM's words and flags for the library's settings.
fn spelling(setting: Setting, value: Option<&str>) -> String {
    let name = match (setting, value) {
        (Setting::Method, Some("svc")) => return "-s 0".into(),
        (Setting::Method, Some("svr")) => return "-s 3".into(),
        (Setting::Scaling, Some("standard")) => return "rkbs-svm-scale".into(),
        (Setting::C, _) => "C",
        (Setting::CacheMb, _) => "-m",
        (Setting::Epsilon | Setting::Nu, _) => &setting.to_string(),
        (Setting::Folds, _) => "-v",
        (Setting::HardMargin, _) => "-c inf",
        (Setting::Probability, _) => "-b 1",
        (Setting::Tolerance, _) => "-e",
        _ => return format!("rkbs train's {}", console::flag(setting, value)),
    };
    value.map_or_else(|| name.into(), |value| format!("{name} = {value}"))
}

/// Flags, each perhaps with values, and then files.
pub struct Arguments {
    words: Peekable<Skip<ArgsOs>>,
    flag: String,
    usage: &'static str,
}

impl Arguments {
    /// Runs a program on its arguments, unless they ask for its usage or version.
    pub fn run(usage: &'static str, program: fn(Self) -> Result<()>) -> ExitCode {
        console::spell_with(spelling);
        let mut words = args_os().skip(1).peekable();
        exit::run(|| match words.peek().map(|word| word.to_str()) {
            None => say(usage).and(Err(error!(Parameter, "no file is given"))),
            Some(Some("--help")) => say(usage),
            Some(Some("--version")) => say(concat!("rkbs ", env!("CARGO_PKG_VERSION"), "\n")),
            _ => program(Self { words, flag: String::new(), usage }),
        })
    }

    /// The next flag, until the files begin.
    pub fn flag(&mut self) -> Option<String> {
        let word = self.words.next_if(|word| is_flag(word.as_ref()))?;
        self.flag = word.to_string_lossy().into_owned();
        Some(self.flag.clone())
    }

    /// The error for a flag that the program does not have.
    pub fn unknown(&self) -> Error {
        error!(Parameter, "there is no option {:?}", self.flag, hint = "--help lists them")
    }

    /// The flag's next value.
    pub fn path(&mut self) -> Result<PathBuf> {
        self.words
            .next()
            .map(PathBuf::from)
            .ok_or_else(|| error!(Parameter, "{} needs a value", self.flag))
    }

    /// The flag's next value, which must be a number that is `what` the test accepts.
    pub fn number_that(&mut self, what: &str, test: impl Fn(f64) -> bool) -> Result<f64> {
        let word = self.path()?;
        let value = word.to_str().and_then(|text| text.trim().parse::<f64>().ok());
        let value = value.filter(|&value| test(value));
        value.ok_or_else(|| error!(Parameter, "{} must be {what}, but is {word:?}", self.flag))
    }

    /// The flag's next value, as any finite number.
    pub fn number(&mut self) -> Result<f64> {
        self.number_that("a number", f64::is_finite)
    }

    /// The flag's next value, as a number above zero.
    pub fn positive(&mut self) -> Result<f64> {
        self.number_that("a number above 0", |value| value > 0.0 && value.is_finite())
    }

    /// The flag's next value, as a whole number.
    pub fn whole(&mut self, range: RangeInclusive<u32>) -> Result<usize> {
        let what = format!("a whole number from {} to {}", range.start(), range.end());
        let fits = |value: f64| f64::from(value as u32) == value && range.contains(&(value as u32));
        Ok(self.number_that(&what, fits)? as usize)
    }

    /// The flag's next value, as 0 or 1.
    pub fn switch(&mut self) -> Result<bool> {
        Ok(self.number_that("0 or 1", |value| value == 0.0 || value == 1.0)? == 1.0)
    }

    /// The words after the flags.
    pub fn files(self, count: RangeInclusive<usize>) -> Result<Vec<PathBuf>> {
        let files: Vec<PathBuf> = self.words.map(PathBuf::from).collect();
        if let Some(late) = files.iter().find(|word| is_flag(word)) {
            return Err(error!(Parameter, "options go before the files, but {late:?} follows one"));
        }
        let (given, usage) = (files.len(), self.usage.lines().next().unwrap_or_default());
        ensure!(
            count.contains(&given),
            Parameter,
            "the number of files cannot be {given}. {usage}"
        );
        Ok(files)
    }
}

fn is_flag(word: &Path) -> bool {
    matches!(word.as_os_str().as_encoded_bytes(), [b'-', _, ..])
}
