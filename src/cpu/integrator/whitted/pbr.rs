//! glTF's metallic-roughness material (appendix B of its specification), times π, and the shadow catcher.

use std::f32::consts::{LOG2_E, PI};

use glam::Vec3;

use super::direct_light::{Reflector, Site, direct_light, fresnel};
use super::environment_light::{Look, Surroundings, surroundings};
use super::inspect::RayKind;
use super::trace::{Children, Spawner};
use super::tracer::Tracer;
use super::wave::{Branch, Each, PACKETS, Radiance};
use crate::cpu::accel::closest_hit::Hit;
use crate::cpu::shading::bsdf::ggx::{Gloss, LEAST_ALPHA};
use crate::cpu::shading::mesh_point::Finish;
use crate::cpu::shading::surface::Surface;
use crate::cpu::simd::*;
use crate::cpu::types::Rays;
use crate::pack::layout::{FAR, PackedMaterial};

/// A PBR material for each lane, with its textures applied.
#[derive(Clone, Copy)]
pub struct Pbr<S: Simd> {
    finish: Finish<S>,
    absorption: Vector<S>,
    ior: Float<S>,
    flags: Uint<S>,
}

impl<S: Simd> Pbr<S> {
    #[inline(always)]
    pub fn new(material: &PackedMaterial, finish: Finish<S>) -> Self {
        let simd = finish.coverage.simd;
        let (absorption, flags) = (Vector::splat(simd, material.absorption), Uint::splat(simd, material.flags));
        Self { finish, absorption, ior: splat(simd, material.ior), flags }
    }

    /// Takes `other` in `lanes`.
    #[inline(always)]
    pub fn set(&mut self, lanes: Mask<S>, other: &Self) {
        self.finish.set(lanes, &other.finish);
        self.absorption.set(lanes, other.absorption);
        (self.ior, self.flags) = (lanes.select(other.ior, self.ior), lanes.select(other.flags, self.flags));
    }

    #[inline(always)]
    pub fn has(&self, flag: u32) -> Mask<S> {
        (self.flags & flag).simd_ne(0)
    }

    /// Whether light bends as it goes in.
    #[inline(always)]
    fn is_solid(&self) -> Mask<S> {
        !self.has(PackedMaterial::THIN) & self.finish.transparency.simd_gt(0.0)
    }

    /// The index on a ray's side over the index beyond, or 1 where light goes straight on.
    #[inline(always)]
    pub fn relative_index(&self, entering: Mask<S>) -> Float<S> {
        self.is_solid().select(entering.select(self.ior.recip(), self.ior), splat(self.ior.simd, 1.0))
    }

    /// What is not metal is matte or clear.
    #[inline(always)]
    fn matte(&self) -> Vector<S> {
        self.finish.color * ((-self.finish.metallic + 1.0) * (-self.finish.transparency + 1.0))
    }

    #[inline(always)]
    fn clear(&self) -> Vector<S> {
        self.finish.color * ((-self.finish.metallic + 1.0) * self.finish.transparency)
    }
}

/// One side of a surface, and the light that it has had.
struct Side<'a, S: Simd> {
    gloss: &'a Gloss<S>,
    /// Of matte light on the side that the ray came from. On the far side of a thin wall, of what gets through.
    color: Vector<S>,
    behind: bool,
    /// Among the wave's hits.
    place: usize,
    light: DirectLight<S>,
}

#[derive(Clone, Copy)]
struct DirectLight<S: Simd> {
    given: Vector<S>,
    /// What the lights would give with nothing in the way.
    unblocked: Vector<S>,
}

impl<S: Simd> Reflector<S> for Side<'_, S> {
    #[inline(always)]
    fn response(&self, to_light: Vector<S>, facing: Float<S>, _: Mask<S>) -> Vector<S> {
        // From behind it is the same lobe, mirrored in the wall.
        let lobe =
            self.gloss.lobe(if self.behind { self.gloss.normal.mul_add(facing * 2.0, to_light) } else { to_light });
        let under_coat = -self.gloss.coat(lobe.cos_half) + 1.0;
        if self.behind {
            return self.color * (under_coat * lobe.value * PI);
        }
        self.color.mul_add(under_coat * facing, self.gloss.reflectance(lobe.cos_half) * (lobe.value * PI))
    }

    #[inline(always)]
    fn receive(&mut self, lanes: Mask<S>, given: Vector<S>, unblocked: Vector<S>) {
        self.light.given.set(lanes, self.light.given + given);
        self.light.unblocked.set(lanes, self.light.unblocked + unblocked);
    }
}

/// Some lanes of one packet's hits, which wait for their light.
pub struct PbrHit<'a, S: Simd> {
    parent: &'a Branch<S>,
    packet: usize,
    lanes: Mask<S>,
    /// Those that answer to light.
    lit: Mask<S>,
    surface: Surface<S>,
    pbr: Pbr<S>,
    gloss: Gloss<S>,
    /// The parent's weight, less what a volume has absorbed.
    arriving: Vector<S>,
}

impl<'a, S: Simd> PbrHit<'a, S> {
    #[inline(always)]
    pub fn new(
        tracer: &mut Tracer<S>,
        (packet, parent): (usize, &'a Branch<S>),
        hit: &Hit<S>,
        surface: &Surface<S>,
        pbr: Pbr<S>,
        lanes: Mask<S>,
    ) -> Self {
        let (uniforms, catcher) = (tracer.world.uniforms, pbr.has(PackedMaterial::CATCHER));
        let lit = lanes & !pbr.has(PackedMaterial::UNLIT) & (!catcher | surface.entering);

        // A ray that leaves a volume has been dimmed all its way.
        let mut arriving = parent.weight;
        if (lanes & !surface.entering).any_true() {
            let depth = pbr.absorption * (only(!surface.entering, hit.distance) * -LOG2_E);
            arriving = arriving * Vector { x: exp2(depth.x), y: exp2(depth.y), z: exp2(depth.z) };
        }
        if let Some(recorder) = &mut tracer.recorder {
            recorder.hit(parent, hit, surface, (arriving * only(!catcher, pbr.finish.coverage)).first());
        }

        // What a rough surface mirrors is blurred anyway, and sharp glints in it would only be noise (Kaplanyan and Dachsbacher 2013).
        let alpha = (pbr.finish.roughness * pbr.finish.roughness).max(parent.blur * 0.5);
        let (to_eye, head_on) = (-parent.rays.direction, (pbr.ior - 1.0) / (pbr.ior + 1.0));
        let samples_sky = uniforms.sky_light > 0.0 && uniforms.ao_distance == FAR && tracer.world.sky.is_some();
        let gloss = Gloss {
            normal: surface.normal,
            to_eye,
            cos_eye: surface.normal.dot(to_eye).max(1e-4).min(1.0),
            alpha: only(alpha.simd_ge(LEAST_ALPHA), alpha),
            color: pbr.finish.color,
            metallic: pbr.finish.metallic,
            head_on: head_on * head_on,
            shares_sky: alpha.simd_ge(LEAST_ALPHA)
                & Mask::splat(tracer.simd, samples_sky)
                & (surface.entering | pbr.finish.transparency.simd_eq(0.0) | pbr.has(PackedMaterial::THIN)),
        };
        Self { parent, packet, lanes, lit, surface: *surface, pbr, gloss, arriving }
    }
}

/// Lights a wave's hits, adds what they show to their packets' sums, and makes their rays.
#[simd]
pub fn shade_pbr<S: Simd>(
    tracer: &mut Tracer<S>,
    hits: &[PbrHit<S>],
    sums: &mut [Radiance<S>],
    children: &mut Children<S>,
) {
    let (uniforms, zero) = (tracer.world.uniforms, Vector::splat(tracer.simd, Vec3::ZERO));
    let Some(first) = hits.first() else { return };
    // After a reflection, a hit counts for less and gets fewer rays.
    let count = if first.parent.straight { uniforms.ao_samples } else { uniforms.ao_samples / 4 }.max(1);
    let mut looks = Each::new();
    for PbrHit { parent, lit, surface, pbr, gloss, .. } in hits {
        let looking = *lit
            & (pbr.matte().max_element().simd_gt(0.0) | gloss.shares_sky)
            & Mask::splat(tracer.simd, uniforms.ao_samples > 0 || uniforms.sky_light > 0.0);
        tracer.counts.ao += u64::from(count * bits(looking).count_ones());
        let mirrors_sky = (looking & gloss.shares_sky & !pbr.has(PackedMaterial::CATCHER)).any_true();
        looks.push(Look::new(parent, surface, looking, mirrors_sky.then_some(gloss)));
    }
    surroundings(tracer, &mut looks, count);

    let mut lights = [DirectLight { given: zero, unblocked: zero }; PACKETS];
    if !tracer.world.lights.is_empty() {
        light_side(tracer, hits, false, &mut lights);
        light_side(tracer, hits, true, &mut lights);
    }
    for ((hit, look), direct) in hits.iter().zip(&looks).zip(&lights) {
        let mut spawner = Spawner { packet: hit.packet, sum: &mut sums[hit.packet], children };
        scatter(tracer, hit, (look.lanes, &look.around, count), direct, &mut spawner);
    }
}

/// Adds the light on the side that the rays came from, or on the far side of thin, clear walls.
#[simd]
fn light_side<S: Simd>(
    tracer: &mut Tracer<S>,
    hits: &[PbrHit<S>],
    behind: bool,
    lights: &mut [DirectLight<S>; PACKETS],
) {
    let (mut sites, mut sides) = (Each::new(), Each::new());
    for (place, PbrHit { parent, lit, surface, pbr, gloss, .. }) in hits.iter().enumerate() {
        let (site, color) = if behind {
            let backlit =
                pbr.has(PackedMaterial::THIN) & pbr.clear().max_element().simd_gt(0.0) & gloss.alpha.simd_gt(0.0);
            (Site::back(parent, surface, *lit & backlit), pbr.clear())
        } else {
            (Site::front(parent, surface, *lit), pbr.matte())
        };
        if site.lanes.any_true() {
            sites.push(site);
            sides.push(Side { gloss, color, behind, place, light: lights[place] });
        }
    }
    direct_light(tracer, &sites, &mut sides);
    sides.iter().for_each(|side| lights[side.place] = side.light);
}

/// The `looking` lanes have sent `count` rays `around`.
#[inline(always)]
fn scatter<S: Simd>(
    tracer: &mut Tracer<S>,
    hit: &PbrHit<S>,
    (looking, around, count): (Mask<S>, &Surroundings<S>, u32),
    direct: &DirectLight<S>,
    spawner: &mut Spawner<S>,
) {
    let (uniforms, zero) = (tracer.world.uniforms, Vector::splat(tracer.simd, Vec3::ZERO));
    let &PbrHit { parent, lanes, lit, ref surface, ref pbr, ref gloss, arriving, .. } = hit;
    let (catcher, weight, to_eye) = (pbr.has(PackedMaterial::CATCHER), arriving * pbr.finish.coverage, gloss.to_eye);
    let mut ambient = zero + uniforms.ambient_light;
    let occluded = if uniforms.ao_samples > 0 { ambient * around.openness } else { ambient };
    ambient.set(looking, around.skylight.mul_add(uniforms.sky_light, occluded));

    // A catcher shows what is behind it, as dark as a white floor would be in its shadow.
    let unblocked = around.unblocked.mul_add(uniforms.sky_light, direct.unblocked + uniforms.ambient_light);
    let brightness = ((ambient + direct.given).dot(1.0) + 1e-20) / (unblocked.dot(1.0) + 1e-20);
    let gap = catcher.select(surface.entering.select(brightness.min(1.0), zero.x + 1.0), -pbr.finish.coverage + 1.0);
    let straight_on = Rays { origin: surface.spawn_point(-1.0), direction: parent.rays.direction };
    if !(lanes & !catcher).any_true() {
        return spawner.spawn(tracer, parent.child(RayKind::Refraction, straight_on, arriving * gap, lanes));
    }

    // One facet stands for the lobe. What it does not reflect goes on to the body, so no sample makes energy.
    let facet = gloss.visible_facet(&parent.sampler);
    let cos_facet = saturate(facet.dot(to_eye));
    let solid = pbr.is_solid();
    let eta = pbr.relative_index(surface.entering);
    let exact = fresnel(cos_facet, eta);
    let coat = solid.select(exact.reflectance, gloss.coat(cos_facet));

    let indirect =
        pbr.matte().mul_add(ambient * ((-coat + 1.0) * pbr.finish.occlusion), around.gloss + pbr.finish.emission);
    let indirect = Vector::select(pbr.has(PackedMaterial::UNLIT), pbr.finish.color, indirect);
    spawner.sum.color.set(lanes & !catcher, weight.mul_add(indirect + direct.given, spawner.sum.color));
    if let Some(recorder) = &mut tracer.recorder {
        recorder.body(Some(first(gloss.with_metal(coat, cos_facet).dot(1.0 / 3.0))), indirect.first());
        if solid.test(0) {
            recorder.glass(first(exact.reflectance), first(exact.cos_refracted));
        }
    }

    let mirrored = facet.mul_add(cos_facet * 2.0, -to_eye).normalize();
    let rise = mirrored.dot(surface.normal);
    if (lanes & (gap + pbr.finish.transparency).simd_gt(0.0)).any_true() {
        let refracted = facet.mul_add(eta.mul_sub(cos_facet, exact.cos_refracted), -to_eye * eta).normalize();
        let onward = Vector::select(solid, refracted, surface.normal.mul_add(rise * -2.0, mirrored));
        let passed = pbr.clear() * ((-coat + 1.0) * gloss.unmasked((-onward.dot(surface.normal)).max(0.0)));
        // Light through a gap shares the refracted ray: the larger part gives the direction.
        let through_gap = gap.simd_gt(passed.max_element() * pbr.finish.coverage);
        let rays = Rays { direction: Vector::select(through_gap, parent.rays.direction, onward), ..straight_on };
        let beyond = Branch {
            blur: through_gap.select(parent.blur, gloss.alpha),
            density: catcher.select(parent.density, zero.x + FAR),
            ..parent.child(RayKind::Refraction, rays, arriving * passed.mul_add(pbr.finish.coverage, gap), lanes)
        };
        spawner.spawn(tracer, beyond);
    }
    let rays = Rays { origin: surface.spawn_point(1.0), direction: mirrored };
    let weight = weight * gloss.with_metal(coat, cos_facet) * gloss.unmasked(rise.max(0.0));
    let reflected = Branch {
        blur: gloss.alpha,
        density: gloss.shares_sky.select(gloss.lobe(mirrored).density / count as f32, zero.x + FAR),
        ..parent.child(RayKind::Reflection, rays, weight, lit & !catcher)
    };
    spawner.spawn(tracer, reflected);
}
