//! Colours and materials as flat arrays.

use std::collections::HashMap;

use super::layout::{Material, Paint};
use crate::import::{self, Assets};
use crate::scene::{self, Color, Invalid, MaterialRef, Scene, Shape};

/// Below this, a material has no mirror term.
const LEAST_REFLECTIVITY: f32 = 0.001;

/// Every colour and material in a scene.
#[derive(Debug, Default, PartialEq)]
pub struct Palette {
    pub paints: Vec<Paint>,
    pub materials: Vec<Material>,
    /// The first paint of each object, then of each model.
    pub first_paints: Vec<u32>,
    pub has_glass: bool,
}

type MaterialBits = [u32; size_of::<Material>() / 4];

impl Palette {
    pub fn new(scene: &Scene, assets: &Assets) -> Result<Self, Invalid> {
        let resolve =
            |reference: Option<&MaterialRef>, default| reference.map_or(Ok(default), |given| scene.material(given));
        let (mut palette, mut known) = (Self::default(), HashMap::new());
        for object in &scene.objects {
            let material = resolve(object.material.as_ref(), scene::Material::default())?;
            palette.first_paints.push(palette.paints.len() as u32);
            palette.add(material.color, &material, &mut known);
            if let Shape::Plane { pattern: Some(pattern), .. } = object.shape {
                palette.add(pattern.color, &material, &mut known);
            }
        }
        for (model, loaded) in scene.models.iter().zip(&assets.models) {
            let common = resolve(model.material.as_ref(), import::particle_material())?;
            palette.first_paints.push(palette.paints.len() as u32);
            for swatch in &loaded.swatches {
                palette.add(swatch.color, &resolve(swatch.material.as_ref(), common)?, &mut known);
            }
        }
        Ok(palette)
    }

    fn add(&mut self, color: Color, material: &scene::Material, known: &mut HashMap<MaterialBits, u32>) {
        let packed = Material {
            emission: material.emission.into(),
            ambient: material.ambient,
            diffuse: material.diffuse,
            specular: material.specular,
            shininess: material.shininess,
            reflectivity: if material.reflectivity > LEAST_REFLECTIVITY { material.reflectivity } else { 0.0 },
            tint: material.tint,
            transparency: material.transparency,
            ior: material.ior,
            padding: 0,
        };
        let index = *known.entry(bytemuck::cast(packed)).or_insert_with(|| {
            self.materials.push(packed);
            self.materials.len() as u32 - 1
        });
        self.has_glass |= material.transparency > 0.0;
        self.paints.push(Paint { color: color.into(), material: index });
    }
}
