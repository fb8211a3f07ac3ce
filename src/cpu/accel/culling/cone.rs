//! Tests whether a primitive can lie between a point and any part of an area light. Most cannot, and need no shadow
//! rays.

use glam::Vec3;

use crate::cpu::accel::intersect::{flat_normal, height_above, solid_distances};
use crate::cpu::math::*;
use crate::cpu::types::{OTHER, Rays, World};
use crate::pack::layout::PackedShape;

/// The cone from each lane's point to the light's disk.
pub struct Cone<S: Simd> {
    pub axis: Rays<S>,
    pub length: Float<S>,
    /// The tangent, cosine and sine of its half angle.
    pub spread: Float<S>,
    cos: Float<S>,
    sin: Float<S>,
}

/// The lanes whose cone a primitive may touch, and those whose cone it surely blocks if it is opaque.
pub struct Overlap<S: Simd> {
    pub touches: Mask<S>,
    pub covers: Mask<S>,
}

impl<S: Simd> Cone<S> {
    #[inline(always)]
    pub fn new(axis: Rays<S>, length: Float<S>, spread: Float<S>) -> Self {
        let cos = spread.mul_add(spread, 1.0).sqrt().recip();
        Self { axis, length, spread, cos, sin: spread * cos }
    }

    #[inline(always)]
    pub fn overlap(&self, world: &World, primitive: u32, live: Mask<S>) -> Overlap<S> {
        let mut touches = live;
        let never = Mask::splat(self.cos.simd, false);
        let shape = (primitive & OTHER != 0).then(|| world.shape(primitive));
        if let Some(flat) = shape.filter(|shape| shape.kind >= PackedShape::TRIANGLE) {
            touches &= !self.stays_clear(height_above(flat, self.axis.origin), flat_normal(flat));
            if flat.kind >= PackedShape::PLANE || !touches.any_true() {
                return Overlap { touches, covers: never };
            }
        }

        // Find the bounding sphere's centre in the plane through the axis, then measure it along and across the cone's
        // two edges in that plane.
        let bounds = world.bounding_sphere(primitive);
        let to_center = Vector::splat(self.cos.simd, bounds.center) - self.axis.origin;
        let along = to_center.dot(self.axis.direction);
        let aside = self.axis.direction.mul_add(-along, to_center).length_squared().sqrt();
        let distance_squared = to_center.length_squared();
        let radius = bounds.radius;
        let outside = distance_squared.simd_gt(radius * radius);
        let ahead = along.mul_add(self.cos, aside * self.sin).simd_gt(0.0);
        touches &= (ahead | !outside)
            & aside.mul_sub(self.cos, along * self.sin).simd_lt(radius)
            & (along - radius).simd_lt(self.length);

        match shape {
            None => {
                let meets_far_edge = aside.mul_add(self.cos, along * self.sin).simd_lt(radius)
                    & (along * self.cos).simd_gt(aside * self.sin);
                let before_light = distance_squared.sqrt().simd_lt(self.length);
                Overlap { touches, covers: touches & outside & meets_far_edge & before_light }
            }
            Some(solid) if solid.kind < PackedShape::TRIANGLE && touches.any_true() => Overlap {
                touches: touches & self.touches_solid(solid, (along + radius).min(self.length)),
                covers: never,
            },
            Some(_) => Overlap { touches, covers: never },
        }
    }

    /// Tests the axis against the solid grown by the cone's radius at `farthest`, and the cone against its flat faces.
    #[inline(always)]
    fn touches_solid(&self, solid: &PackedShape, farthest: Float<S>) -> Mask<S> {
        let [near, far] = solid_distances(farthest.simd, solid, &self.axis, farthest.max(0.0) * self.spread);
        let mut touches = near.simd_lt(far) & far.simd_gt(0.0) & near.simd_lt(self.length);
        let faces = if solid.kind == PackedShape::BOX { solid.slabs() } else { [(solid.b, solid.size_x); 3] };
        for &(normal, level) in &faces[..if solid.kind == PackedShape::BOX { 3 } else { 1 }] {
            let height = (self.axis.origin - solid.a).dot(normal);
            touches &= !(height.abs().simd_gt(level)
                & self.stays_clear(height - splat(height.simd, level).copysign(height), normal));
        }
        touches
    }

    /// Whether all of the cone is on one side of a plane that its tip is `height` above.
    #[inline(always)]
    fn stays_clear(&self, height: Float<S>, normal: Vec3) -> Mask<S> {
        let slope = self.axis.direction.dot(normal);
        let away = slope * splat(slope.simd, 1.0).copysign(height);
        let least = away - self.spread * safe_sqrt(-slope * slope + 1.0);
        least.mul_add(self.length, height.abs()).simd_gt(0.0)
    }
}
