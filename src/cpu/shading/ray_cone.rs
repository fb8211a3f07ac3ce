//! Ray cones, which choose a texture's level of detail (Akenine-Möller et al. 2021).

use super::bsdf::fresnel::fresnel;
use super::triangles::Triangles;
use crate::cpu::math::*;
use crate::pack::layout::Uniforms;

/// A camera ray's least width, in pixels. A narrower one would leave moiré in patterns of single texels.
const LEAST_WIDTH: f32 = 0.78;

/// The share of a cone's width that one sample must filter over. The pixel's other samples cover the rest.
pub fn sample_share(uniforms: &Uniforms) -> f32 {
    (uniforms.sample_size * 1.5).min(1.0)
}

#[derive(Clone, Copy)]
pub struct RayCone<S: Simd> {
    /// The width at the ray's origin. It is negative beyond a focus.
    pub width: Float<S>,
    /// What the width gains in a unit of distance.
    pub spread: Float<S>,
}

impl<S: Simd> RayCone<S> {
    #[inline(always)]
    pub fn from_camera(uniforms: &Uniforms, direction: Vector<S>) -> Self {
        let simd = direction.x.simd;
        let size = uniforms.pixel_size * uniforms.sample_size.max(LEAST_WIDTH);
        if uniforms.orthographic != 0 {
            return Self { width: splat(simd, size), spread: splat(simd, 0.0) };
        }
        Self { width: splat(simd, size * uniforms.near), spread: direction.dot(uniforms.forward) * size }
    }

    #[inline(always)]
    pub fn advance(self, distance: Float<S>) -> Self {
        Self { width: self.spread.mul_add(distance, self.width), ..self }
    }

    /// The reflected and the refracted cone. `curvature` is positive where the surface bulges towards the ray.
    ///
    /// They are measured across the plane of incidence, where a surface changes them least.
    #[inline(always)]
    pub fn scatter(self, cos: Float<S>, eta: Float<S>, curvature: Float<S>) -> [Self; 2] {
        let normal_turn = curvature * self.width;
        let reflected = normal_turn.mul_add(cos * 2.0, self.spread);
        let refracted = normal_turn.mul_add(eta.mul_sub(cos, fresnel(cos, eta).cos_refracted), self.spread * eta);
        [Self { spread: reflected.max(-1.0).min(1.0), ..self }, Self { spread: refracted.max(-1.0).min(1.0), ..self }]
    }

    #[inline(always)]
    pub fn copy_lane(&mut self, to: usize, other: &Self, from: usize) {
        self.width[to] = other.width[from];
        self.spread[to] = other.spread[from];
    }
}

/// How the barycentrics of a triangle's second and third vertices change across a ray's `width`, in two directions that
/// are perpendicular to the ray and to each other.
#[inline(always)]
pub fn footprint<S: Simd>(triangles: &Triangles<S>, direction: Vector<S>, width: Float<S>) -> [[Float<S>; 2]; 2] {
    let [a, b, c] = triangles.positions;
    let to_second = triangles.packed_from_mesh.vector(b - a);
    let to_third = triangles.packed_from_mesh.vector(c - a);
    let (across, up) = direction.tangents();
    let second = [to_second.dot(across), to_second.dot(up)];
    let third = [to_third.dot(across), to_third.dot(up)];
    let scale = width * finite_recip(second[0].mul_sub(third[1], second[1] * third[0]));
    [[third[1] * scale, -second[1] * scale], [-third[0] * scale, second[0] * scale]]
}

/// Estimates a triangle's curvature in packed space, from how fast its normals turn along its edges. Long edges count
/// most.
#[inline(always)]
pub fn triangle_curvature<S: Simd>(triangles: &Triangles<S>, direction: Vector<S>) -> Float<S> {
    let Some([at_a, at_b, at_c]) = triangles.normals else { return splat(direction.x.simd, 0.0) };
    let [a, b, c] = triangles.positions;
    let turns = (at_b - at_a).dot(b - a) + (at_c - at_b).dot(c - b) + (at_a - at_c).dot(a - c);
    let lengths = (b - a).length_squared() + (c - b).length_squared() + (a - c).length_squared();
    let own_direction = triangles.mesh_from_packed.vector(direction);
    let own_per_packed = own_direction.length_squared().sqrt();
    turns * finite_recip(lengths) * own_per_packed.copysign(-own_direction.dot(at_a + at_b + at_c))
}
