//! The plain shapes that a model hands to packing.

use glam::{DVec3, Vec3, Vec4};

use crate::math::Color;
use crate::scene::{Material, MaterialRef};

/// A model's geometry in its file's axes and units.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModelShapes {
    /// A point amid the data. Positions are measured from it, so that 32 bits are enough.
    pub origin: DVec3,
    /// Each sphere's centre, and its radius in `w`.
    pub spheres: Vec<Vec4>,
    /// Each sphere's index into the model's swatches.
    pub sphere_swatches: Vec<u32>,
    /// Capped cylinders.
    pub rods: Vec<Rod>,
    /// Those that automatic framing leaves out.
    pub strays: Strays,
}

/// A model's few shapes that lie far from the rest.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Strays {
    /// Indices into its spheres, in order.
    pub spheres: Vec<u32>,
    /// Indices into its rods, in order.
    pub rods: Vec<u32>,
}

impl Strays {
    /// Whether the sphere with this index is one.
    pub fn has_sphere(&self, index: usize) -> bool {
        self.spheres.binary_search(&(index as u32)).is_ok()
    }

    /// Whether the rod with this index is one.
    pub fn has_rod(&self, index: usize) -> bool {
        self.rods.binary_search(&(index as u32)).is_ok()
    }
}

/// A capped cylinder of a model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rod {
    /// The middle of one cap.
    pub from: Vec3,
    /// The middle of the other.
    pub to: Vec3,
    /// Greater than 0.
    pub radius: f32,
    /// An index into the model's swatches.
    pub swatch: u32,
}

/// A look that many of a model's shapes share.
#[derive(Clone, Debug, PartialEq)]
pub struct Swatch {
    /// Replaces the material's colour.
    pub color: Color,
    /// Replaces the model's material.
    pub material: Option<MaterialRef>,
    /// Multiplies the material's.
    pub opacity: f32,
    /// Whether the colours of a mesh's vertices multiply `color`.
    pub has_vertex_colors: bool,
    /// The index of the model's representation that it is for. Each is a ghost of its own.
    pub representation: usize,
}

impl Swatch {
    pub(crate) fn new(color: Color, material: Option<MaterialRef>) -> Self {
        Self { color, material, opacity: 1.0, has_vertex_colors: false, representation: 0 }
    }
}

/// The material of a model that names none: a soft sheen that lets colours and shading carry the picture.
pub fn particle_material() -> Material {
    Material { ambient: 0.4, diffuse: 0.62, specular: 0.4, shininess: 64.0, ..Material::default() }
}
