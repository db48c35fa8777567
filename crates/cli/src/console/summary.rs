//! A command's result, for people or as JSON.

use std::fmt::{self, Display};
use std::io::Write;

use rkbs::Result;
use rkbs_kernel::Warning;
use rkbs_output::text::is_active;
use serde::de::{MapAccess, Visitor};
use serde::{Deserializer, Serialize};
use serde_json::{Map, Value};

use super::{Output, Paths, number, rounded, table};

/// The most items of a list, or rows of a table, that people see. The JSON object has all.
const LISTED: usize = 30;

/// The library's results as one JSON object, and as lines and tables for people.
#[derive(Default)]
pub struct Summary {
    json: Map<String, Value>,
    text: String,
    /// The facts since the last table, which line up with each other.
    facts: Vec<Vec<String>>,
}

impl Summary {
    /// Adds every field of a result that applies. People see those that fit on a line.
    pub fn add(&mut self, result: &impl Serialize) -> &mut Self {
        for (key, value) in fields(result).into_iter().filter(|field| !field.1.is_null()) {
            self.fact(&key, value);
        }
        self
    }

    /// Adds every field of a result that applies, to the JSON object alone.
    pub fn record(&mut self, result: &impl Serialize) -> &mut Self {
        self.json.extend(fields(result).into_iter().filter(|field| !field.1.is_null()));
        self
    }

    /// Shows people these fields of the JSON object, if it has them.
    pub fn show<'a>(&mut self, keys: impl IntoIterator<Item = &'a str>) -> &mut Self {
        for key in keys {
            self.json.get(key).cloned().map(|value| self.fact(key, value));
        }
        self
    }

    /// A fact for both forms. People see the key with spaces for underscores.
    pub fn fact(&mut self, key: &str, value: impl Into<Value>) -> &mut Self {
        let value = value.into();
        if let Some(text) = shown(key, &value).filter(|text| !text.is_empty()) {
            self.line(&key.replace('_', " "), text);
        }
        self.field(key, value)
    }

    /// A table for people of results that have the same fields, without those `left_out`.
    pub fn list<R: Serialize>(
        &mut self,
        results: impl IntoIterator<Item = R>,
        left_out: &[&str],
    ) -> &mut Self {
        let mut results = results.into_iter();
        let listed = Vec::from_iter(results.by_ref().take(LISTED).map(|result| fields(&result)));
        let (mut rows, mut left) = (vec![Vec::new(); 1 + listed.len()], 0);
        for (at, (key, _)) in listed.first().into_iter().flatten().enumerate() {
            let cells = Vec::from_iter(listed.iter().map(|row| cell(&row[at].0, &row[at].1)));
            if left_out.contains(&key.as_str()) || cells.iter().all(String::is_empty) {
                continue;
            }
            let is_text = listed.iter().all(|row| !row[at].1.is_number());
            left += usize::from(is_text && left == rows[0].len());
            let heading =
                if is_spec(key) { "kernel or space".into() } else { key.replace('_', " ") };
            rows.iter_mut()
                .zip([heading].into_iter().chain(cells))
                .for_each(|(row, it)| row.push(it));
        }
        rows.extend(results.next().map(|_| vec![format!("({} more)", 1 + results.count())]));
        if listed.is_empty() { self } else { self.table(&rows, left) }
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

    /// Whether a line of this name stands among the latest facts.
    pub fn has_line(&self, name: &str) -> bool {
        self.facts.iter().any(|fact| fact[0] == name)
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

    /// Tells the warnings and notes on stderr now, and lists the warnings in the JSON object.
    pub fn warnings(&mut self, warnings: &[Warning]) -> &mut Self {
        warnings.iter().for_each(super::tell);
        let doubts = warnings.iter().filter(|warning| !warning.kind().is_note());
        self.field("warnings", Vec::from_iter(doubts.map(super::spelled)))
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

/// The fields of a result, in the order of its declaration, which a [`Value`] forgets.
fn fields(result: &impl Serialize) -> Vec<(String, Value)> {
    struct InOrder;

    impl<'de> Visitor<'de> for InOrder {
        type Value = Vec<(String, Value)>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Self::Value, M::Error> {
            std::iter::from_fn(|| map.next_entry().transpose()).collect()
        }
    }
    let read = |text: String| serde_json::Deserializer::from_str(&text).deserialize_map(InOrder);
    serde_json::to_string(result).and_then(read).expect("a result is an object")
}

fn is_spec(key: &str) -> bool {
    key == "kernel" || key == "space"
}

fn cell(key: &str, value: &Value) -> String {
    let prefix = if key == "space" { "space " } else { "" };
    shown(key, value).map_or_else(String::new, |text| prefix.to_owned() + &text)
}

/// A value on one line, unless it is null or nested.
fn shown(key: &str, value: &Value) -> Option<String> {
    let item = |value: &Value| shown("", value).filter(|_| !value.is_array() && !value.is_object());
    Some(match value {
        Value::Null => return None,
        Value::Bool(truth) => if *truth { "yes" } else { "no" }.into(),
        Value::String(spec) if is_spec(key) => rounded(spec),
        Value::String(text) => text.clone(),
        Value::Number(time) if key.ends_with("seconds") => format!("{:.4}", time.as_f64()?),
        Value::Number(figure) if figure.is_f64() => number(figure.as_f64()?),
        Value::Number(count) => count.to_string(),
        Value::Array(items) => listed(&items.iter().map(item).collect::<Option<Vec<_>>>()?),
        Value::Object(entries) => {
            let entry = |(name, value)| Some(format!("{name}={}", item(value)?));
            entries.iter().map(entry).collect::<Option<Vec<_>>>()?.join(", ")
        }
    })
}

/// Items on one line, of which a long list shows the first.
pub fn listed(items: &[impl AsRef<str>]) -> String {
    let list = Vec::from_iter(items.iter().take(LISTED).map(AsRef::as_ref)).join(", ");
    match items.len().saturating_sub(LISTED) {
        0 => list,
        more => format!("{list} and {more} more"),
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
