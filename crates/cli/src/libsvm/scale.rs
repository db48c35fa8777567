//! `rkbs-svm-scale`.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::ExitCode;

use rkbs::Result;
use rkbs_kernel::ensure;
use rkbs_libsvm::{Range, Ranges};

use super::arguments::Arguments;
use super::data::{Data, is_empty};
use super::results::{exact, short};
use crate::console::{self, Output, Paths};
use crate::model::read_whole;

const USAGE: &str = "\
Usage: rkbs-svm-scale [OPTIONS] DATA

Maps the range of each feature onto fixed limits, and prints the scaled data.

  -l LOWER        The lower limit [default: -1]
  -u UPPER        The upper limit [default: 1]
  -y LOWER UPPER  Scale the labels too, to these limits
  -s FILE         Save the ranges and limits
  -r FILE         Use saved ranges and limits, as test data must
";

/// Runs the program.
pub fn main() -> ExitCode {
    Arguments::run(USAGE, scale)
}

fn scale(mut arguments: Arguments) -> Result<()> {
    let (mut limits, mut target_limits, mut save, mut restore) = ([-1.0, 1.0], None, None, None);
    while let Some(flag) = arguments.flag() {
        match flag.as_str() {
            "-l" => limits[0] = arguments.number()?,
            "-u" => limits[1] = arguments.number()?,
            "-y" => target_limits = Some([arguments.number()?, arguments.number()?]),
            "-s" => save = Some(arguments.path()?),
            "-r" => restore = Some(arguments.path()?),
            _ => return Err(arguments.unknown()),
        }
    }
    ensure!(save.is_none() || restore.is_none(), Parameter, "-s and -r cannot be used together");
    let files = arguments.files(1..=1)?;
    let save = Paths::reading(files.iter().chain(&restore))?.optional(save.as_deref())?;
    let restored = restore.map(|path| read_whole(&path, Ranges::from_text)).transpose()?;
    let data = if is_empty(&files[0])? { Data::none()? } else { Data::read(&files[0])? };
    let mut ranges = Ranges::fit(&data.points, data.base(), limits, &data.labels, target_limits)?;
    if let Some(restored) = restored {
        warn_of_dropped(&ranges.features, &restored.features);
        ranges = Ranges { target: restored.target.or(ranges.target), ..restored };
    }
    if let Some(file) = save {
        file.write(|out| write_ranges(&ranges, out))?;
    }
    let (before, after) =
        (data.points.non_zeros(), Output::stdout().write(|out| write_rows(&data, &ranges, out))?);
    if after > 2 * before {
        console::warn(format_args!("the non-zero values grew from {before} to {after}"));
        console::hint("-l 0 keeps data sparse that has no negative values");
    }
    Ok(())
}

fn warn_of_dropped(varying: &BTreeMap<usize, Range>, known: &BTreeMap<usize, Range>) {
    let mut dropped = varying.keys().filter(|index| !known.contains_key(index));
    if let Some(first) = dropped.next() {
        let count = 1 + dropped.count();
        console::warn(format_args!(
            "features that the range file lacks are left out: {count} in all, the first with index {first}"
        ));
    }
}

fn write_ranges(ranges: &Ranges, out: &mut dyn Write) -> Result<()> {
    let both = |[least, most]: Range| format!("{} {}", exact(least), exact(most));
    if let Some((limits, range)) = ranges.target {
        writeln!(out, "y\n{}\n{}", both(limits), both(range))?;
    }
    writeln!(out, "x\n{}", both(ranges.limits))?;
    Ok(ranges
        .features
        .iter()
        .try_for_each(|(index, &range)| writeln!(out, "{index} {}", both(range)))?)
}

/// Returns how many values it wrote.
fn write_rows(data: &Data, ranges: &Ranges, out: &mut dyn Write) -> Result<usize> {
    let (scale_row, mut count) = (ranges.row_scaler(data.base()), 0);
    for (row, &label) in data.points.rows().zip(&data.labels) {
        write!(out, "{} ", exact(ranges.scale_target(label)?))?;
        let entries = scale_row(row)?;
        entries.iter().try_for_each(|&(index, value)| write!(out, "{index}:{} ", short(value)))?;
        writeln!(out)?;
        count += entries.len();
    }
    Ok(count)
}
