//! Random data in random forms reads back exactly, and random damage is never fatal.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use rkbs_data::Writer;

use super::*;

fn value() -> impl Strategy<Value = f64> {
    use proptest::num::f64::{NEGATIVE, NORMAL, POSITIVE, SUBNORMAL};
    prop_oneof![
        3 => Just(0.0),
        1 => (-9999..9999).prop_map(|whole| f64::from(whole) / 100.0),
        1 => (2..9999).prop_map(f64::from),
        1 => POSITIVE | NEGATIVE | NORMAL | SUBNORMAL,
    ]
}

fn rows() -> impl Strategy<Value = Vec<(Vec<f64>, &'static str)>> {
    let label = || select(&["+1", "-1", "2.0", "oak", "érable", "樫"][..]);
    (1..7usize).prop_flat_map(move |width| vec((vec(value(), width), label()), 1..12))
}

fn line_end() -> impl Strategy<Value = &'static str> {
    select(&["\n", "\r\n", "\r", " \n", "\n\n"][..])
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn svmlight_reads_back(
        rows in rows(),
        base in 0..2usize,
        reversed: bool,
        gap in select(&[" ", "\t", "  "][..]),
        extra in select(&["", " qid:4", " # 7:1, no"][..]),
        end in line_end(),
    ) {
        let mut text = String::new();
        for (at, (values, label)) in rows.iter().enumerate() {
            // The last row spells out its zeros, which settles base and width.
            let pairs = (base..).zip(values).filter(|pair| *pair.1 != 0.0 || at + 1 == rows.len());
            let mut pairs: Vec<_> = pairs.map(|(index, x)| format!("{gap}{index}:{x:?}")).collect();
            if reversed {
                pairs.reverse();
            }
            text += &format!("{label}{}{extra}{end}", pairs.concat());
        }
        let (values, labels): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        let data = read(&text).unwrap();
        assert_data(&data, &values, &labels);
        prop_assert_eq!(data.points().is_sparse(), !data.points().is_mostly_filled());
    }

    #[test]
    fn tables_read_back(
        rows in rows(),
        (delimiter, mark) in select(&[(",", "."), (", ", "."), (";", ","), (";", "."), ("\t", "."), ("  ", ".")][..]),
        heading in 0..3,
        quote in select(&["", "\""][..]),
        end in line_end(),
    ) {
        let line = |cells: Vec<String>| {
            cells.iter().map(|cell| format!("{quote}{cell}{quote}")).collect::<Vec<_>>().join(delimiter) + end
        };
        let mut text = if heading == 2 { format!("Survey{end}") } else { String::new() };
        if heading > 0 {
            text += &line((0..=rows[0].0.len()).map(|column| format!("c{column}")).collect());
        }
        for (values, label) in &rows {
            let cells = values.iter().map(|value| format!("{value:?}").replace('.', mark));
            text += &line(cells.chain([label.replace('.', mark)]).collect());
        }
        let (values, labels): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        // A first row whose word stands above numbers could be a header.
        let is_doubtful = heading == 0 && labels[0].parse::<f64>().is_err();
        let reader = if is_doubtful { Reader::new().no_header() } else { Reader::new() };
        assert_data(&reader.read(source(&text)).unwrap(), &values, &labels);
    }

    #[test]
    fn written_files_read_back(rows in rows()) {
        let (values, labels): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        let writer = Writer::new(&Points::from_rows(&values).unwrap()).labels(&labels);
        let (mut csv, mut svmlight) = (Vec::new(), Vec::new());
        writer.csv(&mut csv).unwrap();
        writer.svmlight(&mut svmlight).unwrap();
        let table = read(&csv).unwrap();
        assert_data(&table, &values, &labels);
        assert_data(&trained_on(&table).read(source(&svmlight)).unwrap(), &values, &labels);
    }

    #[test]
    fn any_text_gives_data_or_a_harmless_message(
        pieces in vec(select(&["1", "0", "2.5", "a", "é", "?", ":", " ", " ", ",", ",", ";", "\t", "\n", "\n", "\r", "\"", "#", "-", "\u{1b}", " 1:1", " 0:2"][..]), 0..24),
        drop_missing: bool,
    ) {
        match Reader::new().drop_missing(drop_missing).read(source(&pieces.concat())) {
            Ok(data) => prop_assert!(data.labels().is_none_or(|l| l.len() == data.points().len())),
            Err(error) => {
                let message = error.to_string();
                prop_assert!(message.starts_with("input: ") && !message.contains(char::is_control));
            }
        }
    }
}
