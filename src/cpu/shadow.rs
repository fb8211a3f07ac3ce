//! How much light gets past the things in the way.

use arrayvec::ArrayVec;

use super::cone::Cone;
use super::flow::RayList;
use super::intersect::{SphereChord, crosses, intersect};
use super::lights::Incoming;
use super::mesh::{MeshRoom, MeshWalks};
use super::mesh_search::Shadow;
use super::nearby::Occluders;
use super::sampling::{Disk, LIGHT_DIMENSION};
use super::shade::{Site, fresnel};
use super::shortlist::{Query, show};
use super::simd::*;
use super::slabs::{ENDED, Slabs};
use super::stream::{Traveller, one_ray, through_trees};
use super::surface::pattern_color;
use super::tracer::Tracer;
use super::traverse::{Listing, traverse, used_slots};
use super::types::{INDEX, INSTANCE, OTHER, Rays, World};
use super::wave::Each;
use crate::pack::bvh::Child;
use crate::pack::layout::{Light, Material, Shape};

/// Shadow rays stop just short, so that a surface that a light sits on does not hide it.
const SHADOW_REACH: f32 = 0.9999;
/// With more occluders or candidates than these, walking the trees for each sample is cheaper than a list.
const MOST_OCCLUDERS: usize = 48;
const MOST_CANDIDATES: u32 = 160;
/// In a crowd, fewer samples than this go through a stream faster than their occluders can be listed.
const FEWEST_SAMPLES_TO_LIST: u32 = 8;

/// What shadow rays still carry.
pub struct Carried<S: Simd> {
    pub live: Mask<S>,
    pub limit: Float<S>,
    pub light: Vector<S>,
}

impl<S: Simd> Carried<S> {
    #[inline(always)]
    fn new(live: Mask<S>, limit: Float<S>) -> Self {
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
    let paint = world.paint(primitive);
    let material = &world.materials[paint.material as usize];
    let mut passed = Vector::gray(splat(simd, 1.0));
    if material.has(Material::CATCHER) {
        return passed;
    }
    let mut color = Vector::splat(simd, paint.color);
    if primitive & OTHER != 0 && world.shape(primitive).kind > Shape::PLANE {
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
    fn meet_spheres(shots: &[Self], world: &World, leaf: Child, rays: &[u8], slabs: &mut Slabs) -> u32 {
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
    fn meet_mesh(shots: &mut [Self], walks: &MeshWalks<S>, rays: &RayList, room: &mut MeshRoom) {
        walks.search(rays, room, Shadow::new(walks, shots));
        for (place, (shot, _)) in shots.iter_mut().zip(walks.walks).enumerate().filter(|(_, (_, walk))| walk.is_some())
        {
            shot.carried.live &= room.slabs.limits(shot.rays.token(), place).simd_ge(0.0);
        }
    }
}

/// Takes shots through the whole scene.
#[simd]
pub fn transmittance<S: Simd>(tracer: &mut Tracer<S>, shots: &mut [Shot<S>]) {
    let world = tracer.world;
    for plane in world.planes.clone() {
        for shot in shots.iter_mut() {
            shot.carried.test(world, &shot.rays, plane & INDEX | OTHER);
        }
    }
    for loose in &world.loose {
        for shot in shots.iter_mut() {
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

/// Lists what is in the cone to a light.
struct Gather<'a, S: Simd> {
    world: &'a World<'a>,
    cone: &'a Cone<S>,
    /// The lanes that are not known to be in full shadow.
    live: Mask<S>,
    /// Those that the occluders may shadow in part.
    touched: Mask<S>,
    occluders: ArrayVec<u32, MOST_OCCLUDERS>,
    candidates: u32,
}

impl<S: Simd> Gather<'_, S> {
    #[inline(always)]
    fn gave_up(&self) -> bool {
        self.occluders.is_full() || self.candidates > MOST_CANDIDATES
    }
}

impl<S: Simd> Listing for Gather<'_, S> {
    #[inline(always)]
    fn horizon(&self) -> f32 {
        if self.live.any_true() && !self.gave_up() { f32::INFINITY } else { -1.0 }
    }

    #[inline(always)]
    fn offer(&mut self, primitive: u32) {
        if primitive & INSTANCE == 0 {
            self.test(self.world, &self.cone.axis, primitive);
        } else if self.cone.overlap(self.world, primitive, self.live).touches.any_true() {
            // A mesh has too many triangles to list.
            self.candidates += MOST_CANDIDATES + 1;
        }
    }
}

impl<S: Simd> Query<S> for Gather<'_, S> {
    #[inline(always)]
    fn test(&mut self, world: &World, _: &Rays<S>, primitive: u32) {
        self.candidates += 1;
        let overlap = self.cone.overlap(world, primitive, self.live);
        if overlap.touches.any_true() {
            if !world.is_see_through(primitive) {
                self.live &= !overlap.covers;
            }
            self.touched |= overlap.touches;
            // A full list counts as given up, so what no longer fits is not missed.
            _ = self.occluders.try_push(primitive);
        }
    }
}

/// From one site to a light.
pub struct Sightline<S: Simd> {
    pub site: usize,
    pub direction: Vector<S>,
    length: Float<S>,
    spread: Float<S>,
    pub live: Mask<S>,
    /// What the light would give with nothing in the way.
    pub unblocked: Vector<S>,
    /// The mean of what shadow rays carry to the light's points.
    pub visible: Vector<S>,
}

impl<S: Simd> Sightline<S> {
    #[inline(always)]
    pub fn new(simd: S, site: usize, incoming: &Incoming<S>, live: Mask<S>, unblocked: Vector<S>) -> Self {
        let (length, visible) = (incoming.distance * SHADOW_REACH, Vector::gray(splat(simd, 0.0)));
        Self { site, direction: incoming.direction, length, spread: incoming.spread, live, unblocked, visible }
    }
}

/// Works out how much of a light is `visible` along each sightline.
#[simd]
pub fn visibility<S: Simd>(
    tracer: &mut Tracer<S>,
    light: &Light,
    occluders: &Occluders<S>,
    sites: &[Site<S>],
    sightlines: &mut [Sightline<S>],
) {
    if light.radius > 0.0 {
        return soft_visibility(tracer, light, occluders, sites, sightlines);
    }
    let (world, mut shots) = (tracer.world, Each::new());
    for (owner, line) in sightlines.iter_mut().enumerate() {
        let rays = Rays { origin: sites[line.site].origin, direction: line.direction };
        if bits(occluders.crowded) >> line.site & 1 != 0 {
            shots.push(Shot::new(rays, line.length, line.live, owner, 0));
        } else {
            let mut carried = Carried::new(line.live, line.length);
            occluders.traverse(line.site, world, &rays, &mut carried);
            line.visible = carried.arrived();
        }
    }
    if !shots.is_empty() {
        add_visible(tracer, &mut shots, 1.0, sightlines);
    }
}

/// Traces the shots, adds a `share` of what each carries to its sightline, and empties the list.
#[simd]
fn add_visible<S: Simd>(
    tracer: &mut Tracer<S>,
    shots: &mut Each<Shot<S>>,
    share: f32,
    sightlines: &mut [Sightline<S>],
) {
    transmittance(tracer, shots);
    for shot in shots.iter() {
        let visible = &mut sightlines[shot.owner].visible;
        *visible = shot.carried.arrived().mul_add(share, *visible);
    }
    shots.clear();
}

#[simd]
fn soft_visibility<S: Simd>(
    tracer: &mut Tracer<S>,
    light: &Light,
    occluders: &Occluders<S>,
    sites: &[Site<S>],
    sightlines: &mut [Sightline<S>],
) {
    let (simd, world, count) = (tracer.simd, tracer.world, tracer.world.frame.shadow_samples);
    let (share, mut shots) = ((count as f32).recip(), Each::new());
    for owner in 0..sightlines.len() {
        let Sightline { site, direction, length, spread, live, .. } = sightlines[owner];
        let cone = Cone::new(Rays { origin: sites[site].origin, direction }, length, spread);
        let mut gather = Gather {
            world,
            cone: &cone,
            live,
            touched: Mask::splat(simd, false),
            occluders: ArrayVec::new(),
            candidates: 0,
        };
        let listed = list_occluders(world, occluders, site, &mut gather);
        let unsettled = if listed { gather.live & gather.touched } else { gather.live };
        sightlines[owner].visible = Vector::gray(only(gather.live & !unsettled, splat(simd, 1.0)));
        if !unsettled.any_true() {
            continue;
        }

        let mut points = LightPoints::new(&cone, sites[site].branch.sampler.disk(LIGHT_DIMENSION + light.index, count));
        if listed {
            let mut sum = Vector::gray(splat(simd, 0.0));
            for _ in 0..count {
                let (rays, length) = points.next_ray();
                let mut carried = Carried::new(unsettled, length);
                for &primitive in &gather.occluders {
                    show(world, &rays, primitive, &mut carried);
                }
                sum += carried.arrived();
            }
            sightlines[owner].visible = sum.mul_add(share, sightlines[owner].visible);
            continue;
        }
        for turn in 0..count {
            let (rays, length) = points.next_ray();
            shots.push(Shot::new(rays, length, unsettled, owner, turn));
            if shots.is_full() {
                add_visible(tracer, &mut shots, share, sightlines);
            }
        }
    }
    if !shots.is_empty() {
        add_visible(tracer, &mut shots, share, sightlines);
    }
}

/// Returns whether `gather` now has all that may shadow a site.
#[inline(always)]
fn list_occluders<S: Simd>(world: &World, occluders: &Occluders<S>, site: usize, gather: &mut Gather<S>) -> bool {
    let axis = &gather.cone.axis;
    if bits(occluders.crowded) >> site & 1 == 0 {
        occluders.traverse(site, world, axis, gather);
        return !gather.gave_up();
    }
    let Some(beam) = occluders.beams.of(site).filter(|_| world.frame.shadow_samples >= FEWEST_SAMPLES_TO_LIST) else {
        return false;
    };
    for primitive in
        world.planes.clone().map(|plane| plane | OTHER).chain(world.loose.iter().map(|loose| loose.primitive))
    {
        gather.test(world, axis, primitive);
    }
    for tree in world.trees() {
        traverse(axis.token(), tree, &beam, gather);
    }
    !gather.gave_up()
}

/// Rays to the points of a light's disk.
struct LightPoints<'a, S: Simd> {
    cone: &'a Cone<S>,
    disk: Disk<S>,
    /// The disk's axes, at distance 1.
    axes: (Vector<S>, Vector<S>),
}

impl<'a, S: Simd> LightPoints<'a, S> {
    #[inline(always)]
    fn new(cone: &'a Cone<S>, disk: Disk<S>) -> Self {
        let (u, v) = cone.axis.direction.tangents();
        Self { cone, disk, axes: (u * cone.spread, v * cone.spread) }
    }

    /// With its length.
    #[inline(always)]
    fn next_ray(&mut self) -> (Rays<S>, Float<S>) {
        let ((x, y), (u, v), axis) = (self.disk.next_point(), self.axes, &self.cone.axis);
        let toward = u.mul_add(x, v.mul_add(y, axis.direction));
        let stretch = toward.length_squared().sqrt();
        (Rays { origin: axis.origin, direction: toward * stretch.recip() }, self.cone.length * stretch)
    }
}
