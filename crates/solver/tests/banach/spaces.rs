//! Kernels and SPECs of the spaces.

use rkbs_kernel::kernels::AnyKernel;
use rkbs_kernel::space::*;
use rkbs_kernel::{Kernel, Point, Result, check_kernel};

use crate::reference::{cases, number, spec};
use crate::*;

fn point(values: &[f64]) -> Point {
    Point::from_slice(values).unwrap()
}

#[test]
fn kernels_match_the_reference() {
    for case in cases("kernel") {
        let (x, y) = (point(&[number(case, "x")]), point(&[number(case, "y")]));
        let (spec, expected) = (spec(case), number(case, "value"));
        assert_near(
            space(&spec).kernel(&x, &y).unwrap(),
            expected,
            1e-7 * expected.abs().min(1.0),
            case,
        );
        if !matches!(case["space"].as_str(), Some("rbf" | "sinc")) {
            let plain: AnyKernel = spec.parse().unwrap();
            assert_near(plain.eval(&x, &y), expected, 1e-7, case);
        }
    }
}

/// A built-in space that hides its closed forms.
struct ByNodes(NamedSpace);

impl Space for ByNodes {
    fn exponent(&self) -> Exponent {
        self.0.exponent()
    }
    fn feature(&self) -> Feature {
        self.0.feature()
    }
    fn nodes(&self, request: &NodeRequest) -> Result<Nodes> {
        self.0.nodes(request)
    }
    fn scale(&self) -> f64 {
        self.0.scale()
    }
}

#[test]
fn every_closed_kernel_equals_its_integral() {
    let (x, y) = (point(&[0.3, -0.8, 0.5]), point(&[-0.4, 0.1, 0.9]));
    for (spec, tolerance) in [
        ("rbf:sigma=0.9,p=1.2", 1e-6),
        ("rbf:order=2,sigma=0.7,p=1.5", 2e-3),
        ("laplacian:sigma=2,p=3", 5e-3),
        ("matern:nu=1.5,sigma=1.5,p=1.5", 3e-3),
        ("matern:nu=2.5,sigma=1.5,p=1.5", 3e-3),
        ("sinc:width=1.3,p=4", 1e-9),
        ("mgf:width=0.7,p=1.3", 1e-9),
        ("mgf-gaussian:width=2,p=3", 1e-6),
        ("twinpeak:width=0.8,p=1.7", 1e-6),
        ("linear:p=1.2", 1e-12),
    ] {
        let closed = space(spec).kernel(&x, &y).unwrap();
        let integral = ByNodes(*space(spec).on_nodes().unwrap()).kernel(&x, &y).unwrap();
        assert_near(integral, closed, tolerance * closed.abs().max(1.0), spec);
    }
}

#[test]
fn twinpeak_has_its_printed_forms_at_any_distance() {
    for z in [0.0, 0.4, 1.7, 6.0, 20.0, 1e200_f64] {
        let (x, y, s) = (point(&[0.0]), point(&[z]), z.min(100.0).powi(2));
        let factor = (4.0 * std::f64::consts::PI.powi(2) / 25.0).powf(1.0 / 6.0) / 243.0;
        let psi = factor * (-s).exp() * (((4.0 * s + 9.0) * s - 18.0) * s + 15.0);
        assert_near(space("twinpeak:p=1.5").kernel(&x, &y).unwrap(), psi, 1e-10 * psi, z);
        let root = std::f64::consts::FRAC_PI_3.sqrt();
        let hilbert = root * (-0.75 * s).exp() * ((9.0 * s - 12.0) * s + 12.0) / 144.0;
        assert_near(space("twinpeak:p=2").kernel(&x, &y).unwrap(), hilbert, 1e-10 * hilbert, z);
    }
}

#[test]
fn plain_kernels_keep_their_claims() {
    let points = normal(30, 2, 0.0, 0.8, 1);
    for spec in ["mgf", "mgf:p=1.5", "mgf-gaussian:q=4,width=3", "twinpeak", "twinpeak:p=2"] {
        let kernel: AnyKernel = spec.parse().unwrap();
        assert_eq!(kernel.to_string().parse::<AnyKernel>().unwrap(), kernel);
        check_kernel(&kernel, &points).unwrap();
    }
}

#[test]
fn specs_read_back_and_take_new_parameters() {
    for spec in [
        "rbf:sigma=0.3,p=1.1,nodes=64",
        "rbf:order=2,q=4",
        "matern:nu=2.5,q=16",
        "laplacian:q=2",
        "linear:p=1.2",
    ] {
        assert_eq!(space(spec).to_string(), spec);
        assert_eq!(serde_json::from_value::<AnySpace>(spec.into()).unwrap(), space(spec));
    }
    for step in 0..200 {
        let some =
            AnySpace::sinc(Exponent::from_p(1.01 + f64::from(step).powi(2) / 397.3).unwrap());
        assert_eq!(space(&some.to_string()), some);
    }
    let changed = |spec, name, value| space(spec).with_parameter(name, value).unwrap();
    assert_eq!(changed("rbf:sigma=2,q=4", "p", 1.2), space("rbf:sigma=2,q=6"));
    assert_eq!(changed("rbf:sigma=2,q=4", "gamma", 2.0), space("rbf:sigma=0.5,q=4"));
    assert_eq!(changed("laplacian:q=4", "nu", 1.5), space("matern:q=4"));
}

#[test]
fn bad_specs_are_refused_by_name() {
    for (spec, cause) in [
        ("rbf:p=1", "p must lie"),
        ("rbf:p=nan", "NaN"),
        ("rbf:q=inf", "inf"),
        ("rbf:p=2,q=2", "not both"),
        ("rbf:sigma=0", "sigma must be positive"),
        ("sinc:sigma=1", "no parameter \"sigma\""),
        ("linear:nodes=8", "no parameter \"nodes\""),
        ("rbf:nodes=1", "at least 2"),
        ("rbf:nodes=1e9", "limit"),
        ("rbf:order=0", "order"),
        ("matern:nu=1", "nu"),
        ("poly", "no space"),
    ] {
        assert_refused(spec.parse::<AnySpace>(), cause);
    }
}

#[test]
fn spaces_say_whether_they_are_injective() {
    for spec in ["rbf", "laplacian", "matern", "mgf", "mgf-gaussian", "twinpeak", "rbf:order=3"] {
        assert!(space(spec).is_injective(3), "{spec}");
    }
    for spec in ["sinc", "linear", "rbf:order=2"] {
        assert!(!space(spec).is_injective(3), "{spec}");
    }
}
