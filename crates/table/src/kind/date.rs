//! Dates and times, as seconds since 1970 or since midnight.

use jiff::civil::{Date, Time};
use jiff::fmt::strtime::BrokenDownTime;
use rkbs_kernel::{DateOrder, Setting, error};

use super::cells::{Cells, Stray, Word, prevail};
use crate::text::{is_digits, quoted};

const ORDERS: [DateOrder; 3] = [DateOrder::Dmy, DateOrder::Mdy, DateOrder::Ymd];
const LONGEST_DATE: usize = 64;
/// A year of two digits is in the 1900s from here on, as in POSIX.
const CENTURY_PIVOT: i16 = 69;
/// Numbers such as 20240131 are dates in these years, and if there are too many for chance.
const COMPACT_YEARS: std::ops::Range<i16> = 1900..2100;
const LEAST_COMPACT_DATES: usize = 10;

/// A cell's seconds in each of the [`ORDERS`].
type Instants = [Option<f64>; 3];

/// A column's words as dates.
pub(crate) struct Dates(Vec<Instants>);

impl Dates {
    pub fn new(cells: &Cells<'_>) -> Self {
        Self(cells.words.iter().map(|word| parse(word.text).unwrap_or_default()).collect())
    }

    /// The words that are no dates in any order.
    pub fn others<'a>(&self, cells: &'a Cells<'_>) -> impl Iterator<Item = &'a Word<'a>> {
        cells.words.iter().zip(&self.0).filter(|it| *it.1 == [None; 3]).map(|it| it.0)
    }

    /// Whether the column is one of dates, whatever else it has too.
    pub fn prevail(&self, cells: &Cells<'_>) -> bool {
        let (filled, others) = (cells.filled(), self.others(cells).count());
        let numbers = cells.parsed().count();
        let rest = numbers + self.others(cells).map(|word| word.cells).sum::<usize>();
        let is_compact = |word: &Word<'_>| is_digits(word.text);
        if cells.words.iter().all(is_compact) {
            return filled >= LEAST_COMPACT_DATES
                && others == 0
                && cells.parsed().all(|number| compact(number).is_some());
        }
        prevail(self.0.len() - others, others + numbers, filled - rest, filled)
    }

    /// The order that all cells fit, if it matters. It must be the `known` one, if any is.
    pub fn order(
        &self,
        cells: &Cells<'_>,
        known: Option<DateOrder>,
    ) -> Result<Option<DateOrder>, Stray> {
        let open = cells.words.iter().zip(&self.0).filter(|it| *it.1 != [it.1[0]; 3]);
        let fitting =
            |order: &DateOrder| open.clone().filter(|it| at(it.1, *order).is_some()).count();
        let likeliest = ORDERS.into_iter().rev().max_by_key(fitting);
        let best = known.or(likeliest).expect("there are orders");
        let stray = |word: &Word<'_>, trouble: String| {
            let hint = ("name the order with ", Setting::DateOrder, ": dmy, mdy or ymd");
            let fault = error!(Data, "{} {trouble}", quoted(word.text)).hint(hint);
            Stray { row: word.row, fault: fault.hint("write the dates as in 2024-01-31") }
        };
        if let Some((word, _)) = open.clone().find(|it| at(it.1, best).is_none()) {
            return Err(stray(word, format!("is not {}, as the column's dates are", named(best))));
        }
        // With slashes the year is last, unless it cannot be.
        let has_slashes = open.clone().any(|it| it.0.text.contains('/'));
        let is_rival = |&order: &DateOrder| {
            known.is_none()
                && order != best
                && !(order == DateOrder::Ymd && has_slashes)
                && fitting(&order) == fitting(&best)
        };
        let rivals = Vec::from_iter(ORDERS.into_iter().filter(is_rival));
        for &rival in &rivals {
            if let Some((word, _)) = open.clone().find(|it| at(it.1, rival) != at(it.1, best)) {
                return Err(stray(word, format!("may be {} or {}", named(best), named(rival))));
            }
        }
        Ok(rivals.is_empty().then_some(best))
    }

    /// Each cell's seconds. What is no date is missing.
    pub fn into_values(self, mut cells: Cells<'_>, order: Option<DateOrder>) -> Vec<f64> {
        cells.numbers.iter_mut().for_each(|it| *it = compact(*it).unwrap_or(f64::NAN));
        let order = order.unwrap_or(DateOrder::Dmy);
        cells.into_values(&Vec::from_iter(self.0.iter().map(|instants| at(instants, order))))
    }
}

/// The seconds of a number such as 20240131.
pub(crate) fn compact(number: f64) -> Option<f64> {
    let digits = (number.fract() == 0.0).then_some(number as i32)?;
    let year = i16::try_from(digits / 10_000).ok().filter(|it| COMPACT_YEARS.contains(it))?;
    midnight(year, (digits / 100 % 100) as i8, (digits % 100) as i8)
}

fn at(instants: &Instants, order: DateOrder) -> Option<f64> {
    instants[ORDERS.iter().position(|&it| it == order)?]
}

fn named(order: DateOrder) -> &'static str {
    match order {
        DateOrder::Dmy => "day first",
        DateOrder::Mdy => "month first",
        DateOrder::Ymd => "year first",
    }
}

fn parse(cell: &str) -> Option<Instants> {
    if cell.len() > LONGEST_DATE || !cell.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let Some((start, _)) = cell.split_once(':') else { return days(cell) };
    let day = start.trim_end_matches(|c: char| c.is_ascii_digit());
    let clock = &cell[day.len()..];
    // C's `ctime` writes the year after the time.
    let late_year = clock.rsplit_once(' ').filter(|it| it.1.len() == 4 && is_digits(it.1));
    let (clock, year) = late_year.unwrap_or((clock, ""));
    let seconds = time(clock)?;
    let days = match day.strip_suffix('T').unwrap_or(day).trim_end() {
        // `08:00-10:00` is a span, not a time with an offset.
        "" if year.is_empty() && !clock.contains('-') => [Some(0.0); 3],
        day => days(&format!("{day} {year}"))?,
    };
    Some(days.map(|day| Some(day? + seconds)))
}

/// The start of a day, from its numbers and perhaps the English names of its month and weekday.
fn days(text: &str) -> Option<Instants> {
    if text.len() == 8 && is_digits(text) {
        return Some([compact(text.parse().ok()?); 3]);
    }
    let (mut numbers, mut month) = (Vec::new(), None);
    for part in text.split(['-', '/', '.', ',', ' ']).filter(|part| !part.is_empty()) {
        let ordinal = ["st", "nd", "rd", "th"].into_iter().find_map(|it| part.strip_suffix(it));
        match ordinal.unwrap_or(part) {
            digits if is_digits(digits) => numbers.push(digits),
            _ if !part.bytes().all(|byte| byte.is_ascii_alphabetic()) => return None,
            _ => {
                let part = if part.eq_ignore_ascii_case("sept") { "sep" } else { part };
                let name = |format| BrokenDownTime::parse(format, part).ok();
                month = month.or(["%b", "%B", "%a", "%A"].into_iter().find_map(name)?.month());
            }
        }
    }
    let small = |part: &str| part.parse::<i8>().ok().filter(|_| part.len() <= 2);
    let day =
        |year: &str, month: Option<i8>, day: &str| midnight(full_year(year)?, month?, small(day)?);
    let is_joined_by =
        |mark| text.matches(mark).count() + 1 == numbers.len() && !text.contains('.');
    let is_joined = is_joined_by('-') || is_joined_by('/');
    Some(match (month, &numbers[..]) {
        (Some(_), &[year]) if year.len() == 4 => [day(year, month, "1"); 3],
        (Some(_), &[year, last]) if year.len() == 4 => [day(year, month, last); 3],
        (Some(_), &[first, year]) => [day(year, month, first); 3],
        (None, &[year, last]) if year.len() == 4 && last.len() == 2 && is_joined => {
            [day(year, small(last), "1"); 3]
        }
        (None, &[year, middle, last]) if year.len() == 4 => [day(year, small(middle), last); 3],
        (None, &[first, middle, last]) if is_joined => [
            day(last, small(middle), first),
            day(last, small(first), middle),
            day(first, small(middle), last),
        ],
        // With points the day is first. `1.2.10` is a version.
        (None, &[first, middle, year])
            if text.contains('.') && (year.len() == 4 || first.len() + middle.len() == 4) =>
        {
            [day(year, small(middle), first); 3]
        }
        _ => return None,
    })
}

fn full_year(digits: &str) -> Option<i16> {
    let year: i16 = digits.parse().ok()?;
    match digits.len() {
        2 => Some(year + if year < CENTURY_PIVOT { 2000 } else { 1900 }),
        4 => Some(year),
        _ => None,
    }
}

fn midnight(year: i16, month: i8, day: i8) -> Option<f64> {
    Some(Date::new(year, month, day).ok()?.duration_since(Date::constant(1970, 1, 1)).as_secs_f64())
}

/// The seconds from midnight, in UTC if there is an offset. The name of a zone is passed over.
fn time(text: &str) -> Option<f64> {
    let end = text.find(|c: char| !c.is_ascii_digit() && !":.".contains(c)).unwrap_or(text.len());
    let (clock, rest) = (&text[..end], text[end..].trim_start());
    let half = rest.get(..2).filter(|it| ["am", "pm"].contains(&&*it.to_lowercase()));
    let mut parts = clock.split(':');
    let hour = parts.next()?.parse::<i8>().ok()?;
    let minute = parts.next().filter(|it| it.len() == 2)?.parse().ok()?;
    let seconds = parts.next().map_or(Some(0.0), |it| it.parse::<f64>().ok())?;
    let hour = match half {
        Some(_) if hour > 12 => return None,
        Some(half) => hour % 12 + if half.eq_ignore_ascii_case("pm") { 12 } else { 0 },
        None => hour,
    };
    let time =
        Time::new(hour, minute, 0, 0).ok().filter(|_| seconds < 61.0 && parts.next().is_none())?;
    let zone = rest[half.map_or(0, str::len)..].trim_start();
    let offset = match zone.trim_start_matches(|c: char| c.is_ascii_uppercase()) {
        "" => 0,
        offset => {
            let read = |format| BrokenDownTime::parse(format, offset).ok()?.offset();
            ["%:z", "%z", "%:::z"].into_iter().find_map(read)?.seconds()
        }
    };
    Some(time.duration_since(Time::midnight()).as_secs_f64() + seconds - f64::from(offset))
}
