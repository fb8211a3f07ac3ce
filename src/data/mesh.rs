//! The plain data that every mesh format is read into.

use glam::{Affine2, DAffine3, DVec3, Vec2, Vec3, Vec4};

use crate::math::Color;
use crate::represent::{ModelShapes, Swatch};
use crate::scene::{Camera, Light};

/// A mesh file's contents, in its own axes and units. Every index is in range and every number is finite.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MeshModel {
    /// The geometry. None is empty, and each has at least one instance.
    pub meshes: Vec<Mesh>,
    /// Where the meshes stand.
    pub instances: Vec<MeshInstance>,
    /// The materials that meshes use.
    pub materials: Vec<MeshMaterial>,
    /// The images that materials use.
    pub images: Vec<Image>,
    /// The file's lights. There may be more than a scene can hold.
    pub lights: Vec<Light>,
    /// The file's cameras, in its order, but with those on hidden nodes last.
    pub cameras: Vec<Camera>,
    /// Points as spheres and lines as rods.
    pub shapes: ModelShapes,
    /// The colours of `shapes`.
    pub swatches: Vec<Swatch>,
    /// The format's up axis.
    pub up: DVec3,
    /// The least and greatest corner around the vertices that are drawn.
    pub bounds: [DVec3; 2],
    /// What was left out or approximated, as sentences for the user.
    pub warnings: Vec<String>,
}

impl MeshModel {
    /// The number of triangles after instancing.
    pub fn triangle_count(&self) -> u64 {
        self.instances.iter().map(|instance| self.meshes[instance.mesh as usize].triangles.len() as u64).sum()
    }
}

/// Triangles of one material. Each list of attributes is either empty or as long as `positions`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// The vertices, each of which some triangle uses.
    pub positions: Vec<Vec3>,
    /// Counter-clockwise seen from the front. Some may have no area.
    pub triangles: Vec<[u32; 3]>,
    /// Unit vectors. A mesh with none is flat shaded.
    pub normals: Vec<Vec3>,
    /// Unit vectors, with ±1 in `w`: the bitangent is `cross(normal, tangent) * w`.
    /// A mesh has tangents, and normals too, exactly when its material has a normal texture.
    pub tangents: Vec<Vec4>,
    /// Two sets of texture coordinates, with (0, 0) at an image's top left. Those that the material reads are there.
    pub uvs: [Vec<Vec2>; 2],
    /// Linear RGBA from 0 to 1, which multiplies the base colour.
    pub colors: Vec<Vec4>,
    /// An index into the model's materials.
    pub material: u32,
}

impl Mesh {
    /// Points a corner at a new copy of its vertex, and returns the copy's index.
    pub(crate) fn split(&mut self, corner: usize) -> u32 {
        fn repeat<T: Copy>(values: &mut Vec<T>, vertex: u32) {
            values.extend(values.get(vertex as usize).copied());
        }
        let copy = self.positions.len() as u32;
        let vertex = std::mem::replace(&mut self.triangles.as_flattened_mut()[corner], copy);
        repeat(&mut self.positions, vertex);
        repeat(&mut self.normals, vertex);
        repeat(&mut self.tangents, vertex);
        repeat(&mut self.colors, vertex);
        self.uvs.iter_mut().for_each(|uvs| repeat(uvs, vertex));
        copy
    }
}

/// One placement of a mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MeshInstance {
    /// An index into the model's meshes.
    pub mesh: u32,
    /// Invertible. Where it mirrors, the front of a triangle is still the side that is the front in the mesh's space.
    pub file_from_mesh: DAffine3,
}

/// A material of glTF's metallic-roughness model. Each texture multiplies its factor.
#[derive(Clone, Debug, PartialEq)]
pub struct MeshMaterial {
    /// Linear RGBA from 0 to 1.
    pub base_color: Vec4,
    /// From 0 to 1.
    pub metallic: f32,
    /// From 0 to 1. Its square is the BRDF's alpha.
    pub roughness: f32,
    /// Linear radiance, with the strength applied.
    pub emission: Color,
    /// The share of the light that enters the surface which passes through, from 0 to 1.
    pub transmission: f32,
    /// At least 1.
    pub ior: f32,
    /// What fills the mesh. With none it is a thin wall, which does not bend light.
    pub volume: Option<Volume>,
    /// Shows the base colour as it is, whatever the light.
    pub unlit: bool,
    /// What the base colour's alpha means.
    pub alpha_mode: AlphaMode,
    /// Whether the back of a triangle is seen too.
    pub double_sided: bool,
    /// The factor on the normal texture's x and y.
    pub normal_scale: f32,
    /// From 0 to 1: occlusion is `1 + strength * (texel - 1)`.
    pub occlusion_strength: f32,
    /// The textures.
    pub textures: Textures,
}

impl Default for MeshMaterial {
    /// Light grey plastic, for files that name no material.
    fn default() -> Self {
        Self {
            base_color: Vec4::new(0.6, 0.6, 0.6, 1.0),
            metallic: 0.0,
            roughness: 0.5,
            emission: Color::BLACK,
            transmission: 0.0,
            ior: 1.5,
            volume: None,
            unlit: false,
            alpha_mode: AlphaMode::Opaque,
            double_sided: true,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            textures: Textures::default(),
        }
    }
}

/// The inside of a closed, transmissive mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Volume {
    /// What is left of white light after `attenuation_distance`.
    pub attenuation_color: Color,
    /// Greater than 0, in the file's units. With none, nothing is absorbed.
    pub attenuation_distance: Option<f32>,
}

/// What the base colour's alpha means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    /// Nothing.
    Opaque,
    /// The surface is whole where alpha is at least the cutoff, and absent elsewhere.
    Mask {
        /// 0 or more.
        cutoff: f32,
    },
    /// The share of the surface that is there.
    Blend,
}

/// A material's textures.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Textures {
    /// sRGB colour and linear alpha.
    pub base_color: Option<Texture>,
    /// Linear: roughness in green and metallic in blue.
    pub metallic_roughness: Option<Texture>,
    /// Linear: a tangent-space normal, as `2 * texel - 1`.
    pub normal: Option<Texture>,
    /// Linear, in red.
    pub occlusion: Option<Texture>,
    /// sRGB.
    pub emissive: Option<Texture>,
    /// Linear, in red.
    pub transmission: Option<Texture>,
}

impl Textures {
    /// Every slot, in the order of the fields.
    pub fn slots(&self) -> [Option<Texture>; 6] {
        { *self }.slots_mut().map(|slot| *slot)
    }

    pub(crate) fn slots_mut(&mut self) -> [&mut Option<Texture>; 6] {
        let Self { base_color, metallic_roughness, normal, occlusion, emissive, transmission } = self;
        [base_color, metallic_roughness, normal, occlusion, emissive, transmission]
    }
}

/// An image, and how it lies on a mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Texture {
    /// An index into the model's images.
    pub image: u32,
    /// Which of a mesh's sets of coordinates to read: 0 or 1.
    pub uv_set: u32,
    /// Applied to the coordinates before wrapping.
    pub image_from_uv: Affine2,
    /// Along u, then along v.
    pub wrap: [Wrap; 2],
    /// How texels are blended.
    pub filter: Filter,
}

impl Texture {
    pub(crate) fn new(image: u32) -> Self {
        Self { image, uv_set: 0, image_from_uv: Affine2::IDENTITY, wrap: [Wrap::Repeat; 2], filter: Filter::Linear }
    }
}

/// What lies beyond an image's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    /// The image again.
    Repeat,
    /// Its mirror image.
    Mirror,
    /// The edge's texels.
    Clamp,
}

/// How texels are blended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    /// Not at all.
    Nearest,
    /// Between the four nearest.
    Linear,
}

/// Texels as the file stores them. The slot that reads an image says whether it is sRGB.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Image {
    /// At least 1.
    pub width: u32,
    /// At least 1.
    pub height: u32,
    /// RGBA with straight alpha, row by row from the top.
    pub texels: Vec<[u8; 4]>,
}
