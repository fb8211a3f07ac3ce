//! Chooses an emitter in proportion to an estimate of its light at a point (Conty and Kulla 2018).

use super::Receiver;
use crate::cpu::math::*;
use crate::pack::lighting::Emitters;
use crate::pack::lighting::layout::LightNode;

/// The largest float below 1.
const BELOW_ONE: f32 = 1.0 - f32::EPSILON / 2.0;

/// How each step down the BVH is decided.
#[derive(Clone, Copy)]
pub enum Route<S: Simd> {
    /// By a number from 0 to 1.
    Random(Float<S>),
    /// Towards these emitters.
    To(Uint<S>),
}

/// The emitter at the end of the route, and the chance that a random route ends there.
#[inline(always)]
pub fn descend<S: Simd>(
    lanes: Mask<S>,
    emitters: &Emitters,
    receiver: &Receiver<S>,
    route: Route<S>,
) -> (Uint<S>, Float<S>) {
    let simd = lanes.token();
    if emitters.list.len() == 1 {
        return (Uint::splat(simd, 0), only(lanes, splat(simd, 1.0)));
    }
    descend_from_root(lanes, &emitters.nodes, receiver, route)
}

#[simd]
#[inline(never)]
fn descend_from_root<S: Simd>(
    lanes: Mask<S>,
    nodes: &[LightNode],
    receiver: &Receiver<S>,
    mut route: Route<S>,
) -> (Uint<S>, Float<S>) {
    let simd = lanes.token();
    let zero = Uint::splat(simd, 0);
    let mut node = zero;
    let mut first_emitter = zero;
    let mut chance = only(lanes, splat(simd, 1.0));
    let mut left_count = Uint::splat(simd, nodes[0].link & LightNode::LEFT_COUNT_BITS);
    let mut active = lanes;
    while active.any_true() {
        let left = node + 1;
        let right = node + left_count + left_count;
        let (of_left, left_link) = importance(active, nodes, left, receiver);
        let (of_right, right_link) = importance(active, nodes, right, receiver);
        let total = of_left + of_right;
        let left_share = of_left / total.max(1e-37);
        let goes_left = match route {
            Route::Random(pick) => pick.simd_lt(left_share),
            Route::To(emitter) => emitter.simd_lt(first_emitter + left_count),
        };
        let share = only(total.simd_gt(1e-37), goes_left.select(left_share, -left_share + 1.0));
        if let Route::Random(pick) = &mut route {
            *pick = (goes_left.select(*pick, *pick - left_share) / share.max(1e-30)).min(BELOW_ONE);
        }

        chance = active.select(chance * share, chance);
        first_emitter = (active & !goes_left).select(first_emitter + left_count, first_emitter);
        node = goes_left.select(left, right);
        left_count = goes_left.select(left_link, right_link) & LightNode::LEFT_COUNT_BITS;
        active &= left_count.simd_ne(0) & chance.simd_gt(0.0);
    }
    (first_emitter, chance)
}

/// A bound on the nodes' cosines at both ends, times their intensity and falloff. It comes with their links.
#[inline(always)]
fn importance<S: Simd>(
    lanes: Mask<S>,
    nodes: &[LightNode],
    indices: Uint<S>,
    receiver: &Receiver<S>,
) -> (Float<S>, Uint<S>) {
    let simd = indices.simd;
    let nodes = Gathered::new(indices, lanes, |index| &nodes[index as usize]);
    let (center, radius) = Vector::gather(&nodes, |node| (node.center, node.radius));
    let (axis, cos_spread) = Vector::gather(&nodes, |node| (node.axis, node.cos_spread));
    let [fading, steady, cos_emission, link] =
        nodes.read(|node| [node.fading, node.steady, node.cos_emission, f32::from_bits(node.link)]);
    let link = link.to_bits();
    let offset = receiver.point - center;
    let distance_squared = offset.length_squared().max(1e-36);
    let inverse = distance_squared.sqrt().recip();

    // The bounding sphere covers this angle around its centre.
    let sin_bounds = radius * inverse;
    let cos_bounds = sin_bounds.simd_lt(1.0).select(safe_sqrt(-sin_bounds * sin_bounds + 1.0), splat(simd, -1.0));

    let cos_to_axis = axis.dot(offset) * inverse;
    let is_behind = (link & LightNode::FRONT_ONLY).simd_ne(0) & cos_to_axis.simd_le(0.0);
    let cos_to_axis = (link & LightNode::BOTH_WAYS).simd_ne(0).select(cos_to_axis.abs(), cos_to_axis);
    let cos_leaving = cos_of_difference(cos_of_difference(cos_to_axis, cos_spread), cos_bounds);
    let cos_arriving = cos_of_difference(-receiver.normal.dot(offset) * inverse, cos_bounds).max(0.0);
    let cos_arriving = receiver.normal.length_squared().simd_gt(0.0).select(cos_arriving, splat(simd, 1.0));

    let intensity = fading / (radius * radius).mul_add(0.25, distance_squared) + steady;
    (only(cos_leaving.simd_gt(cos_emission) & !is_behind, intensity * cos_leaving * cos_arriving), link)
}

/// The cosine of `max(0, a − b)`, from the cosines of the angles.
#[inline(always)]
fn cos_of_difference<S: Simd>(cos_a: Float<S>, cos_b: Float<S>) -> Float<S> {
    let sines = safe_sqrt((-cos_a * cos_a + 1.0) * (-cos_b * cos_b + 1.0));
    cos_a.simd_ge(cos_b).select(splat(cos_a.simd, 1.0), cos_a.mul_add(cos_b, sines))
}
