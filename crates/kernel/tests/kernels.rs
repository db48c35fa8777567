//! The built-in kernels against closed forms, their SPECs, and the conformance check.

use std::f64::consts::PI;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rkbs_kernel::gram::{self, Packed, PartProducts, Targets};
use rkbs_kernel::kernels::{
    AnyKernel, FeatureMap, Mapped, Product, Profiled, RadialSinc, Rbf, Scaled, Sum, Symmetrised,
};
use rkbs_kernel::{
    Definiteness, Kernel, Point, Points, Samples, SharedKernel, Width, adapted, check_kernel,
};

fn parse(spec: &str) -> AnyKernel {
    spec.parse().unwrap()
}

fn cloud(rows: usize, features: usize) -> Points {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    Points::from_vec((0..rows * features).map(|_| rng.random_range(-1.0..1.0)).collect(), features)
        .unwrap()
}

#[test]
fn values_match_their_formulas_and_claims_hold() {
    // The distance is 5.
    let [a, b] = [[1.0, 1.5], [4.0, 5.5]].map(|values| Point::from_slice(&values).unwrap());
    let dot: f64 = 4.0 + 1.5 * 5.5;
    let sinc = |z: f64| (PI * z).sin() / (PI * z);
    let (r3, r5) = (3_f64.sqrt() * 2.5, 5_f64.sqrt() * 2.5);
    let cases = [
        ("rbf:gamma=0.1", (-2.5_f64).exp()),
        ("rbf:sigma=2", (-25.0_f64 / 8.0).exp()),
        ("linear", dot),
        ("poly:degree=3,gamma=0.5,coef0=1", (dot / 2.0 + 1.0).powi(3)),
        ("sigmoid:gamma=0.1,coef0=-1", (dot / 10.0 - 1.0).tanh()),
        ("laplacian:sigma=2", (-2.5_f64).exp()),
        ("matern:nu=1/2,sigma=2", (-2.5_f64).exp()),
        ("matern:nu=1.5,sigma=2", (1.0 + r3) * (-r3).exp()),
        ("matern:nu=2.5,sigma=2", (1.0 + r5 + r5 * r5 / 3.0) * (-r5).exp()),
        ("sinc:width=2.5", sinc(1.2) * sinc(1.6)),
        ("radial-sinc:width=2", sinc(2.5)),
        ("2 * linear * rbf:gamma=1e-1 + linear", 2.0 * dot * (-2.5_f64).exp() + dot),
        ("1e+1 * (linear + poly:degree=0,coef0=+1)", 10.0 * (dot + 1.0)),
        ("symmetrised(linear)", dot),
        ("manhattan:sigma=2", (-3.5_f64).exp()),
        ("chi2:gamma=0.5", (-(9.0 / 5.0 + 16.0 / 7.0) / 2.0_f64).exp()),
        ("intersection", 2.5),
        ("columns(manhattan:sigma=2; 2)", (-2.0_f64).exp()),
        ("columns(linear + rbf:gamma=0.1; 1-2, 1)", dot + 4.0 + (-3.4_f64).exp()),
        ("mapped(rbf:gamma=1; 1:1 2:-1, , 2:0.5)", (-5.0_f64).exp()),
    ];
    for (spec, expected) in cases {
        let kernel = parse(spec);
        assert!((kernel.eval(&a, &b) / expected - 1.0).abs() < 1e-13, "{spec}");
        assert_eq!(parse(&kernel.to_string()).eval(&a, &b), kernel.eval(&a, &b), "{spec}");
        for features in [1, 3, 12] {
            check_kernel(&kernel, &cloud(60, features))
                .unwrap_or_else(|error| panic!("{spec}: {error}"));
        }
    }
    let map =
        FeatureMap::new(|p: &Point| vec![p.get(0), p.squared_norm()]).kernel(Rbf::with_gamma(2.0));
    check_kernel(&Sum::new(map, Scaled::new(3.0, |a: &Point, b: &Point| a.dot(b))), &cloud(40, 2))
        .unwrap();
}

#[test]
fn an_open_scale_comes_from_the_data() {
    let data = Points::from_rows(&[[0.0, 4.0], [4.0, 0.0]]).unwrap().batch();
    let fitted = |spec| adapted(&SharedKernel::new(parse(spec)), &data).unwrap().spec().unwrap();
    assert_eq!(fitted("rbf"), "rbf:gamma=0.125");
    assert_eq!(
        fitted("rbf:sigma=3 + 2*poly"),
        "rbf:sigma=3 + 2 * poly:degree=3,gamma=0.125,coef0=0"
    );
    assert_eq!(parse("rbf:sigma=3").with_parameter("gamma", 2.0).unwrap(), parse("rbf:gamma=2"));
}

#[test]
fn a_spec_prints_with_the_brackets_that_it_needs() {
    for spec in [
        "(rbf + linear) + 2 * (3 * chi2) * (sinc + intersection) * laplacian:sigma=2",
        "symmetrised(mgf:width=1,p=1.5) + twinpeak:width=2,q=4,features=3",
        "columns(2 * matern:nu=2.5,sigma=1; 1-3, 7) * mapped(sigmoid:gamma=2,coef0=-1; 1:0.5, 2:2)",
    ] {
        assert_eq!(parse(spec).to_string(), spec);
    }
    assert_eq!(parse("((1 * rbf)) + (2 * linear)").to_string(), "rbf + 2 * linear");
}

#[test]
fn a_width_in_any_node_is_given() {
    let width = |spec| SharedKernel::new(parse(spec)).width();
    for spec in ["mgf:width=1", "rbf + twinpeak:width=2", "columns(2 * mgf-gaussian:width=3; 1)"] {
        assert_eq!(width(spec), Width::Given, "{spec}");
    }
    assert_eq!([width("mgf"), width("symmetrised(mgf * rbf)")], [Width::Absent, Width::Open]);
}

#[test]
fn your_own_kernel_mixes_with_built_in_ones() {
    let points = cloud(30, 3).batch();
    let mixed = |dot: SharedKernel| {
        let product = Product::new(Mapped::columns(dot.clone(), [0, 2]), Rbf::default());
        adapted(&SharedKernel::new(Sum::new(product, Symmetrised::new(dot))), &points).unwrap()
    };
    let own = mixed(SharedKernel::new(|a: &Point, b: &Point| a.dot(b)));
    let built_in = mixed(SharedKernel::new(parse("linear")));
    assert_eq!((own.spec(), own.width()), (None, Width::Given));
    let items = points.items();
    for (own, built_in) in own.block(&items, &items).iter().zip(built_in.block(&items, &items)) {
        assert!((own - built_in).abs() < 1e-12);
    }
}

#[test]
fn a_bad_spec_names_its_fault() {
    let cases = [
        ("gauss", "no kernel \"gauss\"; choose from rbf"),
        ("rbf:gama=1", "no parameter \"gama\"; it takes gamma, sigma"),
        ("rbf:gamma=0,5", "decimals take a point"),
        ("rbf:gamma=x", "must be a number"),
        ("rbf:gamma=1,gamma=2", "twice"),
        ("rbf:gamma=1,sigma=2", "not both"),
        ("rbf:gamma=nan", "gamma must be positive and finite, but is NaN"),
        ("poly:degree=2.5", "whole number"),
        ("matern:nu=1", "0.5, 1.5 or 2.5"),
        ("-2 * rbf", "factor"),
        ("(rbf", "brackets"),
        ("rbf +", "not of the form"),
        ("3", "not a kernel"),
        ("columns(rbf)", "a semicolon"),
        ("columns(rbf; 0)", "count from 1"),
        ("columns(rbf; 3-2)", "backwards"),
        ("columns(rbf; 1-4000000000)", "past the limit"),
        ("columns(precomputed; 1)", "no columns"),
        ("mapped(rbf; 1)", "not column:weight"),
        ("mapped(rbf; 1:inf)", "finite"),
    ];
    for (spec, fault) in cases {
        let message = spec.parse::<AnyKernel>().unwrap_err().to_string();
        assert!(message.contains(fault), "{spec}: {message}");
    }
}

#[test]
fn new_kernels_take_their_scale_from_all_pairs_and_check_their_data() {
    let fitted = |spec, rows: &[[f64; 2]]| {
        let kernel = SharedKernel::new(parse(spec));
        adapted(&kernel, &Points::from_rows(rows).unwrap().batch()).map(|k| k.spec().unwrap())
    };
    let rows = [[0.0, 4.0], [4.0, 0.0], [1.0, 1.0]];
    assert_eq!(
        fitted("columns(manhattan; 1)", &rows[..2]).unwrap(),
        "columns(manhattan:sigma=4; 1)"
    );
    assert_eq!(fitted("manhattan", &rows).unwrap(), format!("manhattan:sigma={}", 16.0 / 3.0));
    assert_eq!(fitted("chi2", &rows[..2]).unwrap(), "chi2:gamma=0.125");
    assert_eq!(fitted("manhattan", &rows[..1]).unwrap(), "manhattan:sigma=1");
    let fault = |spec, rows| fitted(spec, rows).unwrap_err().to_string();
    assert!(
        fault("intersection", &[[1.0, -2.0]]).contains("feature 1 has -2.0; use `scaling=minmax`")
    );
    assert!(fault("columns(rbf; 3)", &rows).contains("reads column 3"));
}

/// A term of every kind that a sum evaluates in its own way.
const PARTS: [&str; 11] = [
    "rbf:gamma=0.05",
    "rbf:gamma=0.8",
    "rbf:gamma=0.3",
    "mapped(manhattan:sigma=8; 1:0.5, 3:2)",
    "mapped(2 * manhattan:sigma=2; 1:0.5, 3:2)",
    "columns(manhattan:sigma=0.5; 2)",
    "mapped(manhattan:sigma=1; 3:-2)",
    "columns(manhattan:sigma=0.001; 1)",
    "columns(linear; 1-2)",
    "columns(linear; 3) + chi2:gamma=1",
    "rbf:gamma=1 * intersection",
];

#[test]
fn a_sum_equals_its_terms_within_its_bound() {
    let points = cloud(150, 3);
    let far = Points::from_rows(&[[0.1, 1e4, -0.3], [0.1, -300.0, 0.9], [0.0, 0.5, 0.5]]).unwrap();
    let rows = Vec::from_iter(0..150);
    for parts in [&PARTS[..], &PARTS[..10], &PARTS[..7]] {
        let terms = parts.iter().zip(1..).map(|(part, factor)| format!("{factor} * ({part})"));
        let kernel = SharedKernel::new(parse(&Vec::from_iter(terms).join(" + ")));
        let gram = gram::bind(&kernel, &points.batch());
        for queries in [&points, &far] {
            let batch = queries.batch();
            let targets = Targets::queries(&batch, &rows[..queries.len()]);
            let plain = points
                .iter()
                .flat_map(|a| queries.iter().map(|b| kernel.eval(&a, &b)).collect::<Vec<_>>());
            let double = Packed::<f64>::new(&*gram, targets).block(&rows);
            let bound =
                gram.single_rounding().and(gram.pack_single(targets)).map(|packed| packed.1);
            assert!(bound.is_some() || parts.len() > 7);
            let single = bound.map(|_| Packed::<f32>::new(&*gram, targets).block(&rows));
            for (at, plain) in plain.enumerate() {
                assert!(
                    (double[at] - plain).abs() < 1e-12 * plain.abs().max(50.0),
                    "{} {plain}",
                    double[at]
                );
                if let Some((single, bound)) = single.as_ref().zip(bound) {
                    let error = (f64::from(single[at]) - plain).abs();
                    assert!(error <= bound.relative * plain + bound.absolute, "{error} {plain}");
                }
            }
        }
        let first = points.get(0).unwrap();
        assert!((gram.diagonal(0) - kernel.eval(&first, &first)).abs() < 1e-12);
    }
}

#[test]
fn each_part_has_its_own_sums() {
    let points = cloud(300, 3);
    let kernels: Vec<SharedKernel> = PARTS.map(|part| SharedKernel::new(parse(part))).into();
    let products = PartProducts::new(&kernels, &points);
    let items = Vec::from_iter(points.iter());
    for (sources, targets) in [(20..90, 0..300), (5..8, 6..9)] {
        let (sources, targets) = (Vec::from_iter(sources), Vec::from_iter(targets));
        let coefficients = Vec::from_iter(sources.iter().map(|&row| f64::from(row).sin()));
        let mut sums = vec![1.0; targets.len() * PARTS.len()];
        products.add(&sources, &coefficients, &targets, &mut sums);
        for (at, sum) in sums.iter().enumerate() {
            let target = &items[targets[at / PARTS.len()] as usize];
            let value = |&row: &u32| kernels[at % PARTS.len()].eval(&items[row as usize], target);
            let plain: f64 = sources.iter().zip(&coefficients).map(|(row, c)| c * value(row)).sum();
            assert!((sum - 1.0 - plain).abs() < 1e-12, "{}", PARTS[at % PARTS.len()]);
        }
    }
}

struct Boastful;

impl Kernel for Boastful {
    fn eval(&self, a: &Point, b: &Point) -> f64 {
        RadialSinc::with_width(0.6).eval(a, b)
    }

    fn definiteness(&self, _features: usize) -> Definiteness {
        Definiteness::PositiveDefinite
    }
}

struct Transposed;

impl Kernel for Transposed {
    fn eval(&self, a: &Point, b: &Point) -> f64 {
        a.dot(b)
    }

    fn block(&self, rows: &[Point], columns: &[Point]) -> Vec<f64> {
        columns.iter().flat_map(|b| rows.iter().map(|a| a.dot(b))).collect()
    }
}

#[test]
fn the_check_catches_false_claims() {
    let fault = |result: rkbs_kernel::Result<()>| result.unwrap_err().to_string();
    check_kernel(&Boastful, &cloud(300, 3)).unwrap();
    assert!(fault(check_kernel(&Boastful, &cloud(300, 4))).contains("negative eigenvalue"));
    assert!(fault(check_kernel(&Transposed, &cloud(9, 2))).contains("block gives K(1, "));
    assert!(
        fault(check_kernel(&|a: &u8, b: &u8| f64::from(a / b), &[1, 2])).contains("asymmetric")
    );
}

#[test]
fn points_refuse_what_they_cannot_hold() {
    let fault = |result: rkbs_kernel::Result<Points>| result.unwrap_err().to_string();
    assert!(
        fault(Points::from_slice(&[0.0, 1.0, f64::NAN, 3.0], 2))
            .contains("row 1, feature 0 is NaN")
    );
    assert!(fault(Points::from_rows(&[&[1.0][..], &[1.0, 2.0]])).contains("row 1 has 2 values"));
    assert!(fault(Points::from_csr(&[0, 2], &[1, 1], &[1.0, 2.0], 2)).contains("feature 1 twice"));
    assert!(fault(Points::from_csr(&[0, 1], &[-1], &[1.0], 2)).contains("feature -1"));
    assert!(fault(Points::from_csr(&[0, 2, 1], &[0], &[1.0], 2)).contains("offsets"));
    let unsorted = Points::from_csr(&[0, 2], &[2, 0], &[3.0, 1.0], 3).unwrap();
    assert_eq!(unsorted, Points::from_rows(&[[1.0, 0.0, 3.0]]).unwrap());
}

/// Checks both precisions against `eval`, and tells whether `f32` was offered.
fn blocks_hold(
    kernel: &impl Kernel,
    tree: &SharedKernel,
    sources: &Points,
    queries: &Points,
) -> bool {
    let (batch, gram) = (queries.batch(), gram::bind(tree, &sources.batch()));
    let [own, rows] = [sources, queries].map(|it| Vec::from_iter(0..it.len() as u32));
    let targets = Targets::queries(&batch, &rows);
    let plain = sources.iter().flat_map(|a| queries.iter().map(move |b| kernel.eval(&a, &b)));
    let plain = Vec::from_iter(plain);
    let size = plain.iter().fold(0.0_f64, |most, value| most.max(value.abs()));
    for (fast, plain) in Packed::<f64>::new(&*gram, targets).block(&own).iter().zip(&plain) {
        assert!((fast - plain).abs() <= 1e-11 * size, "{fast} {plain}");
    }
    let Some((_, bound)) = gram.single_rounding().and(gram.pack_single(targets)) else {
        return false;
    };
    for (&fast, plain) in Packed::<f32>::new(&*gram, targets).block(&own).iter().zip(&plain) {
        let error = (f64::from(fast) - plain).abs();
        assert!(error <= bound.relative * plain + bound.absolute, "{fast} {plain} {bound:?}");
    }
    true
}

#[test]
fn profiles_and_products_stay_within_their_bounds_at_hostile_scales() {
    let of_distance: [fn(f64) -> f64; 5] = [
        |s| (-s).exp(),
        |s| 1.0 / (1.0 + s),
        |s| (1.0 - s / 3.0).max(0.0).powi(2),
        |s| (-s.sqrt()).exp(),
        |s| (-s).exp() + f64::from(s == 0.0),
    ];
    let of_dot: [fn(f64) -> f64; 3] = [|s| (1.0 + s).powi(3), |s| (s - 0.3).tanh(), f64::abs];
    let (mut rng, mut in_single) = (ChaCha8Rng::seed_from_u64(2), 0);
    for case in 0..40 {
        let (features, unit) = ([2, 9, 40, 150][case % 4], 10_f64.powi(rng.random_range(-30..30)));
        let (density, outlier) = ([1.0, 1.0, 0.2][case % 3], [1.0, 1.0, 30.0, 1e4, 1.0][case % 5]);
        let mut draw = |at: usize| {
            let value = f64::from(rng.random_bool(density)) * rng.random_range(-1.0..2.0);
            unit * if at == 0 { outlier } else { value }
        };
        let all = Points::from_vec((0..50 * features).map(&mut draw).collect(), features).unwrap();
        let (sources, rate) = (all.gather(0..30), 2.0 / (unit * unit * features as f64));
        let distances = of_distance.map(|it| Profiled::of_squared_distance(move |s| it(rate * s)));
        for kernel in
            distances.into_iter().chain(of_dot.map(|it| Profiled::of_dot(move |s| it(rate * s))))
        {
            in_single += usize::from(blocks_hold(
                &kernel,
                &SharedKernel::new(kernel.clone()),
                &sources,
                &all,
            ));
        }
        let rbf = format!("rbf:gamma={rate:e}");
        for other in
            [rbf.clone(), format!("poly:gamma={rate:e},coef0=1"), format!("3 * {rbf} * {rbf}")]
        {
            let kernel = parse(&format!("{rbf} * {other}"));
            in_single += usize::from(blocks_hold(
                &kernel,
                &SharedKernel::new(kernel.clone()),
                &sources,
                &all,
            ));
        }
    }
    assert!(in_single > 200, "{in_single}");
}
