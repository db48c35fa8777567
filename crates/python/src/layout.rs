//! A model's coefficients, laid out as scikit-learn has them.

use rkbs_solver::Expansion;

/// The support vectors grouped by class, and their coefficients. Every sign is the library's.
pub struct Layout {
    /// The number of each support vector in the expansion.
    pub order: Vec<usize>,
    /// How many support vectors each class has.
    pub counts: Vec<usize>,
    /// One row for each class but one. A support vector's column holds its coefficient against
    /// each other class in turn.
    pub coefficients: Vec<f64>,
}

impl Layout {
    /// The single function of a model without `classes` is laid out as if it had one class.
    pub fn new(expansion: &Expansion, classes: Option<usize>) -> Self {
        let (count, rows) = (expansion.support_count(), classes.map_or(1, |classes| classes - 1));
        let pairs = (0..rows).flat_map(|first| (first + 1..=rows).map(move |next| (first, next)));
        // Each term as its support vector, class, row and coefficient.
        let terms = pairs.zip(expansion.functions()).flat_map(|((first, second), function)| {
            function.support.iter().zip(&function.coefficients).map(move |(&number, &value)| {
                let is_second = classes.is_some() && value > 0.0;
                let (class, row) = if is_second { (second, first) } else { (first, second - 1) };
                (number as usize, class, row, value)
            })
        });
        let (mut class_of, mut counts) = (vec![0; count], vec![0; classes.unwrap_or(1)]);
        terms.clone().for_each(|(number, class, ..)| class_of[number] = class);
        class_of.iter().for_each(|&class| counts[class] += 1);
        let (mut order, mut column) = (Vec::from_iter(0..count), vec![0; count]);
        order.sort_by_key(|&number| class_of[number]);
        order.iter().enumerate().for_each(|(place, &number)| column[number] = place);
        let mut coefficients = vec![0.0; rows * count];
        terms
            .for_each(|(number, _, row, value)| coefficients[row * count + column[number]] = value);
        Self { order, counts, coefficients }
    }
}
