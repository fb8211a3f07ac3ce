//! What a material lets through: ghosts, glass, and the flags that tell rays how to cross them.

use std::collections::HashMap;

use glam::Vec3;

use super::layout::PackedMaterial;
use crate::math::Color;

/// The roughness below which the kernels take a surface to be smooth.
const SMOOTH: f32 = 0.0316;

/// The absorption coefficient of the Beer-Lambert law, for glass in which light takes `color` over `distance`.
pub fn absorption(color: Color, distance: f32) -> Vec3 {
    let transmittance = Vec3::from(color).clamp(Vec3::splat(1e-12), Vec3::ONE);
    (-transmittance.map(f32::ln) / distance.max(1e-20)).min(Vec3::splat(1e20))
}

/// Sets the flags that follow from a material's values.
pub fn classify(material: &mut PackedMaterial) {
    if material.has(PackedMaterial::BLEND | PackedMaterial::CATCHER) {
        // What is behind a blended surface shows through it, so it cannot stand for a whole object.
        material.alpha *= std::mem::replace(&mut material.opacity, 1.0);
    } else if material.opacity < 1.0 {
        material.flags |= PackedMaterial::GHOST;
        material.transparency = 0.0;
    }

    let is_glass = material.transparency > 0.0;
    let is_thin = material.has(PackedMaterial::THIN);
    // An index below 1 is relative to whatever is around, as for a bubble.
    if is_glass && !is_thin && material.ior >= 1.0 {
        material.flags |=
            PackedMaterial::MEDIUM | if material.dispersion > 0.0 { PackedMaterial::DISPERSES } else { 0 };
    } else {
        material.flags &= !PackedMaterial::UNTINTED;
        material.absorption = Vec3::ZERO;
        material.priority = 0;
        material.dispersion = 0.0;
    }

    let has_gaps = material.has(PackedMaterial::BLEND | PackedMaterial::CATCHER | PackedMaterial::GHOST);
    if !is_glass && !has_gaps {
        return;
    }
    let bends = is_glass && if is_thin { material.roughness > SMOOTH } else { material.ior != 1.0 };
    material.flags |= PackedMaterial::SEE_THROUGH;
    if !bends {
        material.flags |= PackedMaterial::UNBENDING;
    }
    if material.absorption != Vec3::ZERO {
        material.flags |= PackedMaterial::ABSORBS;
    }
}

/// What an appearance belongs to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Owner {
    /// It differs between any two objects or models.
    pub number: usize,
    /// For particles, their representation. They make one body of glass, whatever their colours.
    pub representation: Option<usize>,
}

/// Numbers the groups of appearances that rays take for one thing: a ghost, or a medium.
#[derive(Default)]
pub struct Groups {
    ghosts: HashMap<(Owner, u32), u32>,
    media: HashMap<(u32, Option<[u32; 3]>), u32>,
}

impl Groups {
    /// A ghost's number is from 1 to 65,535, and then starts again. Parts that differ in opacity are two ghosts.
    pub fn ghost(&mut self, owner: Owner, opacity: f32) -> u32 {
        let next = self.ghosts.len() as u32 % 0xffff + 1;
        *self.ghosts.entry((owner, opacity.to_bits())).or_insert(next)
    }

    /// A medium's number is 1 more than the index of its first appearance.
    pub fn medium(&mut self, owner: Owner, appearance: usize, material: u32, color: Vec3) -> u32 {
        let color = owner.representation.is_none().then(|| color.to_array().map(f32::to_bits));
        *self.media.entry((material, color)).or_insert(appearance as u32 + 1)
    }
}
