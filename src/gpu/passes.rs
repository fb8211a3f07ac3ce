//! The passes over a band: one for each sample, or several where one would take an invocation too long.
//!
//! A picture is a sum over the shadow and occlusion rays of each hit, so passes can share those out.

use std::ops::Range;

use super::layout::Batch;
use crate::pack::PackedScene;

/// No submission can be shorter than one invocation, so a pass traces at most this many rays at each hit.
const MOST_RAYS_PER_HIT: u32 = 128;

pub fn has_soft_lights(scene: &PackedScene) -> bool {
    scene.packed_lights.iter().any(|light| light.radius > 0.0)
}

/// Rays at each hit for ambient occlusion and sky light.
pub fn ao_rays(scene: &PackedScene) -> u32 {
    scene.frame.ao_samples.max((scene.frame.sky_light > 0.0).into())
}

#[derive(Debug)]
pub struct Passes {
    samples: Range<u32>,
    ao_rays: u32,
    light_rays: u32,
    /// At each hit, in all passes together.
    all_rays: u32,
    rays_per_hit: u32,
}

impl Passes {
    pub fn new(scene: &PackedScene, samples: Range<u32>) -> Self {
        let (ao_rays, light_rays) =
            (ao_rays(scene), if has_soft_lights(scene) { scene.frame.shadow_samples } else { 1 });
        let all_rays = ao_rays + light_rays * scene.frame.light_count;
        // Every pass traces all of a shadow catcher's rays, so more passes would be no shorter.
        let most = if scene.catches_shadows() { u32::MAX } else { MOST_RAYS_PER_HIT };
        Self { samples, ao_rays, light_rays, all_rays, rays_per_hit: all_rays.clamp(1, most) }
    }

    /// The same picture in more passes, unless they are down to one ray each.
    pub fn lighter(self) -> Option<Self> {
        (self.rays_per_hit > 1).then(|| Self { rays_per_hit: self.rays_per_hit.div_ceil(4), ..self })
    }

    pub fn rays_per_hit(&self) -> u32 {
        self.rays_per_hit
    }

    pub fn count(&self) -> u64 {
        self.samples.len() as u64 * self.per_sample()
    }

    fn per_sample(&self) -> u64 {
        self.all_rays.div_ceil(self.rays_per_hit).max(1).into()
    }

    /// What pass `index` traces. The caller says where.
    pub fn batch(&self, index: u64) -> Batch {
        let first_ray = (index % self.per_sample()) as u32 * self.rays_per_hit;
        let end_ray = self.all_rays.min(first_ray + self.rays_per_hit);
        Batch {
            sample: self.samples.start + (index / self.per_sample()) as u32,
            continues: (index > 0).into(),
            divisor: if index + 1 == self.count() { self.samples.len() as u32 } else { 0 },
            proof_turns: 3,
            first_ray,
            end_ray,
            ao_rays: self.ao_rays,
            light_rays: self.light_rays,
            first_light: first_ray.saturating_sub(self.ao_rays) / self.light_rays,
            end_light: end_ray.saturating_sub(self.ao_rays).div_ceil(self.light_rays),
            ..Batch::default()
        }
    }
}
