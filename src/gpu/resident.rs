//! The scene that is on the device. Each part of it is uploaded again only when it changes.

use std::sync::{Arc, Weak};

use super::bindings::Bindings;
use super::geometry::GeometryBuffers;
use super::layout::Coat;
use super::{Context, GpuError};
use crate::pack::layout::{Frame, Light};
use crate::pack::{Geometry, PackedScene, Palette};

#[derive(Debug, Default)]
pub struct Resident {
    geometry: Upload<Geometry, GeometryBuffers>,
    coats: Upload<Palette, wgpu::Buffer>,
    frame: Frame,
    lights: Vec<Light>,
}

pub struct SceneBuffers {
    pub geometry: GeometryBuffers,
    pub coats: wgpu::Buffer,
}

impl Resident {
    /// Frees what `scene` does not share with the last one, and tells whether they differ at all.
    pub fn note_changes(&mut self, scene: &PackedScene) -> bool {
        let replaced = self.geometry.follow(&scene.geometry) | self.coats.follow(&scene.palette);
        let changed = replaced || self.frame != scene.frame || self.lights != scene.packed_lights;
        self.frame = scene.frame;
        self.lights.clone_from(&scene.packed_lights);
        changed
    }

    /// Uploads what is missing of the scene that was last noted.
    pub fn upload(
        &mut self,
        context: &Context,
        bindings: &Bindings,
        scene: &PackedScene,
    ) -> Result<SceneBuffers, GpuError> {
        let geometry = self.geometry.get_or_make(|| GeometryBuffers::new(context, &scene.geometry))?;
        let coats = self.coats.get_or_make(|| context.upload("materials", &[&coats(&scene.palette)]))?;
        context.checked(|_| {
            context.queue.write_buffer(&bindings.frame, 0, bytemuck::bytes_of(&self.frame));
            context.queue.write_buffer(&bindings.lights, 0, bytemuck::cast_slice(&self.lights));
        })?;
        Ok(SceneBuffers { geometry, coats })
    }
}

fn coats(palette: &Palette) -> Vec<Coat> {
    palette.paints.iter().map(|&paint| Coat { paint, material: palette.materials[paint.material as usize] }).collect()
}

/// Buffers that were made from a shared value. A failure is kept too, so that no frame repeats a hopeless upload.
#[derive(Debug)]
struct Upload<S, B> {
    source: Weak<S>,
    buffers: Option<Result<B, GpuError>>,
}

impl<S, B> Default for Upload<S, B> {
    fn default() -> Self {
        Self { source: Weak::new(), buffers: None }
    }
}

impl<S, B: Clone> Upload<S, B> {
    /// Drops the buffers unless they are those of `source`, and tells whether it did.
    fn follow(&mut self, source: &Arc<S>) -> bool {
        let changed = self.source.as_ptr() != Arc::as_ptr(source);
        if changed {
            *self = Self { source: Arc::downgrade(source), buffers: None };
        }
        changed
    }

    fn get_or_make(&mut self, make: impl FnOnce() -> Result<B, GpuError>) -> Result<B, GpuError> {
        self.buffers.get_or_insert_with(make).clone()
    }
}
