//! The versions of the model file, which is one JSON document.
//!
//! The newest version is the serialised form of the live types. Each older one has frozen types of
//! its own, and a migration to the next.

mod json;
mod sizes;
mod v1;
mod v2;

use std::borrow::Cow;
use std::io::Write;

use rkbs_kernel::{Input, Result, ensure, error};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use self::json::parse;
use super::{Core, Head, Model};
use crate::Class;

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
struct Document<L, T: Input> {
    format: String,
    version: u64,
    kind: Head<L>,
    model: Core<T>,
}

/// Writes the newest version.
pub(super) fn write<L: Class + Serialize, T: Input + Serialize>(
    model: Model<L, T>,
    out: &mut dyn Write,
) -> Result<()> {
    let (kind, model) = model.into_parts();
    let document = Document { format: FORMAT.into(), version: VERSION, kind, model };
    serde_json::to_writer(&mut *out, &document).map_err(std::io::Error::from)?;
    Ok(out.write_all(b"\n")?)
}

/// Reads any version. The parts are not yet checked against each other.
pub(super) fn read<L: DeserializeOwned, T: Input + DeserializeOwned>(
    json: &[u8],
) -> Result<(Head<L>, Core<T>)> {
    let json = migrated(json.into())?;
    sizes::check_packed_lists(&json)?;
    let Document { kind, model, .. } = parse(&json)?;
    Ok((kind, model))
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
