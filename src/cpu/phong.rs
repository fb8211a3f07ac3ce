//! The Blinn-Phong material, with its mirror and glass terms.

use super::closest::Hit;
use super::defer::{Deferred, Later, Queue, defer};
use super::inspect::RayKind;
use super::sampling::Sampler;
use super::shade::{Reflector, direct_light, fresnel};
use super::simd::*;
use super::sky::{sky, surroundings};
use super::surface::{Surface, take_alike};
use super::trace::{Branch, Radiance, spawn};
use super::types::{Rays, Tracer, World};
use crate::pack::layout::{self, FAR};

/// A highlight is below e⁻¹⁶ of its peak where `shininess · (1 − n·h)` exceeds this, and is taken as 0.
const HIGHLIGHT_CUTOFF: f32 = 16.0;

/// A [`layout::Material`] for each lane.
struct Material<S: Simd> {
    emission: Vector<S>,
    ambient: Float<S>,
    diffuse: Float<S>,
    specular: Float<S>,
    shininess: Float<S>,
    reflectivity: Float<S>,
    tint: Float<S>,
    transparency: Float<S>,
    ior: Float<S>,
}

impl<S: Simd> Material<S> {
    #[inline(always)]
    fn gather(world: &World, indices: Uint<S>, mut lanes: Mask<S>) -> Self {
        let mut material = Self::splat(indices.simd, &world.materials[take_alike(indices, &mut lanes).0 as usize]);
        while lanes.any_true() {
            let (index, alike) = take_alike(indices, &mut lanes);
            let other = Self::splat(indices.simd, &world.materials[index as usize]);
            material = Self {
                emission: Vector::select(alike, other.emission, material.emission),
                ambient: alike.select(other.ambient, material.ambient),
                diffuse: alike.select(other.diffuse, material.diffuse),
                specular: alike.select(other.specular, material.specular),
                shininess: alike.select(other.shininess, material.shininess),
                reflectivity: alike.select(other.reflectivity, material.reflectivity),
                tint: alike.select(other.tint, material.tint),
                transparency: alike.select(other.transparency, material.transparency),
                ior: alike.select(other.ior, material.ior),
            };
        }
        material
    }

    #[inline(always)]
    fn splat(simd: S, material: &layout::Material) -> Self {
        Self {
            emission: Vector::splat(simd, material.emission),
            ambient: splat(simd, material.ambient),
            diffuse: splat(simd, material.diffuse),
            specular: splat(simd, material.specular),
            shininess: splat(simd, material.shininess),
            reflectivity: splat(simd, material.reflectivity),
            tint: splat(simd, material.tint),
            transparency: splat(simd, material.transparency),
            ior: splat(simd, material.ior),
        }
    }
}

/// A material as one ray sees it.
#[derive(Clone, Copy)]
struct Phong<'a, S: Simd> {
    surface: &'a Surface<S>,
    material: &'a Material<S>,
    parent: &'a Branch<S>,
    /// Of the angle between the ray and the normal.
    cos: Float<S>,
    /// The shares of the surface that show its body, and that act as a mirror.
    body: Float<S>,
    mirror: Float<S>,
    /// The colours of matte light, and of reflections and highlights.
    matte: Vector<S>,
    sheen: Vector<S>,
    /// The square of the least `n·h` that gives a highlight.
    dimmest_squared: Float<S>,
}

impl<'a, S: Simd> Phong<'a, S> {
    #[inline(always)]
    fn new(surface: &'a Surface<S>, material: &'a Material<S>, parent: &'a Branch<S>) -> Self {
        let cos = saturate(-surface.normal.dot(parent.rays.direction));
        let (grazing, reflectivity) = (-cos + 1.0, material.reflectivity);
        let mirrored =
            only(reflectivity.simd_gt(0.0), (-reflectivity + 1.0).mul_add(grazing * grazing * grazing, reflectivity));
        let dimmest = (-material.shininess.recip() * HIGHLIGHT_CUTOFF + 1.0).max(0.0);
        let opacity = -material.transparency + 1.0;
        let (body, sheen) = (opacity * (-mirrored + 1.0), (surface.color - 1.0).mul_add(material.tint, 1.0));
        Self {
            surface,
            material,
            parent,
            cos,
            body,
            mirror: opacity * mirrored,
            matte: surface.color * (body * material.diffuse),
            sheen,
            dimmest_squared: dimmest * dimmest,
        }
    }
}

impl<S: Simd> Reflector<S> for Phong<'_, S> {
    #[inline(always)]
    fn weight(&self) -> Option<Vector<S>> {
        Some(self.parent.weight)
    }

    #[inline(always)]
    fn response(&self, to_light: Vector<S>, facing: Float<S>, lit: Mask<S>) -> Vector<S> {
        let (material, matte) = (self.material, self.matte * facing);
        let glossy = lit & material.specular.simd_gt(0.0);
        if !glossy.any_true() {
            return matte;
        }
        // `n·h` is `along / length`. Most lanes can be ruled out by its square, before any root or division.
        let (along, length_squared) = (facing + self.cos, (to_light - self.parent.rays.direction).length_squared());
        let bright = glossy & (along * along).simd_gt(self.dimmest_squared * length_squared);
        if !bright.any_true() {
            return matte;
        }
        let alignment_squared = (along * along / length_squared.max(1e-30)).max(1e-30).min(1.0);
        self.sheen.mul_add(only(bright, power(alignment_squared, material.shininess * 0.5) * material.specular), matte)
    }
}

/// Shades `lanes` of a hit and makes their rays.
#[inline(always)]
pub fn shade_phong<S: Simd>(
    tracer: &mut Tracer<S>,
    parent: &Branch<S>,
    hit: &Hit<S>,
    surface: &Surface<S>,
    lanes: Mask<S>,
    sampler: &Sampler<S>,
    sum: &mut Radiance<S>,
) {
    let material = Material::gather(tracer.world, surface.material, lanes);
    let phong = Phong::new(surface, &material, parent);
    let indirect = indirect_light(tracer, &phong, lanes, sampler);
    if let Some(recorder) = &mut tracer.recorder {
        recorder.hit(parent, hit, surface, phong.mirror[0], parent.weight.lane(0), indirect.lane(0));
    }
    let direct = direct_light(tracer, surface, 1.0, &phong, lanes, sampler).given;
    sum.color.set(lanes, parent.weight.mul_add(indirect + direct, sum.color));
    if (lanes & (phong.mirror + material.transparency).simd_gt(0.0)).any_true() {
        scatter(tracer, parent, &phong, lanes, sum);
    }
}

/// Emission, ambient light and sky light: what a surface shows with no light that has a direction.
#[inline(always)]
fn indirect_light<S: Simd>(
    tracer: &mut Tracer<S>,
    phong: &Phong<S>,
    lanes: Mask<S>,
    sampler: &Sampler<S>,
) -> Vector<S> {
    let (frame, material) = (tracer.world.frame, phong.material);
    let mut lighting = Vector::gray(material.ambient) + frame.ambient_light;
    if frame.ao_samples > 0 || frame.sky_light > 0.0 {
        let (count, live) = (frame.ao_samples.max(1), lanes & phong.body.simd_gt(0.0));
        tracer.counts.ao += u64::from(count * bits(lanes).count_ones());
        if let Some(deferred) = tracer.deferred.as_mut().filter(|_| frame.ao_samples > 0 && tracer.world.sky.is_none())
        {
            defer_occlusion(live, tracer.world, deferred, phong, lighting, sampler);
            return material.emission;
        } else if live.any_true() {
            let around = surroundings(tracer, phong.surface, live, sampler, count, None);
            let ambient = if frame.ao_samples > 0 { lighting * around.openness } else { lighting };
            lighting.set(live, around.skylight.mul_add(material.diffuse * frame.sky_light, ambient));
        }
    }
    (phong.surface.color * phong.body).mul_add(lighting, material.emission)
}

/// Leaves the ambient and sky light to occlusion rays that wait in a stream.
#[simd]
fn defer_occlusion<S: Simd>(
    live: Mask<S>,
    world: &World,
    deferred: &mut Deferred,
    phong: &Phong<S>,
    ambient: Vector<S>,
    sampler: &Sampler<S>,
) {
    let (frame, surface) = (world.frame, phong.surface);
    let share = phong.parent.weight * surface.color * (phong.body / frame.ao_samples as f32);
    let mut hemisphere = sampler.hemisphere(surface.smooth, frame.ao_samples);
    for _ in 0..frame.ao_samples {
        let rays = Rays { origin: surface.shadow_origin, direction: hemisphere.next_direction().0 };
        let light = sky(world, rays.direction, live).color.mul_add(phong.material.diffuse * frame.sky_light, ambient);
        defer(
            &rays,
            splat(live.token(), frame.ao_distance),
            live,
            world,
            &mut Later { deferred, queue: Queue::OCCLUSION, worth: share * light },
        );
    }
}

/// Makes the reflected and the refracted rays.
#[inline(always)]
fn scatter<S: Simd>(
    tracer: &mut Tracer<S>,
    parent: &Branch<S>,
    phong: &Phong<S>,
    lanes: Mask<S>,
    sum: &mut Radiance<S>,
) {
    let (Phong { surface, material, cos, .. }, direction) = (*phong, parent.rays.direction);
    let child = Branch {
        live: lanes,
        depth: parent.depth + 1,
        path: parent.path << 1,
        density: splat(cos.simd, FAR),
        ..*parent
    };
    let mut reflected = phong.sheen * phong.mirror;
    if (lanes & material.transparency.simd_gt(0.0)).any_true() {
        let eta = surface.entering.select(material.ior.recip(), material.ior);
        let fresnel = fresnel(cos, eta);
        if let Some(recorder) = &mut tracer.recorder {
            recorder.glass(fresnel.reflectance[0], fresnel.cos_refracted[0]);
        }
        reflected += material.transparency * fresnel.reflectance;
        let weight = parent.weight * surface.color * (material.transparency * (-fresnel.reflectance + 1.0));
        let direction = surface.normal.mul_add(eta.mul_sub(cos, fresnel.cos_refracted), direction * eta).normalize();
        let rays = Rays { origin: surface.spawn_point(-1.0), direction };
        spawn(tracer, Branch { rays, weight, path: child.path | 1, kind: RayKind::Refraction, ..child }, sum);
    }
    let rays =
        Rays { origin: surface.spawn_point(1.0), direction: surface.normal.mul_add(cos * 2.0, direction).normalize() };
    spawn(
        tracer,
        Branch { rays, weight: parent.weight * reflected, kind: RayKind::Reflection, straight: false, ..child },
        sum,
    );
}
