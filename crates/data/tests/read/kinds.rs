//! What a column holds, and how its cells are read.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use rkbs_kernel::{DateOrder, Decimal};
use rkbs_table::{Column, Kind, Table};

use super::*;

const DAY: f64 = 86_400.0;
/// The start of 31 January 2024.
const JANUARY_31: f64 = 1_706_659_200.0;

/// A table with tabs, which say nothing of the decimal mark. Its first column has these cells.
fn table(name: &str, column: &[impl AsRef<str>]) -> String {
    let rows =
        column.iter().enumerate().map(|(at, it)| format!("{}\t{}\tp\n", it.as_ref(), at % 2));
    format!("{name}\tother\tlabel\n{}", String::from_iter(rows))
}

fn read_column(reader: Reader, column: &[impl AsRef<str>]) -> Result<Dataset> {
    reader.header().delimiter('\t').read(source(&table("c", column)))
}

fn first_cells(data: &Dataset) -> Vec<String> {
    cells(data).iter().map(|row| row.rsplit_once(' ').unwrap().0.into()).collect()
}

fn values(reader: Reader, column: &[impl AsRef<str>]) -> Vec<f64> {
    let data = read_column(reader, column).unwrap();
    assert_eq!((data.points().features(), data.points().levels(0)), (2, None));
    data.points().iter().map(|point| point.to_vec()[0]).collect()
}

/// The kind of a column, unless it is left out.
fn kind(name: &str, column: impl IntoIterator<Item = impl ToString>) -> Option<Kind> {
    let column = Vec::from_iter(column.into_iter().map(|cell| cell.to_string()));
    let data = Reader::new().header().read(source(&table(name, &column))).unwrap();
    (data.points().features() == 2).then(|| data.schema().kind(0))
}

#[test]
fn amounts_are_numbers() {
    for (column, known) in [
        (["$1,234.50", "($12.00)", "-$3"], [1234.5, -12.0, -3.0]),
        (["1.234,5 €", "12,25 €", "3-"], [1234.5, 12.25, -3.0]),
        (["1 234,5", "1\u{a0}000", "−2,5e1"], [1234.5, 1000.0, -25.0]),
        (["CHF 1'234.5", "CHF 7", ".5"], [1234.5, 7.0, 0.5]),
        (["Rs. 12,34,567", "Rs. 1,000", "0"], [1_234_567.0, 1000.0, 0.0]),
        (["10.5%", "-3 %", "(1%)"], [10.5, -3.0, -1.0]),
        (["80 m²", "75.5m²", "1,200 M²"], [80.0, 75.5, 1200.0]),
        (["1.060", "480", "950"], [1060.0, 480.0, 950.0]),
        (["1,061", "480", "950"], [1061.0, 480.0, 950.0]),
        (["1.060", "2.345", "0"], [1.06, 2.345, 0.0]),
        (["1.060", "2.5", "480"], [1.06, 2.5, 480.0]),
        (["-2024.01", "-2023.02", "-2022.03"], [-2024.01, -2023.02, -2022.03]),
    ] {
        assert_eq!(values(Reader::new(), &column), known, "{column:?}");
    }
}

#[test]
fn a_separator_in_doubt_is_named_and_then_kept() {
    for column in [["1,234", "2,345", "12"], ["1.061", "480", "950"], ["1,234", "0,5", "0.5"]] {
        assert_refused(read_column(Reader::new(), &column), &["line 2", "`decimal=comma`"]);
    }
    for (mark, known) in [(Decimal::Point, 7500.0), (Decimal::Comma, 7.5)] {
        let data = read_column(Reader::new().decimal(mark), &["1,234", "12"]).unwrap();
        assert_eq!(values(trained_on(&data), &["7,500"]), [known]);
    }
    let data = read("a;y\n1;480\n2;950\n3;1.060\n").unwrap();
    assert_eq!(data.targets().unwrap(), [480.0, 950.0, 1060.0]);
    assert_eq!(
        trained_on(&data).read(source("a;y\n1;2.125\n")).unwrap().targets().unwrap(),
        [2125.0]
    );
}

#[test]
fn a_label_loses_its_unit_only_if_it_is_a_quantity() {
    let rows = |count| String::from_iter((0..count).map(|at| format!("0.5,${at}.50\n")));
    assert_eq!(spellings(&read(&format!("a,y\n{}", rows(3))).unwrap())[2], "$2.50");
    let data = read(&format!("a,y\n{}", rows(30))).unwrap();
    assert_eq!(data.targets().unwrap()[2], 2.5);
    assert_eq!(trained_on(&data).read(source("a,y\n1,$7\n")).unwrap().targets().unwrap(), [7.0]);
}

#[test]
fn words_among_numbers_are_levels_beside_them() {
    for (column, known) in [
        (["1.50", ">20", "3", "inf"], ["'1.5'", "'>20'", "'3'", "'inf'"]),
        (["500", "2k", "700", "V53"], ["'500'", "'2k'", "'700'", "'V53'"]),
        (["5 kg", "6 kg", "7 kg", "7 lb"], ["'5'", "'6'", "'7'", "'7 lb'"]),
    ] {
        let data = read_column(Reader::new().drop_missing(true), &column).unwrap();
        assert_eq!(
            (data.schema().kind(0), first_cells(&data)),
            (Kind::Number, known.map(String::from).into())
        );
        assert_noted(&data, "words among numbers");
    }
}

#[test]
fn the_words_for_a_gap_can_be_replaced() {
    let column = ["NA", "EU", "", "-", "-999.0", "EU", "NA"];
    let known = ["'NA'", "'EU'", "_", "_", "_", "'EU'", "'NA'"];
    let data = read_column(Reader::new().missing(["-", "-999"]), &column).unwrap();
    assert_eq!(first_cells(&data), known);
    assert_eq!(first_cells(&read_column(trained_on(&data), &column).unwrap()), known);
    let columns = [Column::cells("c", column), Column::numbers("other", [0, 1, 0, 1, 0, 1, 0])];
    assert_eq!(Table::with_missing(columns, ["-", "-999"]).unwrap().points(), data.points());
}

#[test]
fn dates_and_times_are_seconds() {
    let afternoon = JANUARY_31 + 14.5 * 3600.0;
    for (known, spellings) in [
        (JANUARY_31, &["2024-01-31", "2024/1/31", "31/1/24", "01/31/2024", "31.01.2024"][..]),
        (JANUARY_31, &["31-Jan-24", "Wednesday, January 31st, 2024", "31 jan 2024", "20240131"]),
        (JANUARY_31 + DAY, &["2024-02", "Feb 2024"]),
        (afternoon, &["2024-01-31T14:30:00.000Z", "1/31/2024 2:30 PM", "2024-01-31 16:30+02:00"]),
        (afternoon, &["Wed Jan 31 13:30:00 -0100 2024", "2024-01-31 15:30:00+01"]),
        (1800.5, &["00:30:00.5", "12:30:00.5 am"]),
    ] {
        for cell in spellings {
            assert_eq!(values(Reader::new(), &[cell; 10]), [known; 10], "{cell}");
        }
    }
    let mut instants = Column::new("c", None);
    [afternoon, -DAY, 0.25].into_iter().for_each(|it| instants.push_instant(it));
    assert_eq!(
        Table::new([instants]).unwrap().points().as_slice().unwrap(),
        [afternoon, -DAY, 0.25]
    );
}

#[test]
fn the_order_of_day_and_month_is_the_columns_and_then_the_models() {
    let data = read_column(Reader::new(), &["01/02/2024", "31/01/2024", "soon"]).unwrap();
    assert_eq!(first_cells(&data), [&(JANUARY_31 + DAY).to_string(), &JANUARY_31.to_string(), "_"]);
    assert_noted(&data, "such as \"soon\"");
    assert_eq!(values(trained_on(&data), &["01/02/2024"]), [JANUARY_31 + DAY]);
    assert_refused(read_column(trained_on(&data), &["01/31/2024"]), &["not day first"]);
    for column in [["01/02/2024", "03/04/2024"], ["31/01/2024", "01/31/2024"], ["24-01-31"; 2]] {
        assert_refused(read_column(Reader::new(), &column), &["`date_order`"]);
    }
    assert_eq!(values(Reader::new().date_order(DateOrder::Ymd), &["24-01-31"]), [JANUARY_31]);
}

#[test]
fn text_is_told_from_categories_and_ids() {
    let rows = || 0..120;
    let word = |at: usize| ["soft", "warm", "tight", "short", "plain", "loose", "thin"][at % 7];
    let review = |at| format!("{} and {} but {}", word(at), word(at / 7), word(at / 49));
    let chinese = |at: usize| format!("这件衣服很{}", char::from_u32(0x597d + at as u32).unwrap());
    assert_eq!(kind("c", rows().map(review)), Some(Kind::Text));
    assert_eq!(kind("c", rows().map(chinese)), Some(Kind::Text));
    assert_eq!(kind("c", rows().map(|at| review(at % 9))), Some(Kind::Category));
    for levels in [["1Story", "2Story"], ["08:00-10:00", "10:00-12:00"], ["1.2.10", "1.3.11"]] {
        assert_eq!(kind("c", rows().map(|at| levels[at % 2])), Some(Kind::Category));
    }
    assert_eq!(kind("c", rows().map(|at| format!("ann.lee{at}@mail.example.org"))), None);
}

#[test]
fn numeric_ids_are_left_out_but_codes_and_sorted_quantities_stay() {
    let scattered = || (0..60).map(|at| 1000 + at * 37 % 101);
    for name in ["id", "PassengerId", "Invoice No", "patient_nbr"] {
        assert_eq!(kind(name, scattered()), None, "{name}");
    }
    assert_eq!(kind("instant", 1..60), None);
    for kept in [
        kind("discharge_disposition_id", (0..60).map(|at| at % 9)),
        kind("LIPID", scattered()),
        kind("built", 1950..2010),
        kind("day", 1..60),
        kind("week_number", 1..53),
    ] {
        assert_eq!(kept, Some(Kind::Number));
    }
}

#[test]
fn letter_case_counts_only_in_short_codes() {
    let levels = |column: &[&str]| {
        read_column(Reader::new(), &column.repeat(3)).unwrap().points().levels(0).unwrap().to_vec()
    };
    assert_eq!(levels(&["Plus", "plus", " plus ", "BASIC"]), ["plus", "BASIC"]);
    assert_eq!(levels(&["m", "M", "M", "M", "M", "M", "F"]), ["M", "F"]);
    assert_eq!(levels(&["AA", "Aa", "aa"]), ["AA", "Aa", "aa"]);
}

fn grouped(whole: u64, mark: &str) -> String {
    match whole / 1000 {
        0 => whole.to_string(),
        thousands => format!("{}{mark}{:03}", grouped(thousands, mark), whole % 1000),
    }
}

/// The days since 1970, by counting them.
fn days(year: u32, month: u32, day: u32) -> f64 {
    let leap = |year: u32| u32::from(year.is_multiple_of(4));
    let months = [31, 28 + leap(year), 31, 30, 31, 30, 31, 31, 30, 31, 30];
    let years: u32 = (1970..year).map(|year| 365 + leap(year)).sum();
    (years + months[..month as usize - 1].iter().sum::<u32>() + day - 1).into()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn amounts_read_back_in_any_style(
        cents in vec(-99_999_999_999_i64..99_999_999_999, 3..9),
        marks in select(&[(",", "."), (".", ","), (" ", ","), ("'", "."), ("", ",")][..]),
        unit in select(&[("", ""), ("$", ""), ("", " €"), ("EUR ", ""), ("", "%"), ("", " kg")][..]),
        minus in select(&[("-", ""), ("−", ""), ("(", ")"), ("", "-")][..]),
    ) {
        let spell = |&cents: &i64| {
            let (size, sign) = (cents.unsigned_abs(), if cents < 0 { minus } else { ("", "") });
            let digits = format!("{}{}{:02}", grouped(size / 100, marks.0), marks.1, size % 100);
            [sign.0, unit.0, &digits, unit.1, sign.1].concat()
        };
        let known = Vec::from_iter(cents.iter().map(|&cents| cents as f64 / 100.0));
        prop_assert_eq!(values(Reader::new(), &Vec::from_iter(cents.iter().map(spell))), known);
    }

    #[test]
    fn dates_read_back_in_any_order(
        mut dates in vec((1970..2100_u32, 1..=12_u32, 1..=28_u32, 0..1440_u32), 1..9),
        order in select(&[[0, 1, 2], [2, 1, 0], [1, 2, 0]][..]),
        mark in select(&["-", "/"][..]),
    ) {
        dates.push((2000, 2, 29, 0));
        let spell = |&(year, month, day, minute): &(u32, u32, u32, u32)| {
            let parts = order.map(|at| [year, month, day][at].to_string());
            format!("{} {}:{:02}", parts.join(mark), minute / 60, minute % 60)
        };
        let seconds = dates.iter().map(|it| DAY * days(it.0, it.1, it.2) + f64::from(60 * it.3));
        let column = Vec::from_iter(dates.iter().map(spell));
        prop_assert_eq!(values(Reader::new(), &column), Vec::from_iter(seconds));
    }

    #[test]
    fn any_cells_give_finite_values_or_name_a_choice(
        column in vec(vec(select(&[
            "1", "20", "345", "2024", "9e99", "-", "−", "+", ".", ",", ":", "/", " ", "(", ")", "$",
            "%", "é", "İ", "T", "Jan", "pm",
        ][..]), 0..9), 1..6),
    ) {
        let filler = Column::numbers("other", vec![1; column.len()]);
        match Table::new([Column::cells("c", column.iter().map(|it| it.concat())), filler]) {
            Ok(table) => prop_assert!(table.points().iter().all(|it| !it.to_vec()[0].is_infinite())),
            Err(error) => prop_assert!(error.to_string().contains("write the"), "{error}"),
        }
    }
}
