//! Damaged text must give an error or something that works, and never a panic.

use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rkbs_kernel::kernels::{AnyKernel, Rbf};
use rkbs_kernel::space::AnySpace;
use rkbs_kernel::{Kernel, Points};
use rkbs_libsvm::LibsvmModel;
use rkbs_solver::{BanachParzen, BanachSvc, Model, Parzen, ParzenDensity, Scaling, Svc};

use crate::clouds;
use crate::files::{answers, every_kind, text};

const NUMBERS: &str = "0 1 2 3 -1 0.5 7 1000 2001 2147483647 4294967295 4294967296 18446744073709551615 \
                       1e308 -1e308 1e-320 nan inf null";

/// Changes a few words of the text, mostly numbers, so that much of the result still parses.
fn mutated(text: &str, random: &mut ChaCha8Rng) -> String {
    let is_break = |c: char| " \n:,[]{}\"=()".contains(c);
    let mut pieces: Vec<&str> = Vec::new();
    for piece in text.split_inclusive(is_break) {
        let word = piece.trim_end_matches(is_break);
        pieces.extend([word, &piece[word.len()..]].into_iter().filter(|part| !part.is_empty()));
    }
    let numbers = Vec::from_iter(NUMBERS.split(' '));
    for _ in 0..random.random_range(1..=2) {
        // The counts that everything else relies on come early.
        let end = random.random_range(1..=pieces.len());
        let at = random.random_range(0..end);
        let number = (at..pieces.len()).find(|&at| pieces[at].parse::<f64>().is_ok()).unwrap_or(at);
        match random.random_range(0..8) {
            0 => pieces[at] = pieces.choose(random).unwrap(),
            1 => pieces.insert(at, pieces.choose(random).unwrap()),
            2 => pieces[number..].iter_mut().take(2).for_each(|piece| *piece = ""),
            _ => pieces[number] = numbers.choose(random).unwrap(),
        }
    }
    pieces.concat()
}

/// Runs `check` on mutants of each text. It says whether it accepted one, and both must happen.
fn check_mutants(texts: &[(String, Points)], each: usize, check: impl Fn(&str, &Points) -> bool) {
    let (mut random, mut accepted) = (ChaCha8Rng::seed_from_u64(1), 0);
    for (text, x) in texts {
        for _ in 0..each {
            let mutant = mutated(text, &mut random);
            let checked =
                std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| check(&mutant, x)));
            accepted += usize::from(checked.unwrap_or_else(|_| panic!("on this text:\n{mutant}")));
        }
    }
    let all = each * texts.len();
    assert!(20 * accepted > all && 20 * accepted < 19 * all, "{accepted} of {all}");
}

fn check_model(model: &Model<i32>, x: &Points) {
    let sparse = Points::collect(x.rows(), x.features(), true);
    for values in [x, &sparse].into_iter().filter_map(|x| answers(model, x).ok()) {
        assert!(values.len() >= x.len() && values.iter().all(|value| !value.is_nan()));
    }
    let _ = LibsvmModel::from_model(model).map(|file| text(&file));
}

#[test]
fn mutated_libsvm_files_fail_or_predict() {
    let write = |(model, x)| (text(&LibsvmModel::from_model(&model).unwrap()), x);
    check_mutants(&Vec::from_iter(every_kind(5).into_iter().map(write)), 300, |mutant, x| {
        let Ok(file) = LibsvmModel::from_text(mutant) else { return false };
        assert!(file.predict(x).iter().all(|values| values.len() == x.len()));
        file.to_model(|label| label).iter().for_each(|model| check_model(model, x));
        true
    });
}

#[test]
fn mutated_model_files_fail_or_predict() {
    let (mut models, (x, y)) = (every_kind(5), clouds(&[4, 4], 2));
    let sparse = Points::collect(x.rows(), 2, true);
    for (spec, x) in
        [("matern:nu=2.5", &x), ("0.5 * linear + sinc", &x), ("rbf", &sparse), ("linear", &sparse)]
    {
        let svc = Svc::new(spec.parse::<AnyKernel>().unwrap()).scaling(Scaling::Standard);
        models.push((svc.fit(x, &y).unwrap().into(), x.clone()));
    }
    let space = |spec: &str| spec.parse::<AnySpace>().unwrap();
    let others = [
        Parzen::new(Rbf::default()).fit(&x, &y),
        ParzenDensity::new(Rbf::default()).fit(&x, &y),
        BanachParzen::new(space("rbf:sigma=2,p=1.5,nodes=64")).fit(&x, &y),
        BanachSvc::new(space("sinc:q=4,nodes=64")).fit(&x, &y),
        BanachSvc::new(space("linear:p=1.5")).fit(&x, &y),
    ];
    models.extend(others.map(|model| (model.unwrap().into(), x.clone())));
    let texts = Vec::from_iter(models.into_iter().map(|(model, x)| (model.to_json().unwrap(), x)));
    check_mutants(&texts, 300, |mutant, x| {
        Model::<i32>::from_json(mutant).inspect(|model| check_model(model, x)).is_ok()
    });
}

#[test]
fn mutated_specs_fail_or_read_back_as_they_print() {
    let specs = [
        "rbf:gamma=0.5",
        "poly:degree=3,gamma=1,coef0=1",
        "2 * (sinc:width=2 + linear) * matern:nu=1.5,sigma=2",
        "symmetrised(mgf:width=1,p=1.5)",
        "rbf:sigma=1,p=1.2,nodes=64",
        "sinc:width=1,q=4",
        "twinpeak:p=1.5",
    ];
    let x = Points::from_rows(&[[0.25], [0.5]]).unwrap();
    check_mutants(&specs.map(|spec| (spec.into(), x.clone())), 2000, |mutant, x| {
        let kernel = mutant.parse::<AnyKernel>().inspect(|kernel| {
            assert_eq!(kernel.to_string().parse().as_ref(), Ok(kernel));
            kernel.eval(&x.get(0).unwrap(), &x.get(1).unwrap());
        });
        let space = mutant.parse::<AnySpace>().inspect(|space| {
            assert_eq!(
                space.to_string().parse::<AnySpace>().unwrap().to_string(),
                space.to_string()
            );
        });
        kernel.is_ok() || space.is_ok()
    });
}
