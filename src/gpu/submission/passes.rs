//! The passes over a band: one for each sample, or several where one would take an invocation too long.
//!
//! A picture is a sum over the shadow and occlusion rays of each hit, so passes can share those out. The light on a
//! shadow catcher is a factor instead, so it is summed first, in passes of its own.
//!
//! The path tracer's passes share out a path's steps instead. Here each step counts as one ray.

use std::ops::Range;

use crate::gpu::bindings::layout::Batch;
use crate::pack::PackedScene;
use crate::pack::lighting::MOST_STEPS;
use crate::pack::lighting::photon_plan::end_of_pass;

/// No submission can be shorter than one invocation, so a pass traces at most this many rays at each hit.
const MOST_RAYS_PER_HIT: u32 = 128;
/// Few rays cross more surfaces that do not count towards their depth.
const USUAL_FREE_CROSSINGS: u32 = 32;
/// Few samples meet more catchers. If one does, its band starts again with more slots.
const FIRST_CATCHER_SLOTS: u32 = 2;
/// A denoised pixel has two slots for its `Guides`, and one for the brightness of a sample that takes several passes.
const GUIDE_SLOTS: u32 = 3;
/// What a path needs to wait for its next pass.
pub const PATH_SLOTS: u32 = 8;

pub fn has_soft_lights(scene: &PackedScene) -> bool {
    scene.packed_lights.iter().any(|light| light.radius > 0.0)
}

/// Rays at each hit for ambient occlusion and sky light.
pub fn ao_rays(scene: &PackedScene) -> u32 {
    scene.uniforms.ao_samples.max((scene.uniforms.sky_light > 0.0).into())
}

#[derive(Clone, Debug)]
pub struct Passes {
    samples: Range<u32>,
    ao_rays: u32,
    light_rays: u32,
    /// At each hit, in all passes together.
    all_rays: u32,
    rays_per_hit: u32,
    /// 0 in a scene with no shadow catcher.
    catcher_slots: u32,
    pub has_guides: bool,
    traces_paths: bool,
    has_photons: bool,
}

/// Passes of one kind differ only in their sample, and so take about as long as each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PassKind {
    first_ray: u32,
    end_ray: u32,
    measures_catchers: bool,
}

impl Passes {
    pub fn new(scene: &PackedScene, samples: Range<u32>) -> Self {
        let ao_rays = ao_rays(scene);
        let light_rays = if has_soft_lights(scene) { scene.uniforms.shadow_samples } else { 1 };
        let all_rays = ao_rays + light_rays * scene.uniforms.light_count;
        let catcher_slots = if scene.catches_shadows() { FIRST_CATCHER_SLOTS } else { 0 };
        let rays_per_hit = all_rays.clamp(1, MOST_RAYS_PER_HIT);
        let of_whitted = Self {
            samples,
            ao_rays,
            light_rays,
            all_rays,
            rays_per_hit,
            catcher_slots,
            has_guides: scene.denoises,
            traces_paths: false,
            has_photons: scene.has_photons(),
        };
        if scene.lighting.is_none() {
            return of_whitted;
        }
        let steps = if scene.material_table.has_glass { MOST_STEPS } else { scene.uniforms.max_depth + 1 };
        Self { all_rays: steps, rays_per_hit: steps, catcher_slots: 0, traces_paths: true, ..of_whitted }
    }

    /// The same picture in more passes, unless they are down to one ray each.
    pub fn lighter(self) -> Option<Self> {
        (self.rays_per_hit > 1).then(|| Self { rays_per_hit: self.rays_per_hit.div_ceil(4), ..self })
    }

    /// The same passes, with room for at least `slots` hits on catchers in each sample.
    pub fn with_catcher_slots(self, slots: u32) -> Self {
        Self { catcher_slots: slots.next_power_of_two(), ..self }
    }

    /// A sample that takes one pass needs none.
    pub fn catcher_slots(&self) -> u32 {
        if self.is_split() { self.catcher_slots } else { 0 }
    }

    fn path_slots(&self) -> u32 {
        if self.is_split() && self.traces_paths { PATH_SLOTS } else { 0 }
    }

    /// How many vectors of four floats the band's buffer holds for each pixel.
    pub fn slots(&self) -> u32 {
        1 + u32::from(self.has_guides) * GUIDE_SLOTS + self.catcher_slots() + self.path_slots()
    }

    /// About how many rays one pass traces for a pixel in the worst part of the picture.
    pub fn most_rays_per_pixel(&self, scene: &PackedScene) -> u32 {
        let depth = scene.uniforms.max_depth.max(1);
        if self.traces_paths {
            return 3 * self.rays_per_hit.min(2 * depth);
        }
        let hits = if scene.material_table.has_glass { depth * depth } else { depth };
        let hits = if scene.material_table.has_free_crossings() { hits + USUAL_FREE_CROSSINGS } else { hits };
        hits * (1 + self.rays_per_hit)
    }

    /// Whether a sample takes several passes.
    pub fn is_split(&self) -> bool {
        self.all_rays > self.rays_per_hit
    }

    pub fn count(&self) -> u64 {
        self.samples.len() as u64 * self.per_sample()
    }

    /// A round of passes traces each ray of a hit once.
    fn per_round(&self) -> u64 {
        self.all_rays.div_ceil(self.rays_per_hit).max(1).into()
    }

    /// The passes that measure the light on catchers, at the start of each sample.
    fn measuring(&self) -> u64 {
        if self.catcher_slots() > 0 { self.per_round() } else { 0 }
    }

    fn per_sample(&self) -> u64 {
        self.measuring() + self.per_round()
    }

    pub fn sample(&self, index: u64) -> u32 {
        self.samples.start + (index / self.per_sample()) as u32
    }

    /// How many passes from `index` on may share a submission. They are of one kind, so that each kind is timed on its
    /// own, and they read the same photons.
    pub fn alike_from(&self, index: u64) -> u64 {
        let sample = self.sample(index);
        let end = if self.has_photons { end_of_pass(sample) } else { self.samples.end };
        if self.is_split() { 1 } else { (end - sample).into() }
    }

    pub fn kind(&self, index: u64) -> PassKind {
        let first_ray = (index % self.per_round()) as u32 * self.rays_per_hit;
        let end_ray = self.all_rays.min(first_ray + self.rays_per_hit);
        PassKind { first_ray, end_ray, measures_catchers: index % self.per_sample() < self.measuring() }
    }

    /// What pass `index` traces. The caller says where.
    pub fn batch(&self, index: u64) -> Batch {
        let PassKind { first_ray, end_ray, measures_catchers } = self.kind(index);
        Batch {
            sample: self.sample(index),
            continues: (index > self.measuring()).into(),
            divisor: if index + 1 == self.count() { self.samples.len() as u32 } else { 0 },
            proof_turns: 3,
            first_ray,
            end_ray,
            ao_rays: self.ao_rays,
            light_rays: self.light_rays,
            first_light: first_ray.saturating_sub(self.ao_rays) / self.light_rays,
            end_light: end_ray.saturating_sub(self.ao_rays).div_ceil(self.light_rays),
            catcher_slots: self.catcher_slots(),
            path_slots: self.path_slots(),
            measures_catchers: measures_catchers.into(),
            ..Batch::default()
        }
    }
}
