//! What rays make of the triangles that they pass through: the nearest one, or the shadow of them all.

use glam::{Vec3, Vec4};

use super::closest_hit::slack;
use super::intersect::local_magnitude;
use super::stream::mesh_traversal::Search;
use super::stream::slabs::Slabs;
use super::transmittance::Shot;
use super::triangle::{Crossings, Piercing};
use crate::cpu::integrator::whitted::direct_light::fresnel;
use crate::cpu::integrator::whitted::wave::{PACKETS, packet_and_lane};
use crate::cpu::shading::mesh_point::MeshPoints;
use crate::cpu::shading::shading_frame::smooth_cos;
use crate::cpu::simd::*;
use crate::cpu::types::World;
use crate::pack::layout::PackedMaterial;

/// Triangles whose cosines to a ray differ by less are taken to be parallel, and not the two sides of an edge.
const PARALLEL: f32 = 1e-3;

/// The nearest triangle on each ray that is there for it: not cut away, and not the back of a one-sided one.
///
/// Of two that lie in one plane, the one whose vertices come earlier wins.
#[derive(Default)]
pub struct Nearest {
    /// For each packet, a bit for each lane that has one.
    pub found: [u32; PACKETS],
    pub piercings: [[Piercing; LANES]; PACKETS],
    pub distances: [[f32; LANES]; PACKETS],
}

impl<S: Simd> Search<S> for Nearest {
    #[inline(always)]
    fn cross(&mut self, world: &World, primitive: u32, crossings: &Crossings<S>, slabs: &mut Slabs) {
        let (material, mut lanes) = (world.material(primitive), crossings.lanes);
        if material.has(PackedMaterial::ONE_SIDED) {
            lanes &= crossings.facing.simd_lt(0.0);
        }
        if material.has(PackedMaterial::MASK | PackedMaterial::BLEND) && lanes.any_true() {
            lanes &= coverage(lanes, world, primitive, &crossings.piercings).simd_gt(0.0);
        }
        let (mesh, simd) = (world.mesh(primitive), lanes.token());
        let magnitude = local_magnitude(mesh.magnitude, crossings.origin_size, crossings.distance);
        let slack = slack(crossings.distance, crossings.cos, magnitude);
        let rank = |piercing: Piercing| mesh.triangles[piercing.triangle as usize].iter().sum::<u32>();
        for place in ones(bits(lanes)) {
            let (ray, distance, new) =
                (crossings.candidates[place].ray, crossings.distance[place], crossings.piercings[place]);
            if distance >= slabs.limit(ray) {
                continue;
            }
            let (packet, lane) = packet_and_lane(ray);
            if self.found[packet] >> lane & 1 != 0 {
                let (best, ahead) = (self.piercings[packet][lane], self.distances[packet][lane] - distance);
                let coincides = ahead.abs() <= slack[place] && (new.cos - best.cos).abs() < PARALLEL;
                if !(if coincides { rank(new) < rank(best) } else { ahead > 0.0 }) {
                    continue;
                }
            }
            slabs.set_limit(ray, slabs.limit(ray).min(distance + slack[place]));
            prefetch(simd, &mesh.triangles[new.triangle as usize]);
            (self.piercings[packet][lane], self.distances[packet][lane]) = (new, distance);
            self.found[packet] |= 1 << lane;
        }
    }
}

/// Ends the shadow rays that the mesh blocks, and dims those that it dims.
impl<S: Simd> Search<S> for [Shot<S>] {
    #[inline(always)]
    fn cross(&mut self, world: &World, primitive: u32, crossings: &Crossings<S>, slabs: &mut Slabs) {
        let (material, mut lanes) = (world.material(primitive), crossings.lanes);
        // Light passes through the back of a one-sided triangle, as sight does.
        if material.has(PackedMaterial::ONE_SIDED) {
            lanes &= crossings.facing.simd_gt(0.0);
        }
        if !material.has(PackedMaterial::SEE_THROUGH | PackedMaterial::MASK) {
            for place in ones(bits(lanes)) {
                let ray = crossings.candidates[place].ray;
                slabs.end_if(ray, crossings.distance[place] < slabs.limit(ray));
            }
        } else if lanes.any_true() && !material.has(PackedMaterial::CATCHER) {
            let passed = passes(lanes, world, primitive, crossings, slabs);
            for place in ones(bits(lanes)) {
                let (ray, passed) = (crossings.candidates[place].ray, passed.lane(place));
                if crossings.distance[place] < slabs.limit(ray) {
                    let (packet, lane) = packet_and_lane(ray);
                    let light = &mut self[packet].carried.light;
                    light.set_lane(lane, light.lane(lane) * passed);
                    slabs.end_if(ray, passed == Vec3::ZERO);
                }
            }
        }
    }
}

#[simd]
#[inline(never)]
fn coverage<S: Simd>(lanes: Mask<S>, world: &World, primitive: u32, piercings: &[Piercing; LANES]) -> Float<S> {
    MeshPoints::new(world, primitive, piercings, lanes).coverage()
}

/// What a shadow ray keeps at each crossing.
#[simd]
#[inline(never)]
fn passes<S: Simd>(
    lanes: Mask<S>,
    world: &World,
    primitive: u32,
    crossings: &Crossings<S>,
    slabs: &Slabs,
) -> Vector<S> {
    let (simd, material) = (lanes.token(), world.material(primitive));
    if material.transparency == 0.0 {
        return Vector::gray(-coverage(lanes, world, primitive, &crossings.piercings) + 1.0);
    }
    let (points, mut directions) =
        (MeshPoints::new(world, primitive, &crossings.piercings, lanes), [Vec4::ZERO; LANES]);
    for place in ones(bits(lanes)) {
        directions[place] = slabs.direction(crossings.candidates[place].ray).extend(0.0);
    }
    let cos = smooth_cos(&points, Vector::from_records(simd, &directions).0);
    let (finish, reflectance) = (points.finish(), fresnel(cos, splat(simd, material.ior.recip())).reflectance);
    let clear = finish.color * (finish.transparency * (-finish.metallic + 1.0) * (-reflectance + 1.0));
    let coverage = if material.has(PackedMaterial::MASK) { points.coverage() } else { finish.coverage };
    clear.mul_add(coverage, -coverage + 1.0)
}
