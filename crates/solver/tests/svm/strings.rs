//! A kernel from outside the crate, on inputs that are not vectors.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rkbs_kernel::kernels::Precomputed;
use rkbs_kernel::{Definiteness, Kernel, Points, check_kernel};
use rkbs_solver::{Classifier, Svc};

use crate::{assert_close, assert_refused};

#[derive(Clone, Default)]
struct SharedBigrams {
    calls: Arc<AtomicUsize>,
}

impl Kernel<String> for SharedBigrams {
    fn eval(&self, a: &String, b: &String) -> f64 {
        self.calls.fetch_add(1, Relaxed);
        let [a, b] = [a, b].map(|word| BTreeSet::from_iter(word.as_bytes().windows(2)));
        a.intersection(&b).count() as f64
    }

    fn definiteness(&self, _features: usize) -> Definiteness {
        Definiteness::PositiveDefinite
    }
}

fn words(stems: &[&str]) -> (Vec<String>, Vec<&'static str>) {
    let pairs =
        stems.iter().flat_map(|stem| ["ing", "ed", "ly"].map(|end| (format!("{stem}{end}"), end)));
    pairs.unzip()
}

const STEMS: [&str; 9] = ["walk", "talk", "stalk", "calm", "last", "cool", "warm", "mark", "park"];

#[test]
fn a_string_kernel_equals_its_precomputed_matrix() {
    let ((x, y), (queries, truth)) = (words(&STEMS), words(&["short", "quick"]));
    let kernel = SharedBigrams::default();
    check_kernel(&kernel, &x).unwrap();
    let model = Svc::new(kernel.clone()).tolerance(1e-9).fit(&x, &y).unwrap();
    kernel.calls.store(0, Relaxed);
    assert_eq!(model.predict(&queries).unwrap(), truth);
    assert_eq!(
        kernel.calls.load(Relaxed),
        queries.len() * model.expansion().unwrap().support_count()
    );

    let rows = |words| {
        Precomputed::rows(&Points::from_vec(kernel.block(words, &x), x.len()).unwrap()).unwrap()
    };
    let twin = Svc::new(Precomputed).tolerance(1e-9).fit(&rows(&x), &y).unwrap();
    assert_close(
        &twin.pair_scores(&rows(&queries)).unwrap(),
        &model.pair_scores(&queries).unwrap(),
        1e-8,
    );
}

#[test]
fn a_custom_kernel_is_handed_back_to_load_its_model() {
    type Saved = Classifier<String, String>;
    let (x, y) = words(&STEMS);
    let model = Svc::new(SharedBigrams::default()).fit(&x, &y).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.json");
    model.save(&path).unwrap();
    assert_eq!(
        Saved::load_with_kernel(&path, SharedBigrams::default()).unwrap().scores(&x),
        model.scores(&x)
    );
    assert_refused(Saved::load(&path), "handed back");
    assert_refused(Saved::load_with_kernel(&path, |_: &String, _: &String| 1.0), "differ");
}
