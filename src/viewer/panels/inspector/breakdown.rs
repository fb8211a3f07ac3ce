//! The terms of one pixel's radiance, from the CPU kernel's record of its rays.

use std::sync::Arc;

use glam::{Vec3, Vec4};

use crate::error::Error;
use crate::film::Developer;
use crate::math::Color;
use crate::render::{RayTree, TracedRay};
use crate::scene::{Camera, Integrator, Light, RenderSettings, Scene};
use crate::viewer::Stage;
use crate::viewer::editor::name_in;

/// A pixel, with the camera and the picture's size as they were when it was clicked.
#[derive(Clone, Debug, PartialEq)]
pub struct PickedPixel {
    pub camera: Camera,
    pub size: [u32; 2],
    pub pixel: [u32; 2],
    /// The sample whose rays are listed.
    pub sample: u32,
}

/// Its colours are means over all the pixel's samples, linear and before exposure.
pub struct PixelBreakdown {
    /// The scene that was traced, for the names of what was hit.
    pub stage: Arc<Stage>,
    pub lights: Vec<Light>,
    /// The rays of the picked sample.
    pub tree: RayTree,
    /// The direct light from each of `lights`.
    pub direct: Vec<Color>,
    pub ambient_and_emitted: Color,
    /// What the path tracer's shadow rays bring before the first bounce and after it, and what its photons bring.
    pub sampled_direct: Color,
    pub sampled_indirect: Color,
    pub caustics: Color,
    /// What the rays that hit nothing bring.
    pub environment: Color,
    /// The sum of those terms.
    pub radiance: Color,
    /// The radiance as the screen shows it.
    pub srgb: [u8; 3],
}

impl PixelBreakdown {
    pub fn new(stage: Arc<Stage>, picked: &PickedPixel) -> Result<Self, Error> {
        let [width, height] = picked.size;
        let [x, y] = picked.pixel;
        let render = RenderSettings { width, height, ..stage.scene.render.clone() };
        let scene = Scene { camera: picked.camera.clone(), render, ..stage.scene.clone() };
        let packed = stage.packed.with(&scene, &stage.assets)?;
        let samples = packed.samples();

        let mut sum = Vec4::ZERO;
        let mut direct = vec![Vec3::ZERO; packed.lights().len()];
        let mut ambient_and_emitted = Vec3::ZERO;
        let mut environment = Vec3::ZERO;
        let mut sampled = [Vec3::ZERO; 2];
        let mut caustics = Vec3::ZERO;
        for tree in (0..samples).map(|sample| packed.inspect(x, y, sample)) {
            sum += Vec4::from(tree.sample);
            let mut has_bounced = false;
            for ray in tree.rays {
                has_bounced |= ray.lobe.is_some();
                sampled[usize::from(has_bounced)] += Vec3::from(ray.sampled_light);
                caustics += Vec3::from(ray.caustics);
                if ray.hit.is_none() {
                    environment += Vec3::from(ray.contribution);
                }
                ambient_and_emitted += Vec3::from(ray.indirect);
                ray.lights.iter().for_each(|term| direct[term.light] += Vec3::from(term.contribution));
            }
        }

        let mean = |sum: Vec3| Color::from(sum / samples as f32);
        let mut srgb = [[0; 3]];
        Developer::new(&scene).develop(&[(sum / samples as f32).into()], &mut srgb);
        Ok(Self {
            stage,
            lights: packed.lights().to_vec(),
            tree: packed.inspect(x, y, picked.sample.min(samples - 1)),
            direct: direct.into_iter().map(mean).collect(),
            ambient_and_emitted: mean(ambient_and_emitted),
            sampled_direct: mean(sampled[0]),
            sampled_indirect: mean(sampled[1]),
            caustics: mean(caustics),
            environment: mean(environment),
            radiance: mean(sum.truncate()),
            srgb: srgb[0],
        })
    }

    pub fn is_path_traced(&self) -> bool {
        self.stage.scene.render.integrator == Integrator::Path
    }

    /// What a ray and its descendants add to the sample. They follow it in the list, which is in depth-first order.
    pub fn subtree_contribution(&self, index: usize) -> Color {
        let rays = &self.tree.rays[index..];
        let length = 1 + rays[1..].iter().take_while(|ray| ray.depth > rays[0].depth).count();
        rays[..length].iter().map(|ray| Vec3::from(ray.contribution)).sum::<Vec3>().into()
    }

    /// Where a ray ended, in a word or two.
    pub fn destination(&self, ray: &TracedRay) -> String {
        match ray.hit {
            Some(hit) => name_in(&self.stage.scene, hit.part.into()),
            None if ray.is_terminated => "terminated".to_owned(),
            None => "environment".to_owned(),
        }
    }
}
