//! Linear maps of points, of which a choice of columns is the simplest.

use crate::{Points, Result, Row, SparseBuilder, ensure};

/// Up to this many outputs, images are dense even if the points are sparse.
const FEW_OUTPUTS: usize = 32;
const MOST_OUTPUTS: usize = 1 << 20;

/// One entry of a map's matrix.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MapEntry {
    /// The feature that it reads, counted from zero.
    pub feature: u32,
    /// The output that it adds to.
    pub output: u32,
    /// The factor between the two.
    pub weight: f64,
}

/// A matrix that turns points into other points.
#[derive(Clone, Debug, PartialEq)]
pub struct LinearMap {
    outputs: usize,
    /// In order of feature, so that a sparse row meets only its own.
    entries: Vec<MapEntry>,
}

impl LinearMap {
    /// Takes the features and weights of each output in turn.
    pub fn new(outputs: impl IntoIterator<Item = impl IntoIterator<Item = (usize, f64)>>) -> Self {
        let mut map = Self { outputs: 0, entries: Vec::new() };
        for terms in outputs {
            let output = map.outputs as u32;
            map.entries.extend(terms.into_iter().map(|(feature, weight)| MapEntry {
                feature: u32::try_from(feature).unwrap_or(u32::MAX),
                output,
                weight,
            }));
            map.outputs += 1;
        }
        map.entries.sort_by_key(|entry| entry.feature);
        map
    }

    /// The map that picks these features.
    pub fn choosing(features: impl IntoIterator<Item = usize>) -> Self {
        Self::new(features.into_iter().map(|feature| [(feature, 1.0)]))
    }

    /// The features and weights of each output, as [`Self::new`] takes them.
    pub fn outputs(&self) -> Vec<Vec<(usize, f64)>> {
        let mut outputs = vec![Vec::new(); self.outputs];
        for entry in &self.entries {
            outputs[entry.output as usize].push((entry.feature as usize, entry.weight));
        }
        outputs
    }

    /// The features that it picks, if it does nothing else.
    pub fn chosen(&self) -> Option<Vec<usize>> {
        let picked = |terms: Vec<(usize, f64)>| match terms[..] {
            [(feature, 1.0)] => Some(feature),
            _ => None,
        };
        self.outputs().into_iter().map(picked).collect()
    }

    /// The entries of its matrix, in order of feature.
    pub fn entries(&self) -> &[MapEntry] {
        &self.entries
    }

    /// The number of features of an image.
    pub fn width(&self) -> usize {
        self.outputs
    }

    pub(crate) fn validate(&self) -> Result<()> {
        ensure!(!self.entries.is_empty(), Parameter, "a kernel needs at least one column");
        Self::check_outputs(self.outputs)?;
        self.entries
            .iter()
            .try_for_each(|entry| crate::check::finite("a map's weight", entry.weight))
    }

    pub(crate) fn check_outputs(outputs: usize) -> Result<()> {
        ensure!(
            outputs <= MOST_OUTPUTS,
            Limit,
            "a kernel's columns are past the limit of {MOST_OUTPUTS}"
        );
        Ok(())
    }

    /// Calls `add(output, term)` for each term of a row's image.
    fn each_term(&self, row: Row<'_>, mut add: impl FnMut(u32, f64)) {
        let mut entries = &self.entries[..];
        if row.as_slice().is_some() || entries.len() <= FEW_OUTPUTS {
            let term = |entry: &MapEntry| entry.weight * row.get(entry.feature as usize);
            return entries.iter().for_each(|entry| add(entry.output, term(entry)));
        }
        for (feature, value) in row.entries() {
            entries = &entries[entries.partition_point(|e| (e.feature as usize) < feature)..];
            for entry in entries.iter().take_while(|entry| entry.feature as usize == feature) {
                add(entry.output, entry.weight * value);
            }
        }
    }

    /// The images of points. Features that the points lack count as zero.
    pub fn apply(&self, points: &Points) -> Result<Points> {
        let overflowed = |error: crate::Error| error.context("after the kernel's linear map");
        if !points.is_sparse() || self.outputs <= FEW_OUTPUTS {
            let mut images = vec![0.0; points.len() * self.outputs];
            for (row, image) in points.rows().zip(images.chunks_exact_mut(self.outputs.max(1))) {
                self.each_term(row, |output, term| image[output as usize] += term);
            }
            return Points::from_vec(images, self.outputs).map_err(overflowed);
        }
        let mut images = SparseBuilder::default();
        let mut terms = Vec::new();
        for row in points.rows() {
            terms.clear();
            self.each_term(row, |output, term| terms.push((output, term)));
            terms.sort_by_key(|term| term.0);
            for run in terms.chunk_by(|a, b| a.0 == b.0) {
                images.push(run[0].0, run.iter().map(|term| term.1).sum());
            }
            images.end_row();
        }
        images.finish(self.outputs).map_err(overflowed)
    }
}
