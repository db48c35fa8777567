use linfa::prelude::*;
use linfa_svm::Svm;
use ndarray_016::{Array1, Array2, ArrayView1, Ix1, array};
use rkbs::ToPoints;
use rkbs::data::Generator;
use rkbs::kernel::{Linear, Rbf};
use rkbs::linfa::{
    BanachParzen, BanachSvc, NuSvc, NuSvr, OneClassSvm, Parzen, ParzenDensity, Svc, Svr,
};
use rkbs::space::AnySpace;

type Outcome = std::result::Result<(), Box<dyn std::error::Error>>;

/// linfa-svm's `gaussian_kernel` takes 2 sigma².
const EPS: f64 = 2.0;

fn rbf() -> Rbf {
    Rbf::with_sigma(1.0)
}

fn dataset(generator: Generator) -> Dataset<f64, bool, Ix1> {
    let (x, y) = generator.generate().unwrap();
    let records = Array2::from_shape_vec((x.len(), 2), x.as_slice().unwrap().to_vec()).unwrap();
    Dataset::new(records, y.iter().map(|&label| label > 0).collect())
}

fn largest_difference(a: impl IntoIterator<Item = f64>, b: impl IntoIterator<Item = f64>) -> f64 {
    a.into_iter().zip(b).fold(0.0, |most, (a, b)| most.max((a - b).abs()))
}

fn scores(model: &Svm<f64, bool>, records: &Array2<f64>) -> Vec<f64> {
    records.outer_iter().map(|record| model.weighted_sum(&record) - model.rho).collect()
}

fn accuracy(predicted: &Array1<bool>, truth: &ArrayView1<bool>) -> linfa::error::Result<f32> {
    Ok(predicted.confusion_matrix(truth)?.accuracy())
}

#[test]
fn linfa_svm_agrees_on_the_erratic_data_and_the_rings() -> Outcome {
    for generator in [Generator::erratic(), Generator::rings()] {
        let (train, test) = (dataset(generator.clone()), dataset(generator.seed(1000)));
        let theirs = Svm::<_, bool>::params().gaussian_kernel(EPS).fit(&train)?;
        let ours = Svc::new(rbf()).tolerance(1e-7).fit(&train)?;
        assert_eq!(ours.predict(&test), theirs.predict(&test));
        assert_eq!(ours.nsupport(), theirs.nsupport());
        let our_scores = ours.inner().scores(&test.records.to_points()?)?;
        let difference = largest_difference(our_scores, scores(&theirs, &test.records));
        assert!(difference < 1e-4, "{difference}");
    }
    Ok(())
}

#[test]
fn linfa_svm_agrees_on_the_linear_kernel_with_class_weights() -> Outcome {
    let train = dataset(Generator::moons().rows(200));
    let theirs = Svm::<_, bool>::params().pos_neg_weights(6.0, 2.0).fit(&train)?;
    let ours = Svc::new(Linear).c(2.0).class_weight(true, 3.0).tolerance(1e-7).fit(&train)?;
    let our_scores = ours.inner().scores(&train.records.to_points()?)?;
    assert!(largest_difference(our_scores, scores(&theirs, &train.records)) < 1e-4);
    Ok(())
}

#[test]
fn linfa_svm_agrees_on_regression_and_outliers() -> Outcome {
    let records = dataset(Generator::moons().rows(200)).records;
    let targets: Array1<f64> = records.outer_iter().map(|x| (3.0 * x[0]).sin() + x[1]).collect();
    let train = Dataset::new(records.clone(), targets);
    let theirs = Svm::<_, f64>::params().gaussian_kernel(EPS).c_svr(5.0, Some(0.2)).fit(&train)?;
    let ours = Svr::new(rbf()).c(5.0).epsilon(0.2).tolerance(1e-7).fit(&train)?;
    assert!(largest_difference(ours.predict(&train), theirs.predict(&train)) < 1e-4);

    let single = Dataset::new(records.mapv(|x| x as f32), train.targets.mapv(|y| y as f32));
    let predicted: Array1<f32> = NuSvr::new(rbf()).c(100.0).fit(&single)?.predict(&single);
    assert!(predicted.r2(&single)? > 0.99);

    let (train, test) = (Dataset::from(records), dataset(Generator::moons().noise(0.5).seed(1)));
    let theirs = Svm::<_, Pr>::params().gaussian_kernel(EPS).nu_weight(0.2).fit(&train)?;
    let ours = OneClassSvm::new(rbf()).nu(0.2).tolerance(1e-7).fit(&train)?;
    assert_eq!(ours.predict(&test), theirs.predict(&test));
    Ok(())
}

#[test]
fn cross_validation_takes_every_classifier() -> Outcome {
    let mut data = dataset(Generator::circles().rows(100));
    let theirs = [Svm::<_, bool>::params().gaussian_kernel(EPS)];
    let expected = data.cross_validate_single(5, &theirs, accuracy)?;
    assert_eq!(data.cross_validate_single(5, &[Svc::new(rbf())], accuracy)?, expected);
    let (narrow, space) = (Rbf::with_sigma(0.3), "rbf:sigma=0.5,p=1.5".parse::<AnySpace>()?);
    let others = [
        data.cross_validate_single(2, &[NuSvc::new(rbf()).nu(0.2)], accuracy)?,
        data.cross_validate_single(2, &[Parzen::new(narrow)], accuracy)?,
        data.cross_validate_single(2, &[ParzenDensity::new(narrow)], accuracy)?,
        data.cross_validate_single(2, &[BanachSvc::new(space.clone())], accuracy)?,
        data.cross_validate_single(2, &[BanachParzen::new(space)], accuracy)?,
    ];
    assert!(others.iter().all(|accuracy| accuracy[0] > 0.75), "{others:?}");
    Ok(())
}

#[test]
fn probabilities_are_those_of_true() -> Outcome {
    let train = dataset(Generator::circles().rows(100));
    let predicted = Svc::new(rbf()).with_pr().fit(&train)?.predict(&train);
    assert_eq!(predicted.mapv(|probability| *probability > 0.5), train.targets);
    assert!(predicted.log_loss(train.targets.as_slice().unwrap())? < 0.1);
    Ok(())
}

#[test]
fn many_classes_row_weights_and_single_records() -> Outcome {
    let train = Dataset::new(array![[0.0f32], [1.0], [2.0]], array!["low", "middle", "high"]);
    let model = Svc::new(Linear).fit(&train)?;
    assert_eq!(model.predict(&train), train.targets);
    assert_eq!(model.predict(array![1.1]), "middle");
    let model = Svc::new(Linear).fit(&train.with_weights(array![1.0, 0.0, 1.0]))?;
    assert_eq!(model.inner().classes(), ["high", "low"]);
    Ok(())
}

#[test]
fn bad_input_names_its_cause() -> Outcome {
    let train = dataset(Generator::circles().rows(20));
    let error = Svc::new(rbf()).c(-1.0).fit(&train).unwrap_err();
    assert!(error.to_string().contains("-1"), "{error}");
    let error = Svc::new(rbf()).fit(&train)?.try_predict(&array![[1.0, 2.0, 3.0]]).unwrap_err();
    assert!(error.to_string().contains("3 features"), "{error}");
    Ok(())
}
