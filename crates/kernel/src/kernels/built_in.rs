//! How a type that stands for a tree becomes a [`Kernel`](crate::Kernel).

use crate::SharedKernel;
use crate::tree::{Formula, Named};

pub(super) fn leaf(formula: Formula, scale: Option<f64>) -> SharedKernel {
    SharedKernel::Named(Named::new(formula, scale))
}

/// Hands every method on to the tree. A blanket impl would clash with that of closures.
macro_rules! built_in {
    ($kernel:ident, |$this:pat_param| $tree:expr) => {
        built_in!($kernel: $crate::Point, |$this| $tree);
    };
    ($kernel:ident $(<$generic:ident>)?: $input:ty, |$this:pat_param| $tree:expr) => {
        impl$(<$generic: $crate::Input>)? $crate::Kernel<$input> for $kernel$(<$generic>)? {
            fn eval(&self, a: &$input, b: &$input) -> f64 {
                let $this = self;
                $tree.eval(a, b)
            }

            fn log_eval(&self, a: &$input, b: &$input) -> f64 {
                let $this = self;
                $tree.log_eval(a, b)
            }

            fn block(&self, rows: &[$input], columns: &[$input]) -> Vec<f64> {
                let $this = self;
                $tree.block(rows, columns)
            }

            fn block_times(&self, rows: &[$input], coefficients: &[f64], columns: &[$input]) -> Vec<f64> {
                let $this = self;
                $tree.block_times(rows, coefficients, columns)
            }

            fn definiteness(&self, features: usize) -> $crate::Definiteness {
                let $this = self;
                $tree.definiteness(features)
            }

            fn validate(&self) -> $crate::Result<()> {
                let $this = self;
                $tree.validate()
            }

            fn tree(&self) -> Option<$crate::SharedKernel<$input>> {
                let $this = self;
                Some($tree.clone())
            }
        }
    };
}

pub(super) use built_in;

built_in!(SharedKernel<T>: T, |tree| tree);
