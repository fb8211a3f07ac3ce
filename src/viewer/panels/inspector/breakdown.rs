//! Why one pixel has its colour, from the CPU kernel's own account of it.

use std::sync::Arc;

use glam::{Vec3, Vec4};

use crate::error::Error;
use crate::film::Developer;
use crate::math::Color;
use crate::render::{Outcome, RayTree};
use crate::scene::{Camera, Light, RenderSettings, Scene};
use crate::viewer::Stage;

/// A pixel, with the camera and the picture's size as they were when it was clicked.
#[derive(Clone, Debug, PartialEq)]
pub struct PickedPixel {
    pub camera: Camera,
    pub size: [u32; 2],
    pub pixel: [u32; 2],
    /// The one whose rays are listed.
    pub sample: u32,
}

pub struct PixelBreakdown {
    /// The scene that was traced, for the names of what was hit.
    pub stage: Arc<Stage>,
    pub lights: Vec<Light>,
    /// The rays of the picked sample.
    pub tree: RayTree,
    /// The mean of all the samples, linear and before exposure.
    pub color: Color,
    /// That mean as the screen shows it.
    pub shown: [u8; 3],
    /// What `color` is the sum of: each light's share, then that of ambient light and glow, then the sky's.
    pub parts: Vec<Color>,
}

impl PixelBreakdown {
    pub fn new(stage: Arc<Stage>, pick: &PickedPixel) -> Result<Self, Error> {
        let ([width, height], [x, y]) = (pick.size, pick.pixel);
        let render = RenderSettings { width, height, ..stage.scene.render.clone() };
        let scene = Scene { camera: pick.camera.clone(), render, ..stage.scene.clone() };
        let packed = stage.packed.with(&scene, &stage.assets)?;
        let (lights, samples) = (packed.lights().to_vec(), packed.samples());
        let (mut sum, mut parts) = (Vec4::ZERO, vec![Vec3::ZERO; lights.len() + 2]);
        for tree in (0..samples).map(|sample| packed.inspect(x, y, sample)) {
            sum += Vec4::from(tree.sample);
            for ray in tree.rays {
                let Outcome::Hit(shading) = ray.outcome else {
                    parts[lights.len() + 1] += Vec3::from(ray.contribution);
                    continue;
                };
                parts[lights.len()] += Vec3::from(shading.indirect);
                shading.lights.iter().for_each(|share| parts[share.light] += Vec3::from(share.contribution));
            }
        }
        let (mean, mut shown) = (sum / samples as f32, [[0; 3]]);
        Developer::new(&scene).develop(&[mean.into()], &mut shown);
        let parts = parts.into_iter().map(|part| (part / samples as f32).into()).collect();
        let tree = packed.inspect(x, y, pick.sample.min(samples - 1));
        Ok(Self { stage, lights, tree, color: mean.truncate().into(), shown: shown[0], parts })
    }

    /// What a ray and all that it led to add to the sample.
    pub fn branch(&self, index: usize) -> Color {
        let rays = &self.tree.rays[index..];
        let length = 1 + rays[1..].iter().take_while(|ray| ray.depth > rays[0].depth).count();
        rays[..length].iter().map(|ray| Vec3::from(ray.contribution)).sum::<Vec3>().into()
    }
}
