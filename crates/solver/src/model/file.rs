//! The model file: one versioned JSON document.

use std::borrow::Cow;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use rkbs_kernel::file::write_atomically;
use rkbs_kernel::space::Space;
use rkbs_kernel::{Error, Input, Kernel, Point, Result, ensure, error};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::core::model_methods;
use super::functions::HandedBack;
use super::{Classifier, Core, Detector, Regressor, classifier, detector, regressor};
use crate::Class;

const FORMAT: &str = "rkbs-model";
const VERSION: u64 = 1;

/// A model of any kind, for when only the file knows which.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Model<L, T: Input = Point> {
    /// It predicts labels.
    Classifier(Classifier<L, T>),
    /// It predicts numbers.
    Regressor(Regressor<T>),
    /// It flags outliers.
    Detector(Detector<T>),
}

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

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind<'a, L: Clone> {
    Classifier(Cow<'a, classifier::Head<L>>),
    Regressor(Cow<'a, regressor::Head>),
    Detector(Cow<'a, detector::Head>),
}

fn write<L: Clone + Serialize, T: Input + Serialize>(
    kind: Kind<'_, L>,
    core: &Core<T>,
    out: &mut dyn Write,
) -> Result<()> {
    let document =
        Document { format: FORMAT.into(), version: VERSION, kind, model: Cow::Borrowed(core) };
    serde_json::to_writer(&mut *out, &document).map_err(std::io::Error::from)?;
    Ok(out.write_all(b"\n")?)
}

fn parse<D: DeserializeOwned>(json: &[u8]) -> Result<D> {
    serde_json::from_slice(json).map_err(|cause| match cause.is_eof() {
        true => error!(Model, "the model file is cut short"),
        false => {
            // In backticks, the name of a key would pass for a setting.
            let cause = cause.to_string().escape_debug().to_string().replace('`', "'");
            error!(Model, "this is no sound rkbs model: {cause}")
        }
    })
}

fn read<L: Class + DeserializeOwned, T: Input + DeserializeOwned>(
    json: &[u8],
    handed_back: HandedBack<'_, T>,
) -> Result<Model<L, T>> {
    let Header { format, version } = parse(json)?;
    ensure!(
        format.as_deref() == Some(FORMAT),
        Model,
        "this is no rkbs model: its format is not {FORMAT:?}"
    );
    let version = version
        .filter(|&version| version > 0)
        .ok_or_else(|| error!(Model, "the model has no valid version"))?;
    ensure!(
        version <= VERSION,
        Model,
        "the model has format version {version}, newer than the {VERSION} that this rkbs reads; upgrade rkbs"
    );
    let Document { kind, model, .. } = parse::<Document<'_, L, T>>(json)?;
    let core = model.into_owned();
    let mut model = match kind {
        Kind::Classifier(head) => Model::Classifier(Classifier { core, head: head.into_owned() }),
        Kind::Regressor(head) => Model::Regressor(Regressor { core, head: head.into_owned() }),
        Kind::Detector(head) => Model::Detector(Detector { core, head: head.into_owned() }),
    };
    let checked = match &mut model {
        Model::Classifier(model) => model.validate(),
        Model::Regressor(model) => model.validate(),
        Model::Detector(model) => model.validate(),
    };
    checked.map_err(|cause| error!(Model, "the model is inconsistent: {cause}"))?;
    model.core_mut().functions.attach(handed_back).map_err(|cause| error!(Model, "{cause}"))?;
    Ok(model)
}

/// Saving and loading, for a type with the methods `kind`, `core` and `from_model`.
macro_rules! file_methods {
    ($label:ty $(, $generic:ident)?) => {
        /// Writes the model file atomically. A custom kernel is not stored: hand it back to load.
        pub fn save(&self, path: impl AsRef<Path>) -> Result<()>
        where
            T: Serialize, $($generic: Serialize)?
        {
            write_atomically(path.as_ref(), |out| write(self.kind(), self.core(), out))
        }

        /// The content of the model file.
        pub fn to_json(&self) -> Result<String>
        where
            T: Serialize, $($generic: Serialize)?
        {
            let mut json = Vec::new();
            write(self.kind(), self.core(), &mut json)?;
            Ok(String::from_utf8_lossy(&json).into_owned())
        }

        /// Reads a model file whose kernel is built in.
        pub fn load(path: impl AsRef<Path>) -> Result<Self>
        where
            T: DeserializeOwned, $($generic: DeserializeOwned)?
        {
            from_file(path.as_ref(), |json| Self::from_json(json))
        }

        /// Reads a model file that was trained with this custom kernel, and checks that it was.
        pub fn load_with_kernel(path: impl AsRef<Path>, kernel: impl Kernel<T>) -> Result<Self>
        where
            T: DeserializeOwned, $($generic: DeserializeOwned)?
        {
            let handed_back = HandedBack { kernel: Some(Arc::new(kernel)), space: None };
            from_file(path.as_ref(), |json| Self::from_model(read::<$label, T>(json, handed_back)?))
        }

        /// Reads the content of a model file whose kernel is built in.
        pub fn from_json(json: impl AsRef<[u8]>) -> Result<Self>
        where
            T: DeserializeOwned, $($generic: DeserializeOwned)?
        {
            Self::from_model(read::<$label, T>(json.as_ref(), HandedBack { kernel: None, space: None })?)
        }
    };
}

pub(crate) fn from_file<M>(path: &Path, read: impl FnOnce(&[u8]) -> Result<M>) -> Result<M> {
    let model = std::fs::read(path).map_err(Error::from).and_then(|json| read(&json));
    model.map_err(|error| error.context(format_args!("{path:?}")))
}

/// Stands for the labels of a classifier that is read only to be refused.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(untagged)]
enum AnyLabel {
    Integer(i64),
    Text(String),
    Flag(bool),
}

macro_rules! model_kind {
    ($kind:ident, $label:ty $(, $generic:ident)?) => {
        impl<$($generic: Class,)? T: Input> $kind<$($generic,)? T> {
            file_methods!($label $(, $generic)?);

            fn kind(&self) -> Kind<'_, $label> {
                Kind::$kind(Cow::Borrowed(&self.head))
            }

            fn from_model(model: Model<$label, T>) -> Result<Self> {
                match model {
                    Model::$kind(model) => Ok(model),
                    other => Err(error!(Model, "a model of method {} is no {}", other.method(), stringify!($kind))),
                }
            }
        }

        impl<L, T: Input> From<$kind<$($generic,)? T>> for Model<L, T> {
            fn from(model: $kind<$($generic,)? T>) -> Self {
                Self::$kind(model)
            }
        }
    };
}

impl<L: Class + DeserializeOwned> Classifier<L> {
    /// Reads a model file that was trained in this space with a feature of your own, and checks
    /// that it was. The nodes come from the file.
    pub fn load_with_space(path: impl AsRef<Path>, space: impl Space) -> Result<Self> {
        let handed_back = HandedBack { kernel: None, space: Some(&space) };
        from_file(path.as_ref(), |json| Self::from_model(read(json, handed_back)?))
    }
}

model_kind!(Classifier, L, L);
model_kind!(Regressor, AnyLabel);
model_kind!(Detector, AnyLabel);

impl<L: Class, T: Input> Model<L, T> {
    file_methods!(L, L);
    model_methods!(through core());

    fn kind(&self) -> Kind<'_, L> {
        match self {
            Self::Classifier(model) => model.kind(),
            Self::Regressor(model) => Kind::Regressor(Cow::Borrowed(&model.head)),
            Self::Detector(model) => Kind::Detector(Cow::Borrowed(&model.head)),
        }
    }

    pub(crate) fn core(&self) -> &Core<T> {
        match self {
            Self::Classifier(Classifier { core, .. })
            | Self::Regressor(Regressor { core, .. })
            | Self::Detector(Detector { core, .. }) => core,
        }
    }

    fn core_mut(&mut self) -> &mut Core<T> {
        match self {
            Self::Classifier(Classifier { core, .. })
            | Self::Regressor(Regressor { core, .. })
            | Self::Detector(Detector { core, .. }) => core,
        }
    }

    fn from_model(model: Self) -> Result<Self> {
        Ok(model)
    }
}
