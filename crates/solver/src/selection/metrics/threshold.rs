//! Where to cut the scores of two classes.

use std::fmt;
use std::str::FromStr;

use rkbs_kernel::{Error, Result, Setting, ensure, error};
use serde::{Deserialize, Serialize};

use super::metric::Evidence;
use super::ranking::{Above, Ranking};
use super::{Confusion, Metric};
use crate::probability::Scored;

const CHOICES: &str = "write f1, mcc, balanced-accuracy or accuracy, or a share as in top=5%, \
    precision=0.9 or recall=0.8";

/// Sums of weights that differ by less than this share are equal.
const ROUNDING: f64 = 1e-9;

/// What the threshold between two classes is to achieve on held-out rows. A row is *flagged* if it
/// gets the positive class.
///
/// It parses from the name of a metric, or from text such as `top=5%` and `recall=0.8`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
#[non_exhaustive]
pub enum Threshold {
    /// The best value of a metric of labels.
    Best(Metric),
    /// Flag this share of the rows, or as near to it as ties allow.
    Top(f64),
    /// Flag as many rows as still gives this precision.
    Precision(f64),
    /// Flag as few rows as still gives this recall.
    Recall(f64),
}

/// The threshold that was chosen, and how it did on the held-out rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Cut {
    /// What it was chosen for.
    pub goal: Threshold,
    /// A row gets the last label where its score is above this.
    pub score: f64,
    /// The probability of the positive class at that score, if the model has probabilities.
    pub probability: Option<f64>,
    /// The share of the flagged rows that were positive.
    pub precision: f64,
    /// The share of the positive rows that were flagged.
    pub recall: f64,
    /// The share of all rows that were flagged.
    pub flagged: f64,
    /// The number of held-out rows.
    pub rows: usize,
}

impl Threshold {
    pub(crate) fn validate(self) -> Result<()> {
        let (is_sound, fault) = match self {
            Self::Best(metric) => {
                (metric.evidence() == Evidence::Labels, " names a metric that no threshold changes")
            }
            Self::Top(share) => (0.0 < share && share < 1.0, " needs a share between 0 and 1"),
            Self::Precision(share) | Self::Recall(share) => {
                (0.0 < share && share <= 1.0, " needs a share above 0 and at most 1")
            }
        };
        ensure!(is_sound, Parameter, (Setting::Threshold.to(self), fault), hint = CHOICES);
        Ok(())
    }

    /// The cut that does best on these rows. `positive` is the position of that class.
    pub(crate) fn choose(self, rows: &[Scored], positive: usize) -> Result<Cut> {
        let sign = if positive == 1 { 1.0 } else { -1.0 };
        let signed = |row: &Scored| (sign * row.score, row.is_later == (positive == 1), row.weight);
        let ranking = Ranking::new(positive, rows.iter().map(signed).collect());
        let ranking = ranking.ok_or_else(|| {
            let lack = " needs held-out rows of both classes, and there are too few";
            error!(Data, (Setting::Threshold, lack), hint = "add rows")
        })?;
        let (steps, all) = (&ranking.steps[1..], ranking.all());
        ensure!(steps.len() > 1, Data, (Setting::Threshold, " found every held-out score alike"));
        let at = self.pick(steps, all)?;
        let Above { lowest, members, .. } = steps[at];
        let score = steps.get(at + 1).map_or(lowest.next_down(), |it| lowest.midpoint(it.lowest));
        Ok(Cut {
            goal: self,
            score: sign * score,
            probability: None,
            precision: steps[at].precision(),
            recall: members / all.members,
            flagged: steps[at].rows() / all.rows(),
            rows: rows.len(),
        })
    }

    /// The position of the step that meets the goal.
    fn pick(self, steps: &[Above], all: Above) -> Result<usize> {
        let reaches = |value: f64, aim: f64| value >= aim * (1.0 - ROUNDING);
        let first_best = |merits: Vec<f64>| {
            let is_better = |at: usize, best: usize| merits[at] > merits[best] + ROUNDING;
            (0..merits.len()).fold(0, |best, at| if is_better(at, best) { at } else { best })
        };
        Ok(match self {
            Self::Best(metric) => {
                first_best(steps.iter().map(|it| merit(metric, it, all)).collect::<Result<_>>()?)
            }
            Self::Top(share) => {
                first_best(steps.iter().map(|it| -(it.rows() / all.rows() - share).abs()).collect())
            }
            Self::Recall(aim) => {
                steps.partition_point(|it| !reaches(it.members / all.members, aim))
            }
            Self::Precision(aim) => {
                let found = |it: &Above| it.members * f64::from(reaches(it.precision(), aim));
                let best = first_best(steps.iter().map(|it| found(it) / all.members).collect());
                let most = steps.iter().map(Above::precision).fold(0.0, f64::max);
                let fault = format!(" is out of reach: the best on held-out rows is {most:.3}");
                ensure!(reaches(most, aim), Data, (Setting::Threshold.to(self), fault));
                best
            }
        })
    }
}

/// The metric of flagging the rows `above`.
fn merit(metric: Metric, above: &Above, all: Above) -> Result<f64> {
    let [missed, passed] = [all.members - above.members, all.others - above.others];
    let (truth, flags) = ([true, false, true, false], [true, true, false, false]);
    let mut matrix = Confusion::default();
    matrix.add_weighted(&truth, &flags, &[above.members, above.others, missed, passed])?;
    Ok(matrix.score(metric, Some(&true)))
}

impl FromStr for Threshold {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let share = |text: &str| match text.trim().strip_suffix('%') {
            Some(percent) => percent.trim().parse::<f64>().ok().map(|percent| percent / 100.0),
            None => text.trim().parse().ok(),
        };
        let goal = match text.split_once('=').map(|(name, value)| (name.trim(), share(value))) {
            Some(("top", share)) => share.map(Self::Top),
            Some(("precision", share)) => share.map(Self::Precision),
            Some(("recall", share)) => share.map(Self::Recall),
            _ => text.trim().parse().ok().map(Self::Best),
        };
        goal.ok_or_else(|| {
            error!(Parameter, "{text:?} does not say how to choose a threshold", hint = CHOICES)
        })
    }
}

impl fmt::Display for Threshold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Best(metric) => write!(f, "{metric}"),
            Self::Top(share) => write!(f, "top={share}"),
            Self::Precision(share) => write!(f, "precision={share}"),
            Self::Recall(share) => write!(f, "recall={share}"),
        }
    }
}

impl TryFrom<String> for Threshold {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Threshold> for String {
    fn from(goal: Threshold) -> Self {
        goal.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Scores of 8 down to 1, as the `positive` class sees them, with a mark for each of its rows.
    fn choose(goal: &str, marks: &str, positive: usize) -> Result<Cut> {
        let sign = if positive == 1 { 1.0 } else { -1.0 };
        let row = |(mark, at): (char, u8)| Scored {
            score: sign * f64::from(8 - at),
            is_later: (mark == '+') == (positive == 1),
            weight: 0.1,
        };
        let rows = Vec::from_iter(marks.chars().zip(0..).map(row));
        let cut = goal.parse::<Threshold>()?.choose(&rows, positive)?;
        Ok(Cut { score: sign * cut.score, ..cut })
    }

    #[test]
    fn each_goal_cuts_where_it_is_met() {
        for (goal, rows, found) in [
            ("f1", 4.0, 3.0),
            ("accuracy", 4.0, 3.0),
            ("top=25%", 2.0, 1.0),
            ("precision=0.75", 4.0, 3.0),
            ("precision=0.7", 4.0, 3.0),
            ("precision=1", 1.0, 1.0),
            ("recall=0.5", 3.0, 2.0),
            ("recall=1", 8.0, 4.0),
        ] {
            for positive in [0, 1] {
                let cut = choose(goal, "+-++---+", positive).unwrap();
                let figures = [cut.precision, cut.recall, cut.flagged];
                let known = [found / rows, found / 4.0, rows / 8.0];
                assert!(figures.iter().zip(known).all(|(a, b)| (a - b).abs() < 1e-12), "{cut:?}");
                assert!(8.0 - rows < cut.score && cut.score < 9.0 - rows, "{cut:?}");
            }
        }
        let refusal = choose("precision=0.9", "-+-+----", 1).unwrap_err().to_string();
        assert!(refusal.contains("the best on held-out rows is 0.500"), "{refusal}");
    }
}
