//! The form that points take in a model file.

use std::any::TypeId;
use std::borrow::Cow;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Batch, Point, Points};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Stored<'a> {
    Dense {
        features: usize,
        #[serde(with = "crate::numbers")]
        values: Cow<'a, [f64]>,
    },
    Sparse {
        features: usize,
        offsets: Cow<'a, [usize]>,
        indices: Cow<'a, [u32]>,
        #[serde(with = "crate::numbers")]
        values: Cow<'a, [f64]>,
    },
}

impl Serialize for Points {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.require_numbers().map_err(serde::ser::Error::custom)?;
        let features = self.features();
        let values = Cow::from(&self.0.values);
        let stored = match &self.0.pattern {
            None => Stored::Dense { features, values },
            Some(pattern) => {
                let (offsets, indices) = (Cow::from(&pattern.offsets), Cow::from(&pattern.indices));
                Stored::Sparse { features, offsets, indices, values }
            }
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Points {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let points = match Stored::deserialize(deserializer)? {
            Stored::Dense { features, values } => Self::from_vec(values.into(), features),
            Stored::Sparse { features, offsets, indices, values } => {
                Self::from_csr_parts(offsets.into(), indices.into(), values.into(), features)
            }
        };
        points.map_err(D::Error::custom)
    }
}

impl Serialize for Point {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Points::from(std::slice::from_ref(self)).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Point {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let points = Points::deserialize(deserializer)?;
        points
            .get(0)
            .filter(|_| points.len() == 1)
            .ok_or_else(|| D::Error::custom("a point is one row"))
    }
}

impl<T: Clone + Serialize + 'static> Serialize for Batch<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.points() {
            Some(points) => points.serialize(serializer),
            None => self.items().serialize(serializer),
        }
    }
}

impl<'de, T: Clone + Deserialize<'de> + 'static> Deserialize<'de> for Batch<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if TypeId::of::<T>() != TypeId::of::<Point>() {
            return Ok(Vec::<T>::deserialize(deserializer)?.into());
        }
        Self::from_points(Points::deserialize(deserializer)?)
            .ok_or_else(|| D::Error::custom("not points"))
    }
}
