//! The Blinn-Phong material, with its mirror and glass terms.

use super::direct_light::{Reflector, Site, direct_light, fresnel};
use super::environment_light::{Look, surroundings};
use super::inspect::RayKind;
use super::trace::Spawner;
use super::tracer::Tracer;
use super::wave::{Branch, Each, Radiance};
use crate::cpu::accel::closest_hit::Hit;
use crate::cpu::shading::surface::{Surface, take_alike};
use crate::cpu::simd::*;
use crate::cpu::types::{Rays, World};
use crate::pack::layout::{self, FAR};

/// A highlight is below e⁻¹⁶ of its peak where `shininess · (1 − n·h)` exceeds this, and is taken as 0.
const HIGHLIGHT_CUTOFF: f32 = 16.0;

/// A [`layout::PackedMaterial`] for each lane.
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
    fn splat(simd: S, material: &layout::PackedMaterial) -> Self {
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

/// A material as one packet's rays see it, and the light that it has sent back along them.
struct Phong<'a, S: Simd> {
    parent: &'a Branch<S>,
    packet: usize,
    /// Of the angle between the ray and the normal.
    cos: Float<S>,
    /// The colours of matte light and of highlights.
    matte: Vector<S>,
    highlight: Vector<S>,
    shininess: Float<S>,
    glossy: Mask<S>,
    /// The square of the least `n·h` that gives a highlight.
    dimmest_squared: Float<S>,
    shown: Vector<S>,
}

impl<S: Simd> Reflector<S> for Phong<'_, S> {
    #[inline(always)]
    fn receive(&mut self, lanes: Mask<S>, given: Vector<S>, _: Vector<S>) {
        self.shown.set(lanes, self.shown + given);
    }

    #[inline(always)]
    fn response(&self, to_light: Vector<S>, facing: Float<S>, lit: Mask<S>) -> Vector<S> {
        let (matte, glossy) = (self.matte * facing, lit & self.glossy);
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
        self.highlight.mul_add(only(bright, power(alignment_squared, self.shininess * 0.5)), matte)
    }
}

/// What one packet shows of its surroundings.
struct Body<S: Simd> {
    /// Among the wave's `Phong`s.
    place: usize,
    /// For each unit of openness, and of sky light.
    ambient: Vector<S>,
    matte: Vector<S>,
}

/// A wave's hits on these materials, which wait for their light.
pub struct PhongHits<'a, S: Simd> {
    sites: Each<Site<'a, S>>,
    phongs: Each<Phong<'a, S>>,
    looks: Each<Look<'a, S>>,
    bodies: Each<Body<S>>,
}

impl<'a, S: Simd> PhongHits<'a, S> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { sites: Each::new(), phongs: Each::new(), looks: Each::new(), bodies: Each::new() }
    }

    /// Takes `lanes` of a hit, and makes their rays.
    #[inline(always)]
    pub fn add(
        &mut self,
        tracer: &mut Tracer<S>,
        parent: &'a Branch<S>,
        hit: &Hit<S>,
        surface: &Surface<S>,
        lanes: Mask<S>,
        spawner: &mut Spawner<S>,
    ) {
        let (uniforms, material) = (tracer.world.uniforms, Material::gather(tracer.world, surface.material, lanes));
        let cos = saturate(-surface.normal.dot(parent.rays.direction));
        let (grazing, reflectivity) = (-cos + 1.0, material.reflectivity);
        let mirrored =
            only(reflectivity.simd_gt(0.0), (-reflectivity + 1.0).mul_add(grazing * grazing * grazing, reflectivity));
        // The shares of the surface that show its body, and that act as a mirror.
        let opacity = -material.transparency + 1.0;
        let (body, mirror) = (opacity * (-mirrored + 1.0), opacity * mirrored);
        let (matte, sheen) =
            (surface.color * (body * material.diffuse), (surface.color - 1.0).mul_add(material.tint, 1.0));

        let ambient = surface.color * body * (Vector::gray(material.ambient) + uniforms.ambient_light);
        let shown = if uniforms.ao_samples > 0 { material.emission } else { material.emission + ambient };
        if uniforms.ao_samples > 0 || uniforms.sky_light > 0.0 {
            tracer.counts.ao += u64::from(uniforms.ao_samples.max(1) * bits(lanes).count_ones());
            let looking = lanes & body.simd_gt(0.0);
            if looking.any_true() {
                self.looks.push(Look::new(parent, surface, looking, None));
                self.bodies.push(Body { place: self.phongs.len(), ambient, matte });
            }
        }
        if let Some(recorder) = &mut tracer.recorder {
            recorder.hit(parent, hit, surface, parent.weight.first());
            recorder.body(Some(first(mirror)), shown.first());
        }

        let dimmest = (-material.shininess.recip() * HIGHLIGHT_CUTOFF + 1.0).max(0.0);
        self.sites.push(Site::front(parent, surface, lanes));
        self.phongs.push(Phong {
            parent,
            packet: spawner.packet,
            cos,
            matte,
            highlight: sheen * material.specular,
            shininess: material.shininess,
            glossy: material.specular.simd_gt(0.0),
            dimmest_squared: dimmest * dimmest,
            shown,
        });
        if (lanes & (mirror + material.transparency).simd_gt(0.0)).any_true() {
            scatter(tracer, parent, surface, &material, (cos, sheen * mirror), lanes, spawner);
        }
    }

    /// Adds what they show to their packets' sums.
    #[inline(always)]
    pub fn light(&mut self, tracer: &mut Tracer<S>, sums: &mut [Radiance<S>]) {
        let uniforms = tracer.world.uniforms;
        if !self.looks.is_empty() {
            surroundings(tracer, &mut self.looks, uniforms.ao_samples.max(1));
        }
        for (Look { around, lanes, .. }, body) in self.looks.iter().zip(&self.bodies) {
            let mut indirect = body.matte * around.skylight * uniforms.sky_light;
            if uniforms.ao_samples > 0 {
                indirect = body.ambient.mul_add(around.openness, indirect);
            }
            self.phongs[body.place].receive(*lanes, indirect, indirect);
            if let Some(recorder) = &mut tracer.recorder {
                recorder.body(None, indirect.first());
            }
        }
        direct_light(tracer, &self.sites, &mut self.phongs);
        for (site, phong) in self.sites.iter().zip(&self.phongs) {
            let sum = &mut sums[phong.packet].color;
            sum.set(site.lanes, phong.parent.weight.mul_add(phong.shown, *sum));
        }
    }
}

/// Makes the reflected and the refracted rays. `reflected` is the mirror term's share.
#[inline(always)]
fn scatter<S: Simd>(
    tracer: &mut Tracer<S>,
    parent: &Branch<S>,
    surface: &Surface<S>,
    material: &Material<S>,
    (cos, mut reflected): (Float<S>, Vector<S>),
    lanes: Mask<S>,
    spawner: &mut Spawner<S>,
) {
    let (direction, density) = (parent.rays.direction, splat(cos.simd, FAR));
    if (lanes & material.transparency.simd_gt(0.0)).any_true() {
        let eta = surface.entering.select(material.ior.recip(), material.ior);
        let fresnel = fresnel(cos, eta);
        if let Some(recorder) = &mut tracer.recorder {
            recorder.glass(first(fresnel.reflectance), first(fresnel.cos_refracted));
        }
        reflected += material.transparency * fresnel.reflectance;
        let weight = parent.weight * surface.color * (material.transparency * (-fresnel.reflectance + 1.0));
        let direction = surface.normal.mul_add(eta.mul_sub(cos, fresnel.cos_refracted), direction * eta).normalize();
        let rays = Rays { origin: surface.spawn_point(-1.0), direction };
        spawner.spawn(tracer, Branch { density, ..parent.child(RayKind::Refraction, rays, weight, lanes) });
    }
    let rays =
        Rays { origin: surface.spawn_point(1.0), direction: surface.normal.mul_add(cos * 2.0, direction).normalize() };
    spawner
        .spawn(tracer, Branch { density, ..parent.child(RayKind::Reflection, rays, parent.weight * reflected, lanes) });
}
