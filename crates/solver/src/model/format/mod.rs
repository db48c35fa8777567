//! The versions of the model file, which is one JSON document.
//!
//! The newest version is the serialised form of the live types. Each older one has frozen types of
//! its own, and a migration to the next.

mod sizes;
mod v1;
mod v2;

use std::borrow::Cow;
use std::io::Write;

use rkbs_kernel::{Input, Result, ensure, error};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Core, classifier, detector, regressor};

const FORMAT: &str = "rkbs-model";
const VERSION: u64 = 3;

/// Read first and alone, so that a newer file is named as such whatever else it holds.
#[derive(Deserialize)]
struct Header {
    format: Option<String>,
    version: Option<u64>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Document<'a, L: Clone, T: Input> {
    format: Cow<'a, str>,
    version: u64,
    kind: Kind<'a, L>,
    model: Cow<'a, Core<T>>,
}

/// What a model has beyond its core.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind<'a, L: Clone> {
    Classifier(Cow<'a, classifier::Head<L>>),
    Regressor(Cow<'a, regressor::Head>),
    Detector(Cow<'a, detector::Head>),
}

/// Writes the newest version.
pub(super) fn write<L: Clone + Serialize, T: Input + Serialize>(
    kind: Kind<'_, L>,
    core: &Core<T>,
    out: &mut dyn Write,
) -> Result<()> {
    let document =
        Document { format: FORMAT.into(), version: VERSION, kind, model: Cow::Borrowed(core) };
    serde_json::to_writer(&mut *out, &document).map_err(std::io::Error::from)?;
    Ok(out.write_all(b"\n")?)
}

/// Reads any version. The parts are not yet checked against each other.
pub(super) fn read<L: Clone + DeserializeOwned, T: Input + DeserializeOwned>(
    json: &[u8],
) -> Result<(Kind<'static, L>, Core<T>)> {
    let json = migrated(json.into())?;
    sizes::check_packed_lists(&json)?;
    let Document { kind, model, .. } = parse(&json)?;
    Ok((kind, model.into_owned()))
}

/// The document in the newest version.
fn migrated(json: Cow<'_, [u8]>) -> Result<Cow<'_, [u8]>> {
    let Header { format, version } = parse(&json)?;
    ensure!(
        format.as_deref() == Some(FORMAT),
        Model,
        "this is no rkbs model: its format is not {FORMAT:?}"
    );
    let next = match version {
        Some(VERSION) => return Ok(json),
        Some(1) => serde_json::to_vec(&parse::<v1::Document>(&json)?.into_version_2()),
        Some(2) => serde_json::to_vec(&parse::<v2::Document>(&json)?.into_version_3()),
        None | Some(0) => return Err(error!(Model, "the model has no valid version")),
        Some(newer) => {
            return Err(error!(
                Model,
                "the model has format version {newer}, newer than the {VERSION} that this rkbs \
                 reads",
                hint = "upgrade rkbs"
            ));
        }
    };
    migrated(next.map_err(std::io::Error::from)?.into())
}

fn parse<'a, D: Deserialize<'a>>(json: &'a [u8]) -> Result<D> {
    serde_json::from_slice(json).map_err(|cause| {
        if cause.is_eof() {
            return error!(Model, "the model file is cut short");
        }
        let cause = cause.to_string().escape_debug().to_string();
        error!(Model, "this is no sound rkbs model: {cause}")
    })
}
