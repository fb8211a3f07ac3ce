//! The light that a wave's hits get from all around them.

use std::f32::consts::PI;

use super::tracer::Tracer;
use super::wave::{Branch, Each};
use crate::cpu::accel::transmittance::{Shot, transmittance};
use crate::cpu::sampling::SKY_DIMENSION;
use crate::cpu::shading::bsdf::ggx::Gloss;
use crate::cpu::shading::sky::{SkySample, bright_place, irradiance, sky};
use crate::cpu::shading::surface::Surface;
use crate::cpu::simd::*;
use crate::cpu::types::Rays;

/// What a point gets from around it, as means over cosine-weighted directions.
pub struct Surroundings<S: Simd> {
    /// What shadow rays carry.
    pub openness: Vector<S>,
    /// That times the sky.
    pub skylight: Vector<S>,
    /// The sky alone.
    pub unblocked: Vector<S>,
    /// The part of a glossy reflection of the sky that its bright places' rays account for.
    pub gloss: Vector<S>,
}

/// Some lanes of one packet's hits, and what they see around them.
pub struct Look<'a, S: Simd> {
    branch: &'a Branch<S>,
    origin: Vector<S>,
    smooth: Vector<S>,
    normal: Vector<S>,
    gloss: Option<&'a Gloss<S>>,
    pub lanes: Mask<S>,
    pub around: Surroundings<S>,
}

impl<'a, S: Simd> Look<'a, S> {
    #[inline(always)]
    pub fn new(branch: &'a Branch<S>, surface: &Surface<S>, lanes: Mask<S>, gloss: Option<&'a Gloss<S>>) -> Self {
        let (Surface { shadow_origin: origin, smooth, normal, .. }, zero) =
            (*surface, Vector::gray(splat(lanes.token(), 0.0)));
        let around = Surroundings { openness: zero, skylight: zero, unblocked: zero, gloss: zero };
        Self { branch, origin, smooth, normal, gloss, lanes, around }
    }
}

/// Sends `count` cosine-weighted rays from each hit and, under a sky map, as many to its bright places.
#[simd]
pub fn surroundings<S: Simd>(tracer: &mut Tracer<S>, looks: &mut [Look<S>], count: u32) {
    let (uniforms, limit) = (tracer.world.uniforms, splat(tracer.simd, tracer.world.uniforms.ao_distance));
    let map = tracer.world.sky.filter(|_| uniforms.sky_light > 0.0);
    let bright = map.filter(|map| !map.slots.is_empty());
    let (turns, mut shots) = (if bright.is_some() { 2 * count } else { count }, Each::new());
    for owner in 0..looks.len() {
        let Look { branch, origin, smooth, lanes, .. } = looks[owner];
        if !lanes.any_true() {
            continue;
        }
        let mut hemisphere = branch.sampler.hemisphere(smooth, count);
        let start = if bright.is_some() { branch.sampler.square(SKY_DIMENSION) } else { (limit, limit) };
        for turn in 0..turns {
            let (direction, live) = match bright.filter(|_| turn >= count) {
                Some(map) => {
                    let direction = bright_place(uniforms, map, start, turn - count, count);
                    let live = lanes & direction.dot(smooth).simd_gt(0.0);
                    tracer.counts.ao += u64::from(bits(live).count_ones());
                    (direction, live)
                }
                None => (hemisphere.next_direction(), lanes),
            };
            shots.push(Shot::new(Rays { origin, direction }, limit, live, owner, turn));
            if shots.is_full() {
                look_along(tracer, &mut shots, looks, count, turns);
            }
        }
    }
    look_along(tracer, &mut shots, looks, count, turns);

    let share = (count as f32).recip();
    for Look { around, normal, lanes, .. } in looks {
        around.openness = around.openness * share;
        let Some(map) = map.filter(|_| lanes.any_true()) else {
            (around.skylight, around.unblocked) = (around.skylight * share, around.unblocked * share);
            continue;
        };
        // The rays only say what share gets through; the table says of how much. So open ground has no noise (Heitz et al. 2018).
        let tiny = 1e-20;
        let (through, all) = (around.openness.mul_add(tiny, around.skylight), around.unblocked + tiny);
        around.unblocked = irradiance(uniforms, map, *normal, *lanes);
        around.skylight =
            around.unblocked * Vector { x: through.x / all.x, y: through.y / all.y, z: through.z / all.z };
    }
}

/// Traces the shots, adds what they see to their owners, and empties the list. An owner has `turns` shots in all.
#[simd]
fn look_along<S: Simd>(
    tracer: &mut Tracer<S>,
    shots: &mut Each<Shot<S>>,
    looks: &mut [Look<S>],
    count: u32,
    turns: u32,
) {
    let world = tracer.world;
    transmittance(tracer, shots);
    for own in shots.chunk_by(|a, b| a.owner == b.owner) {
        let Look { smooth, gloss, lanes, ref mut around, .. } = looks[own[0].owner];
        let (mut least, mut most) = (splat(tracer.simd, 1.0), splat(tracer.simd, 0.0));
        for shot in own {
            let carried = shot.carried.arrived();
            (least, most) =
                (shot.sent.select(least.min(carried.min_element()), least), most.max(carried.max_element()));
            if shot.turn < count {
                around.openness += carried;
            }
        }
        if world.uniforms.sky_light == 0.0 {
            continue;
        }
        // Where all rays get through, or none, the share of a map that does is their openness, whatever they would see.
        let is_whole = world.sky.is_some() && own.len() as u32 == turns;
        let mixed = if is_whole { least.simd_lt(1.0) & most.simd_gt(0.0) } else { lanes };
        for shot in own {
            let (direction, carried) = (shot.rays.direction, shot.carried.arrived());
            // What is seen through glass is left to the reflected ray, which bends there.
            let gloss = gloss.filter(|_| shot.turn >= count);
            let mirrored = match gloss {
                Some(gloss) => carried.min_element().simd_eq(1.0) & gloss.shares_sky,
                None => Mask::splat(tracer.simd, false),
            };
            if !(shot.sent & mixed | mirrored).any_true() {
                continue;
            }
            let seen = sky(world, direction, shot.sent & mixed | mirrored);
            around.add_sky(&seen, direction.dot(smooth), carried, shot.sent & mixed);
            if let Some(gloss) = gloss {
                let lobe = gloss.lobe(direction);
                let share = lobe.value / seen.density.mul_add(count as f32, lobe.density);
                let more = (seen.color * gloss.reflectance(lobe.cos_half)).mul_add(share, around.gloss);
                around.gloss.set(mirrored & lobe.density.simd_gt(0.0), more);
            }
        }
    }
    shots.clear();
}

impl<S: Simd> Surroundings<S> {
    /// Weighs a ray by the balance heuristic, since either kind of sampling could have chosen it.
    #[inline(always)]
    fn add_sky(&mut self, seen: &SkySample<S>, cos: Float<S>, carried: Vector<S>, lanes: Mask<S>) {
        let cos = cos.max(1e-6);
        let weighted = seen.color * only(lanes, cos / seen.density.mul_add(PI, cos));
        self.skylight = weighted.mul_add(carried, self.skylight);
        self.unblocked += weighted;
    }
}
