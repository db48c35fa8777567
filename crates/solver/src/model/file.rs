//! Saving and loading each kind of model.

use std::path::Path;

use rkbs_kernel::space::{IntoSpace, SharedSpace};
use rkbs_kernel::{Error, Input, Kernel, Result, SharedKernel, error};
use rkbs_output::file::write_atomically;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::format;
use super::functions::HandedBack;
use super::{Classifier, Detector, Model, Regressor};
use crate::Class;

fn read<L: Class + DeserializeOwned, T: Input + DeserializeOwned>(
    json: &[u8],
    handed_back: HandedBack<'_, T>,
) -> Result<Model<L, T>> {
    let (head, core) = format::read(json)?;
    let mut model = Model::from_parts(head, core)
        .map_err(|cause| error!(Model, "the model is inconsistent: {cause}"))?;
    model.core_mut().functions.attach(handed_back).map_err(|cause| error!(Model, "{cause}"))?;
    Ok(model)
}

/// Saving and loading for a kind of model, which `$pattern` finds in a [`Model`] of these labels.
macro_rules! file_methods {
    ($kind:ident $(<$generic:ident>)?, $label:ty, $model:ident in $pattern:pat) => {
        impl<$($generic: Class + Serialize,)? T: Input + Serialize> $kind<$($generic,)? T> {
            /// Writes the model file atomically. A custom kernel is not stored: hand it back to load.
            pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
                let model = Model::<$label, T>::from(self.clone());
                write_atomically(path.as_ref(), |out| format::write(model, out))
            }

            /// The content of the model file.
            pub fn to_json(&self) -> Result<String> {
                let mut json = Vec::new();
                format::write::<$label, T>(self.clone().into(), &mut json)?;
                Ok(String::from_utf8_lossy(&json).into_owned())
            }
        }

        impl<$($generic: Class + DeserializeOwned,)? T: Input + DeserializeOwned>
            $kind<$($generic,)? T>
        {
            /// Reads a model file whose kernel is built in.
            pub fn load(path: impl AsRef<Path>) -> Result<Self> {
                from_file(path.as_ref(), |json| Self::from_json(json))
            }

            /// Reads a model file that was trained with this custom kernel, and checks that it was.
            pub fn load_with_kernel(path: impl AsRef<Path>, kernel: impl Kernel<T>) -> Result<Self> {
                let handed_back = HandedBack { kernel: Some(SharedKernel::new(kernel)), space: None };
                from_file(path.as_ref(), |json| Self::read(json, handed_back))
            }

            /// Reads the content of a model file whose kernel is built in.
            pub fn from_json(json: impl AsRef<[u8]>) -> Result<Self> {
                Self::read(json.as_ref(), HandedBack { kernel: None, space: None })
            }

            fn read(json: &[u8], handed_back: HandedBack<'_, T>) -> Result<Self> {
                match read::<$label, T>(json, handed_back)? {
                    $pattern => Ok($model),
                    #[allow(unreachable_patterns)]
                    other => Err(wrong_kind(&other, stringify!($kind))),
                }
            }
        }
    };
}

file_methods!(Model<L>, L, model in model);
file_methods!(Classifier<L>, L, model in Model::Classifier(model));
file_methods!(Regressor, AnyLabel, model in Model::Regressor(model));
file_methods!(Detector, AnyLabel, model in Model::Detector(model));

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
        from_file(path.as_ref(), |json| Self::read(json, handed_back))
    }
}

impl Regressor {
    /// Like [`Classifier::load_with_space`].
    pub fn load_with_space(path: impl AsRef<Path>, space: impl IntoSpace) -> Result<Self> {
        let handed_back = HandedBack { kernel: None, space: Some(&space.into()) };
        from_file(path.as_ref(), |json| Self::read(json, handed_back))
    }
}

impl<L: Class + DeserializeOwned> Model<L> {
    /// Like [`from_json`](Self::from_json), with any space of the user's own handed back.
    #[doc(hidden)]
    pub fn from_json_in(json: &[u8], space: Option<&SharedSpace>) -> Result<Self> {
        read(json, HandedBack { kernel: None, space })
    }
}
