//! A borrowed vector and the plain arithmetic on it.

/// One vector, dense or sparse. Features past its end are zero.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    indices: Option<&'a [u32]>,
    values: &'a [f64],
}

impl<'a> Row<'a> {
    /// A view of dense values.
    #[inline]
    pub fn dense(values: &'a [f64]) -> Self {
        Self { indices: None, values }
    }

    #[inline]
    pub(super) fn sparse(indices: &'a [u32], values: &'a [f64]) -> Self {
        Self { indices: Some(indices), values }
    }

    /// All values, if the row is dense.
    #[inline]
    pub fn as_slice(self) -> Option<&'a [f64]> {
        self.indices.is_none().then_some(self.values)
    }

    /// The values that are held, with their features if the row is sparse.
    #[inline]
    pub fn held(self) -> (Option<&'a [u32]>, &'a [f64]) {
        (self.indices, self.values)
    }

    /// The non-zero values with their features, in rising order of feature.
    #[inline]
    pub fn entries(self) -> impl Iterator<Item = (usize, f64)> + Clone + 'a {
        let feature = move |at: usize| self.indices.map_or(at, |indices| indices[at] as usize);
        let stored = self.values.iter().enumerate();
        stored.filter(|entry| *entry.1 != 0.0).map(move |(at, &value)| (feature(at), value))
    }

    /// The value of one feature.
    #[inline]
    pub fn get(self, feature: usize) -> f64 {
        let at = match self.indices {
            None => Some(feature),
            Some(indices) => indices.binary_search_by_key(&feature, |&i| i as usize).ok(),
        };
        at.and_then(|at| self.values.get(at)).copied().unwrap_or(0.0)
    }

    /// The first of these indicators that is set. In a picture's plane they lie between 0 and 1, and
    /// count as the nearer.
    pub fn first_among(self, mut features: std::ops::Range<usize>) -> Option<usize> {
        let is_set = |value: f64| value > 0.5;
        let Some(indices) = self.indices else {
            return features.find(|&feature| is_set(self.get(feature)));
        };
        let from = indices.partition_point(|&index| (index as usize) < features.start);
        let later = Row::sparse(&indices[from..], &self.values[from..]);
        let mut among = later.entries().take_while(|entry| entry.0 < features.end);
        among.find(|entry| is_set(entry.1)).map(|entry| entry.0)
    }

    /// Fills `out` with the leading features, and returns the squared norm of the rest.
    #[inline]
    pub fn write_dense(self, out: &mut [f64]) -> f64 {
        if self.indices.is_none() {
            let (head, rest) = self.values.split_at(self.values.len().min(out.len()));
            out[..head.len()].copy_from_slice(head);
            out[head.len()..].fill(0.0);
            return rest.iter().fold(0.0, |sum, value| sum + value * value);
        }
        out.fill(0.0);
        let mut rest = 0.0;
        for (feature, value) in self.entries() {
            match out.get_mut(feature) {
                Some(cell) => *cell = value,
                None => rest += value * value,
            }
        }
        rest
    }

    /// Folds over the pairs of values at every feature where either row may be non-zero.
    #[inline]
    pub fn fold_pairs<A>(self, other: Row<'_>, start: A, step: impl Fn(A, f64, f64) -> A) -> A {
        if let (Some(a), Some(b)) = (self.as_slice(), other.as_slice())
            && a.len() == b.len()
        {
            return a.iter().zip(b).fold(start, |total, (&a, &b)| step(total, a, b));
        }
        let (mut left, mut right) = (self.entries().peekable(), other.entries().peekable());
        let mut total = start;
        loop {
            let next = [left.peek(), right.peek()].into_iter().flatten().map(|entry| entry.0).min();
            let Some(feature) = next else { return total };
            let a = left.next_if(|entry| entry.0 == feature).map_or(0.0, |entry| entry.1);
            let b = right.next_if(|entry| entry.0 == feature).map_or(0.0, |entry| entry.1);
            total = step(total, a, b);
        }
    }

    /// The dot product.
    pub fn dot(self, other: Row<'_>) -> f64 {
        self.fold_pairs(other, 0.0, |sum, a, b| sum + a * b)
    }

    /// The squared Euclidean distance.
    pub fn squared_distance(self, other: Row<'_>) -> f64 {
        self.fold_pairs(other, 0.0, |sum, a, b| sum + (a - b) * (a - b))
    }

    /// The squared Euclidean norm.
    pub fn squared_norm(self) -> f64 {
        self.values.iter().fold(0.0, |sum, value| sum + value * value)
    }
}
