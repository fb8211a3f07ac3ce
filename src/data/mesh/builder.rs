//! Puts a model together, and checks each part as it is added.

use glam::{DAffine3, DVec3, Vec4};

use super::finish::is_invertible;
use super::{Mesh, MeshInstance, MeshMaterial, MeshModel, PointsAndLines, Vertex, limits};
use crate::data::{Camera, Image, Light, check};
use crate::error::{self, Error, InvalidData};
use crate::math::{Aabb, Color};

/// A [`MeshModel`] in the making. A method that fails adds nothing.
///
/// ```
/// use raylume::data::{Image, Mesh, MeshMaterial, MeshModel, Texture};
///
/// let mut model = MeshModel::builder();
/// let image = model.add_image(Image::new(2, 1, vec![[255, 0, 0, 255], [0, 0, 255, 255]])?);
/// let mut material = MeshMaterial::default();
/// material.textures.base_color = Some(Texture::new(image));
/// let material = model.add_material(material)?;
/// let mesh = Mesh::new([[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]], [[0, 1, 2]])?;
/// model.add_mesh(mesh.with_uvs(0, [[0.0, 1.0], [1.0, 1.0], [0.0, 0.0]])?, material)?;
/// assert_eq!(model.build()?.triangle_count(), 1);
/// # Ok::<(), raylume::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct MeshModelBuilder {
    /// Readers fill this directly. They keep its indices in range and its positions and materials finite, and
    /// [`MeshModelBuilder::build`] repairs the rest.
    pub(crate) model: MeshModel,
}

impl MeshModelBuilder {
    pub(crate) fn new(up: DVec3) -> Self {
        let model = MeshModel {
            meshes: Vec::new(),
            instances: Vec::new(),
            materials: Vec::new(),
            images: Vec::new(),
            lights: Vec::new(),
            cameras: Vec::new(),
            variants: Vec::new(),
            points_and_lines: PointsAndLines::default(),
            up,
            bounds: Aabb::EMPTY,
            warnings: Vec::new(),
        };
        Self { model }
    }

    /// Sets the direction that the automatic set-up takes for up.
    pub fn set_up_axis(&mut self, up: impl Into<DVec3>) -> Result<(), Error> {
        let up = up.into();
        error::check::direction("up", up)?;
        self.model.up = up.normalize();
        Ok(())
    }

    /// Returns the index by which a [`Texture`](super::Texture) names the image.
    pub fn add_image(&mut self, image: Image) -> u32 {
        self.model.images.push(image);
        self.model.images.len() as u32 - 1
    }

    /// Returns the index by which a mesh names the material. Its images must have been added.
    pub fn add_material(&mut self, material: impl Into<MeshMaterial>) -> Result<u32, Error> {
        let material = material.into();
        material.validate(self.model.images.len())?;
        self.model.materials.push(material);
        Ok(self.model.materials.len() as u32 - 1)
    }

    /// Adds one instance of a mesh, where its own coordinates put it.
    pub fn add_mesh(&mut self, mesh: Mesh, material: u32) -> Result<(), Error> {
        self.add_instances(mesh, material, &[DAffine3::IDENTITY])
    }

    /// Adds an instance of a mesh for each transform. They share its memory.
    pub fn add_instances(&mut self, mut mesh: Mesh, material: u32, transforms: &[DAffine3]) -> Result<(), Error> {
        check::index("material", material, self.model.materials.len())?;
        let mut textures = self.model.materials[material as usize].textures.slots().into_iter().flatten();
        if let Some(texture) = textures.find(|texture| mesh.uvs[texture.uv_set as usize].is_empty()) {
            return Err(InvalidData::MissingUvs(texture.uv_set).into());
        }
        check::each("transform", transforms, "finite and invertible", |transform| is_invertible(*transform))?;
        check::at_most(self.model.instances.len() + transforms.len(), limits::INSTANCES, "instances")?;
        mesh.drop_unused_vertices();
        self.push_mesh(Mesh { material, ..mesh }, transforms.iter().copied());
        Ok(())
    }

    /// [`MeshModelBuilder::add_instances`] for a reader, which checks as it reads.
    pub(crate) fn push_mesh(&mut self, mesh: Mesh, transforms: impl IntoIterator<Item = DAffine3>) {
        let index = self.model.meshes.len() as u32;
        let instance = |file_from_mesh| MeshInstance { mesh: index, file_from_mesh };
        self.model.instances.extend(transforms.into_iter().map(instance));
        self.model.meshes.push(mesh);
    }

    /// Adds a point, which is drawn as a sphere whose size suits the points' spacing.
    pub fn add_point(&mut self, position: impl Into<DVec3>, color: Color) -> Result<(), Error> {
        color.validate("color")?;
        Ok(self.model.points_and_lines.add_point(Vertex { position: position.into(), color: color.into() })?)
    }

    /// Adds a line segment, which is drawn as a thin rod.
    pub fn add_line(&mut self, ends: [impl Into<DVec3>; 2], color: Color) -> Result<(), Error> {
        color.validate("color")?;
        Ok(self
            .model
            .points_and_lines
            .add_line(ends.map(|end| Vertex { position: end.into(), color: color.into() }))?)
    }

    /// Adds a light that moves and scales with the model.
    pub fn add_light(&mut self, light: Light) {
        self.model.lights.push(light);
    }

    /// Adds a camera that a scene's [`from_model`](Camera::from_model) can name.
    pub fn add_camera(&mut self, camera: Camera) -> Result<(), Error> {
        camera.validate()?;
        error::check::require(camera.position.is_some(), "position", "is needed in a model's camera")?;
        // The default target is the origin, which must move with the model.
        self.model.cameras.push(Camera { target: camera.target.or(Some(DVec3::ZERO)), ..camera });
        Ok(())
    }

    /// Finishes a model whose maker keeps to the limits and leaves nothing unused. Its instances keep their indices.
    pub(crate) fn build_as_it_is(mut self) -> MeshModel {
        self.model.complete();
        self.model
    }

    /// Finishes the model: it drops what no instance uses, normalises the normals, and makes tangents and bounds.
    pub fn build(mut self) -> Result<MeshModel, Error> {
        let model = &mut self.model;
        model.drop_unused();
        check::at_most(model.meshes.iter().map(|mesh| mesh.triangles.len()).sum(), limits::TRIANGLES, "triangles")?;
        check::at_most(model.images.len(), limits::IMAGES, "images")?;
        check::at_most(
            model.images.iter().map(|image| image.texels.len()).sum(),
            limits::TEXELS,
            "texels in its images",
        )?;
        model.complete();
        let bounds = model.bounds.non_empty().ok_or(InvalidData::Empty)?;
        check::position(bounds.min)?;
        check::position(bounds.max)?;
        Ok(self.model)
    }
}

impl From<Mesh> for MeshModel {
    /// One instance of the mesh in the default material, which is white if the mesh has vertex colours.
    fn from(mut mesh: Mesh) -> Self {
        let mut material = MeshMaterial::default();
        if !mesh.colors.is_empty() {
            material.set_base_color(Vec4::ONE);
        }
        mesh.drop_unused_vertices();
        let mut builder = Self::builder();
        builder.model.materials.push(material);
        builder.push_mesh(Mesh { material: 0, ..mesh }, [DAffine3::IDENTITY]);
        // A mesh that exists passes every check of `build`.
        builder.build_as_it_is()
    }
}
