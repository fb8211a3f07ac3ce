//! The grids and checkers of planes, box-filtered in closed form.

use crate::cpu::math::*;
use crate::cpu::types::World;
use crate::pack::layout::PackedShape;

/// A grid's lines take up this share of a square's side.
const GRID_LINE: f32 = 0.04;
/// The narrowest filter on a pattern, in periods. Narrower ones drown in rounding.
const SHARPEST_FILTER: f32 = 1e-3;

/// A patterned plane's colour, averaged over where a ray `width` wide lands, so that the horizon does not shimmer.
#[simd]
pub fn pattern_color<S: Simd>(
    simd: S,
    world: &World,
    primitive: u32,
    point: Vector<S>,
    direction: Vector<S>,
    width: Float<S>,
) -> Vector<S> {
    let shape = world.shape(primitive);
    let (period, duty, shift) =
        if shape.kind == PackedShape::GRID { (1.0, GRID_LINE, GRID_LINE / 2.0) } else { (2.0, 0.5, 0.5) };
    let stretch = finite_recip(direction.dot(shape.b));
    let mut covered = [width; 2];
    for (covered, axis) in covered.iter_mut().zip([shape.c, shape.d]) {
        let frequency = (shape.size_y * period).recip();
        let slant = direction.dot(axis) * stretch;
        let filter = (width * frequency * slant.mul_add(slant, 1.0).sqrt()).max(SHARPEST_FILTER).min(1e3);
        *covered = pulses((point - shape.a).dot(axis).mul_add(frequency, shift), duty, filter);
    }
    let [across, along] = covered;
    let share = saturate(across + along - across * along * period);
    let appearance = world.info(primitive).appearance as usize;
    let base = world.appearances[appearance].color;
    let second = world.appearances[appearance + 1].color;
    Vector::splat(simd, second - base).mul_add(share, base)
}

/// The mean, over `filter` around `x`, of a wave that is 1 for the first `duty` of each unit and 0 for the rest.
#[inline(always)]
fn pulses<S: Simd>(x: Float<S>, duty: f32, filter: Float<S>) -> Float<S> {
    let phase = x - x.floor();
    let from = filter.mul_add(-0.5, phase);
    let to = filter.mul_add(0.5, phase);
    let from_floor = from.floor();
    let to_floor = to.floor();
    (to_floor - from_floor).mul_add(duty, (to - to_floor).min(duty) - (from - from_floor).min(duty)) / (to - from)
}
