//! Builds the light BVH (Conty and Kulla 2018). The ordinary builder groups the emitters, and their bounds are then
//! merged from the leaves up.

use std::f32::consts::PI;

use glam::{Vec3, Vec3A};

use super::emitters::Source;
use super::layout::{Emitter, LightNode};
use crate::math::Aabb32;
use crate::pack::bvh::{self, BvhPrimitive};

/// A spot gives nothing outside its cone. This is just below 1, so that directions inside the cone pass the test.
const COS_NO_ANGLE: f32 = 0.999;

/// The emitters in the order of the leaves, and the nodes.
pub fn build(sources: &[Source]) -> (Vec<Emitter>, Vec<LightNode>) {
    let primitive = |(source, index): (&Source, u32)| BvhPrimitive {
        sphere: bytemuck::cast(source.emitter.bounding_sphere()),
        payload: index,
    };
    let mut primitives: Vec<_> = sources.iter().zip(0..).map(primitive).collect();
    let binary = bvh::build(&mut primitives, 1, |primitive| {
        Aabb32::around(Vec3A::from_slice(&primitive.sphere), Vec3A::splat(primitive.sphere[3]))
    });
    let source = |place: usize| &sources[primitives[place].payload as usize];

    let mut nodes = vec![LightNode::default(); binary.len()];
    for (index, node) in binary.iter().enumerate().rev() {
        nodes[index] = match node.children(index) {
            Some([left, right]) => merge(&nodes[left], &nodes[right], node.bounds, binary[left].count),
            None => leaf(source(node.first as usize)),
        };
    }
    ((0..sources.len()).map(|place| source(place).emitter).collect(), nodes)
}

fn leaf(source: &Source) -> LightNode {
    let emitter = &source.emitter;
    let bounds = emitter.bounding_sphere();
    let every_way = LightNode {
        center: bounds.center,
        radius: bounds.radius,
        axis: Vec3::Z,
        cos_spread: -1.0,
        fading: source.fading,
        steady: source.steady,
        cos_emission: 0.0,
        link: 0,
    };
    if let Some(cos_spread) = source.cos_cone {
        return LightNode { axis: emitter.normal, cos_spread, cos_emission: COS_NO_ANGLE, ..every_way };
    }
    if emitter.shape() < Emitter::TRIANGLE {
        return every_way;
    }
    let link = if emitter.has(Emitter::TWO_SIDED) { LightNode::BOTH_WAYS } else { LightNode::FRONT_ONLY };
    LightNode { axis: emitter.normal, cos_spread: 1.0, link, ..every_way }
}

fn merge(left: &LightNode, right: &LightNode, bounds: Aabb32, left_count: u32) -> LightNode {
    let center = Vec3::from(bounds.center());
    let reach = |child: &LightNode| child.center.distance(center) + child.radius;
    let both_ways = (left.link | right.link) & LightNode::BOTH_WAYS;
    let is_turned = both_ways != 0 && left.axis.dot(right.axis) < 0.0;
    let right_axis = if is_turned { -right.axis } else { right.axis };
    let cone = Cone::new(left.axis, left.cos_spread).union(Cone::new(right_axis, right.cos_spread));
    LightNode {
        center,
        radius: reach(left).max(reach(right)).min(bounds.size().length() / 2.0),
        axis: cone.axis,
        cos_spread: cone.angle.cos(),
        fading: left.fading + right.fading,
        steady: left.steady + right.steady,
        cos_emission: left.cos_emission.min(right.cos_emission),
        link: left_count | both_ways,
    }
}

#[derive(Clone, Copy)]
struct Cone {
    axis: Vec3,
    /// From the axis to the edge.
    angle: f32,
}

impl Cone {
    fn new(axis: Vec3, cos: f32) -> Self {
        Self { axis, angle: cos.clamp(-1.0, 1.0).acos() }
    }

    /// The narrowest cone that holds both.
    fn union(self, other: Self) -> Self {
        let [wide, narrow] = if self.angle >= other.angle { [self, other] } else { [other, self] };
        let aside = narrow.axis.reject_from_normalized(wide.axis);
        let between = aside.length().atan2(narrow.axis.dot(wide.axis));
        let angle = (wide.angle + between + narrow.angle) / 2.0;
        if angle <= wide.angle {
            return wide;
        }
        let aside = if aside.length() > 1e-4 { aside.normalize() } else { wide.axis.any_orthonormal_vector() };
        let (sin, cos) = (angle - wide.angle).sin_cos();
        Self { axis: (wide.axis * cos + aside * sin).normalize(), angle: angle.min(PI) }
    }
}
