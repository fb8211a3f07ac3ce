//! What ray queries need to know of a material: whether a hit is cut away, and how much light crosses it.
//!
//! These play the part of any-hit shaders, and are the only part of `shading` that `accel` calls.

use glam::{Vec3, Vec4};

use super::bsdf::fresnel::{fresnel, schlick};
use super::bsdf::layers::layers_transmittance;
use super::mesh_point::MeshPoints;
use super::pattern::pattern_color;
use super::shading_frame::cos_to_smooth_normal;
use crate::cpu::accel::triangle::TriangleHit;
use crate::cpu::math::*;
use crate::cpu::types::{OTHER, Rays, World};
use crate::pack::layout::{PackedMaterial, PackedShape};

/// The transmittance of a transparent primitive: the product of `T · C · (1 − F)` over the surfaces that the ray
/// crosses. As a call of its own, it would cost a scene with glass 3%.
#[inline(always)]
pub fn glass_transmittance<S: Simd>(
    simd: S,
    world: &World,
    primitive: u32,
    rays: &Rays<S>,
    near: Float<S>,
    crossings: &[(Mask<S>, Float<S>); 2],
) -> Vector<S> {
    let appearance = world.appearance(primitive);
    let material = &world.materials[appearance.material as usize];
    let mut passed = Vector::gray(splat(simd, 1.0));
    if material.has(PackedMaterial::CATCHER) {
        return passed;
    }
    let mut color = Vector::splat(simd, appearance.color);
    if material.has(PackedMaterial::UNTINTED) {
        color = passed;
    } else if primitive & OTHER != 0 && world.shape(primitive).kind > PackedShape::PLANE {
        color = pattern_color(
            simd,
            world,
            primitive,
            rays.direction.mul_add(near, rays.origin),
            rays.direction,
            splat(simd, 0.0),
        );
    }
    let mut reflectance = splat(simd, 0.0);
    for (index, &(lanes, cos)) in crossings.iter().enumerate() {
        // A line leaves a sphere at the angle at which it entered.
        if index == 0 || primitive & OTHER != 0 {
            reflectance = fresnel(cos.min(1.0), splat(simd, material.ior.recip())).reflectance;
            if material.layers != 0 {
                let layers = &world.layers[material.layers as usize];
                reflectance = (reflectance - 1.0).mul_add(layers_transmittance(cos.min(1.0), layers), 1.0);
            }
        }
        passed
            .set(lanes, passed * color * ((-reflectance + 1.0) * (material.transparency * (1.0 - material.metallic))));
    }
    passed
}

/// The share of a mesh's surface that alpha leaves at each lane's hit.
#[simd]
#[inline(never)]
pub fn coverage<S: Simd>(
    lanes: Mask<S>,
    world: &World,
    primitive: u32,
    triangle_hits: &[TriangleHit; LANES],
) -> Float<S> {
    MeshPoints::new(world, primitive, triangle_hits, lanes).coverage()
}

/// The transmittance of a mesh's surface at each lane's hit. `direction` gives a lane's ray in the mesh's space.
#[simd]
#[inline(never)]
pub fn mesh_transmittance<S: Simd>(
    lanes: Mask<S>,
    world: &World,
    primitive: u32,
    triangle_hits: &[TriangleHit; LANES],
    glass_blocks: Mask<S>,
    direction: impl Fn(usize) -> Vec3,
) -> Vector<S> {
    let simd = lanes.token();
    let material = world.material(primitive);
    if material.transparency == 0.0 {
        return Vector::gray(-coverage(lanes, world, primitive, triangle_hits) + 1.0);
    }
    let points = MeshPoints::new(world, primitive, triangle_hits, lanes);
    let mut directions = [Vec4::ZERO; LANES];
    for lane in ones(bits(lanes)) {
        directions[lane] = direction(lane).extend(0.0);
    }
    let cos = cos_to_smooth_normal(&points, Vector::from_records(simd, &directions).0);
    let params = points.params();
    let mut reflectance = fresnel(cos, splat(simd, material.ior.recip())).reflectance;
    if !material.has(PackedMaterial::UNBENDING) {
        reflectance = glass_blocks.select(splat(simd, 1.0), reflectance);
    } else if material.ior != 1.0 {
        // This is a thin wall, and must pass just what its BSDF does.
        let f0 = material.reflectivity;
        reflectance = glass_blocks.select(schlick(cos).mul_add(1.0 - f0, f0) * params.specular, reflectance);
    }
    let color = if material.has(PackedMaterial::UNTINTED) { Vector::splat(simd, Vec3::ONE) } else { params.color };
    let mut clear = color * (params.transparency * (-params.metallic + 1.0) * (-reflectance + 1.0));
    if material.layers != 0 {
        clear = clear * layers_transmittance(cos, &world.layers[material.layers as usize]);
    }
    let coverage = if material.has(PackedMaterial::MASK) { points.coverage() } else { params.coverage };
    clear.mul_add(coverage, -coverage + 1.0)
}
