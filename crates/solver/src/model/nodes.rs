//! Functions that are sums over the nodes of a space.

use rayon::prelude::*;
use rkbs_kernel::conformance::evenly_spaced;
use rkbs_kernel::space::{
    Discretisation, DualFunction, Feature, NamedSpace, Nodes, SharedSpace, Space,
};
use rkbs_kernel::{Points, Result, ensure, error};
use serde::{Deserialize, Serialize};

use super::{Reduce, is_same_fingerprint};

/// The most values to hold at once.
const BLOCK_VALUES: usize = 1 << 22;

/// What a classifier in a Banach space has learned: for each pair of classes, the function
/// f(x) = offset + Re Σ u(t) b(x, t) over the nodes t, on scaled inputs.
///
/// Pairs of classes run (0, 1), (0, 2), …, (1, 2), …, positive for the later class.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NodeExpansion {
    space: Option<NamedSpace>,
    /// For a custom feature, a few inputs and the functions' values there, which tell whether the
    /// space handed back is the same.
    fingerprint: Option<(Points, Vec<f64>)>,
    /// The training rows that are support vectors, if an SVM learned the functions.
    pub(crate) support_rows: Option<Vec<usize>>,
    offsets: Vec<f64>,
    function: DualFunction,
}

impl NodeExpansion {
    /// Takes the coefficients and the offset of each function, and the inputs that they came from.
    pub(crate) fn new(
        space: Option<&NamedSpace>,
        nodes: &Discretisation,
        functions: impl Iterator<Item = (Vec<f64>, f64)>,
        inputs: &Points,
    ) -> Result<Self> {
        let (mut coefficients, mut offsets) = (Vec::new(), Vec::new());
        for (u, offset) in functions {
            coefficients.extend(u);
            offsets.push(offset);
        }
        nodes.check_finite(offsets.iter().copied())?;
        let function = DualFunction::new(nodes, coefficients)?;
        let built_in =
            [Feature::FOURIER, Feature::EXPONENTIAL, Feature::TWINPEAK, Feature::COORDINATE];
        let mut fingerprint = None;
        if !built_in.contains(nodes.feature()) {
            let probes = inputs.gather(evenly_spaced(inputs.len(), 4).into_iter());
            fingerprint = Some((probes.clone(), function.evaluate(&probes)?));
        }
        let space = space.copied();
        Ok(Self { space, fingerprint, support_rows: None, offsets, function })
    }

    /// The space with all its parameters filled in, if it is a built-in one.
    pub fn space(&self) -> Option<&NamedSpace> {
        self.space.as_ref()
    }

    /// The nodes and their weights in the measure. They act on inputs divided by the space's scale.
    pub fn nodes(&self) -> &Nodes {
        self.function.discretisation().nodes()
    }

    /// The nodes as they act on the inputs, with the space's scale folded in: the frequencies of a
    /// Fourier space, the rates of an mgf space, and the centres of any other.
    pub fn locations(&self) -> Result<Points> {
        let space = self.function.discretisation();
        let factor = match space.feature() {
            feature if *feature == Feature::COORDINATE => 1.0,
            feature if [Feature::FOURIER, Feature::EXPONENTIAL].contains(feature) => {
                space.scale().recip()
            }
            _ => space.scale(),
        };
        self.nodes().points().times(factor)
    }

    /// In the linear space, one row w per pair of classes, such that f(x) = offset + ⟨w, scaled x⟩.
    pub fn linear_weights(&self) -> Option<Points> {
        let space = self.function.discretisation();
        if *space.feature() != Feature::COORDINATE {
            return None;
        }
        Points::from_vec(space.slopes(self.function.coefficients()), space.input_features()).ok()
    }

    /// The spectrum that a pair of classes uses: |u(t)| at each node, its weight in the measure
    /// included. The nearer p is to 1, the fewer nodes carry it. `None` past the last pair.
    pub fn spectrum(&self, pair: usize) -> Option<Vec<f64>> {
        self.function.spectrum(pair)
    }

    /// The functions of all pairs, without their offsets.
    pub fn function(&self) -> &DualFunction {
        &self.function
    }

    /// The constant term of each pair's function.
    pub fn offsets(&self) -> &[f64] {
        &self.offsets
    }

    pub(crate) fn map_rows(
        &self,
        x: &Points,
        width: usize,
        reduce: Reduce<'_>,
    ) -> Result<Vec<f64>> {
        let (count, mut out) = (self.offsets.len(), vec![0.0; x.len() * width]);
        let step = (BLOCK_VALUES / count).clamp(1, 1 << 15);
        for (start, out) in (0..).step_by(step).zip(out.chunks_mut(step * width)) {
            let mut values = self.function.evaluate(&x.gather(start..x.len().min(start + step)))?;
            let rows = values.par_chunks_mut(count).zip(out.par_chunks_mut(width));
            rows.with_min_len(1 + 4096 / count).for_each(|(values, out)| {
                values.iter_mut().zip(&self.offsets).for_each(|(value, offset)| *value += offset);
                reduce(values, out);
            });
        }
        Ok(out)
    }

    pub(crate) fn validate(&self, features: usize) -> Result<()> {
        let (nodes, offsets) = (self.function.discretisation(), self.offsets.len());
        let (functions, width) = (self.function.outputs(), nodes.input_features());
        ensure!(
            offsets == functions,
            Model,
            "there are {offsets} offsets for {functions} functions"
        );
        ensure!(width == features, Model, "the nodes take {width} features, not {features}");
        if let Some(space) = &self.space {
            let fits = (&space.feature(), space.exponent(), space.scale())
                == (nodes.feature(), nodes.exponent(), nodes.scale());
            ensure!(fits, Model, "the nodes do not belong to the space {space}");
        }
        let rise = self.support_rows.iter().all(|rows| rows.is_sorted_by(|a, b| a < b));
        ensure!(rise, Model, "the rows of the support vectors do not rise");
        Ok(())
    }

    pub(crate) fn attach(&mut self, handed_back: Option<&SharedSpace>) -> Result<()> {
        if !self.function.discretisation().needs_feature() {
            return Ok(());
        }
        let Some(SharedSpace::Nodes(space)) = handed_back else {
            return Err(error!(
                Model,
                "the model was trained in a custom space, which must be handed back to load it"
            ));
        };
        self.function = self.function.clone().with_feature_of(&**space)?;
        let Some((probes, values)) = &self.fingerprint else {
            return Err(error!(Model, "the model lacks the fingerprint of its custom feature"));
        };
        ensure!(
            is_same_fingerprint(&self.function.evaluate(probes)?, values),
            Model,
            "this space's feature differs from the one the model was trained with"
        );
        Ok(())
    }
}
