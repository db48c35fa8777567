//! Features of one input at a panel of nodes, with one node to a SIMD lane.

use std::f64::consts::{FRAC_1_PI, LOG2_E};
use std::ops::Range;

use super::Discretisation;
use super::inputs::Inputs;
use crate::simd::{self, *};
use crate::space::feature::Form;

/// The nodes in one panel.
pub(super) const PANEL: usize = 64;

/// One number for each node of a panel.
type Lanes = [f64; PANEL];

/// Real and imaginary parts, placed so that no vector straddles two cache lines.
#[repr(align(64))]
struct Components([Lanes; 2]);

/// The nodes of a space in panels. Each holds a line of offsets, then one line per feature.
pub(super) struct Panels<'a> {
    space: &'a Discretisation,
    lines: &'a [Lanes],
}

impl<'a> Panels<'a> {
    pub fn of(space: &'a Discretisation) -> Self {
        Self { space, lines: space.0.panels.get_or_init(|| Box::new(pack(space))).as_chunks().0 }
    }

    /// Writes, for each input, the real parts at some nodes and then any imaginary parts. The
    /// nodes must start at a panel.
    pub fn write<F: Float>(&self, inputs: &Inputs, nodes: Range<usize>, out: &mut [F]) {
        let parts = self.space.feature().components();
        for start in nodes.clone().step_by(PANEL) {
            let count = PANEL.min(nodes.end - start);
            self.visit(
                inputs,
                start / PANEL,
                #[inline(always)]
                |row, values| {
                    for (part, values) in values[..parts].iter().enumerate() {
                        let at = (row * parts + part) * nodes.len() + start - nodes.start;
                        for (cell, &value) in out[at..at + count].iter_mut().zip(values) {
                            *cell = F::of(value);
                        }
                    }
                },
            );
        }
    }

    /// Adds weight × feature to a panel's real and imaginary sums, one input after another.
    pub fn accumulate(&self, x: &Inputs, weights: &[f64], panel: usize, out: &mut [&mut [f64]; 2]) {
        let Components(sums) = &mut Components([[0.0; PANEL]; 2]);
        for (sums, out) in sums.iter_mut().zip(&*out) {
            sums[..out.len()].copy_from_slice(out);
        }
        self.visit(
            x,
            panel,
            #[inline(always)]
            |row, values| {
                let weight = weights[row];
                for (sum, value) in sums.as_flattened_mut().iter_mut().zip(values.as_flattened()) {
                    *sum += weight * value;
                }
            },
        );
        for (sums, out) in sums.iter().zip(out) {
            out.copy_from_slice(&sums[..out.len()]);
        }
    }

    fn visit(&self, inputs: &Inputs, panel: usize, take: impl FnMut(usize, &[Lanes; 2])) {
        dispatch!(simd::level(), simd => self.sweep(simd, inputs, panel, take));
    }

    #[inline(always)]
    fn sweep<S: Simd>(
        &self,
        simd: S,
        inputs: &Inputs,
        panel: usize,
        mut take: impl FnMut(usize, &[Lanes; 2]),
    ) {
        let (form, height) = (&self.space.feature().0, 1 + self.space.input_features());
        let lines = self.lines.get(panel * height..(panel + 1) * height).unwrap_or_default();
        let mut values = Components([[0.0; PANEL]; 2]);
        for row in 0..inputs.len() {
            let ((features, x), [real, imaginary]) = (inputs.row(row), &mut values.0);
            match form {
                Form::Fourier => {
                    phases(simd, lines, features, x, real);
                    cos_sin_pi(simd, real, imaginary);
                }
                Form::Exponential => {
                    phases(simd, lines, features, x, real);
                    exponential(simd, real);
                }
                Form::Twinpeak => twinpeak(simd, lines, x, real),
                Form::Custom { .. } | Form::Coordinate => self.custom(panel, x, &mut values.0),
            }
            take(row, &values.0);
        }
    }

    fn custom(&self, panel: usize, x: &[f64], [real, imaginary]: &mut [Lanes; 2]) {
        let Form::Custom { function, .. } = &self.space.feature().0 else { return };
        let (Some(b), nodes) = (&function.0, self.space.nodes().points()) else { return };
        for (lane, node) in (panel * PANEL..nodes.len()).take(PANEL).enumerate() {
            (real[lane], imaginary[lane]) = b(x, nodes.row(node).as_slice().unwrap_or_default());
        }
    }
}

fn pack(space: &Discretisation) -> Aligned<f64> {
    // The vector functions count in half turns and in powers of two.
    let unit = match space.feature().0 {
        Form::Fourier => FRAC_1_PI,
        Form::Exponential => LOG2_E,
        Form::Twinpeak => 1.0,
        Form::Custom { .. } | Form::Coordinate => return Aligned::default(),
    };
    let (nodes, height) = (space.nodes(), 1 + space.input_features());
    let mut packed = Aligned::zeroed(nodes.len().next_multiple_of(PANEL) * height);
    for (index, node) in nodes.points.rows().enumerate() {
        let lane = &mut packed[index / PANEL * PANEL * height + index % PANEL..];
        lane[0] = nodes.offsets.get(index).map_or(0.0, |offset| offset * unit);
        for feature in 0..height - 1 {
            let centre = match space.feature().0 {
                Form::Twinpeak => space.0.centre.get(feature).map_or(0.0, |c| c / space.scale()),
                _ => 0.0,
            };
            lane[(1 + feature) * PANEL] = (node.get(feature) - centre) * unit;
        }
    }
    packed
}

/// offset + ⟨x, t⟩ at each node.
#[inline(always)]
fn phases<S: Simd>(simd: S, lines: &[Lanes], features: &[u32], x: &[f64], out: &mut Lanes) {
    let lanes = Vector::<f64, S>::LEN;
    for group in 0..PANEL / (8 * lanes) {
        let (start, mut sums) = (8 * group * lanes, [splat::<f64, S>(simd, 0.0); 8]);
        for k in 0..8 {
            sums[k] = load(simd, &lines[0][start + k * lanes..]);
        }
        for (&feature, &x) in features.iter().zip(x) {
            let (line, x) = (&lines[1 + feature as usize], splat::<f64, S>(simd, x));
            for k in 0..8 {
                sums[k] = load(simd, &line[start + k * lanes..]).mul_add(x, sums[k]);
            }
        }
        for k in 0..8 {
            sums[k].store_slice(&mut out[start + k * lanes..][..lanes]);
        }
    }
}

/// 2^x, or infinity where sums of it could overflow.
#[inline(always)]
fn exponential<S: Simd>(simd: S, values: &mut Lanes) {
    let (limit, infinity) = (splat::<f64, S>(simd, 1000.0), splat::<f64, S>(simd, f64::INFINITY));
    transform(
        simd,
        values,
        #[inline(always)]
        |x| x.simd_lt(limit).select(exp2::<f64, S>(simd, x), infinity),
    );
}

#[inline(always)]
fn twinpeak<S: Simd>(simd: S, lines: &[Lanes], x: &[f64], out: &mut Lanes) {
    let lanes = Vector::<f64, S>::LEN;
    for at in (0..PANEL).step_by(lanes) {
        let (mut sum, mut product) = (splat::<f64, S>(simd, 0.0), splat::<f64, S>(simd, 1.0));
        for (line, &x) in lines[1..].iter().zip(x) {
            let difference = load(simd, &line[at..]) - x;
            // Beyond this bound the exponential is zero, and the product must stay finite.
            let square = (difference * difference).min(1000.0);
            (sum, product) = (sum + square, product * square);
        }
        let value = product * exp2::<f64, S>(simd, sum * (-1.5 * LOG2_E));
        value.store_slice(&mut out[at..at + lanes]);
    }
}
