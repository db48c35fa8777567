//! The features of dates, free text and words among numbers.

use rkbs_kernel::kernels::{Linear, Rbf};
use rkbs_kernel::space::AnySpace;
use rkbs_kernel::{Kind, Levels, Schema};
use rkbs_solver::explain::{ColumnValues, Explainer};
use rkbs_solver::notes::Novelties;
use rkbs_solver::two_sample::TwoSampleTest;
use rkbs_solver::{BanachSvr, Encoder, Model, Regressor, Scaler, Scaling, Svr};
use serde_json::{Value, json};

use super::*;

const DAY: f64 = 86_400.0;
/// The first of January 2024.
const MONDAY: f64 = 19_723.0 * DAY;

type Cells = (Kind, Vec<f64>, Option<Vec<String>>);

fn measures(kind: Kind, values: impl IntoIterator<Item = f64>) -> Cells {
    (kind, values.into_iter().collect(), None)
}

fn spelled(kind: Kind, cells: impl IntoIterator<Item = impl AsRef<str>>) -> Cells {
    let mut levels = Levels::default();
    let code = |cell: &str| if cell.is_empty() { f64::NAN } else { levels.code(cell).into() };
    let cells = Vec::from_iter(cells);
    let codes = cells.iter().map(AsRef::as_ref).map(code).collect();
    (kind, codes, Some(levels.into_names()))
}

/// A table whose kinds do not depend on the rules that find them.
fn table(columns: &[Cells]) -> Points {
    let rows = 0..columns[0].1.len();
    let values = rows.flat_map(|row| columns.iter().map(move |column| column.1[row])).collect();
    let mut schema = Schema::default();
    schema.readings = columns.iter().map(|column| column.0.into()).collect();
    let levels = columns.iter().map(|column| column.2.clone()).collect();
    Points::from_cells(values, levels).unwrap().described(schema)
}

fn names(column: Cells) -> Vec<String> {
    Encoder::fit(&table(&[column])).feature_names(&["c".into()])
}

/// The features of later cells, one row after another.
fn encoded(training: Cells, later: Cells) -> Vec<f64> {
    let features = Encoder::fit(&table(&[training])).transform(&table(&[later])).unwrap();
    features.iter().flat_map(|row| row.to_vec()).collect()
}

fn notes(model: &Regressor, later: &[Cells]) -> Vec<String> {
    let (model, mut novelties) = (Model::<u8>::from(model.clone()), Novelties::default());
    novelties.add(&model, &table(later));
    novelties.notes(&model).iter().map(ToString::to_string).collect()
}

#[test]
fn a_date_has_only_the_cycles_that_vary() {
    let cycles = |step: f64| {
        let names = names(measures(Kind::Date, (0..9).map(|at| MONDAY + f64::from(at) * step)));
        let cycles = names.iter().filter_map(|name| name.strip_suffix(" (sine)"));
        Vec::from_iter(cycles.map(|name| name.rsplit(' ').next().unwrap())).join(" ")
    };
    assert_eq!(cycles(3600.0), "day");
    assert_eq!(cycles(DAY), "year week");
    assert_eq!(cycles(7.0 * DAY), "year");
    assert_eq!(cycles(1.5 * DAY), "year week day");
    let new_years = names(measures(Kind::Date, [0.0, 366.0, 731.0].map(|day| MONDAY + day * DAY)));
    assert_eq!(new_years[..2], ["c: years from 2025-01-01", "c: day of week (sine)"]);
}

#[test]
fn a_time_lies_on_the_clock_and_a_gap_at_its_centre() {
    let hours = |hours: &[f64]| measures(Kind::Date, hours.iter().map(|hour| hour * 3600.0));
    let found = encoded(hours(&[0.0, 6.0, 12.0, f64::NAN]), hours(&[0.0, 6.0, -6.0, f64::NAN]));
    let quarter = 0.25 / 365.2425;
    let expected = [
        [-quarter, 0.0, 0.0, 1.0],
        [0.0, 0.0, 1.0, 0.0],
        [-2.0 * quarter, 0.0, -1.0, 0.0],
        [0.0, 1.0, 0.0, 0.0],
    ];
    assert_close(&found, expected.as_flattened(), 1e-12);
}

#[test]
fn two_samples_of_dates_differ_by_their_weekday() {
    let weekly = |first: f64| {
        table(&[measures(Kind::Date, (0..30).map(|week| first + 7.0 * DAY * f64::from(week)))])
    };
    let test = TwoSampleTest::combined().kernel(Rbf::default());
    assert!(test.run(&weekly(MONDAY), &weekly(MONDAY + 3.0 * DAY)).unwrap().reject());
}

#[test]
fn text_is_weighed_by_its_words_and_pairs() {
    let training = || spelled(Kind::Text, ["Too slow!", "too  SLOW, alas", "too dear", "fine"]);
    assert_eq!(names(training()), ["c: slow", "c: too", "c: too slow", "c: (no known word)"]);
    let found = encoded(training(), spelled(Kind::Text, ["slow, slow too", "new", ""]));
    let (slow, too) = ((1.0 + 2_f64.ln()).powi(2), 1.0 + (4.0_f64 / 3.0).ln());
    let norm = slow.hypot(too);
    let none = [0.0, 0.0, 0.0, 1.0];
    assert_close(&found, [[slow / norm, too / norm, 0.0, 0.0], none, none].as_flattened(), 1e-12);
}

#[test]
fn text_needs_no_spaces_and_its_forms_are_one() {
    let found = names(spelled(Kind::Text, ["质量很好cafe\u{301}", "很好用 ＣＡＦÉ"]));
    assert_eq!(found[..4], ["c: café", "c: 好", "c: 很", "c: 很 好"]);
}

#[test]
fn a_vocabulary_is_bounded_sparse_and_unscaled() {
    let cell = |row: usize| String::from_iter((0..11).map(|at| format!("w{}x{at} ", row / 2)));
    let x = table(&[spelled(Kind::Text, (0..2000).map(cell))]);
    let features = Scaler::fit(Scaling::Standard, &x).unwrap().transform(&x).unwrap();
    assert!(features.is_sparse());
    assert_eq!(features.features(), 20_001);
    assert!(features.iter().all(|row| (row.squared_norm() - 1.0).abs() < 1e-12));
}

#[test]
fn words_among_numbers_are_levels_beside_them() {
    let training = || spelled(Kind::Number, ["1", ">20", "3", "", "8", "inf"]);
    assert_eq!(names(training()), ["c", "c=(missing)", "c=>20", "c=inf"]);
    let found = encoded(training(), spelled(Kind::Number, ["7.5", "INF", "1,234"]));
    assert_eq!(found, [[7.5, 0., 0., 0.], [3., 0., 0., 1.], [3., 1., 0., 0.]].as_flattened());
    assert_eq!(encoded(training(), measures(Kind::Number, [0.0])), [0.0; 4]);
}

#[test]
fn a_level_is_found_in_any_case_unless_training_told_two_apart() {
    let training = spelled(Kind::Category, ["MB", "Mb", "été"]);
    let found = encoded(training, spelled(Kind::Category, [" ÉTÉ ", "Mb", "mb"]));
    assert_eq!(found, [[0., 0., 1.], [0., 1., 0.], [0., 0., 0.]].as_flattened());
    let of_format_2 = json!([{"category": {"levels": ["plus"], "pooled": false}}]);
    let encoder: Encoder = serde_json::from_value(of_format_2).unwrap();
    let later = table(&[spelled(Kind::Category, ["Plus"])]);
    assert_eq!(encoder.transform(&later).unwrap().non_zeros(), 0);
}

/// A date, a remark and a size with words, which all add to the target.
fn sales(rows: std::ops::Range<usize>) -> (Points, Vec<f64>) {
    let day = |row: usize| (row * 37 % 101) as f64;
    let size = |row: usize| row * 11 % 7;
    let remark = |row: usize| {
        let verdict = ["poor", "good"][row % 2];
        format!("item{} was {verdict} on day{}", row % 13, row % 17)
    };
    let written = |row| if size(row) == 6 { "huge".into() } else { size(row).to_string() };
    let x = table(&[
        measures(Kind::Date, rows.clone().map(|row| MONDAY + 7.0 * DAY * day(row))),
        spelled(Kind::Text, rows.clone().map(remark)),
        spelled(Kind::Number, rows.clone().map(written)),
    ]);
    (x, rows.map(|row| day(row) / 50.0 + (row % 2) as f64 + size(row) as f64 / 3.0).collect())
}

#[test]
fn neither_text_nor_the_other_columns_are_drowned() {
    let ((x, y), (later, truth)) = (sales(0..120), sales(120..180));
    let rbf = Svr::new(Rbf::default()).c(10.0).fit(&x, &y).unwrap();
    for model in [rbf, BanachSvr::new(AnySpace::table()).fit(&x, &y).unwrap()] {
        let found = Explainer::new().repeats(2).regressor(&model, &later, Some(&truth)).unwrap();
        assert!(found.score > 0.9, "{}", found.score);
        assert!(found.columns.iter().all(|column| column.importance > 0.2), "{found:?}");
        let values = |at| {
            let column = found.columns.iter().find(|column| column.column == at).unwrap();
            column.effect.clone().map(|effect| effect.values)
        };
        let is_dated = |dates: &[String]| dates.is_sorted() && dates[0].starts_with("2024-0");
        assert!(matches!(values(0), Some(ColumnValues::Levels(dates)) if is_dated(&dates)));
        assert_eq!(values(1), None);
        assert_eq!(values(2), Some(ColumnValues::Numbers((0..6).map(f64::from).collect())));
    }
}

#[test]
fn far_rows_and_new_words_are_noted() {
    let (x, y) = sales(0..101);
    let model = Svr::new(Linear).fit(&x, &y).unwrap();
    let later = |week: f64, size: &str| {
        let date = measures(Kind::Date, [MONDAY + 7.0 * DAY * week]);
        notes(&model, &[date, spelled(Kind::Text, ["new"]), spelled(Kind::Number, [size])])
    };
    assert!(later(105.0, "HUGE").is_empty());
    let [word, far] = later(120.0, "tiny").try_into().unwrap();
    assert!(word.contains("a word that training never saw, such as \"tiny\""), "{word}");
    assert!(far.contains("(2024-01-01 to 2025-12-01; 1 row, as far as 2026-04-20)"), "{far}");

    let x = table(&[measures(Kind::Number, [0.0, 10.0])]);
    let model = Svr::new(Linear).fit(&x, &[0.0, 1.0]).unwrap();
    let among_many = |value| [measures(Kind::Number, [5.0; 20].into_iter().chain([value]))];
    assert_eq!([13.0, -11.0].map(|value| notes(&model, &among_many(value)).len()), [0, 1]);
}

#[test]
fn a_damaged_encoder_is_refused() {
    let (x, y) = sales(0..30);
    let model = Svr::new(Linear).fit(&x, &y).unwrap();
    let saved = model.to_json().unwrap();
    assert_eq!(<Regressor>::from_json(&saved).unwrap().predict(&x), model.predict(&x));
    for (place, value) in [
        ("scaler/encoder/0/date/cycles", json!(["year", "year"])),
        ("scaler/encoder/0/date/instant/range", json!([1, 0])),
        ("scaler/encoder/1/text/counts", json!([])),
        ("scaler/encoder/1/text/counts/0", json!(0)),
        ("scaler/encoder/1/text/terms/0", json!("zzz")),
        ("scaler/encoder/1/text/length", json!(0)),
        ("scaler/encoder/2/number/words/levels", json!([])),
        ("schema/readings/0/kind", json!("text")),
    ] {
        let mut damaged: Value = serde_json::from_str(&saved).unwrap();
        *damaged.pointer_mut(&format!("/model/{place}")).unwrap() = value;
        assert_refused(<Regressor>::from_json(damaged.to_string()), "columns");
    }
}
