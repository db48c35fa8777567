//! A space whose measure has been replaced by nodes.

use std::fmt;
use std::sync::Arc;

use once_cell::race::OnceBox;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::simd::Aligned;
use crate::space::feature::Form;
use crate::space::nodes::{Check, Reach};
use crate::space::region::check_features;
use crate::space::{Exponent, Feature, NodeRequest, Nodes, Region};
use crate::{Result, check, ensure, standardise};

/// Beyond this many times the scale, rounding decides the phase of a Fourier feature.
const MAX_PHASE: f64 = 1e13;

/// What can be put on nodes: any [`Space`](crate::space::Space), and an [`AnySpace`](crate::space::AnySpace) that
/// is no sum.
pub trait OnNodes {
    /// Its feature, exponent and scale.
    fn definition(&self) -> Result<(Feature, Exponent, f64)>;

    /// Its nodes.
    fn nodes_for(&self, request: &NodeRequest) -> Result<Nodes>;
}

/// A space on fixed nodes, which is all that embeddings and dual functions need.
///
/// It serialises with its nodes as numbers. Cloning is cheap.
#[derive(Clone)]
pub struct Discretisation(pub(super) Arc<Shared>);

pub(super) struct Shared {
    stored: Stored,
    /// Subtracted from inputs, so that data far from zero loses no digits.
    pub centre: Vec<f64>,
    pub panels: OnceBox<Aligned<f64>>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    feature: Feature,
    exponent: Exponent,
    scale: f64,
    features: usize,
    region: Option<Region>,
    nodes: Nodes,
}

impl Discretisation {
    /// Asks the space for nodes.
    pub fn new(space: &(impl OnNodes + ?Sized), request: &NodeRequest) -> Result<Self> {
        let (features, (feature, exponent, scale)) = (request.features(), space.definition()?);
        check_features(features)?;
        let region =
            request.region().map(|region| region.widened(features, |_| 0.0)).transpose()?;
        let nodes = space.nodes_for(request)?;
        let nodes = if request.wants_error_estimate() { nodes } else { nodes.unchecked() };
        Self::checked(Stored { feature, exponent, scale, features, region, nodes })
    }

    fn checked(stored: Stored) -> Result<Self> {
        stored.validate()?;
        let centre = match (&stored.feature.0, &stored.region) {
            (Form::Fourier | Form::Twinpeak, Some(region)) => {
                // The point nearest to zero makes no input larger, and keeps sparse rows sparse.
                (0..stored.features).map(|k| region.nearest_to_zero(k)).collect()
            }
            _ => Vec::new(),
        };
        let space = Self(Arc::new(Shared { stored, centre, panels: OnceBox::new() }));
        space.check_region(space.0.stored.region.as_ref())?;
        space.0.stored.region.as_ref().map(|region| space.admit(region)).transpose()?;
        Ok(space)
    }

    /// The exponents p and q.
    pub fn exponent(&self) -> Exponent {
        self.0.stored.exponent
    }

    /// The feature b(x, t).
    pub fn feature(&self) -> &Feature {
        &self.0.stored.feature
    }

    /// What inputs are divided by.
    pub fn scale(&self) -> f64 {
        self.0.stored.scale
    }

    /// What is subtracted from inputs before they are divided. It is empty if nothing is.
    pub fn centre(&self) -> &[f64] {
        &self.0.centre
    }

    /// The number of features of an input.
    pub fn input_features(&self) -> usize {
        self.0.stored.features
    }

    /// The nodes and their weights.
    pub fn nodes(&self) -> &Nodes {
        &self.0.stored.nodes
    }

    /// How many real numbers an embedding has: one per node, or two for a complex feature.
    pub fn width(&self) -> usize {
        self.nodes().len() * self.feature().components()
    }

    /// Whether a request of a higher level would get better nodes.
    pub fn is_refinable(&self) -> bool {
        self.nodes().refinable
    }

    /// Whether the nodes were sampled, so that each level only halves the error.
    pub fn is_sampled(&self) -> bool {
        let Nodes { check, reach, .. } = self.nodes();
        matches!(check, Check::Replicates(_)) || matches!(reach, Reach::Sampled(_))
    }

    /// Hands a custom feature back after loading.
    pub fn with_feature_of(&self, space: &(impl OnNodes + ?Sized)) -> Result<Self> {
        let ((feature, exponent, scale), stored) = (space.definition()?, &self.0.stored);
        ensure!(
            (&feature, exponent, scale) == (&stored.feature, stored.exponent, stored.scale),
            Parameter,
            "the space differs in its kind of feature, exponent or scale from the one that was saved"
        );
        Self::checked(Stored { feature, ..stored.clone() })
    }

    /// The box in which functions are believed, given where the embedded data lay.
    pub(in crate::space) fn window(&self, data: Option<&Region>) -> Result<Option<Region>> {
        let Stored { features, scale, region, nodes, .. } = &self.0.stored;
        let window = match (&nodes.reach, region.as_ref(), data) {
            (Reach::Grid(margins), Some(region), _) => {
                region.widened(*features, |k| scale * margins[k])
            }
            (Reach::Sampled(margin), Some(known), more)
            | (Reach::Sampled(margin), more, Some(known)) => {
                let all = known.union(more.unwrap_or(known))?;
                all.widened(*features, |k| all.extent(k).max(scale * margin))
            }
            _ => return Ok(None),
        };
        window.map(Some)
    }

    /// Refuses data that the nodes cannot embed, and returns its box on this space's features.
    pub(in crate::space) fn admit(&self, data: &Region) -> Result<Region> {
        let Stored { features, scale, region, nodes, .. } = &self.0.stored;
        let extra = (*features..data.features()).any(|k| data.bounds(k) != (0.0, 0.0));
        let found = data.features();
        ensure!(!extra, Data, "the points have {found} features, but the nodes are for {features}");
        if let (Some(region), true) = (region, nodes.is_grid()) {
            // A grid has a little room to spare.
            let room = region.widened(*features, |_| 0.25 * scale)?;
            for k in 0..*features {
                let ((low, high), (least, most)) = (data.bounds(k), region.bounds(k));
                ensure!(
                    room.holds(k, low) && room.holds(k, high),
                    Data,
                    "feature {k} runs from {low:?} to {high:?}, but the nodes were sized for \
                     {least:?} to {most:?}",
                    hint = "give a larger region"
                );
            }
        }
        for k in (0..*features).filter(|_| self.feature().0 == Form::Fourier) {
            let ((low, high), centre) = (data.bounds(k), self.0.centre.get(k).unwrap_or(&0.0));
            ensure!(
                (centre - low).max(high - centre) <= MAX_PHASE * scale,
                Data,
                "feature {k} runs from {low:?} to {high:?}, too far to resolve at the scale \
                 {scale:?}",
                hint = standardise(),
                hint = "use a larger sigma or width"
            );
        }
        data.widened(*features, |_| 0.0)
    }

    pub(in crate::space) fn check_region(&self, region: Option<&Region>) -> Result<()> {
        let features = self.input_features();
        let found = region.map_or(features, Region::features);
        ensure!(found == features, Model, "a region has {found} features, its nodes {features}");
        Ok(())
    }
}

impl Stored {
    fn validate(&self) -> Result<()> {
        let Self { feature, features, nodes, .. } = self;
        check::positive("the scale", self.scale)?;
        check_features(*features)?;
        nodes.validate()?;
        let length = nodes.points.features();
        match feature.0 {
            Form::Custom { .. } => {}
            Form::Coordinate => {
                let names_one = |t: f64| t.fract() == 0.0 && (0.0..*features as f64).contains(&t);
                ensure!(
                    length == 1 && nodes.points.rows().all(|node| names_one(node.get(0))),
                    Parameter,
                    "each node of the coordinate feature must be one whole number below {features}"
                );
            }
            _ => ensure!(
                length == *features,
                Data,
                "the nodes have {length} features, but the points have {features}"
            ),
        }
        ensure!(
            nodes.offsets.is_empty() || feature.0 == Form::Exponential,
            Parameter,
            "nodes made for an mgf space serve the exponential feature only"
        );
        let sound = |margin: &f64| margin.is_finite() && *margin >= 0.0;
        let reach_fits = match &nodes.reach {
            Reach::Everywhere => true,
            Reach::Grid(margins) => margins.len() == *features && margins.iter().all(sound),
            Reach::Sampled(margin) => sound(margin),
        };
        ensure!(reach_fits, Model, "the reach of the nodes does not fit {features} features");
        Ok(())
    }
}

impl PartialEq for Discretisation {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.stored == other.0.stored
    }
}

impl fmt::Debug for Discretisation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (feature, nodes, q) = (&self.feature().0, self.nodes().len(), self.exponent().q());
        write!(f, "Discretisation({feature:?}, {nodes} nodes, q = {q})")
    }
}

impl Serialize for Discretisation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Discretisation {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::checked(Stored::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
