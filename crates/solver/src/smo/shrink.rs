//! Letting idle points leave the frame, and bringing them back.

use std::ops::Range;

use rkbs_kernel::Result;
use rkbs_kernel::gram::{Precision, Sums};

use super::Watch;
use super::engine::Engine;
use super::product::add_product;
use super::state::{Extremes, Openings, State};

/// Points that left the frame together.
pub(super) struct Cohort {
    positions: Range<usize>,
    /// The weights, at that time, of the points that stayed.
    weights: Vec<(u32, f64)>,
}

impl<'a> State<'a> {
    /// For the first `len` positions, whether the point could pair with another to lower the objective.
    fn in_play(&self, extremes: &Extremes, len: usize) -> Vec<bool> {
        let mut stays = vec![false; len];
        for (Openings { rise, fall }, &[highest, lowest]) in self.openings.iter().zip(&extremes.0) {
            for (((stays, sum), rise), fall) in stays.iter_mut().zip(&self.sums).zip(rise).zip(fall)
            {
                *stays |= (rise - sum >= lowest) | (fall - sum <= highest);
            }
        }
        stays
    }

    /// Lets idle points leave the frame, once they have cost more than repacking will.
    pub fn shrink_if_it_pays<F: Precision>(
        &mut self,
        engine: &mut Engine<'a, F>,
        extremes: &Extremes,
        watch: Watch<'_>,
    ) -> Result<()> {
        let stays = self.in_play(extremes, self.frame);
        let staying = stays.iter().filter(|&&stays| stays).count();
        if staying * 5 <= self.frame * 4 && engine.shrinking_pays(staying) {
            self.partition(&stays, engine, watch)?;
        }
        Ok(())
    }

    /// Chooses the frame afresh among all points, whose gradients must be up to date.
    pub fn reframe<F: Precision>(
        &mut self,
        engine: &mut Engine<'a, F>,
        watch: Watch<'_>,
    ) -> Result<()> {
        self.cohorts.clear();
        let stays = self.in_play(&self.extremes_of_all(), self.len());
        self.partition(&stays, engine, watch)
    }

    /// Of the positions that `stays` covers, keeps the marked ones in the frame.
    fn partition<F: Precision>(
        &mut self,
        stays: &[bool],
        engine: &mut Engine<'a, F>,
        watch: Watch<'_>,
    ) -> Result<()> {
        let (mut from, leaving): (Vec<u32>, Vec<u32>) =
            (0..stays.len() as u32).partition(|&position| stays[position as usize]);
        self.frame = from.len();
        let kept = from.partition_point(|&position| (position as usize) < engine.frame_len());
        from.extend(leaving);
        permute(&mut self.order, &from);
        let openings =
            self.openings.iter_mut().flat_map(|group| [&mut group.rise, &mut group.fall]);
        for values in openings.chain([&mut self.sums, &mut self.masses, &mut self.doubts]) {
            permute(values, &from);
        }
        for (position, &point) in self.order[..stays.len()].iter().enumerate() {
            self.positions[point as usize] = position as u32;
        }
        if self.frame < stays.len() {
            let weights = self.weights_of_frame();
            self.cohorts.push(Cohort { positions: self.frame..stays.len(), weights });
        }
        engine.reframe(self.sources_at(0..self.frame), &from[..kept], watch)
    }

    fn weights_of_frame(&self) -> Vec<(u32, f64)> {
        self.order[..self.frame]
            .iter()
            .map(|&point| (point, self.weights[point as usize]))
            .collect()
    }

    /// Brings the gradients outside the frame up to date, and says whether there are any.
    pub fn restore<F: Precision>(
        &mut self,
        engine: &Engine<'a, F>,
        watch: Watch<'_>,
    ) -> Result<bool> {
        for Cohort { positions, weights } in std::mem::take(&mut self.cohorts) {
            let changes = weights.into_iter().map(|(point, old)| {
                (self.sources[point as usize], self.weights[point as usize] - old)
            });
            let (sources, changes): (Vec<u32>, Vec<f64>) =
                changes.filter(|change| change.1 != 0.0).unzip();
            let targets = self.sources_at(positions.clone());
            let masses = engine.rounds_to_single().then(|| &mut self.masses[positions.clone()]);
            let mut sums = Sums { values: &mut self.sums[positions], masses };
            add_product::<F>(self.gram, &sources, &changes, &targets, &mut sums, watch)?;
        }
        Ok(self.frame < self.len())
    }
}

fn permute<V: Copy>(values: &mut [V], from: &[u32]) {
    let moved: Vec<V> = from.iter().map(|&position| values[position as usize]).collect();
    values[..from.len()].copy_from_slice(&moved);
}
