//! The scene that is on the device. Each part of it is uploaded again only when it changes.

use std::slice;
use std::sync::{Arc, Weak};

use super::geometry::GeometryBuffers;
use super::lighting::{EmitterBuffer, PhotonBuffer};
use super::materials::MaterialBuffers;
use super::meshes::MeshBuffers;
use super::sky::SkyTextures;
use crate::error::GpuError;
use crate::gpu::Context;
use crate::gpu::bindings::Bindings;
use crate::pack::layout::{PackedLight, Uniforms};
use crate::pack::lighting::Emitters;
use crate::pack::mesh::PackedMesh;
use crate::pack::mipmap::PackedTexture;
use crate::pack::sky::PackedSky;
use crate::pack::{Geometry, MaterialTable, PackedScene};

#[derive(Debug, Default)]
pub struct Resident {
    meshes: Upload<PackedMesh, MeshBuffers>,
    /// These are uploaded with the meshes, whose atlas they share.
    shape_textures: Upload<PackedTexture, ()>,
    geometry: Upload<Geometry, GeometryBuffers>,
    materials: Upload<MaterialTable, MaterialBuffers>,
    sky: Upload<PackedSky, SkyTextures>,
    emitters: Upload<Emitters, EmitterBuffer>,
    /// They change within a picture, and go at the next change of scene.
    pub photons: Option<PhotonBuffer>,
    uniforms: Uniforms,
    lights: Vec<PackedLight>,
    /// Whether the device has shown that it holds the parts above.
    has_arrived: bool,
}

pub struct SceneBuffers<'a> {
    pub meshes: &'a MeshBuffers,
    pub geometry: &'a GeometryBuffers,
    pub materials: &'a MaterialBuffers,
    pub sky: &'a SkyTextures,
    pub emitters: &'a wgpu::Buffer,
    pub photons: &'a wgpu::Buffer,
}

impl Resident {
    /// Frees what `scene` does not share with the last one, and tells whether they differ at all.
    pub fn note_changes(&mut self, scene: &PackedScene) -> bool {
        if self.shape_textures.follow(&scene.material_table.textures) {
            self.meshes = Upload::default();
            self.geometry = Upload::default();
        }
        let replaced = self.meshes.follow(&scene.geometry.instances.meshes)
            | self.geometry.follow(slice::from_ref(&scene.geometry))
            | self.materials.follow(slice::from_ref(&scene.material_table))
            | self.sky.follow(scene.sky.as_slice())
            | self.emitters.follow(scene.lighting.as_ref().map(|it| Arc::clone(&it.emitters)).as_slice());
        self.photons.take_if(|_| replaced);
        let changed = replaced || self.uniforms != scene.uniforms || self.lights != scene.packed_lights;
        self.has_arrived &= !replaced;
        self.uniforms = scene.uniforms;
        self.lights.clone_from(&scene.packed_lights);
        changed
    }

    /// Whether the device holds the scene that was last noted, so that [`Resident::upload`] will not wait.
    pub fn has_arrived(&self) -> bool {
        self.has_arrived
    }

    /// Uploads what is missing of the scene that was last noted.
    pub fn upload(
        &mut self,
        context: &Context,
        bindings: &Bindings,
        scene: &PackedScene,
    ) -> Result<SceneBuffers<'_>, GpuError> {
        let instances = &scene.geometry.instances;
        let textures = &scene.material_table.textures;
        let meshes = self
            .meshes
            .get_or_make(|| MeshBuffers::new(context, &instances.meshes, textures, instances.placements.len()))?;
        let geometry = self.geometry.get_or_make(|| GeometryBuffers::new(context, &scene.geometry, meshes))?;
        let materials = self.materials.get_or_make(|| MaterialBuffers::new(context, &scene.material_table))?;
        let sky = self.sky.get_or_make(|| SkyTextures::new(context, scene.sky.as_deref()))?;
        let lighting = scene.lighting.as_ref();
        let emitters = self.emitters.get_or_make(|| EmitterBuffer::new(context, lighting.map(|it| &*it.emitters)))?;
        let photons = self.photons.take().map_or_else(|| PhotonBuffer::empty(context), Ok)?;
        let photons = &self.photons.insert(photons).buffer;
        if !self.has_arrived {
            context.finish_uploads(|_| ())?;
            self.has_arrived = true;
        }
        // These writes are submitted with the first dispatch, whose receipt shows that they arrived.
        context.checked(|_| {
            context.queue.write_buffer(&bindings.uniforms, 0, bytemuck::bytes_of(&self.uniforms));
            context.queue.write_buffer(&bindings.lights, 0, bytemuck::cast_slice(&self.lights));
            if let Some(lighting) = lighting {
                context.queue.write_buffer(&bindings.lighting, 0, &emitters.tables(lighting));
            }
        })?;
        Ok(SceneBuffers { meshes, geometry, materials, sky, emitters: &emitters.rows, photons })
    }
}

/// Buffers that were made from shared values. A failure is kept too, so that no frame repeats a hopeless upload.
#[derive(Debug)]
struct Upload<S, B> {
    sources: Vec<Weak<S>>,
    buffers: Option<Result<B, GpuError>>,
}

impl<S, B> Default for Upload<S, B> {
    fn default() -> Self {
        Self { sources: Vec::new(), buffers: None }
    }
}

impl<S, B> Upload<S, B> {
    /// Drops the buffers unless they are those of `sources`, and tells whether it did.
    fn follow(&mut self, sources: &[Arc<S>]) -> bool {
        let changed = !self.sources.iter().map(Weak::as_ptr).eq(sources.iter().map(Arc::as_ptr));
        if changed {
            *self = Self { sources: sources.iter().map(Arc::downgrade).collect(), buffers: None };
        }
        changed
    }

    fn get_or_make(&mut self, make: impl FnOnce() -> Result<B, GpuError>) -> Result<&mut B, GpuError> {
        self.buffers.get_or_insert_with(make).as_mut().map_err(|error| error.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assets::Assets;
    use crate::scene::Scene;

    #[test]
    fn moving_a_model_and_turning_the_sky_upload_no_mesh_or_map() {
        let folder = tempfile::tempdir().unwrap();
        let mut scene = Scene::from_toml("models = [{ file = 'a.obj' }]\nsky.map = 'studio'").unwrap();
        scene.models[0].source = folder.path().join("a.obj").into();
        std::fs::write(folder.path().join("a.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n").unwrap();
        let assets = Assets::load(&scene).unwrap();
        let context = Context::open(crate::gpu::Wanted::Any).unwrap();
        let mut resident = Resident::default();
        let bindings = Bindings::new(&context.device);
        let mut upload = |packed: &PackedScene| {
            assert!(resident.note_changes(packed));
            let SceneBuffers { meshes, geometry, sky, .. } = resident.upload(&context, &bindings, packed).unwrap();
            ((meshes.rows.clone(), meshes.atlas.clone(), sky.radiance.clone()), geometry.world.clone())
        };

        let mut packed = PackedScene::new(&scene, &assets).unwrap();
        let (heavy, world) = upload(&packed);
        scene.models[0].translate.x = 1.0;
        scene.sky.rotation = 90.0;
        packed.update(&scene, &assets).unwrap();
        let after = upload(&packed);
        assert!(after.0 == heavy && after.1 != world);
    }
}
