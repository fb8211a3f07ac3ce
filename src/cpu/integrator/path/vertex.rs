//! A vertex of a path: what it meets at a hit, and how it goes on from there. Camera paths and photons share this.

use super::spectrum::{sample_wavelength, wavelength_color};
use super::state::{AFTER_BROAD, FROM_CASTER, INDIRECT, Path, REFLECTED, SCATTERED};
use crate::cpu::accel::closest_hit::Hit;
use crate::cpu::accel::triangle::TriangleHit;
use crate::cpu::math::*;
use crate::cpu::sampling::{BSDF_DIMENSION, SURFACE_DIMENSION};
use crate::cpu::shading::bsdf::scattering::{LOBE_TRANSMISSION, Scattering};
use crate::cpu::shading::emitters::Receiver;
use crate::cpu::shading::ghost::Ghosts;
use crate::cpu::shading::material::SurfaceMaterial;
use crate::cpu::shading::medium::{Interior, appearances_at, beer_lambert};
use crate::cpu::shading::ray_cone::RayCone;
use crate::cpu::shading::surface::{Surface, surface_and_material};
use crate::cpu::types::World;
use crate::pack::layout::{FAR, PackedMaterial};
use crate::pack::lighting::MOST_STEPS;

/// What each step adds to the sampler's key.
const STEP_KEY: u32 = 0x9e37_79b9;

pub struct Vertex<S: Simd> {
    /// The lanes that hit something.
    pub lanes: Mask<S>,
    pub surface: Surface<S>,
    pub material: SurfaceMaterial<S>,
    /// The share of the surface that exists for this path, after alpha and ghosts.
    pub coverage: Float<S>,
    /// The lanes that meet the surface, by that chance. The others go straight on.
    pub meets: Mask<S>,
    /// Those of them where one medium fills both sides. They go straight on too.
    pub is_false: Mask<S>,
    /// The refractive index on the path's side over the index beyond, and the wavelength that it is for.
    pub eta: Float<S>,
    wavelength: Float<S>,
    /// The glass that the path is in if it goes through.
    beyond: Interior<S>,
    /// The ray cone on arrival, then after a reflection and after a refraction.
    cones: [RayCone<S>; 3],
}

/// What happened at a vertex.
pub struct Bounce<S: Simd> {
    /// The lanes that scattered, and those of them that left by a sharp lobe and that went through the surface.
    pub turned: Mask<S>,
    pub sharp: Mask<S>,
    pub transmitted: Mask<S>,
    pub lobe: Uint<S>,
}

impl<S: Simd> Vertex<S> {
    /// Also dims the path by what it has crossed on its way here.
    #[inline(always)]
    pub fn new(world: &World, path: &mut Path<S>, hit: &Hit<S>, triangle_hits: &[TriangleHit; LANES]) -> Self {
        let simd = hit.distance.simd;
        let lanes = hit.found();
        let arriving = path.cone.advance(hit.distance);
        let mut cones = [arriving; 2];
        let (surface, material) =
            surface_and_material(&path.rays, world, hit, triangle_hits, world.has_textures.then_some(&mut cones));
        let mut vertex = Self {
            lanes,
            coverage: material.params.coverage,
            meets: lanes,
            is_false: Mask::splat(simd, false),
            eta: material.ior.recip(),
            wavelength: path.wavelength,
            beyond: path.interior,
            cones: [arriving, cones[0], cones[1]],
            surface,
            material,
        };
        if world.has_glass {
            enter_media(simd, world, path, hit, &mut vertex);
        }
        vertex
    }

    /// The lanes that scatter here, unless the path is too long.
    #[inline(always)]
    pub fn scatters(&self) -> Mask<S> {
        self.meets & !self.is_false & !self.material.has(PackedMaterial::UNLIT)
    }

    /// The BSDF, towards where the path came from.
    #[inline(always)]
    pub fn scattering(&self, path: &Path<S>, min_alpha: f32) -> Scattering<S> {
        let min_alpha = only(path.has(AFTER_BROAD), splat(self.eta.simd, min_alpha));
        Scattering::new(&self.material, &self.surface, -path.rays.direction, self.eta, min_alpha, self.lanes)
    }

    /// The point and the side that light is sampled for.
    #[inline(always)]
    pub fn receiver(&self) -> Receiver<S> {
        let one_sided = only(!self.material.transmits(), splat(self.eta.simd, 1.0));
        Receiver { point: self.surface.shadow_origin, normal: self.surface.shading_normal * one_sided }
    }

    /// What radiance is multiplied by where it comes through the surface: the square of the ratio of the indices.
    #[inline(always)]
    pub fn index_scale(&self, through: Mask<S>) -> Float<S> {
        (through & self.material.is_solid()).select(self.eta * self.eta, splat(self.eta.simd, 1.0))
    }

    /// Samples the BSDF with `choice`, and moves the path on. It ends in the lanes that have nowhere to go.
    #[inline(always)]
    pub fn bounce(
        &self,
        world: &World,
        path: &mut Path<S>,
        hit: &Hit<S>,
        bsdf: &Scattering<S>,
        choice: Float<S>,
    ) -> Bounce<S> {
        let simd = choice.simd;
        let Self { surface, material, .. } = self;
        let scatters = self.scatters();
        let sample = bsdf.sample(choice, path.sampler.sample_2d(BSDF_DIMENSION), scatters);

        // Shadow rays cross what does not bend light, so to the weights of light samples it is no vertex at all.
        let unbending = material.has(PackedMaterial::UNBENDING);
        let is_straight = unbending & (material.has(PackedMaterial::THIN) | self.eta.simd_eq(1.0));
        let turned = scatters & !(sample.transmitted & sample.pdf.simd_eq(FAR) & is_straight);
        let interrupted = turned | self.is_false & !unbending;
        let broad = turned & !sample.sharp;
        let transmitted = scatters & sample.transmitted;
        let passes = self.lanes & (!self.meets | self.is_false);

        path.throughput.set(scatters, path.throughput * sample.weight);
        // Without this, the error in its length grows with each bounce until the ray slips through a sphere.
        path.rays.direction.set(turned, sample.direction.normalize());
        path.rays.origin = Vector::select(broad, surface.shadow_origin, surface.spawn_point(1.0));
        path.rays.origin.set(passes | transmitted, surface.spawn_point(-1.0));
        let receiver = self.receiver();
        path.previous.point.set(interrupted, receiver.point);
        path.previous.normal.set(interrupted, receiver.normal);
        path.pdf = turned.select(sample.pdf, interrupted.select(splat(simd, FAR), path.pdf));

        path.mark(turned & path.has(AFTER_BROAD), INDIRECT);
        path.mark(broad, AFTER_BROAD);
        path.mark(interrupted, SCATTERED);
        path.mark(turned & !(transmitted & sample.lobe.simd_eq(LOBE_TRANSMISSION)), REFLECTED);
        path.flags = interrupted.select(path.flags & !FROM_CASTER, path.flags);
        path.mark(interrupted & !broad & material.has(PackedMaterial::CASTS_CAUSTICS), FROM_CASTER);
        path.depth = turned.select(path.depth + 1, path.depth);
        path.steps += 1;
        path.sampler.pixel += STEP_KEY;
        path.live = (passes | scatters)
            & path.throughput.max_element().simd_gt(0.0)
            & path.depth.simd_le(world.uniforms.max_depth)
            & path.steps.simd_lt(MOST_STEPS);

        if world.has_textures {
            // After a broad lobe the samples themselves average a texture, so it is read unfiltered.
            let [arriving, reflected, refracted] = self.cones;
            let spread = turned.select(transmitted.select(refracted.spread, reflected.spread), arriving.spread);
            path.cone = RayCone {
                width: only(!path.has(AFTER_BROAD), arriving.width),
                spread: only(!path.has(AFTER_BROAD), spread),
            };
        }
        if world.has_glass {
            let split = transmitted & self.wavelength.simd_ne(path.wavelength);
            path.throughput.set(split, path.throughput * wavelength_color(self.wavelength));
            path.wavelength = split.select(self.wavelength, path.wavelength);
            path.interior.set_lanes((transmitted | self.is_false) & material.is_solid(), &self.beyond);
            path.ghosts.pass(world, hit, passes);
            for (word, none) in path.ghosts.words.iter_mut().zip(Ghosts::none(simd).words) {
                *word = turned.select(none, *word);
            }
        }
        Bounce { turned, sharp: sample.sharp, transmitted, lobe: sample.lobe }
    }
}

/// The part of a vertex that only scenes with glass, alpha, ghosts or shadow catchers have.
#[simd]
#[inline(never)]
fn enter_media<S: Simd>(_: S, world: &World, path: &mut Path<S>, hit: &Hit<S>, vertex: &mut Vertex<S>) {
    let Vertex { lanes, ref surface, ref material, .. } = *vertex;
    let solids = lanes & material.is_solid();
    if world.has_ghosts_or_absorption {
        path.interior.note_start(world, appearances_at(world, hit, solids), surface.entering, solids);
        path.throughput
            .set(lanes, path.throughput * beer_lambert(path.interior.absorption(world, lanes) * hit.distance));
    }

    let is_absent = material.has(PackedMaterial::CATCHER);
    vertex.coverage = only(!is_absent, vertex.coverage);
    vertex.meets = lanes & !is_absent;
    let splits = solids & material.has(PackedMaterial::DISPERSES) & path.wavelength.simd_eq(0.0);
    if (splits | vertex.meets & vertex.coverage.simd_lt(1.0)).any_true() {
        let (chance, in_spectrum) = path.sampler.sample_2d(SURFACE_DIMENSION);
        vertex.meets &= chance.simd_lt(vertex.coverage);
        vertex.wavelength = splits.select(sample_wavelength(in_spectrum), path.wavelength);
    }

    let boundary = vertex.beyond.cross_hit(world, hit, surface.entering, vertex.wavelength, solids);
    vertex.eta = solids.select(boundary.eta, vertex.eta);
    vertex.is_false = vertex.meets & solids & !boundary.is_real;
}
