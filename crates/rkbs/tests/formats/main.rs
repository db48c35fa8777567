//! Files saved by a release must open whole in every later one.
//!
//! `saved/N` holds a file of every kind in format N, and in `answers.json` the queries and what the
//! release answered. A file there is never changed. `RKBS_WRITE_FIXTURES=1` adds the missing ones
//! of the current format.

mod kinds;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use rkbs::data::{Label, Reader, Source};
use rkbs::space::Embedding;
use rkbs::{Classifier, Model, Points, Result};
use serde_json::{Value, json};

const CURRENT: u32 = 3;

/// An embedding counts its versions apart from a model.
const CURRENT_EMBEDDING: u32 = 2;

fn folder(version: u32) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/formats/saved/{version}"))
}

fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// What a saved file answers, and its content when saved again.
fn open(version: u32, name: &str, queries: Option<&Points>) -> Result<(Value, String)> {
    let path = folder(version).join(format!("{name}.json"));
    let model: Model<Label> = match name {
        "embedding" => {
            let saved: Embedding = serde_json::from_value(read_json(&path)).unwrap();
            let mut other = Embedding::new(saved.discretisation());
            other.add(queries.unwrap())?;
            let answers = json!([saved.total_weight(), saved.distance(&other)?.value]);
            return Ok((answers, serde_json::to_string(&saved).unwrap()));
        }
        "custom-kernel" => {
            let model = Classifier::<i32, String>::load_with_kernel(path, kinds::shared_letters)?;
            let scores = model.scores(&["running", "hopped"].map(String::from))?;
            return Ok((json!(scores), model.to_json()?));
        }
        "custom-space" => Classifier::load_with_space(path, kinds::custom_space()?)?.into(),
        "custom-sum" => Classifier::load_with_space(path, kinds::custom_sum()?)?.into(),
        _ => Model::load(path)?,
    };
    let queries = &match queries {
        Some(points) => points.clone(),
        None => {
            let reader = Reader::new().for_model(model.schema(), model.features());
            let rows = match name.split('-').next() {
                Some("orders") => kinds::LATER_ORDERS,
                Some("invoices") => kinds::LATER_INVOICES,
                _ => kinds::LATER_ROWS,
            };
            reader.read(Source::stream("later", rows.as_bytes()))?.points().clone()
        }
    };
    let outputs = match &model {
        Model::Classifier(model) => {
            let probabilities = model.probabilities(queries).ok();
            json!([model.predict(queries)?, model.scores(queries)?, probabilities])
        }
        Model::Regressor(model) => json!([model.predict(queries)?, model.noise_scale()]),
        Model::Detector(model) => {
            json!([model.predict(queries)?, model.scores(queries)?, model.probabilities(queries)?])
        }
        _ => unreachable!("a new kind of model needs a fixture"),
    };
    let (report, schema) = (model.report(), model.schema());
    let answers = json!({
        "outputs": outputs,
        "intervals": if let Model::Regressor(it) = &model { it.predict_interval(queries, 0.8).ok() } else { None },
        "fit": [model.method().to_string(), model.rows(), model.features(), model.support_rows()],
        "report": [report.status().to_string(), report.objective(), report.gap()],
        "warnings": Vec::from_iter(report.warnings().iter().map(ToString::to_string)),
        "names": [schema.feature_names, schema.label_name],
    });
    Ok((answers, model.to_json()?))
}

/// Equal, but for the last digits of numbers, which depend on the processor.
fn agree(found: &Value, known: &Value) -> bool {
    match (found, known) {
        (Value::Array(found), Value::Array(known)) => {
            found.len() == known.len() && found.iter().zip(known).all(|(a, b)| agree(a, b))
        }
        (Value::Object(found), Value::Object(known)) => {
            known.iter().all(|(key, known)| found.get(key).is_some_and(|found| agree(found, known)))
        }
        _ => match (found.as_f64(), known.as_f64()) {
            (Some(found), Some(known)) => (found - known).abs() <= 1e-9 * (1.0 + known.abs()),
            _ => found == known,
        },
    }
}

fn recorded(version: u32) -> BTreeMap<String, (Option<Points>, Value)> {
    serde_json::from_value(read_json(&folder(version).join("answers.json"))).unwrap()
}

#[test]
fn saved_files_give_the_answers_that_they_gave() {
    for version in 1..=CURRENT {
        for (name, (queries, mut known)) in recorded(version) {
            // Formats 1 and 2 marked settings with backticks, and migrate to plain text.
            let has_markup = version <= 2;
            if let Some(warnings) = known.get_mut("warnings").filter(|_| has_markup) {
                *warnings = serde_json::from_str(&warnings.to_string().replace('`', "")).unwrap();
            }
            let (found, saved_again) = open(version, &name, queries.as_ref()).expect(&name);
            assert!(agree(&found, &known), "{name} of format {version}:\n{found}\n{known}");
            assert!(!saved_again.contains('`'), "{name} of format {version} has markup");
            let mut old = read_json(&folder(version).join(format!("{name}.json")));
            let mut new: Value = serde_json::from_str(&saved_again).unwrap();
            // `Label` writes any label as text. The answers have checked them.
            for content in [&mut old, &mut new] {
                content.pointer_mut("/kind/classifier/classes").map(Value::take);
                content["version"].take();
                content
                    .pointer_mut("/model/report/warnings")
                    .filter(|_| has_markup)
                    .map(Value::take);
                // Another processor may deflate to other bytes.
                for list in ["/model/report/solves", "/model/functions/expansion/functions"] {
                    content.pointer_mut(list).filter(|list| list.is_object()).map(Value::take);
                }
            }
            let is_whole = if version == CURRENT { new == old } else { agree(&new, &old) };
            assert!(is_whole, "{name} of format {version} changed on its way through");
        }
    }
}

#[test]
fn every_kind_has_a_file_in_the_current_format() -> Result<()> {
    let may_write = std::env::var_os("RKBS_WRITE_FIXTURES").is_some();
    let is_first = may_write && fs::create_dir(folder(CURRENT)).is_ok();
    let mut known = if is_first { BTreeMap::new() } else { recorded(CURRENT) };
    for (name, content, queries) in kinds::files()? {
        let version = serde_json::from_str::<Value>(&content).unwrap()["version"].take();
        let current = if name == "embedding" { CURRENT_EMBEDDING } else { CURRENT };
        assert!(version == current, "{name} has format {version}");
        if may_write && !known.contains_key(name) {
            fs::write(folder(CURRENT).join(format!("{name}.json")), content)?;
            known.insert(name.into(), (queries.clone(), open(CURRENT, name, queries.as_ref())?.0));
            let lines = known.iter().map(|(name, entry)| format!("{name:?}: {}", json!(entry)));
            let text = format!("{{\n{}\n}}\n", Vec::from_iter(lines).join(",\n"));
            fs::write(folder(CURRENT).join("answers.json"), text)?;
        }
        assert!(known.contains_key(name), "{name} has no file; rerun with RKBS_WRITE_FIXTURES=1");
    }
    Ok(())
}

#[test]
fn two_spellings_of_a_flag_stay_two_classes_in_a_file() -> Result<()> {
    let mut model = read_json(&folder(2).join("svc-three-classes.json"));
    model["kind"]["classifier"]["classes"] = json!(["False", "TRUE", "True"]);
    let model = Classifier::<Label>::from_json(model.to_string())?;
    assert_eq!(
        Vec::from_iter(model.classes().iter().map(Label::as_str)),
        ["False", "TRUE", "True"]
    );
    Ok(())
}

#[test]
fn a_file_is_read_as_the_version_that_it_names() {
    let mut model = read_json(&folder(1).join("svc-named.json"));
    model["model"]["scaler"]["encoder"] = json!([]);
    let refusal = Model::<Label>::from_json(model.to_string()).unwrap_err().to_string();
    assert!(refusal.contains("unknown field `encoder`"), "{refusal}");
    model["version"] = json!(2);
    assert!(Model::<Label>::from_json(model.to_string()).is_ok());

    model["model"]["settings"] = json!({"c": 2.0});
    let refusal = Model::<Label>::from_json(model.to_string()).unwrap_err().to_string();
    assert!(refusal.contains("unknown field `settings`"), "{refusal}");
    model["version"] = json!(3);
    assert!(Model::<Label>::from_json(model.to_string()).is_ok());

    let newer = serde_json::from_str::<Embedding>(r#"{"version":3,"unheard_of":0}"#);
    assert!(newer.unwrap_err().to_string().contains("version 3, newer"));
}
