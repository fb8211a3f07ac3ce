//! What rays make of the triangles that they pass through: the nearest one, or the shadow of them all.

use glam::{Vec3, Vec4};

use super::mesh::{MeshWalks, Piercing};
use super::mesh_flow::Triangles;
use super::mesh_lie::smooth_cos;
use super::mesh_surface::MeshPoints;
use super::shade::fresnel;
use super::shadow::Shot;
use super::simd::*;
use super::slabs::Slabs;
use super::traverse::used_slots;
use super::wave::{PACKETS, packet_and_lane};
use crate::pack::bvh::Child;
use crate::pack::layout::Material;

/// Crossings that depend on textures. They wait, so that one look-up serves many.
#[derive(Default)]
struct Doubts {
    piercings: [Piercing; LANES],
    /// Each one's ray, and how far along it.
    places: [(u8, f32); LANES],
    count: usize,
}

impl Doubts {
    /// Returns whether there is no room for more.
    #[inline(always)]
    fn push(&mut self, ray: u8, distance: f32, piercing: Piercing) -> bool {
        (self.piercings[self.count], self.places[self.count]) = (piercing, (ray, distance));
        self.count += 1;
        self.count == LANES
    }

    #[inline(always)]
    fn points<'a, S: Simd>(&'a self, walks: &MeshWalks<'a, S>) -> MeshPoints<'a, S> {
        MeshPoints::new(walks.world, walks.primitive, &self.piercings, first_lanes(walks.simd, self.count))
    }
}

/// The nearest triangle on each ray of a wave.
#[derive(Default)]
pub struct Nearest {
    /// For each packet, a bit for each lane that has one.
    pub found: [u32; PACKETS],
    pub piercings: [[Piercing; LANES]; PACKETS],
}

/// Finds the nearest triangles that are there for a camera ray: not cut away, and not the back of a one-sided one. Their
/// distances become the rays' limits.
pub struct Closest<'a, S: Simd> {
    walks: &'a MeshWalks<'a, S>,
    nearest: &'a mut Nearest,
    doubts: Doubts,
}

impl<'a, S: Simd> Closest<'a, S> {
    #[inline(always)]
    pub fn new(walks: &'a MeshWalks<S>, nearest: &'a mut Nearest) -> Self {
        Self { walks, nearest, doubts: Doubts::default() }
    }

    #[inline(always)]
    fn offer(&mut self, (ray, distance): (u8, f32), piercing: Piercing, slabs: &mut Slabs) {
        if distance < slabs.limit(ray) {
            let (packet, lane) = packet_and_lane(ray);
            slabs.set_limit(ray, distance);
            prefetch(self.walks.simd, &self.walks.packed.triangles[piercing.triangle as usize]);
            self.nearest.piercings[packet][lane] = piercing;
            self.nearest.found[packet] |= 1 << lane;
        }
    }
}

impl<S: Simd> Triangles for Closest<'_, S> {
    #[inline(always)]
    fn prefetch(&self, leaf: Child) {
        prefetch(self.walks.simd, self.walks.block(leaf));
    }

    #[inline(always)]
    fn meet(&mut self, leaf: Child, ray: u8, slabs: &mut Slabs) {
        let (walks, material, block) = (self.walks, self.walks.material, self.walks.block(leaf));
        let Some((crossings, mut slots)) = walks.cross(block, ray, slabs.limit(ray)) else { return };
        if material.has(Material::ONE_SIDED) {
            slots &= crossings.facing.simd_lt(0.0);
        }
        for slot in ones(bits(slots & used_slots(walks.simd, leaf))) {
            let (distance, piercing) = (crossings.distance[slot], crossings.piercing(block, slot));
            if !material.has(Material::MASK | Material::BLEND) {
                self.offer((ray, distance), piercing, slabs);
            } else if self.doubts.push(ray, distance, piercing) {
                self.settle(slabs);
            }
        }
    }

    #[inline(always)]
    fn settle(&mut self, slabs: &mut Slabs) {
        if self.doubts.count > 0 {
            offer_covered(self.walks.simd, self, slabs);
        }
    }
}

#[simd]
#[inline(never)]
fn offer_covered<S: Simd>(simd: S, closest: &mut Closest<S>, slabs: &mut Slabs) {
    let covered = closest.doubts.points(closest.walks).coverage().simd_gt(0.0);
    for place in ones(bits(covered & first_lanes(simd, std::mem::take(&mut closest.doubts.count)))) {
        closest.offer(closest.doubts.places[place], closest.doubts.piercings[place], slabs);
    }
}

/// Ends the shadow rays that the mesh blocks, and dims those that it dims.
pub struct Shadow<'a, S: Simd> {
    walks: &'a MeshWalks<'a, S>,
    shots: &'a mut [Shot<S>],
    doubts: Doubts,
}

impl<'a, S: Simd> Shadow<'a, S> {
    #[inline(always)]
    pub fn new(walks: &'a MeshWalks<S>, shots: &'a mut [Shot<S>]) -> Self {
        Self { walks, shots, doubts: Doubts::default() }
    }
}

impl<S: Simd> Triangles for Shadow<'_, S> {
    #[inline(always)]
    fn prefetch(&self, leaf: Child) {
        prefetch(self.walks.simd, &self.walks.block(leaf).vertices);
    }

    #[inline(always)]
    fn meet(&mut self, leaf: Child, ray: u8, slabs: &mut Slabs) {
        let (walks, material, block) = (self.walks, self.walks.material, self.walks.block(leaf));
        let Some((crossings, mut slots)) = walks.cross(block, ray, slabs.limit(ray)) else { return };
        // Light passes through the back of a one-sided triangle, as sight does.
        if material.has(Material::ONE_SIDED) {
            slots &= crossings.facing.simd_gt(0.0);
        }
        if !material.has(Material::SEE_THROUGH | Material::MASK) {
            return slabs.end_if(ray, slots.any_true());
        }
        for slot in ones(bits(slots & used_slots(walks.simd, leaf))) {
            if self.doubts.push(ray, 0.0, crossings.piercing(block, slot)) {
                self.settle(slabs);
            }
        }
    }

    #[inline(always)]
    fn settle(&mut self, slabs: &mut Slabs) {
        if self.doubts.count > 0 {
            dim(self.walks.simd, self, slabs);
        }
    }
}

#[simd]
#[inline(never)]
fn dim<S: Simd>(_: S, Shadow { walks, shots, doubts }: &mut Shadow<S>, slabs: &mut Slabs) {
    let passed = passes(walks, doubts);
    for (place, &(ray, _)) in doubts.places[..doubts.count].iter().enumerate() {
        let (packet, lane) = packet_and_lane(ray);
        let light = &mut shots[packet].carried.light;
        light.set_lane(lane, light.lane(lane) * passed.lane(place));
        slabs.end_if(ray, passed.lane(place) == Vec3::ZERO);
    }
    doubts.count = 0;
}

/// What a shadow ray keeps at each crossing.
#[inline(always)]
fn passes<S: Simd>(walks: &MeshWalks<S>, doubts: &Doubts) -> Vector<S> {
    let (simd, material, points) = (walks.simd, walks.material, doubts.points(walks));
    if material.has(Material::CATCHER) {
        return Vector::splat(simd, Vec3::ONE);
    }
    if material.transparency == 0.0 {
        return Vector::gray(-points.coverage() + 1.0);
    }
    let mut directions = [Vec4::ZERO; LANES];
    for (direction, &(ray, _)) in directions.iter_mut().zip(&doubts.places[..doubts.count]) {
        let (packet, lane) = packet_and_lane(ray);
        *direction = walks.walks[packet].as_ref().map_or(Vec4::ZERO, |walk| walk.rays.direction.lane(lane).extend(0.0));
    }
    let cos = smooth_cos(&points, Vector::from_records(simd, &directions).0);
    let (finish, reflectance) = (points.finish(), fresnel(cos, splat(simd, material.ior.recip())).reflectance);
    let clear = finish.color * (finish.transparency * (-finish.metallic + 1.0) * (-reflectance + 1.0));
    clear.mul_add(finish.coverage, -finish.coverage + 1.0)
}
