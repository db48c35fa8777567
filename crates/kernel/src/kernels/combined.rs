//! Kernels made from other kernels, built in or your own.

use super::built_in::built_in;
use crate::{Input, Kernel, Point, SharedKernel};

/// The sum of two kernels.
#[derive(Clone)]
pub struct Sum<T: Input = Point>(SharedKernel<T>);

impl<T: Input> Sum<T> {
    /// left(a, b) + right(a, b).
    pub fn new(left: impl Kernel<T>, right: impl Kernel<T>) -> Self {
        Self(SharedKernel::sum(vec![SharedKernel::new(left), SharedKernel::new(right)]))
    }
}

/// The product of two kernels.
#[derive(Clone)]
pub struct Product<T: Input = Point>(SharedKernel<T>);

impl<T: Input> Product<T> {
    /// left(a, b) × right(a, b).
    pub fn new(left: impl Kernel<T>, right: impl Kernel<T>) -> Self {
        Self(SharedKernel::product(1.0, vec![SharedKernel::new(left), SharedKernel::new(right)]))
    }
}

/// A kernel times a positive number.
#[derive(Clone)]
pub struct Scaled<T: Input = Point>(SharedKernel<T>);

impl<T: Input> Scaled<T> {
    /// factor × kernel(a, b).
    pub fn new(factor: f64, kernel: impl Kernel<T>) -> Self {
        Self(SharedKernel::new(kernel).times(factor))
    }
}

/// The symmetric part of a kernel, which lets an ordinary SVM use an asymmetric one.
#[derive(Clone)]
pub struct Symmetrised<T: Input = Point>(SharedKernel<T>);

impl<T: Input> Symmetrised<T> {
    /// (kernel(a, b) + kernel(b, a)) / 2.
    pub fn new(kernel: impl Kernel<T>) -> Self {
        Self(SharedKernel::new(kernel).symmetrised())
    }
}

built_in!(Sum<T>: T, |Self(tree)| tree);
built_in!(Product<T>: T, |Self(tree)| tree);
built_in!(Scaled<T>: T, |Self(tree)| tree);
built_in!(Symmetrised<T>: T, |Self(tree)| tree);
