//! Packets of shadow rays, and what is left of them after the things in their way.

use super::culling::beam_traversal::used_slots;
use super::culling::shortlist::{Query, show};
use super::intersect::{SphereChord, crosses, intersect};
use super::stream::entries::RayList;
use super::stream::mesh_traversal::{MeshRoom, through_mesh};
use super::stream::slabs::{ENDED, Slabs};
use super::traversal::{Traveller, one_ray, through_trees};
use crate::cpu::integrator::whitted::direct_light::fresnel;
use crate::cpu::integrator::whitted::tracer::Tracer;
use crate::cpu::shading::surface::pattern_color;
use crate::cpu::simd::*;
use crate::cpu::types::{INDEX, OTHER, Rays, World};
use crate::pack::bvh::Bvh16Link;
use crate::pack::layout::{PackedMaterial, PackedShape};

/// What shadow rays still carry.
pub struct Carried<S: Simd> {
    pub live: Mask<S>,
    pub limit: Float<S>,
    pub light: Vector<S>,
}

impl<S: Simd> Carried<S> {
    #[inline(always)]
    pub fn new(live: Mask<S>, limit: Float<S>) -> Self {
        Self { live, limit, light: Vector::gray(splat(limit.simd, 1.0)) }
    }

    #[inline(always)]
    pub fn arrived(&self) -> Vector<S> {
        Vector::select(self.live, self.light, Vector::gray(splat(self.limit.simd, 0.0)))
    }
}

impl<S: Simd> Query<S> for Carried<S> {
    #[inline(always)]
    fn test(&mut self, world: &World, rays: &Rays<S>, primitive: u32) {
        if !world.is_see_through(primitive) {
            self.live &= !crosses(world, primitive, rays, self.live, self.limit);
        } else if let Some(span) = intersect(world, primitive, rays, self.live, self.limit) {
            let [at_near, at_far] = span.crossings_within(self.limit);
            let crossings = [(at_near, span.near_cos), (at_far, span.far_cos)];
            self.light = self.light * through_glass(self.limit.simd, world, primitive, rays, span.near, &crossings);
        }
    }
}

/// The product of `T · C · (1 − F)` over the crossings that happen.
#[simd]
fn through_glass<S: Simd>(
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
    if primitive & OTHER != 0 && world.shape(primitive).kind > PackedShape::PLANE {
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
        }
        passed
            .set(lanes, passed * color * ((-reflectance + 1.0) * (material.transparency * (1.0 - material.metallic))));
    }
    passed
}

/// A packet of shadow rays.
pub struct Shot<S: Simd> {
    pub rays: Rays<S>,
    pub carried: Carried<S>,
    pub sent: Mask<S>,
    /// For the sender: whose rays they are, and which of them.
    pub owner: usize,
    pub turn: u32,
}

impl<S: Simd> Shot<S> {
    #[inline(always)]
    pub fn new(rays: Rays<S>, limit: Float<S>, live: Mask<S>, owner: usize, turn: u32) -> Self {
        Self { rays, carried: Carried::new(live, limit), sent: live, owner, turn }
    }
}

impl<S: Simd> Traveller<S> for Shot<S> {
    #[inline(always)]
    fn rays(&self) -> &Rays<S> {
        &self.rays
    }

    #[inline(always)]
    fn limit(&self) -> Float<S> {
        self.carried.live.select(self.carried.limit, splat(self.rays.token(), ENDED))
    }

    #[inline(always)]
    fn test(&mut self, world: &World, primitive: u32) {
        self.carried.test(world, &self.rays, primitive);
    }

    /// Leaves the spheres that light may get through.
    #[inline(always)]
    fn meet_spheres(shots: &[Self], world: &World, leaf: Bvh16Link, rays: &[u8], slabs: &mut Slabs) -> u32 {
        let (simd, mut clear) = (shots[0].rays.token(), 0);
        if world.has_glass {
            clear = leaf
                .primitives()
                .rev()
                .fold(0, |slots, sphere| slots << 1 | u32::from(world.is_see_through(sphere & INDEX)));
        }
        let (centers, radii) = world.spheres.leaf_balls(simd, leaf);
        let opaque = used_slots(simd, leaf) & !Mask::from_bitmask(simd, clear.into());
        for &ray in rays {
            let (origin, direction) = one_ray(shots, ray);
            let chord = SphereChord::new(centers - origin, radii * radii, Vector::splat(simd, direction));
            slabs.end_if(ray, (opaque & chord.ends_within(splat(simd, slabs.limit(ray)))).any_true());
        }
        clear
    }

    #[inline(always)]
    fn meet_mesh(shots: &mut [Self], world: &World, primitive: u32, rays: &RayList, room: &mut MeshRoom) {
        let simd = shots[0].rays.token();
        through_mesh(simd, world, primitive, rays, room, shots);
        for place in ones(room.packets) {
            shots[place].carried.live &= room.slabs.limits(simd, place).simd_ge(0.0);
        }
    }
}

/// Takes shots through the whole scene.
#[simd]
pub fn transmittance<S: Simd>(tracer: &mut Tracer<S>, shots: &mut [Shot<S>]) {
    let world = tracer.world;
    for plane in world.planes() {
        for shot in shots.iter_mut() {
            shot.carried.test(world, &shot.rays, plane);
        }
    }
    for loose in &world.loose {
        for shot in shots.iter_mut() {
            // Other shapes cost several times as much to test as the ball around them.
            if loose.primitive & OTHER == 0
                || (shot.carried.live & SphereChord::through(&loose.ball, &shot.rays).is_ahead()).any_true()
            {
                show(world, &shot.rays, loose.primitive, &mut shot.carried);
            }
        }
    }
    if world.has_trees && !shots.is_empty() {
        let stream = tracer.buffers.stream();
        through_trees(tracer.simd, world, shots, 0.0, stream);
        for (place, shot) in shots.iter_mut().enumerate() {
            shot.carried.live &= stream.slabs.limits(tracer.simd, place).simd_ge(0.0);
        }
    }
}
