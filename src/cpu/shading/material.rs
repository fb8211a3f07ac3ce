//! The parameters of the material at a hit, with its textures applied.

use super::surface::take_equal_lanes;
use crate::cpu::math::*;
use crate::cpu::types::World;
use crate::pack::layout::PackedMaterial;

/// The parameters of a PBR material that textures can vary.
#[derive(Clone, Copy)]
pub struct PbrParams<S: Simd> {
    pub color: Vector<S>,
    /// Alpha, or a ghost's opacity: the share of the surface that exists.
    pub coverage: Float<S>,
    pub emission: Vector<S>,
    pub metallic: Float<S>,
    pub roughness: Float<S>,
    pub transparency: Float<S>,
    pub occlusion: Float<S>,
}

impl<S: Simd> PbrParams<S> {
    #[inline(always)]
    pub fn untextured(material: &PackedMaterial, color: Vector<S>) -> Self {
        let simd = color.x.simd;
        Self {
            color,
            coverage: splat(simd, material.opacity),
            emission: Vector::splat(simd, material.emission),
            metallic: splat(simd, material.metallic),
            roughness: splat(simd, material.roughness),
            transparency: splat(simd, material.transparency),
            occlusion: splat(simd, 1.0),
        }
    }

    /// Copies `lanes` from `other`.
    #[inline(always)]
    pub fn set(&mut self, lanes: Mask<S>, other: &Self) {
        self.color.set(lanes, other.color);
        self.emission.set(lanes, other.emission);
        self.coverage = lanes.select(other.coverage, self.coverage);
        self.metallic = lanes.select(other.metallic, self.metallic);
        self.roughness = lanes.select(other.roughness, self.roughness);
        self.transparency = lanes.select(other.transparency, self.transparency);
        self.occlusion = lanes.select(other.occlusion, self.occlusion);
    }
}

/// A PBR material for each lane, with its textures applied.
#[derive(Clone, Copy)]
pub struct SurfaceMaterial<S: Simd> {
    pub params: PbrParams<S>,
    pub absorption: Vector<S>,
    pub ior: Float<S>,
    flags: Uint<S>,
}

impl<S: Simd> SurfaceMaterial<S> {
    #[inline(always)]
    pub fn new(material: &PackedMaterial, params: PbrParams<S>) -> Self {
        let simd = params.coverage.simd;
        let absorption = Vector::splat(simd, material.absorption);
        let flags = Uint::splat(simd, material.flags);
        Self { params, absorption, ior: splat(simd, material.ior), flags }
    }

    /// Copies `lanes` from `other`.
    #[inline(always)]
    pub fn set(&mut self, lanes: Mask<S>, other: &Self) {
        self.params.set(lanes, &other.params);
        self.absorption.set(lanes, other.absorption);
        self.ior = lanes.select(other.ior, self.ior);
        self.flags = lanes.select(other.flags, self.flags);
    }

    #[inline(always)]
    pub fn has(&self, flag: u32) -> Mask<S> {
        (self.flags & flag).simd_ne(0)
    }

    /// Whether the surface bounds a volume that refracts, as opposed to a thin wall or an opaque body.
    #[inline(always)]
    pub fn is_solid(&self) -> Mask<S> {
        !self.has(PackedMaterial::THIN) & self.params.transparency.simd_gt(0.0)
    }

    /// The refractive index on the ray's side over the index beyond, or 1 where light goes straight on.
    #[inline(always)]
    pub fn eta(&self, entering: Mask<S>) -> Float<S> {
        self.is_solid().select(entering.select(self.ior.recip(), self.ior), splat(self.ior.simd, 1.0))
    }

    /// The part that is not metal is either diffuse or transparent.
    #[inline(always)]
    pub fn diffuse_albedo(&self) -> Vector<S> {
        self.params.color * ((-self.params.metallic + 1.0) * (-self.params.transparency + 1.0))
    }

    #[inline(always)]
    pub fn transmission_color(&self) -> Vector<S> {
        let white = Vector::gray(splat(self.ior.simd, 1.0));
        let color = Vector::select(self.has(PackedMaterial::UNTINTED), white, self.params.color);
        color * ((-self.params.metallic + 1.0) * self.params.transparency)
    }
}

/// The Blinn-Phong parameters of each lane.
pub struct PhongParams<S: Simd> {
    pub emission: Vector<S>,
    pub ambient: Float<S>,
    pub diffuse: Float<S>,
    pub specular: Float<S>,
    pub shininess: Float<S>,
    pub reflectivity: Float<S>,
    pub tint: Float<S>,
    pub transparency: Float<S>,
    pub ior: Float<S>,
}

impl<S: Simd> PhongParams<S> {
    #[inline(always)]
    pub fn gather(world: &World, indices: Uint<S>, mut lanes: Mask<S>) -> Self {
        let mut material =
            Self::splat(indices.simd, &world.materials[take_equal_lanes(indices, &mut lanes).0 as usize]);
        while lanes.any_true() {
            let (index, alike) = take_equal_lanes(indices, &mut lanes);
            let other = Self::splat(indices.simd, &world.materials[index as usize]);
            material = Self {
                emission: Vector::select(alike, other.emission, material.emission),
                ambient: alike.select(other.ambient, material.ambient),
                diffuse: alike.select(other.diffuse, material.diffuse),
                specular: alike.select(other.specular, material.specular),
                shininess: alike.select(other.shininess, material.shininess),
                reflectivity: alike.select(other.reflectivity, material.reflectivity),
                tint: alike.select(other.tint, material.tint),
                transparency: alike.select(other.transparency, material.transparency),
                ior: alike.select(other.ior, material.ior),
            };
        }
        material
    }

    #[inline(always)]
    fn splat(simd: S, material: &PackedMaterial) -> Self {
        Self {
            emission: Vector::splat(simd, material.emission),
            ambient: splat(simd, material.ambient),
            diffuse: splat(simd, material.diffuse),
            specular: splat(simd, material.specular),
            shininess: splat(simd, material.shininess),
            reflectivity: splat(simd, material.reflectivity),
            tint: splat(simd, material.tint),
            transparency: splat(simd, material.transparency),
            ior: splat(simd, material.ior),
        }
    }
}
