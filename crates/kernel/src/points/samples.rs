//! Collections of inputs of any type.

use std::any::Any;
use std::borrow::Cow;
use std::sync::Arc;

use super::{Point, Points};

/// A collection of inputs of type `T`: [`Points`] for vectors, or a slice, array or `Vec` of
/// anything else. Only this library implements it.
pub trait Samples<T = Point> {
    /// The inputs in the form that estimators share.
    #[doc(hidden)]
    fn batch(&self) -> Batch<T>;
}

/// Inputs of type `T`, shared. Vectors stay in their compact form.
#[derive(Clone)]
pub struct Batch<T = Point>(Held<T>);

#[derive(Clone)]
enum Held<T> {
    Points(Points),
    Items(Arc<[T]>),
}

impl<T: Clone + 'static> Batch<T> {
    /// Wraps points, or gives `None` if `T` is not [`Point`].
    pub fn from_points(points: Points) -> Option<Self> {
        cast(Batch::from(points))
    }

    /// The number of inputs.
    pub fn len(&self) -> usize {
        match &self.0 {
            Held::Points(points) => points.len(),
            Held::Items(items) => items.len(),
        }
    }

    /// Whether there are no inputs.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The inputs as points, if `T` is [`Point`].
    pub fn points(&self) -> Option<&Points> {
        match &self.0 {
            Held::Points(points) => Some(points),
            Held::Items(_) => None,
        }
    }

    /// The number of features, or zero for inputs that are not vectors.
    pub fn features(&self) -> usize {
        self.points().map_or(0, Points::features)
    }

    /// Refuses points with categories or missing values.
    pub fn require_numbers(&self) -> crate::Result<()> {
        self.points().map_or(Ok(()), Points::require_numbers)
    }

    /// The inputs one by one.
    pub fn items(&self) -> Cow<'_, [T]> {
        match &self.0 {
            Held::Points(points) => {
                let items: Vec<Point> = points.iter().collect();
                Cow::Owned(cast(items).expect("only Batch<Point> holds points"))
            }
            Held::Items(items) => Cow::Borrowed(items),
        }
    }

    /// The given inputs, which must exist.
    pub fn gather(&self, rows: impl ExactSizeIterator<Item = usize>) -> Self {
        Self(match &self.0 {
            Held::Points(points) => Held::Points(points.gather(rows)),
            Held::Items(items) => Held::Items(rows.map(|row| items[row].clone()).collect()),
        })
    }

    /// Transforms the inputs if they are points, and leaves others as they are.
    pub fn map_points<E>(&self, map: impl FnOnce(&Points) -> Result<Points, E>) -> Result<Self, E> {
        match &self.0 {
            Held::Points(points) => Ok(Self(Held::Points(map(points)?))),
            Held::Items(_) => Ok(self.clone()),
        }
    }
}

/// The value itself, if `A` and `B` are one type.
fn cast<A: 'static, B: 'static>(value: A) -> Option<B> {
    (&mut Some(value) as &mut dyn Any).downcast_mut::<Option<B>>()?.take()
}

impl From<Points> for Batch {
    fn from(points: Points) -> Self {
        Self(Held::Points(points))
    }
}

impl<T: Clone + 'static> From<Vec<T>> for Batch<T> {
    fn from(items: Vec<T>) -> Self {
        let points = (&items as &dyn Any).downcast_ref::<Vec<Point>>();
        match points.map(|points| Points::from(points.as_slice())) {
            Some(points) => Self(Held::Points(points)),
            None => Self(Held::Items(items.into())),
        }
    }
}

impl Samples for Points {
    fn batch(&self) -> Batch {
        self.clone().into()
    }
}

impl<T: Clone> Samples<T> for Batch<T> {
    fn batch(&self) -> Batch<T> {
        self.clone()
    }
}

impl<T: Clone + 'static> Samples<T> for [T] {
    fn batch(&self) -> Batch<T> {
        self.to_vec().into()
    }
}

impl<T: Clone + 'static> Samples<T> for Vec<T> {
    fn batch(&self) -> Batch<T> {
        self.as_slice().batch()
    }
}

impl<T: Clone + 'static, const N: usize> Samples<T> for [T; N] {
    fn batch(&self) -> Batch<T> {
        self.as_slice().batch()
    }
}
