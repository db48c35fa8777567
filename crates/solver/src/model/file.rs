//! Saving and loading each kind of model.

use std::borrow::Cow;
use std::path::Path;

use rkbs_kernel::space::{IntoSpace, SharedSpace};
use rkbs_kernel::{Error, Input, Kernel, Result, SharedKernel, error};
use rkbs_output::file::write_atomically;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::format::{self, Kind, write};
use super::functions::HandedBack;
use super::{Classifier, Detector, Model, Regressor};
use crate::Class;

fn read<L: Class + DeserializeOwned, T: Input + DeserializeOwned>(
    json: &[u8],
    handed_back: HandedBack<'_, T>,
) -> Result<Model<L, T>> {
    let (kind, core) = format::read(json)?;
    let mut model = match kind {
        Kind::Classifier(head) => Model::Classifier(Classifier { core, head: head.into_owned() }),
        Kind::Regressor(head) => Model::Regressor(Regressor { core, head: head.into_owned() }),
        Kind::Detector(head) => Model::Detector(Detector { core, head: head.into_owned() }),
    };
    model.validate().map_err(|cause| error!(Model, "the model is inconsistent: {cause}"))?;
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
            let handed_back = HandedBack { kernel: Some(SharedKernel::new(kernel)), space: None };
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

/// Reads a whole file, and names it in any error.
pub fn from_file<M>(path: &Path, read: impl FnOnce(&[u8]) -> Result<M>) -> Result<M> {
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

fn wrong_kind<L: Class, T: Input>(model: &Model<L, T>, wanted: &str) -> Error {
    error!(Model, "a model of method {} is no {wanted}", model.method())
}

impl<L: Class + DeserializeOwned> Classifier<L> {
    /// Reads a model file that was trained in this space with a feature or kernels of your own, and
    /// checks that it was. The nodes and weights come from the file.
    pub fn load_with_space(path: impl AsRef<Path>, space: impl IntoSpace) -> Result<Self> {
        let handed_back = HandedBack { kernel: None, space: Some(&space.into()) };
        from_file(path.as_ref(), |json| Self::from_model(read(json, handed_back)?))
    }
}

impl Regressor {
    /// Like [`Classifier::load_with_space`].
    pub fn load_with_space(path: impl AsRef<Path>, space: impl IntoSpace) -> Result<Self> {
        let handed_back = HandedBack { kernel: None, space: Some(&space.into()) };
        from_file(path.as_ref(), |json| Self::from_model(read(json, handed_back)?))
    }
}

impl<L: Class, T: Input> Classifier<L, T> {
    file_methods!(L, L);

    fn kind(&self) -> Kind<'_, L> {
        Kind::Classifier(Cow::Borrowed(&self.head))
    }

    fn from_model(model: Model<L, T>) -> Result<Self> {
        let Model::Classifier(model) = model else { return Err(wrong_kind(&model, "Classifier")) };
        Ok(model)
    }
}

impl<T: Input> Regressor<T> {
    file_methods!(AnyLabel);

    fn kind(&self) -> Kind<'_, AnyLabel> {
        Kind::Regressor(Cow::Borrowed(&self.head))
    }

    fn from_model(model: Model<AnyLabel, T>) -> Result<Self> {
        let Model::Regressor(model) = model else { return Err(wrong_kind(&model, "Regressor")) };
        Ok(model)
    }
}

impl<T: Input> Detector<T> {
    file_methods!(AnyLabel);

    fn kind(&self) -> Kind<'_, AnyLabel> {
        Kind::Detector(Cow::Borrowed(&self.head))
    }

    fn from_model(model: Model<AnyLabel, T>) -> Result<Self> {
        let Model::Detector(model) = model else { return Err(wrong_kind(&model, "Detector")) };
        Ok(model)
    }
}

impl<L: Class, T: Input> Model<L, T> {
    file_methods!(L, L);

    fn kind(&self) -> Kind<'_, L> {
        match self {
            Self::Classifier(model) => model.kind(),
            Self::Regressor(model) => Kind::Regressor(Cow::Borrowed(&model.head)),
            Self::Detector(model) => Kind::Detector(Cow::Borrowed(&model.head)),
        }
    }

    fn from_model(model: Self) -> Result<Self> {
        Ok(model)
    }
}

impl<L: Class + DeserializeOwned> Model<L> {
    /// Like [`from_json`](Self::from_json), with any space of the user's own handed back.
    #[doc(hidden)]
    pub fn from_json_in(json: &[u8], space: Option<&SharedSpace>) -> Result<Self> {
        read(json, HandedBack { kernel: None, space })
    }
}
