//! Any bytes, as a model file and as a range file of LIBSVM.

#![no_main]

use rkbs_data::Label;
use rkbs_fuzz::models::{check_model, queries};
use rkbs_libsvm::{LibsvmModel, Ranges};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [x, _] = queries(4);
    if let Ok(ranges) = Ranges::from_text(input) {
        let rows = x.rows().flat_map(ranges.row_scaler(1));
        assert!(rows.flatten().all(|(_, value)| value.is_finite()));
    }
    match LibsvmModel::from_text(input) {
        Err(error) => assert!(!error.to_string().contains(char::is_control), "{error:?}"),
        Ok(file) => {
            let mut text = Vec::new();
            file.write(&mut text).unwrap();
            assert_eq!(LibsvmModel::from_text(text).unwrap().labels(), file.labels());
            assert!(file.predict(&x).iter().all(|values| values.len() == x.len()));
            let _ = file.predict_with_probabilities(&x);
            file.to_model(|label| Label::new(&label.to_string())).iter().for_each(check_model);
        }
    }
});
