use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rkbs_solver::selection::Folds;

use crate::assert_refused;

#[test]
fn stratified_folds_share_out_every_class_evenly() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for seed in 0..200 {
        let (rows, count) = (random.random_range(2..60), random.random_range(2..12));
        let labels: Vec<u32> = (0..rows).map(|_| random.random_range(1..40_u32).ilog2()).collect();
        let folds = Folds::stratified(&labels, count, seed).unwrap();
        assert_eq!(folds.count(), count.min(rows));
        let mut times_held_out = vec![0; rows];
        for fold in 0..folds.count() {
            let held_out = folds.held_out(fold);
            held_out.iter().for_each(|&row| times_held_out[row] += 1);
            let mut both = [held_out, &folds.training(fold)].concat();
            both.sort_unstable();
            assert_eq!(both, Vec::from_iter(0..rows));
            assert!(held_out.len().abs_diff(rows / folds.count()) <= 1);
            for class in 0..6 {
                let all = labels.iter().filter(|&&label| label == class).count();
                let here = held_out.iter().filter(|&&row| labels[row] == class).count();
                assert!((all / folds.count()..=all.div_ceil(folds.count())).contains(&here));
            }
        }
        assert_eq!(times_held_out, vec![1; rows]);
    }
}

#[test]
fn the_seed_alone_decides() {
    let folds = |seed| Folds::shuffled(50, 5, seed).unwrap();
    assert_eq!(folds(3), folds(3));
    assert_ne!(folds(3), folds(4));
}

#[test]
fn given_splits_are_kept_and_checked() {
    let folds = Folds::from_splits(4, [(vec![1, 0], vec![3])]).unwrap();
    assert_eq!((folds.training(0), folds.held_out(0)), (vec![1, 0], &[3][..]));
    assert_refused(Folds::from_splits(4, [(vec![0], vec![4])]), "row 4");
    assert_refused(Folds::from_splits(4, [(vec![0], vec![])]), "holds out no rows");
    assert_refused(Folds::shuffled(10, 1, 0), "at least 2 folds");
    assert_refused(Folds::stratified(&[1], 5, 0), "at least 2 rows");
}
