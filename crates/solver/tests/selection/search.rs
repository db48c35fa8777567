use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use rkbs_kernel::kernels::{AnyKernel, Rbf};
use rkbs_kernel::space::AnySpace;
use rkbs_kernel::{ErrorKind, Point, Points};
use rkbs_solver::selection::{CrossValidation, Estimator, GridSearch, Metric, Scores, log_loss};
use rkbs_solver::{BanachParzen, BanachSvc, Parzen, ParzenDensity};
use rkbs_solver::{NuSvc, NuSvr, OneClassSvm, Progress, Scaling, Status, Svc, Svr, WarningKind};

use crate::{assert_near, assert_refused, blobs, fold_scores, pick, wave};

fn svc() -> Svc<usize> {
    Svc::new(Rbf::default()).scaling(Scaling::Standard)
}

/// Each candidate of a search must equal fits of its own from scratch.
fn assert_like_cold_fits<E: Estimator<Input = Point>>(
    estimator: E,
    along: (&str, &[f64]),
    (metric, agreement): (Metric, f64),
    (x, y): (Points, Vec<E::Target>),
) {
    let search = GridSearch::new(estimator.clone()).folds(3).metric(metric);
    let search = search.grid(along.0, along.1.iter().copied());
    let objectives = |scores: &Scores| {
        Vec::from_iter(scores.folds().iter().map(|fold| fold.as_ref().unwrap().objective))
    };
    for warm in search.fit(&x, &y).unwrap().candidates() {
        let set = |e: E, (name, value): &(String, f64)| e.with_parameter(name, *value).unwrap();
        let cold = CrossValidation::new(warm.parameters().iter().fold(estimator.clone(), set));
        let cold = cold.folds(3).metric(metric).run(&x, &y).unwrap();
        assert_eq!(warm.scores().status(), Status::Converged);
        assert_near(&objectives(warm.scores()), &objectives(&cold), agreement);
        assert_near(&fold_scores(warm.scores()), &fold_scores(&cold), 1e-5);
    }
}

#[test]
fn warm_starts_change_no_optimum() {
    let (penalties, nus) = (("C", &[100.0, 0.1, 1.0, 1000.0, 10.0][..]), ("nu", &[0.6, 0.45][..]));
    // A sum of kernels is solved in `f64` throughout.
    for spec in ["rbf:gamma=0.2", "rbf:gamma=5", "rbf + laplacian"] {
        let close = 1e-9;
        let (kernel, scaling) = (spec.parse::<AnyKernel>().unwrap(), Scaling::Standard);
        let svc = Svc::new(kernel.clone()).scaling(scaling).tolerance(1e-8).balanced(true);
        for metric in
            [Metric::Accuracy, Metric::BalancedAccuracy, Metric::AveragePrecision, Metric::Auc]
        {
            assert_like_cold_fits(svc.clone(), penalties, (metric, close), blobs(120, 2));
            assert_like_cold_fits(svc.clone(), penalties, (metric, close), blobs(120, 4));
        }
        let nu_svc = NuSvc::new(kernel.clone()).scaling(scaling).tolerance(1e-8);
        assert_like_cold_fits(nu_svc, nus, (Metric::Auc, 1e-4), blobs(120, 3));
        let svr = Svr::new(kernel.clone()).scaling(scaling).tolerance(1e-8).epsilon(2.0);
        assert_like_cold_fits(svr, penalties, (Metric::Mse, close), wave(90));
        let nu_svr = NuSvr::new(kernel).scaling(scaling).tolerance(1e-8);
        assert_like_cold_fits(nu_svr, penalties, (Metric::R2, close), wave(90));
    }
}

#[test]
fn the_winner_is_refitted_and_threads_change_nothing() {
    let (x, y) = blobs(300, 3);
    let [one, two] =
        [1, 2].map(|threads| GridSearch::new(svc().threads(threads)).fit(&x, &y).unwrap());
    for (one, two) in one.candidates().iter().zip(two.candidates()) {
        let objective = |scores: &Scores| scores.mean_of(|fold| fold.objective);
        assert_eq!(objective(one.scores()), objective(two.scores()));
    }
    let best = one.best().scores().mean();
    assert!(one.candidates().iter().all(|other| other.scores().mean() <= best + 1e-12));
    let [(_, c), (_, gamma)] = one.best().parameters() else { panic!("C and gamma are searched") };
    let by_hand = Svc::new(Rbf::with_gamma(*gamma)).c(*c).scaling(Scaling::Standard).fit(&x, &y);
    assert_eq!(one.model().scores(&x), by_hand.unwrap().scores(&x));
}

#[test]
fn a_tie_goes_to_the_first_candidate() {
    let x =
        Points::from_vec((0..20).map(|row| f64::from(row + row / 10 * 99)).collect(), 1).unwrap();
    let y = Vec::from_iter((0..20).map(|row| row / 10));
    let tuned = GridSearch::new(svc()).grid("C", [5.0, 1.0, 9.0]).run(&x, &y).unwrap();
    assert!(tuned.candidates().iter().all(|candidate| candidate.scores().mean() == 1.0));
    assert_eq!(tuned.best_index(), 0);
}

#[test]
fn the_default_grid_follows_the_data_and_keeps_what_was_given() {
    let (x, y) = wave(80);
    let search = |kernel: &str, y: &[f64]| {
        let svr = Svr::new(kernel.parse::<AnyKernel>().unwrap()).scaling(Scaling::Standard);
        GridSearch::new(svr).metric(Metric::R2).folds(3).fit(&x, y).unwrap()
    };
    let large = Vec::from_iter(y.iter().map(|target| target * 1000.0));
    let scores = [&y, &large].map(|y| search("rbf", y).best().scores().mean());
    assert!(scores[0] > 0.9 && (scores[0] - scores[1]).abs() < 1e-3, "{scores:?}");
    let names =
        |kernel| Vec::from_iter(search(kernel, &y).grid().iter().map(|axis| axis.0.clone()));
    assert_eq!(names("laplacian"), ["C", "sigma", "epsilon"]);
    assert_eq!(names("rbf:sigma=1"), ["C", "epsilon"]);
    let (x, y) = blobs(40, 2);
    assert_eq!(GridSearch::new(svc()).fix("c").fit(&x, &y).unwrap().grid().len(), 1);
}

#[test]
fn failures_and_unfinished_fits_are_reported() {
    let (x, y) = blobs(90, 2);
    let search = GridSearch::new(NuSvc::new(Rbf::default()).scaling(Scaling::Standard));
    let tuned = search.clone().grid("nu", [0.9, 0.5]).fit(&x, &y).unwrap();
    let failed = tuned.candidates()[0].scores();
    assert!(failed.mean().is_nan() && failed.error().unwrap().to_string().contains("infeasible"));
    assert_eq!(tuned.best_index(), 1);
    assert_refused(search.grid("nu", [0.9, 0.95]).fit(&x, &y), "every candidate failed: fold 1");

    let tuned = GridSearch::new(svc().max_iterations(3)).grid("C", [1.0, 9.0]).fit(&x, &y).unwrap();
    assert_eq!(tuned.best().scores().status(), Status::IterationLimit);
    assert_eq!(tuned.best().scores().warnings()[0].kind(), WarningKind::NotConverged);
}

#[test]
fn bad_grids_are_refused_before_any_fit() {
    let (x, y) = blobs(30, 2);
    let search = || GridSearch::new(svc().observer(|_| panic!("a fit began")));
    let many = || (1..200).map(f64::from);
    assert_refused(search().grid("C", [1.0, -1.0]).fit(&x, &y), "`c` must be positive");
    assert_refused(search().grid("C", []).fit(&x, &y), "no value");
    assert_refused(search().grid("degree", [2.0]).fit(&x, &y), "no parameter \"degree\"");
    assert_refused(search().grid("gamma", [1.0]).grid("sigma", [1.0]).fit(&x, &y), "twice");
    assert_refused(search().grid("C", many()).grid("gamma", many()).fit(&x, &y), "limit");
}

#[test]
fn a_parameter_of_a_custom_kernel_is_searched_by_a_closure() {
    let (x, y) = blobs(60, 2);
    let custom = |gamma: f64| {
        let square = |a: &Point, b: &Point, k| (a.get(k) - b.get(k)).powi(2);
        let rbf = move |a: &Point, b: &Point| {
            (-gamma * (0..3).map(|k| square(a, b, k)).sum::<f64>()).exp()
        };
        Svc::new(rbf).scaling(Scaling::Standard)
    };
    let search = |svc| GridSearch::new(svc).grid("C", [1.0, 10.0]);
    let own = search(custom(1.0)).grid_with("g", [0.1, 9.0], move |_, gamma| custom(gamma));
    let built_in = search(svc()).grid("gamma", [0.1, 9.0]);
    let [own, built_in] = [own, built_in].map(|search| {
        Vec::from_iter(search.fit(&x, &y).unwrap().candidates().iter().map(|c| c.scores().mean()))
    });
    assert_eq!(own, built_in);
    assert_refused(search(custom(1.0)).grid("gamma", [1.0]).fit(&x, &y), "custom kernel");
}

#[test]
fn progress_counts_fits_and_can_cancel() {
    let (x, y) = blobs(60, 3);
    let search = |stop_at: usize| {
        let heard = Arc::new(Mutex::new(Vec::new()));
        let log = heard.clone();
        let svc = svc().threads(1).observer(move |progress: Progress| {
            log.lock().unwrap().push((progress.done, progress.total));
            if progress.done >= stop_at {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        let outcome =
            GridSearch::new(svc).grid("C", [1.0, 2.0]).grid("gamma", [1.0, 2.0]).fit(&x, &y);
        (outcome.err().map(|error| error.kind()), heard.lock().unwrap().clone())
    };
    let (failure, heard) = search(usize::MAX);
    assert!(failure.is_none() && heard.is_sorted() && heard.last() == Some(&(21, 21)));
    let (failure, heard) = search(4);
    assert_eq!((failure, heard.last()), (Some(ErrorKind::Cancelled), Some(&(4, 21))));
}

#[test]
fn at_p_two_a_space_scores_like_its_kernel() {
    fn searched<E: Estimator<Input = Point, Target = usize>>(search: GridSearch<E>) -> Vec<f64> {
        let (x, y) = blobs(60, 2);
        let tuned = search.metric(Metric::Auc).folds(3).fit(&x, &y).unwrap();
        tuned.candidates().iter().map(|candidate| candidate.scores().mean()).collect()
    }
    let (space, scaling) = ("linear".parse::<AnySpace>().unwrap(), Scaling::Standard);
    let kernel = "linear".parse::<AnyKernel>().unwrap();
    let banach = BanachSvc::new(space.clone()).scaling(scaling).tolerance(1e-6);
    let banach = searched(GridSearch::new(banach).grid("p", [2.0, 1.2]).grid("C", [0.01, 1.0]));
    let hilbert = Svc::new(kernel.clone()).scaling(scaling).tolerance(1e-6);
    assert_near(&banach[..2], &searched(GridSearch::new(hilbert).grid("C", [0.01, 1.0])), 1e-9);
    assert_ne!(banach[..2], banach[2..]);

    let banach = searched(GridSearch::new(BanachParzen::new(space).scaling(scaling)));
    let hilbert = searched(GridSearch::new(Parzen::new(kernel).scaling(scaling)));
    assert_eq!((banach.len(), &banach[..1]), (3, &hilbert[..]));
    let density = searched(GridSearch::new(ParzenDensity::new(Rbf::default()).scaling(scaling)));
    assert!(density.len() >= 6 && density.iter().all(|&auc| auc > 0.8), "{density:?}");
}

#[test]
fn a_default_grid_grows_while_the_best_lies_at_an_end() {
    // Only the narrowest kernel of the default grid resolves these stripes.
    let x = Points::from_vec((0..400).map(f64::from).collect(), 1).unwrap();
    let y = Vec::from_iter((0..400).map(|row| row / 14 % 2));
    let search = GridSearch::new(svc()).fix("c");
    let tuned = search.run(&x, &y).unwrap();
    let gammas = &tuned.grid()[0].1;
    assert_eq!(gammas[4..7], [16.0, 64.0, 260.0]);
    let given = search.clone().grid("gamma", gammas.clone()).run(&x, &y).unwrap();
    for (grown, given) in tuned.candidates().iter().zip(given.candidates()) {
        assert_eq!(grown.parameters(), given.parameters());
        assert_eq!(fold_scores(grown.scores()), fold_scores(given.scores()));
    }
    assert!(tuned.best().scores().mean() > 0.7, "{}", tuned.best().scores().mean());
    let short = search.grid("gamma", gammas[..6].to_vec()).run(&x, &y).unwrap();
    assert_eq!(short.candidates().len(), 6);
}

#[test]
fn a_default_grid_stops_growing_where_fits_become_costly() {
    // So wide a kernel follows these waves better with every step of C, and ever more slowly.
    let x =
        Points::from_vec((0..900).map(|cell| f64::from(cell * cell).sin()).collect(), 3).unwrap();
    let y = Vec::from_iter(
        x.iter().map(|x| (3.0 * x.get(0)).sin() + (4.0 * x.get(1) * x.get(2)).cos()),
    );
    // The cache leaves no room for Newton steps, as it does with thousands of free rows.
    let svr = Svr::new(Rbf::with_gamma(0.1)).epsilon(0.01).cache_mb(0.01);
    let tuned = GridSearch::new(svr).fix("epsilon").folds(2).run(&x, &y).unwrap();
    let steps = Vec::from_iter(tuned.candidates().iter().map(|candidate| {
        candidate.scores().folds().iter().flatten().map(|fit| fit.iterations).max().unwrap()
    }));
    assert_eq!(tuned.best_index(), steps.len() - 1);
    assert!((5..7).contains(&steps.len()), "{steps:?}");
    assert_eq!(steps.iter().position(|&steps| steps > 106_000), Some(steps.len() - 1), "{steps:?}");
}

#[test]
fn the_log_loss_is_that_of_fits_with_probabilities() {
    let (x, y) = blobs(90, 3);
    let search = GridSearch::new(svc()).grid("C", [1e-3, 1.0]).folds(2).metric(Metric::LogLoss);
    let tuned = search.fit(&x, &y).unwrap();
    let [poor, good] = [0, 1].map(|at| tuned.candidates()[at].scores().mean());
    assert!(good < poor && tuned.best_index() == 1 && tuned.model().has_probabilities());
    let (training, held_out) = (tuned.folds().training(0), tuned.folds().held_out(0));
    let model = svc().probability(true).fit(&x.select(&training).unwrap(), &pick(&y, &training));
    let probabilities = model.unwrap().probabilities(&x.select(held_out).unwrap()).unwrap();
    let by_hand = log_loss(&pick(&y, held_out), &[0, 1, 2], &probabilities).unwrap();
    assert_near(&fold_scores(tuned.best().scores())[..1], &[by_hand], 1e-9);
}

#[test]
fn labels_judge_a_one_class_model_and_do_not_teach_it() {
    let is_ordinary = Vec::from_iter((0..200).map(|row| row % 20 != 0));
    let place = |row: usize| {
        let radius = if is_ordinary[row] { (row as f64 / 200.0).sqrt() } else { 6.0 };
        [radius * (row as f64).cos(), radius * (row as f64).sin()]
    };
    let x = Points::from_rows(&Vec::from_iter((0..200).map(place))).unwrap();
    let search = GridSearch::new(OneClassSvm::new(Rbf::default())).folds(3);
    for metric in [Metric::BalancedAccuracy, Metric::F1, Metric::AveragePrecision] {
        let tuned = search.clone().metric(metric).fit(&x, &is_ordinary).unwrap();
        assert!(tuned.best().scores().mean() > 0.8, "{metric}: {:?}", tuned.best());
        assert_eq!(tuned.model().scores(&x), tuned.estimator().fit(&x).unwrap().scores(&x));
    }
    assert_refused(search.fit(&x, &[true; 200]), "both ordinary rows and outliers");
    assert_refused(search.metric(Metric::LogLoss).fit(&x, &is_ordinary), "cannot judge");
}
