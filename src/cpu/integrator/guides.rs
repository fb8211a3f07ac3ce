//! Traces the denoiser's guides: the albedo, normal and depth that a camera ray sees.
//!
//! A ray follows mirrors and smooth glass, so that what they show stays sharp. It makes no random choice, so the guides
//! have no noise but that of the camera's own samples. What is not followed counts as if it showed white.

use glam::Vec3;

use crate::cpu::accel::closest_hit::{Hit, LiveRays, closest_hits_beyond};
use crate::cpu::accel::culling::view_list::CameraCulling;
use crate::cpu::accel::scratch::Scratch;
use crate::cpu::accel::triangle::TriangleHit;
use crate::cpu::camera::is_beyond_far_plane;
use crate::cpu::math::*;
use crate::cpu::shading::bsdf::fresnel::{fresnel, schlick};
use crate::cpu::shading::bsdf::phong::PhongLayers;
use crate::cpu::shading::ghost::Ghosts;
use crate::cpu::shading::material::{PhongParams, SurfaceMaterial};
use crate::cpu::shading::medium::Interior;
use crate::cpu::shading::ray_cone::RayCone;
use crate::cpu::shading::sky::eval_sky;
use crate::cpu::shading::surface::{Surface, surface_and_material};
use crate::cpu::types::{PACKETS, PerPacket, Rays, World};
use crate::pack::layout::{PackedMaterial, Uniforms};

/// The surfaces that a ray meets at most.
const MOST_GUIDE_HITS: u32 = 8;
/// Following fades out between these two, so that no threshold shows in the picture: as a surface gets rougher, and as
/// the throughput gets smaller.
const FADING_ROUGHNESS: [f32; 2] = [0.02, 0.06];
const FADING_THROUGHPUT: [f32; 2] = [0.25, 0.1];
/// Even a perfect mirror keeps a part of the normal for itself, so that its own edges show.
const ONWARD_NORMAL: f32 = 0.75;

/// The guides of sixteen pixels, summed over their samples.
#[derive(Clone, Copy)]
pub struct GuideSums<S: Simd> {
    /// Emitters and the sky count with their radiance, scaled down to at most 1. A hidden sky is black.
    pub albedo: Vector<S>,
    /// In the camera's axes: right, down and forward.
    pub normal: Vector<S>,
    /// Of the first surface, from −1 to 1. It is 0 at the focus, and a half at half the picture's height beyond that.
    pub depth: Float<S>,
}

struct GuideRays<S: Simd> {
    rays: Rays<S>,
    live: Mask<S>,
    cone: RayCone<S>,
    throughput: Vector<S>,
    /// The part of the normal that the surfaces so far have left over.
    normal_share: Float<S>,
    unreflected: Mask<S>,
    interior: Interior<S>,
    ghosts: Ghosts<S>,
    /// The index of its pixels' sums.
    owner: usize,
}

/// Traces the guides of a block of pixels, a wave at a time.
pub struct GuideTracer<'a, S: Simd> {
    simd: S,
    world: &'a World<'a>,
    scratch: Scratch,
    wave: PerPacket<GuideRays<S>>,
    /// Packet by packet.
    pub sums: [GuideSums<S>; PACKETS],
}

impl<'a, S: Simd> GuideTracer<'a, S> {
    pub fn new(simd: S, world: &'a World<'a>) -> Box<Self> {
        Box::new(Self { simd, world, scratch: Scratch::new(), wave: PerPacket::new(), sums: Self::no_sums(simd) })
    }

    #[inline(always)]
    fn no_sums(simd: S) -> [GuideSums<S>; PACKETS] {
        let zero = Vector::splat(simd, Vec3::ZERO);
        [GuideSums { albedo: zero, normal: zero, depth: zero.x }; PACKETS]
    }

    #[inline(always)]
    pub fn clear_sums(&mut self) {
        self.sums = Self::no_sums(self.simd);
    }

    /// Adds a packet of camera rays to the next wave. Its guides go to `sums[owner]`.
    #[inline(always)]
    pub fn add_packet(&mut self, rays: Rays<S>, live: Mask<S>, owner: usize) {
        self.wave.push(GuideRays {
            rays,
            live,
            cone: RayCone::from_camera(self.world.uniforms, rays.direction),
            throughput: Vector::splat(self.simd, Vec3::ONE),
            normal_share: splat(self.simd, 1.0),
            unreflected: live,
            interior: Interior::air(self.simd),
            ghosts: Ghosts::none(self.simd),
            owner,
        });
    }

    #[inline(always)]
    pub fn trace_wave(&mut self, culling: &CameraCulling<S>) {
        trace_guides(self.simd, self, culling);
    }
}

#[simd]
#[inline(never)]
fn trace_guides<S: Simd>(simd: S, tracer: &mut GuideTracer<S>, culling: &CameraCulling<S>) {
    let GuideTracer { world, scratch, wave, sums, .. } = tracer;
    let most_hits = world.uniforms.max_depth.min(MOST_GUIDE_HITS);
    // Culling goes by a packet's place in the wave, so it serves only a wave that has kept them all.
    let mut culling = Some(culling);
    for bounce in 0..most_hits {
        let packet_count = wave.len();
        wave.retain(|packet| packet.live.any_true());
        if wave.is_empty() {
            break;
        }
        let mut packets = PerPacket::new();
        for packet in wave.iter() {
            packets.push(LiveRays { rays: &packet.rays, live: packet.live });
        }
        let mut hits = PerPacket::new();
        let passed: PerPacket<_> =
            wave.iter().filter(|_| world.has_ghosts_or_absorption).map(|packet| &packet.ghosts).collect();
        closest_hits_beyond(
            simd,
            world,
            scratch,
            &packets,
            &passed,
            culling.take().filter(|_| wave.len() == packet_count),
            &mut hits,
        );
        drop(packets);
        drop(passed);
        for ((packet, hit), triangle_hits) in wave.iter_mut().zip(&mut hits).zip(&scratch.triangle_hits) {
            let sums = &mut sums[packet.owner];
            hit.discard(packet.unreflected & is_beyond_far_plane(world.uniforms, &packet.rays, hit.distance));
            if bounce == 0 {
                sums.depth += only(packet.live, guide_depth(world.uniforms, &packet.rays, hit));
            }
            let hidden = packet.unreflected & Mask::splat(simd, world.uniforms.hide_sky != 0);
            let sees_sky = packet.live & !hit.found() & !hidden;
            if sees_sky.any_true() {
                let sky = at_most_white(eval_sky(world, packet.rays.direction, sees_sky).radiance);
                sums.albedo.set(sees_sky, packet.throughput.mul_add(sky, sums.albedo));
            }
            packet.live &= hit.found();
            if packet.live.any_true() {
                guide_step(world, packet, hit, triangle_hits, bounce + 1 == most_hits, sums);
            }
        }
    }
    wave.clear();
}

/// Adds a hit's part of the guides, and sends the ray on along the strongest of its smooth lobes.
#[inline(always)]
fn guide_step<S: Simd>(
    world: &World,
    packet: &mut GuideRays<S>,
    hit: &Hit<S>,
    triangle_hits: &[TriangleHit; LANES],
    is_last: bool,
    sums: &mut GuideSums<S>,
) {
    let live = packet.live;
    let simd = live.token();
    let incoming = packet.rays.direction;
    let mut cones = [packet.cone.advance(hit.distance); 2];
    let filtering = world.has_textures.then_some(&mut cones);
    let (surface, material) = surface_and_material(&packet.rays, world, hit, triangle_hits, filtering);

    // A surface is absent where it has the same glass on both sides.
    let solids = live & material.is_solid();
    let mut beyond = packet.interior;
    let boundary = beyond.cross_hit(world, hit, surface.entering, splat(simd, 0.0), solids);
    let eta = boundary.eta;
    let is_absent = !boundary.is_real;
    let lobes = GuideLobes::new(world, &surface, &material, incoming, eta, live & !is_absent);

    // Refraction is preferred, since it has the more detail until the surface is seen nearly edge on.
    let refracts = (lobes.transmitted.max_element() * 4.0).simd_gt(lobes.reflected.max_element());
    let mut onward = Vector::select(refracts, lobes.transmitted, lobes.reflected) * lobes.smoothness;
    let passes = lobes.gap.simd_gt(onward.max_element());
    onward.set(passes, lobes.gap);
    let strength = (packet.throughput * onward).max_element();
    onward = onward * only(Mask::splat(simd, !is_last), fade(strength, FADING_THROUGHPUT));

    let own = lobes.albedo() + lobes.gap - onward + at_most_white(lobes.emission);
    sums.albedo.set(live, packet.throughput.mul_add(own, sums.albedo));
    let uniforms = world.uniforms;
    let normal = surface.shading_normal;
    let seen = Vector { x: normal.dot(uniforms.right), y: normal.dot(uniforms.down), z: normal.dot(uniforms.forward) };
    let onward_normal = onward.max_element() * is_absent.select(splat(simd, 1.0), splat(simd, ONWARD_NORMAL));
    sums.normal.set(live, seen.mul_add(packet.normal_share * (-onward_normal + 1.0), sums.normal));

    packet.live &= onward_normal.simd_gt(0.0);
    if !packet.live.any_true() {
        return;
    }
    let cos = saturate(-normal.dot(incoming));
    let bend = eta.mul_sub(cos, fresnel(cos, eta).cos_refracted);
    let mut direction = normal.mul_add(cos * 2.0, incoming);
    direction.set(refracts, normal.mul_add(bend, incoming * eta));
    direction.set(passes, incoming);
    let crosses = refracts | passes;
    let origin = Vector::select(crosses, surface.spawn_point(-1.0), surface.spawn_point(1.0));
    packet.rays.origin.set(packet.live, origin);
    packet.rays.direction.set(packet.live, direction.normalize());
    packet.cone = RayCone { spread: crosses.select(cones[1].spread, cones[0].spread), ..cones[0] };
    packet.throughput = packet.throughput * onward;
    packet.normal_share *= onward_normal;
    packet.unreflected &= crosses;
    packet.interior.set_lanes(refracts & !passes | is_absent, &beyond);
    packet.ghosts.pass(world, hit, passes);
}

/// How much light a surface scatters in each way, roughly.
pub struct GuideLobes<S: Simd> {
    diffuse: Vector<S>,
    reflected: Vector<S>,
    transmitted: Vector<S>,
    emission: Vector<S>,
    /// The share of a ray that goes straight on, as if the surface were not there.
    gap: Float<S>,
    /// 1 if the reflected and transmitted images are sharp.
    smoothness: Float<S>,
}

impl<S: Simd> GuideLobes<S> {
    /// `eta` is that of solid glass. Outside `lanes`, all is gap.
    #[inline(always)]
    pub fn new(
        world: &World,
        surface: &Surface<S>,
        material: &SurfaceMaterial<S>,
        incoming: Vector<S>,
        eta: Float<S>,
        lanes: Mask<S>,
    ) -> Self {
        let params = &material.params;
        let cos = saturate(-surface.shading_normal.dot(incoming));
        let phong = lanes & !material.has(PackedMaterial::PBR);
        let gloss = (-material.reflectivity + 1.0).mul_add(schlick(cos), material.reflectivity) * params.specular;
        let dielectric = material.is_solid().select(fresnel(cos, eta).reflectance, only(!phong, gloss));
        let coverage = only(lanes & !material.has(PackedMaterial::CATCHER), params.coverage);
        let lit = only(!material.has(PackedMaterial::UNLIT), coverage);
        let base = (-dielectric + 1.0) * lit;
        let metal = (-params.color + 1.0).mul_add(schlick(cos), params.color);
        let tinted = material.reflection_tint() * dielectric;
        let mut lobes = Self {
            diffuse: (material.diffuse_albedo(1.0) + material.diffuse_transmission_albedo())
                .mul_add(base, params.color * (coverage - lit)),
            reflected: (metal - tinted).mul_add(params.metallic, tinted) * lit,
            transmitted: material.transmission_color() * base,
            emission: params.emission * coverage,
            gap: -coverage + 1.0,
            smoothness: fade(params.roughness, FADING_ROUGHNESS),
        };
        if phong.any_true() {
            let params = PhongParams::gather(world, surface.material, phong);
            let layers = PhongLayers::new(&params, surface, incoming);
            let mirror = material.reflection_tint() * layers.mirror;
            lobes.diffuse.set(phong, surface.color * (layers.body * params.diffuse * coverage));
            lobes.reflected.set(phong, (mirror + params.transparency * dielectric) * coverage);
            lobes.smoothness = phong.select(splat(lanes.token(), 1.0), lobes.smoothness);
        }
        lobes
    }

    /// The share of the light that the surface scatters in any way.
    #[inline(always)]
    pub fn albedo(&self) -> Vector<S> {
        self.diffuse + self.reflected + self.transmitted
    }
}

#[inline(always)]
fn guide_depth<S: Simd>(uniforms: &Uniforms, rays: &Rays<S>, hit: &Hit<S>) -> Float<S> {
    let along = (rays.direction.mul_add(hit.distance, rays.origin) - uniforms.eye).dot(uniforms.forward);
    let pixel = uniforms.pixel_size * if uniforms.orthographic != 0 { 1.0 } else { uniforms.focus_distance };
    let beyond = along - uniforms.focus_distance;
    hit.found().select(beyond / (beyond.abs() + pixel * uniforms.height as f32 * 0.5), splat(along.simd, 1.0))
}

/// 1 at `full`, and 0 at `none`.
#[inline(always)]
fn fade<S: Simd>(value: Float<S>, [full, none]: [f32; 2]) -> Float<S> {
    saturate((value - none) * (full - none).recip())
}

#[inline(always)]
fn at_most_white<S: Simd>(radiance: Vector<S>) -> Vector<S> {
    radiance * radiance.max_element().max(1.0).recip()
}
