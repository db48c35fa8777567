//! Any text, as the SPEC of a kernel and of a space. What parses must read back as it prints.

#![no_main]

use rkbs_kernel::kernels::AnyKernel;
use rkbs_kernel::space::AnySpace;
use rkbs_kernel::{Kernel, Point};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(kernel) = text.parse::<AnyKernel>() {
        assert_eq!(kernel.to_string().parse().as_ref(), Ok(&kernel));
        let [a, b] = [[0.25, -1.0], [0.5, 2.0]].map(|values| Point::from_slice(&values).unwrap());
        kernel.eval(&a, &b);
    }
    if let Ok(space) = text.parse::<AnySpace>() {
        let printed = space.to_string();
        assert_eq!(printed.parse::<AnySpace>().unwrap().to_string(), printed);
    }
});
