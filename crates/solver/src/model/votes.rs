//! From the values of pairs of classes to one class.

use crate::class::pairs;

/// The values of each class's pairs with later classes.
fn by_first(classes: usize, mut values: &[f64]) -> impl Iterator<Item = &[f64]> {
    (1..classes).map(move |next| values.split_off(..classes - next).unwrap_or_default())
}

/// Each class's votes, plus a tie-breaker below 1/3 in size that rises with the sum of its values.
pub(crate) fn scores(values: &[f64], scores: &mut [f64]) {
    scores.fill(0.0);
    let mut totals = vec![0.0; scores.len()];
    for (first, values) in by_first(scores.len(), values).enumerate() {
        for (second, &value) in (first + 1..).zip(values) {
            scores[if value > 0.0 { second } else { first }] += 1.0;
            totals[second] += value;
            totals[first] -= value;
        }
    }
    scores
        .iter_mut()
        .zip(totals)
        .for_each(|(score, total)| *score += total / (3.0 * (total.abs() + 1.0)));
}

/// Plain votes, in which a value of zero goes to the later class.
pub(crate) fn count(values: &[f64], votes: &mut [f64]) {
    votes.fill(0.0);
    for ((first, second), &value) in pairs(votes.len()).zip(values) {
        votes[if value < 0.0 { first } else { second }] += 1.0;
    }
}

/// The first class with the highest score.
pub fn best(scores: &[f64]) -> usize {
    (1..scores.len()).fold(0, |best, class| if scores[class] > scores[best] { class } else { best })
}

/// The class that has the most votes wherever the values lie within their errors.
pub(super) fn sure_winner(classes: usize, values: &[f64], errors: &[f64]) -> Option<usize> {
    let (mut wins, mut losses) = (vec![0_u32; classes], vec![0_u32; classes]);
    for (first, (values, errors)) in
        by_first(classes, values).zip(by_first(classes, errors)).enumerate()
    {
        let (mut won, mut lost) = (0, 0);
        let later = wins[first + 1..].iter_mut().zip(&mut losses[first + 1..]);
        for ((wins, losses), (&value, &error)) in later.zip(values.iter().zip(errors)) {
            let (above, below) = (u32::from(value > error), u32::from(value < -error));
            (*wins, *losses, won, lost) =
                (*wins + above, *losses + below, won + below, lost + above);
        }
        (wins[first], losses[first]) = (wins[first] + won, losses[first] + lost);
    }
    let leader = (0..classes).max_by_key(|&class| wins[class])?;
    let is_beaten =
        |class: usize| class == leader || classes as u32 - 1 - losses[class] < wins[leader];
    (0..classes).all(is_beaten).then_some(leader)
}
