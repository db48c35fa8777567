//! Changing a built-in kernel, whatever the type of its inputs is known to be.

use std::any::Any;
use std::sync::Arc;

use rkbs_kernel::kernels::AnyKernel;
use rkbs_kernel::{Input, Result, SharedKernel, error};

/// A kernel of points as one of `T`, if that is what `T` is.
pub(crate) fn for_inputs<T: Input>(kernel: SharedKernel) -> Option<SharedKernel<T>> {
    (&kernel as &dyn Any).downcast_ref().cloned()
}

/// A built-in kernel with one parameter replaced.
pub(crate) fn kernel_with<T: Input>(
    kernel: &SharedKernel<T>,
    key: &str,
    value: f64,
) -> Result<SharedKernel<T>> {
    let custom = || {
        error!(
            Parameter,
            "{key:?} is no parameter of the method, and a custom kernel has no named ones"
        )
    };
    let known: AnyKernel = kernel.spec().ok_or_else(custom)?.parse()?;
    let changed = known.with_parameter(key.trim_start_matches("kernel."), value)?;
    for_inputs(Arc::new(changed)).ok_or_else(custom)
}
