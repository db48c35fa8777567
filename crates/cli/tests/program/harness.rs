//! Running the program in a folder of its own.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub struct Folder(TempDir);

pub struct Outcome {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        self.write(name, content);
        self
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names =
            Vec::from_iter(entries.map(|e| e.unwrap().file_name().into_string().unwrap()));
        names.sort();
        names
    }

    /// `@NAME` stands for a shipped data set, and `%NAME` for one of the reader's sample files.
    pub fn command(&self, line: &str) -> Command {
        let expand = |word: &str| match word.split_at(1) {
            ("@", name) => repository().join(format!("datasets/{name}.csv")),
            ("%", name) => repository().join("crates/data/tests/read/files").join(name),
            _ => word.into(),
        };
        let mut command = Command::new(env!("CARGO_BIN_EXE_rkbs"));
        command.args(line.split_whitespace().map(expand)).current_dir(self.0.path());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn spawn(&self, line: &str) -> Child {
        self.command(line).spawn().unwrap()
    }

    pub fn pipe(&self, input: &str, line: &str) -> Outcome {
        let mut child = self.spawn(line);
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        child.wait_with_output().unwrap().into()
    }

    /// Runs a command under `ulimit -v`.
    #[cfg(target_os = "linux")]
    pub fn within_memory(&self, kilobytes: u32, line: &str) -> Outcome {
        let script = format!("ulimit -v {kilobytes}; exec \"$0\" {line}");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_rkbs")]).current_dir(self.0.path());
        shell.output().unwrap().into()
    }

    pub fn run(&self, line: &str) -> Outcome {
        self.pipe("", line)
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> Outcome {
        let outcome = self.run(line);
        assert_eq!(outcome.code, Some(0), "{line}: {}", outcome.err);
        outcome
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{line} --json")).out).unwrap()
    }

    /// The label and the numbers of each line that `predict` writes.
    #[track_caller]
    pub fn predictions(&self, arguments: &str) -> Vec<(String, Vec<f64>)> {
        let parse = |line: &str| {
            let mut words = line.split(' ');
            (words.next().unwrap().into(), words.map(|word| word.parse().unwrap()).collect())
        };
        self.ok(&format!("predict {arguments} -o -")).out.lines().map(parse).collect()
    }

    /// The command must fail cleanly, with a message that holds all the phrases.
    #[track_caller]
    pub fn refuses(&self, line: &str, phrases: &[&str]) {
        let Outcome { code, out, err } = self.run(line);
        assert!(matches!(code, Some(1 | 2)) && out.is_empty(), "{line}: {code:?} {out} {err}");
        assert_eq!(err.matches("error: ").count(), 1, "{line}: {err}");
        assert_has(&err, phrases);
    }
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        let [out, err] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        Self { code: output.status.code(), out, err }
    }
}

#[track_caller]
pub fn assert_has(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "{phrase:?} is not in {text}");
    }
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

#[track_caller]
pub fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance, "{value} is not {expected}");
}
