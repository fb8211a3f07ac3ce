//! The sky in a direction, and the light that a point gets from all of it.

use std::f32::consts::{FRAC_1_PI, FRAC_PI_2, PI};

use glam::Vec4;

use super::pbr::Gloss;
use super::sampling::{SKY_DIMENSION, cos_sin};
use super::shot::{Shot, transmittance};
use super::simd::*;
use super::surface::Surface;
use super::tracer::Tracer;
use super::types::{Rays, World};
use super::wave::{Branch, Each};
use crate::pack::layout::Frame;
use crate::pack::sky::{PackedSky, Panorama};

pub struct SkySample<S: Simd> {
    pub color: Vector<S>,
    /// The density, over directions, with which a map's bright places are sampled.
    pub density: Float<S>,
}

#[inline(always)]
pub fn sky<S: Simd>(world: &World, direction: Vector<S>, lanes: Mask<S>) -> SkySample<S> {
    let (frame, simd) = (world.frame, direction.x.simd);
    match world.sky {
        Some(map) => mapped_sky(simd, frame, map, direction, lanes),
        None => {
            let color = Vector::gray(direction.dot(frame.sky_up)).mul_add(frame.sky_rise, frame.sky_level);
            SkySample { color, density: splat(simd, 0.0) }
        }
    }
}

#[simd]
fn mapped_sky<S: Simd>(_: S, frame: &Frame, map: &PackedSky, direction: Vector<S>, lanes: Mask<S>) -> SkySample<S> {
    let (u, v, level) = panorama_place(frame, direction);
    let (color, density) = filter(&map.radiance, u, v * map.radiance.size.y as f32 - 0.5, lanes);
    SkySample { color: color * frame.sky_intensity, density: density / (level.max(1e-6) * (2.0 * PI * PI)) }
}

/// Where a direction is in a map, from 0 to 1 across and down, and the sine of its angle from the zenith.
#[inline(always)]
fn panorama_place<S: Simd>(frame: &Frame, direction: Vector<S>) -> (Float<S>, Float<S>, Float<S>) {
    let (x, y, z) = (
        direction.dot(frame.sky_up.cross(frame.sky_front)),
        direction.dot(frame.sky_up),
        direction.dot(frame.sky_front),
    );
    let level = x.mul_add(x, z * z).sqrt();
    (arc_tangent(x, -z).mul_add(0.5 * FRAC_1_PI, 0.5), arc_tangent(level, y) * FRAC_1_PI, level)
}

/// The angle of `(x, y)`, to 1e-7 (Abramowitz and Stegun 4.4.49).
#[inline(always)]
fn arc_tangent<S: Simd>(y: Float<S>, x: Float<S>) -> Float<S> {
    let ratio = y.abs().min(x.abs()) / y.abs().max(x.abs()).max(1e-30);
    let terms = [
        0.002_866_225_7,
        -0.016_165_737,
        0.042_909_615,
        -0.075_289_64,
        0.106_562_64,
        -0.142_089,
        0.199_935_51,
        -0.333_331_45,
        1.0,
    ];
    let mut angle = ratio * polynomial(ratio * ratio, terms);
    angle = y.abs().simd_gt(x.abs()).select(-angle + FRAC_PI_2, angle);
    x.simd_lt(0.0).select(-angle + PI, angle).copysign(y)
}

/// The colour and the fourth channel between the four texels around `u` and a fractional `row`.
#[inline(always)]
fn filter<S: Simd>(image: &Panorama, u: Float<S>, row: Float<S>, lanes: Mask<S>) -> (Vector<S>, Float<S>) {
    let (width, height) = (image.size.x, image.size.y);
    let (column, row) = (u.mul_add(width as f32, 0.5), row.max(0.0).min(height as f32 - 1.0));
    let (across, down) = (column - column.floor(), row - row.floor());
    let (second, top) = (whole(column).min(width), whole(row).min(height - 1));
    let left = second.simd_eq(0).select(Uint::splat(u.simd, width - 1), second - 1);
    let right = second.simd_eq(width).select(Uint::splat(u.simd, 0), second);
    let (top, bottom) = (top * width, (top + 1).min(height - 1) * width);
    let corners = [top + left, top + right, bottom + left, bottom + right];

    let mut found = [Vec4::ZERO; LANES];
    for lane in ones(bits(lanes)) {
        let texel = |indices: &Uint<S>| image.texels[indices[lane] as usize];
        let (upper, lower) = (
            texel(&corners[0]).lerp(texel(&corners[1]), across[lane]),
            texel(&corners[2]).lerp(texel(&corners[3]), across[lane]),
        );
        found[lane] = upper.lerp(lower, down[lane]);
    }
    Vector::from_records(u.simd, &found)
}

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
    let (frame, limit) = (tracer.world.frame, splat(tracer.simd, tracer.world.frame.ao_distance));
    let map = tracer.world.sky.filter(|_| frame.sky_light > 0.0);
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
                    let direction = bright_place(frame, map, start, turn - count, count);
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
        let (across, down, _) = panorama_place(frame, *normal);
        let table = filter(&map.irradiance, across, down * (map.irradiance.size.y - 1) as f32, *lanes).0;
        let tiny = 1e-20;
        let (through, all) = (around.openness.mul_add(tiny, around.skylight), around.unblocked + tiny);
        around.unblocked = table * frame.sky_intensity;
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
        if world.frame.sky_light == 0.0 {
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

/// A place along a cell of `block` texels, drawn from the tents over which filtering spreads their light. All rays to
/// a sun then weigh the same, without which the share that gets through would be biased.
#[inline(always)]
fn spread_as_filtered<S: Simd>(even: Float<S>, block: f32) -> Float<S> {
    let texel = (even * block).floor();
    let side = (even * block - texel) * 2.0 - 1.0;
    (texel + 0.5 + (-safe_sqrt(-side.abs() + 1.0) + 1.0).copysign(side)) / block
}

/// One of `count` directions that are spread evenly over the map's slots.
#[inline(always)]
fn bright_place<S: Simd>(
    frame: &Frame,
    map: &PackedSky,
    (first, second): (Float<S>, Float<S>),
    index: u32,
    count: u32,
) -> Vector<S> {
    let block = (map.radiance.size.x / map.cells.x) as f32;
    let slot = whole((first + index as f32) * (map.slots.len() as f32 / count as f32)).min(map.slots.len() as u32 - 1);
    let mut cell = Uint::splat(first.simd, 0);
    for lane in 0..LANES {
        cell[lane] = map.slots[slot[lane] as usize];
    }
    let (within_x, within_y) = ((second + index as f32 * 0.618_034).fract(), (second * 4_096.0).fract());
    let turn = (float(cell & 0xffff) + spread_as_filtered(within_x, block)) / map.cells.x as f32;
    let (ahead, sideways) = cos_sin(turn - turn.floor());
    let (up, level) =
        cos_sin((float(cell >> 16) + spread_as_filtered(within_y, block)).abs() * (0.5 / map.cells.y as f32));
    let level_part =
        Vector::gray(ahead) * frame.sky_front - Vector::gray(sideways) * frame.sky_up.cross(frame.sky_front);
    level_part.mul_add(level, Vector::gray(up) * frame.sky_up).normalize()
}
