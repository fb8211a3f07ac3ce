//! The parameters of the material at a hit, with its textures applied.

use bytemuck::Zeroable;
use glam::Vec3;

use super::surface::{Surface, take_equal_lanes};
use crate::cpu::math::*;
use crate::cpu::sampling::cos_sin;
use crate::cpu::types::World;
use crate::pack::layout::{PackedLayers, PackedMaterial};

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
    /// The factor on the dielectric's Fresnel term.
    pub specular: Float<S>,
}

impl<S: Simd> PbrParams<S> {
    #[inline(always)]
    pub fn untextured(material: &PackedMaterial, color: Vector<S>) -> Self {
        Self::gather(&Gathered::same(color.x.simd, material), color)
    }

    #[inline(always)]
    fn gather(materials: &Gathered<S, PackedMaterial>, color: Vector<S>) -> Self {
        let (emission, coverage) = Vector::gather(materials, |own| (own.emission, own.opacity));
        let [metallic, roughness, transparency, specular] =
            materials.read(|own| [own.metallic, own.roughness, own.transparency, own.specular]);
        let occlusion = splat(color.x.simd, 1.0);
        Self { color, coverage, emission, metallic, roughness, transparency, occlusion, specular }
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
        self.specular = lanes.select(other.specular, self.specular);
    }
}

/// The parameters that few PBR materials have, as in `PackedLayers`.
#[derive(Clone)]
pub struct LayerParams<S: Simd> {
    /// Those that have any. The others have values that change nothing.
    pub lanes: Mask<S>,
    pub sheen: Vector<S>,
    pub sheen_roughness: Float<S>,
    pub specular_color: Vector<S>,
    pub clearcoat: Float<S>,
    pub clearcoat_roughness: Float<S>,
    pub clearcoat_f0: Float<S>,
    pub clearcoat_normal: Vector<S>,
    pub diffuse_transmission: Float<S>,
    pub diffuse_transmission_color: Vector<S>,
    pub anisotropy: Float<S>,
    /// The direction in which anisotropy stretches reflections. It need not be a unit vector. It is in tangent space
    /// until `orient` is called.
    pub tangent: Vector<S>,
    pub iridescence: Float<S>,
    pub iridescence_ior: Float<S>,
    pub iridescence_thickness: Float<S>,
}

impl<S: Simd> LayerParams<S> {
    #[simd]
    #[inline(never)]
    pub fn gather(lanes: Mask<S>, layers: &Gathered<S, PackedLayers>, normal: Vector<S>) -> Box<Self> {
        let (sheen, sheen_roughness) = Vector::gather(layers, |own| (own.sheen, own.sheen_roughness));
        let (specular_color, clearcoat) = Vector::gather(layers, |own| (own.specular_color, own.clearcoat));
        let (diffuse_transmission_color, diffuse_transmission) =
            Vector::gather(layers, |own| (own.diffuse_transmission_color, own.diffuse_transmission));
        let [clearcoat_roughness, clearcoat_f0, anisotropy, rotation] =
            layers.read(|own| [own.clearcoat_roughness, own.clearcoat_f0, own.anisotropy, own.anisotropy_rotation]);
        let [iridescence, iridescence_ior, iridescence_thickness, _] =
            layers.read(|own| [own.iridescence, own.iridescence_ior, own.iridescence_thickness, 0.0]);
        let (cos, sin) = cos_sin(rotation);
        Box::new(Self {
            lanes,
            sheen,
            sheen_roughness,
            specular_color,
            clearcoat,
            clearcoat_roughness,
            clearcoat_f0,
            clearcoat_normal: normal,
            diffuse_transmission,
            diffuse_transmission_color,
            anisotropy,
            tangent: Vector { x: cos, y: sin, z: splat(cos.simd, 0.0) },
            iridescence,
            iridescence_ior,
            iridescence_thickness,
        })
    }

    /// Takes `tangent` out of the tangent space that has these two axes.
    #[inline(always)]
    pub fn orient(&mut self, lanes: Mask<S>, [right, up]: [Vector<S>; 2]) {
        self.tangent.set(lanes, right.mul_add(self.tangent.x, up * self.tangent.y));
    }
}

/// A PBR material for each lane, with its textures applied.
#[derive(Clone)]
pub struct SurfaceMaterial<S: Simd> {
    pub params: PbrParams<S>,
    pub ior: Float<S>,
    /// The dielectric's reflectance at normal incidence, before `specular` scales it.
    pub reflectivity: Float<S>,
    diffuse: Float<S>,
    tint: Float<S>,
    flags: Uint<S>,
    /// `None` if no lane has any.
    pub layers: Option<Box<LayerParams<S>>>,
}

impl<S: Simd> SurfaceMaterial<S> {
    /// The materials of `lanes`, without their textures. The other lanes have no flags.
    #[inline(always)]
    pub fn gather(world: &World, surface: &Surface<S>, lanes: Mask<S>) -> Self {
        let nothing = PackedMaterial { ior: 1.0, ..PackedMaterial::zeroed() };
        let materials = if lanes.any_true() {
            Gathered::new(surface.material, lanes, |index| &world.materials[index as usize])
        } else {
            Gathered::same(lanes.token(), &nothing)
        };
        let mut material = Self::new(&materials, surface.color);
        material.flags = lanes.select(material.flags, Uint::splat(lanes.token(), 0));
        if world.layers.len() > 1 {
            let indices = materials.read(|own| [f32::from_bits(own.layers), 0.0, 0.0, 0.0])[0].to_bits();
            let layered = lanes & indices.simd_ne(0);
            if layered.any_true() {
                let layers = Gathered::new(indices, lanes, |index| &world.layers[index as usize]);
                material.layers = Some(LayerParams::gather(layered, &layers, surface.shading_normal));
            }
        }
        material
    }

    /// Without layers.
    #[inline(always)]
    pub fn new(materials: &Gathered<S, PackedMaterial>, color: Vector<S>) -> Self {
        let [flags, ..] = materials.read(|own| [f32::from_bits(own.flags); 4]);
        let [ior, reflectivity, diffuse, tint] =
            materials.read(|own| [own.ior, own.reflectivity, own.diffuse, own.tint]);
        let params = PbrParams::gather(materials, color);
        Self { params, ior, reflectivity, diffuse, tint, flags: flags.to_bits(), layers: None }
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

    /// Whether light from behind the surface may reach its front.
    #[inline(always)]
    pub fn transmits(&self) -> Mask<S> {
        let diffusely = self.layers.as_ref().map_or(self.params.transparency, |layers| layers.diffuse_transmission);
        (self.params.transparency + diffusely).simd_gt(0.0)
    }

    /// The refractive index on the ray's side over the index beyond, or 1 where light goes straight on.
    #[inline(always)]
    pub fn eta(&self, entering: Mask<S>) -> Float<S> {
        self.is_solid().select(entering.select(self.ior.recip(), self.ior), splat(self.ior.simd, 1.0))
    }

    /// The part that is neither metal nor transparent.
    #[inline(always)]
    fn opaque(&self) -> Float<S> {
        (-self.params.metallic + 1.0) * (-self.params.transparency + 1.0)
    }

    /// Before any layer takes its share. The colour counts up to `most`.
    #[inline(always)]
    pub fn diffuse_albedo(&self, most: f32) -> Vector<S> {
        let albedo = (self.params.color * self.diffuse).min(most) * self.opaque();
        match &self.layers {
            Some(layers) => albedo * (-layers.diffuse_transmission + 1.0),
            None => albedo,
        }
    }

    #[inline(always)]
    pub fn diffuse_transmission_albedo(&self) -> Vector<S> {
        match &self.layers {
            Some(layers) => layers.diffuse_transmission_color * (layers.diffuse_transmission * self.opaque()),
            None => Vector::splat(self.ior.simd, Vec3::ZERO),
        }
    }

    /// The colour of the dielectric's and the coat's reflections. It is white, unless it stands for Blinn-Phong's.
    #[inline(always)]
    pub fn reflection_tint(&self) -> Vector<S> {
        (self.params.color.min(1.0) - 1.0).mul_add(self.tint, 1.0)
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
