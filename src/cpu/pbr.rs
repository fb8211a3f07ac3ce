//! glTF's metallic-roughness material (appendix B of its specification), times π, and the shadow catcher.

use std::f32::consts::{FRAC_1_PI, LOG2_E, PI};

use glam::{Vec3, Vec4};

use super::closest::Hit;
use super::inspect::RayKind;
use super::mesh_surface::Finish;
use super::sampling::{GLOSS_DIMENSION, Sampler, cos_sin};
use super::shade::{Reflector, direct_light, fresnel};
use super::simd::*;
use super::sky::surroundings;
use super::surface::Surface;
use super::trace::{Branch, Radiance, spawn};
use super::types::{Rays, Tracer, World};
use crate::pack::layout::{FAR, Material};

/// The least GGX width. Smoother surfaces are perfect mirrors, and keep a highlight this wide.
const LEAST_ALPHA: f32 = 1e-3;

/// A PBR material for each lane, with its textures applied.
pub struct Pbr<S: Simd> {
    color: Vector<S>,
    coverage: Float<S>,
    emission: Vector<S>,
    occlusion: Float<S>,
    absorption: Vector<S>,
    ior: Float<S>,
    metallic: Float<S>,
    roughness: Float<S>,
    transparency: Float<S>,
    flags: Uint<S>,
}

impl<S: Simd> Pbr<S> {
    #[inline(always)]
    pub fn gather(world: &World, materials: Uint<S>, finishes: &[Finish; LANES], lanes: Mask<S>) -> Self {
        let mut records = [[Vec4::ZERO; LANES]; 4];
        for lane in ones(bits(lanes)) {
            let (finish, material) = (&finishes[lane], &world.materials[materials[lane] as usize]);
            records[0][lane] = finish.color.extend(finish.coverage);
            records[1][lane] = finish.emission.extend(finish.occlusion);
            records[2][lane] = material.absorption.extend(material.ior);
            records[3][lane] = Vec4::new(finish.metallic, finish.roughness, finish.transparency, material.flags as f32);
        }
        let simd = materials.simd;
        let ((color, coverage), (emission, occlusion)) =
            (Vector::from_records(simd, &records[0]), Vector::from_records(simd, &records[1]));
        let ((absorption, ior), (rest, flags)) =
            (Vector::from_records(simd, &records[2]), Vector::from_records(simd, &records[3]));
        Self {
            color,
            coverage,
            emission,
            occlusion,
            absorption,
            ior,
            metallic: rest.x,
            roughness: rest.y,
            transparency: rest.z,
            flags: whole(flags),
        }
    }

    #[inline(always)]
    fn has(&self, flag: u32) -> Mask<S> {
        (self.flags & flag).simd_ne(0)
    }
}

/// The GGX lobe of each lane, as the ray sees it.
#[derive(Clone, Copy)]
pub struct Gloss<S: Simd> {
    normal: Vector<S>,
    to_eye: Vector<S>,
    cos_eye: Float<S>,
    alpha: Float<S>,
    color: Vector<S>,
    metallic: Float<S>,
    /// What the dielectric reflects head-on.
    head_on: Float<S>,
    /// The lanes whose view of the sky is split between the reflected ray and the rays to the sky's bright places.
    pub shares_sky: Mask<S>,
}

/// The lobe in one direction.
pub struct Lobe<S: Simd> {
    /// The BRDF times the cosine, without Fresnel.
    pub value: Float<S>,
    /// With which the direction is sampled.
    pub density: Float<S>,
    /// Between the direction and the facet that mirrors it to the eye.
    pub cos_half: Float<S>,
}

impl<S: Simd> Gloss<S> {
    #[inline(always)]
    pub fn lobe(&self, direction: Vector<S>) -> Lobe<S> {
        let half = (direction + self.to_eye).normalize();
        let (alpha, cos, along) = (self.alpha.max(LEAST_ALPHA), self.normal.dot(direction), self.normal.dot(half));
        // The part across the normal is measured itself: `1 − along²` would be all rounding in a tight lobe.
        let spread = self.normal.mul_add(-along, half).length_squared() + (alpha * along) * (alpha * along);
        let facets = (alpha / spread) * (alpha / spread) * FRAC_1_PI;
        let density = only(cos.simd_gt(0.0), facets * self.unmasked(self.cos_eye) / (self.cos_eye * 4.0));
        Lobe { value: density * self.unmasked(cos.max(0.0)), density, cos_half: saturate(half.dot(self.to_eye)) }
    }

    /// Smith's G₁.
    #[inline(always)]
    fn unmasked(&self, cos: Float<S>) -> Float<S> {
        let alpha_squared = self.alpha * self.alpha;
        cos * 2.0 / (cos + (cos * cos).mul_add(-alpha_squared + 1.0, alpha_squared).sqrt()).max(1e-20)
    }

    /// Schlick's Fresnel term of the dielectric; none where the index is 1.
    #[inline(always)]
    fn coat(&self, cos_half: Float<S>) -> Float<S> {
        only(self.head_on.simd_gt(0.0), (-self.head_on + 1.0).mul_add(schlick(cos_half), self.head_on))
    }

    #[inline(always)]
    pub fn reflectance(&self, cos_half: Float<S>) -> Vector<S> {
        self.with_metal(self.coat(cos_half), cos_half)
    }

    #[inline(always)]
    fn with_metal(&self, coat: Float<S>, cos_half: Float<S>) -> Vector<S> {
        let metal = (-self.color + 1.0).mul_add(schlick(cos_half), self.color);
        (metal - coat).mul_add(self.metallic, coat)
    }

    /// The normal of a facet that the eye sees, by sampling a spherical cap (Dupuy and Benyoub 2023).
    #[inline(always)]
    fn visible_facet(&self, sampler: &Sampler<S>) -> Vector<S> {
        let (u, v) = self.normal.tangents();
        let eye = Vector { x: self.to_eye.dot(u) * self.alpha, y: self.to_eye.dot(v) * self.alpha, z: self.cos_eye }
            .normalize();
        let (height, turn) = sampler.square(GLOSS_DIMENSION);
        let ((cos, sin), z) = (cos_sin(turn), -height * (eye.z + 1.0) + 1.0);
        let radius = safe_sqrt(-z * z + 1.0);
        let (x, y) = (cos.mul_add(radius, eye.x) * self.alpha, sin.mul_add(radius, eye.y) * self.alpha);
        u.mul_add(x, v.mul_add(y, self.normal * (z + eye.z).max(1e-6))).normalize()
    }
}

#[inline(always)]
fn schlick<S: Simd>(cos: Float<S>) -> Float<S> {
    let grazing = -cos + 1.0;
    (grazing * grazing) * (grazing * grazing) * grazing
}

/// The side that the ray came from: matte and gloss.
struct Front<'a, S: Simd> {
    gloss: &'a Gloss<S>,
    matte: Vector<S>,
}

impl<S: Simd> Reflector<S> for Front<'_, S> {
    #[inline(always)]
    fn response(&self, to_light: Vector<S>, facing: Float<S>, _: Mask<S>) -> Vector<S> {
        let lobe = self.gloss.lobe(to_light);
        let under_coat = (-self.gloss.coat(lobe.cos_half) + 1.0) * facing;
        self.matte.mul_add(under_coat, self.gloss.reflectance(lobe.cos_half) * (lobe.value * PI))
    }
}

/// The far side of a thin, clear wall: the same lobe, mirrored in the wall.
struct Back<'a, S: Simd> {
    gloss: &'a Gloss<S>,
    clear: Vector<S>,
}

impl<S: Simd> Reflector<S> for Back<'_, S> {
    #[inline(always)]
    fn response(&self, to_light: Vector<S>, facing: Float<S>, _: Mask<S>) -> Vector<S> {
        let lobe = self.gloss.lobe(self.gloss.normal.mul_add(facing * 2.0, to_light));
        self.clear * ((-self.gloss.coat(lobe.cos_half) + 1.0) * lobe.value * PI)
    }
}

/// Shades `lanes` of a hit and makes their rays.
#[inline(always)]
#[expect(clippy::too_many_arguments, reason = "each is a stage of the same hit")]
pub fn shade_pbr<S: Simd>(
    tracer: &mut Tracer<S>,
    parent: &Branch<S>,
    hit: &Hit<S>,
    surface: &Surface<S>,
    pbr: &Pbr<S>,
    lanes: Mask<S>,
    sampler: &Sampler<S>,
    sum: &mut Radiance<S>,
) {
    let (frame, zero) = (tracer.world.frame, Vector::splat(tracer.simd, Vec3::ZERO));
    let (catcher, unlit, thin) = (pbr.has(Material::CATCHER), pbr.has(Material::UNLIT), pbr.has(Material::THIN));
    let lit = lanes & !unlit & (!catcher | surface.entering);

    // A ray that leaves a volume has been dimmed all its way.
    let depth = pbr.absorption * (only(!surface.entering, hit.distance) * -LOG2_E);
    let arriving = parent.weight * Vector { x: exp2(depth.x), y: exp2(depth.y), z: exp2(depth.z) };
    let weight = arriving * pbr.coverage;

    // What a rough surface mirrors is blurred anyway, and sharp glints in it would only be noise (Kaplanyan and Dachsbacher 2013).
    let alpha = (pbr.roughness * pbr.roughness).max(parent.blur * 0.5);
    let (to_eye, head_on) = (-parent.rays.direction, (pbr.ior - 1.0) / (pbr.ior + 1.0));
    let samples_sky = frame.sky_light > 0.0 && frame.ao_distance == FAR && tracer.world.sky.is_some();
    let gloss = Gloss {
        normal: surface.normal,
        to_eye,
        cos_eye: surface.normal.dot(to_eye).max(1e-4).min(1.0),
        alpha: only(alpha.simd_ge(LEAST_ALPHA), alpha),
        color: pbr.color,
        metallic: pbr.metallic,
        head_on: head_on * head_on,
        shares_sky: alpha.simd_ge(LEAST_ALPHA)
            & Mask::splat(tracer.simd, samples_sky)
            & (surface.entering | pbr.transparency.simd_eq(0.0) | thin),
    };
    let body = pbr.color * (-pbr.metallic + 1.0);
    let (matte, clear) = (body * (-pbr.transparency + 1.0), body * pbr.transparency);

    // One facet stands for the lobe. What it does not reflect goes on to the body, so no sample makes energy.
    let facet = gloss.visible_facet(sampler);
    let cos_facet = saturate(facet.dot(to_eye));
    let solid = !thin & pbr.transparency.simd_gt(0.0);
    let eta = surface.entering.select(pbr.ior.recip(), pbr.ior);
    let exact = fresnel(cos_facet, eta);
    let coat = solid.select(exact.reflectance, gloss.coat(cos_facet));

    // After a reflection, a hit counts for less and gets fewer rays.
    let count = if parent.straight { frame.ao_samples } else { frame.ao_samples / 4 }.max(1);
    let unblocked_ambient = zero + frame.ambient_light;
    let (mut ambient, mut unblocked, mut sky_gloss) = (unblocked_ambient, unblocked_ambient, zero);
    let looking = lit & (matte.max_element().simd_gt(0.0) | gloss.shares_sky);
    if (frame.ao_samples > 0 || frame.sky_light > 0.0) && looking.any_true() {
        tracer.counts.ao += u64::from(count * bits(looking).count_ones());
        let around = surroundings(tracer, surface, looking, sampler, count, Some(&gloss));
        ambient.set(
            looking,
            around
                .skylight
                .mul_add(frame.sky_light, if frame.ao_samples > 0 { ambient * around.openness } else { ambient }),
        );
        (unblocked, sky_gloss) = (around.unblocked.mul_add(frame.sky_light, unblocked), around.gloss);
    }
    let indirect = matte.mul_add(ambient * ((-coat + 1.0) * pbr.occlusion), sky_gloss + pbr.emission);
    let indirect = Vector::select(unlit, pbr.color, indirect);
    let shown = Vector::select(catcher, zero, weight);
    if let Some(recorder) = &mut tracer.recorder {
        let mirror = gloss.with_metal(coat, cos_facet).dot(1.0 / 3.0);
        recorder.hit(parent, hit, surface, mirror[0], shown.lane(0), indirect.lane(0));
    }

    let front = direct_light(tracer, surface, 1.0, &Front { gloss: &gloss, matte }, lit, sampler);
    let mut direct = front.given;
    let backlit = lit & thin & clear.max_element().simd_gt(0.0) & gloss.alpha.simd_gt(0.0);
    if backlit.any_true() {
        direct += direct_light(tracer, surface, -1.0, &Back { gloss: &gloss, clear }, backlit, sampler).given;
    }
    sum.color.set(lanes, shown.mul_add(indirect + direct, sum.color));

    // A catcher shows what is behind it, as dark as a white floor would be in its shadow.
    let brightness = ((ambient + front.given).dot(1.0) + 1e-20) / ((unblocked + front.unblocked).dot(1.0) + 1e-20);
    let gap = catcher.select(surface.entering.select(brightness.min(1.0), zero.x + 1.0), -pbr.coverage + 1.0);

    let mirrored = facet.mul_add(cos_facet * 2.0, -to_eye).normalize();
    let rise = mirrored.dot(surface.normal);
    let refracted = facet.mul_add(eta.mul_sub(cos_facet, exact.cos_refracted), -to_eye * eta).normalize();
    let onward = Vector::select(solid, refracted, surface.normal.mul_add(rise * -2.0, mirrored));
    let passed = clear * ((-coat + 1.0) * gloss.unmasked((-onward.dot(surface.normal)).max(0.0)));
    if let Some(recorder) = tracer.recorder.as_mut().filter(|_| solid.test(0)) {
        recorder.glass(exact.reflectance[0], exact.cos_refracted[0]);
    }

    // Light through a gap shares the refracted ray: the larger part gives the direction.
    let through_gap = gap.simd_gt(passed.max_element() * pbr.coverage);
    let child = Branch { live: lanes, depth: parent.depth + 1, path: parent.path << 1, blur: gloss.alpha, ..*parent };
    let beyond = Branch {
        rays: Rays {
            origin: surface.spawn_point(-1.0),
            direction: Vector::select(through_gap, parent.rays.direction, onward),
        },
        weight: arriving * passed.mul_add(pbr.coverage, gap),
        path: child.path | 1,
        kind: RayKind::Refraction,
        blur: through_gap.select(parent.blur, gloss.alpha),
        density: catcher.select(parent.density, zero.x + FAR),
        ..child
    };
    spawn(tracer, beyond, sum);
    let reflected = Branch {
        rays: Rays { origin: surface.spawn_point(1.0), direction: mirrored },
        weight: weight * gloss.with_metal(coat, cos_facet) * gloss.unmasked(rise.max(0.0)),
        live: lit & !catcher,
        kind: RayKind::Reflection,
        straight: false,
        density: gloss.shares_sky.select(gloss.lobe(mirrored).density / count as f32, zero.x + FAR),
        ..child
    };
    spawn(tracer, reflected, sum);
}
