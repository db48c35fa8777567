//! A command's result, for people or as JSON.

use std::fmt::Display;
use std::io::Write;

use rkbs::Result;
use rkbs_kernel::text::is_active;
use serde_json::{Map, Value};

use super::{Output, Paths, number, table};

/// Facts and tables, each with its form for people and its form for scripts.
#[derive(Default)]
pub struct Summary {
    json: Map<String, Value>,
    text: String,
    /// The facts since the last table, which line up with each other.
    facts: Vec<Vec<String>>,
}

impl Summary {
    /// A fact for both forms. People see the key with spaces for underscores.
    pub fn fact(&mut self, key: &str, value: impl Into<Value>) -> &mut Self {
        let value = value.into();
        self.line(&key.replace('_', " "), shown(&value)).field(key, value)
    }

    /// A duration, such as `fit_seconds`.
    pub fn seconds(&mut self, key: &str, seconds: f64) -> &mut Self {
        self.line(&key.replace('_', " "), format_args!("{seconds:.3}")).field(key, seconds)
    }

    /// A field of the JSON object alone.
    pub fn field(&mut self, key: &str, value: impl Into<Value>) -> &mut Self {
        self.json.insert(key.into(), value.into());
        self
    }

    /// A line for people alone.
    pub fn line(&mut self, name: &str, value: impl Display) -> &mut Self {
        self.facts.push(vec![name.into(), value.to_string()]);
        self
    }

    /// A table for people alone, with its first `left` columns set to the left.
    pub fn table(&mut self, rows: &[Vec<String>], left: usize) -> &mut Self {
        self.end_facts();
        self.paragraph(&table(rows, left));
        self
    }

    /// Another summary, as a nested object or under a heading.
    pub fn section(&mut self, key: &str, heading: &str, mut section: Self) -> &mut Self {
        self.end_facts();
        section.end_facts();
        self.paragraph(&format!("{heading}\n{}", section.text));
        self.field(key, section.json)
    }

    /// Tells the warnings on stderr now, and lists them in the JSON object.
    pub fn warnings(&mut self, warnings: &[impl Display]) -> &mut Self {
        warnings.iter().for_each(super::warn);
        self.field("warnings", Vec::from_iter(warnings.iter().map(super::spelled)))
    }

    /// The value of a field.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.json.get(key)
    }

    /// Prints on stdout, or on stderr if one of the run's outputs goes to stdout.
    pub fn print(mut self, json: bool, paths: &Paths) -> Result<()> {
        self.end_facts();
        let text = if json { inert(&Value::from(self.json)) } else { self.text };
        if paths.uses_stdout() {
            let _ = std::io::stderr().write_all(text.as_bytes());
            return Ok(());
        }
        Output::stdout().save(text)
    }

    fn end_facts(&mut self) {
        let facts = std::mem::take(&mut self.facts);
        self.paragraph(&table(&facts, 2));
    }

    fn paragraph(&mut self, text: &str) {
        if !self.text.is_empty() && !text.is_empty() {
            self.text.push('\n');
        }
        self.text.push_str(text);
    }
}

fn shown(value: &Value) -> String {
    const MOST_ITEMS: usize = 30;
    match value {
        Value::String(text) => text.clone(),
        Value::Bool(truth) => if *truth { "yes" } else { "no" }.into(),
        Value::Null => "undefined".into(),
        Value::Array(items) => {
            let list = Vec::from_iter(items.iter().take(MOST_ITEMS).map(shown)).join(", ");
            match items.len().saturating_sub(MOST_ITEMS) {
                0 => list,
                more => format!("{list} and {more} more"),
            }
        }
        _ => value.as_f64().filter(|_| value.is_f64()).map_or_else(|| value.to_string(), number),
    }
}

/// One line of JSON. The format itself lets some control characters through.
fn inert(value: &Value) -> String {
    let mut line = String::new();
    for c in value.to_string().chars() {
        if is_active(c) { line += &format!("\\u{:04x}", c as u32) } else { line.push(c) }
    }
    line + "\n"
}
