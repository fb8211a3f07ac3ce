//! Double and triple bonds as thinner rods side by side, and aromatic ones as a rod with dashes inside its ring.

use glam::{Vec3, Vec4Swizzles};

use crate::analysis::bonds::BondGraph;
use crate::data::BondOrder;
use crate::math::principal_axes;
use crate::represent::atoms::rods;
use crate::represent::{ModelShapes, Rod};

/// The bonds of the largest ring that is looked for.
const LARGEST_RING: usize = 8;
/// The stretches of an aromatic bond that its dashes take.
const DASHES: [[f32; 2]; 2] = [[0.26, 0.45], [0.55, 0.74]];
/// Three atoms this near a line, as the sine of their angle, span no plane.
const MIN_SINE: f32 = 0.2;

pub struct MultipleBonds<'a> {
    shapes: &'a ModelShapes,
    graph: &'a BondGraph<'a>,
    /// A single bond's.
    radius: f32,
    /// The direction in which the atoms spread least, which the automatic view looks along.
    normal: Vec3,
}

impl<'a> MultipleBonds<'a> {
    pub fn new(shapes: &'a ModelShapes, graph: &'a BondGraph<'a>, radius: f32) -> Self {
        let sample = shapes.spheres.iter().step_by(shapes.spheres.len() / 1000 + 1);
        let [_, _, normal] = principal_axes(&Vec::from_iter(sample.map(|sphere| sphere.xyz().as_dvec3())));
        Self { shapes, graph, radius, normal: normal.as_vec3() }
    }

    pub fn rods(&self, pair: [u32; 2], order: BondOrder) -> Vec<Rod> {
        let [a, b] = pair.map(|sphere| self.shapes.spheres[sphere as usize]);
        let side = self.side(pair);
        let halves = || rods::halves(pair, self.shapes, self.radius);
        let beside = |offset: f32, radius: f32| {
            halves().map(move |rod| Rod { from: rod.from + side * offset, to: rod.to + side * offset, radius, ..rod })
        };
        // The rods must end inside their atoms' spheres, which in the sticks style are no wider than a single bond.
        let half_width = |radii: f32| (radii * self.radius).min(a.w.min(b.w).max(self.radius));
        match order {
            BondOrder::Single => halves().collect(),
            BondOrder::Double => {
                let width = half_width(1.7);
                [-0.61, 0.61].into_iter().flat_map(|offset| beside(offset * width, 0.39 * width)).collect()
            }
            BondOrder::Triple => {
                let width = half_width(2.1);
                [-0.74, 0.0, 0.74].into_iter().flat_map(|offset| beside(offset * width, 0.26 * width)).collect()
            }
            BondOrder::Aromatic => {
                let radius = 0.38 * self.radius.min(0.11 * a.xyz().distance(b.xyz()));
                let at = |fraction: f32| a.xyz().lerp(b.xyz(), fraction) + side * (self.radius + 2.4 * radius);
                let dash = |([from, to], sphere): ([f32; 2], u32)| Rod {
                    from: at(from),
                    to: at(to),
                    radius,
                    swatch: self.shapes.sphere_swatches[sphere as usize],
                };
                halves().chain(DASHES.into_iter().zip(pair).map(dash).filter(|rod| rod.from != rod.to)).collect()
            }
        }
    }

    /// A unit vector across the bond, in the plane of its neighbours. It points into the smallest ring that it is in.
    fn side(&self, [a, b]: [u32; 2]) -> Vec3 {
        let center = |sphere: u32| self.shapes.spheres[sphere as usize].xyz();
        let axis = (center(b) - center(a)).normalize_or(Vec3::X);
        let towards = |own: u32, other: u32| {
            let across = (center(other) - center(own)).normalize_or_zero().reject_from_normalized(axis);
            (across.length() > MIN_SINE).then(|| across.normalize())
        };
        let in_ring = |size: usize| {
            let mut others = self.graph.partners(a).filter(|&next| next != b);
            towards(a, others.find(|&next| self.graph.has_path(a, next, b, size - 2))?)
        };
        // A carboxylate's dashes go between its oxygens, which have the fewest partners.
        let of_neighbor = |own: u32| {
            let sides = self.graph.partners(own).filter_map(|other| Some((other, towards(own, other)?)));
            sides.min_by_key(|&(other, _)| self.graph.partners(other).len()).map(|(_, side)| side)
        };
        (3..=LARGEST_RING)
            .find_map(in_ring)
            .or_else(|| of_neighbor(a))
            .or_else(|| of_neighbor(b))
            .or_else(|| self.normal.cross(axis).try_normalize())
            .unwrap_or_else(|| axis.any_orthonormal_vector())
    }
}
