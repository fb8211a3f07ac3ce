//! Interpolates a mesh's vertex attributes at a hit, and looks up its textures there.

use std::ops::{Add, Mul};

use glam::{Vec2, Vec3, Vec4};

use super::material::{LayerParams, PbrParams};
use super::texture::{Footprint, sample_texture};
use super::triangles::CornerRecords;
use crate::cpu::accel::triangle::TriangleHit;
use crate::cpu::math::*;
use crate::cpu::types::World;
use crate::data::Mesh;
use crate::pack::layout::{PackedLayers, PackedMaterial};
use crate::pack::mesh::PackedMesh;
use crate::pack::mipmap::{TexelEncoding, TextureSlot};

/// What normal mapping needs at each point.
#[derive(Clone, Copy)]
pub struct NormalMapPoint<S: Simd> {
    /// Those whose mesh has tangents.
    pub lanes: Mask<S>,
    /// Interpolated, in the mesh's space.
    pub tangent: Vector<S>,
    pub handedness: Float<S>,
    /// The normal in tangent space, scaled by the material.
    pub texel: Vector<S>,
    pub clearcoat_texel: Vector<S>,
}

impl<S: Simd> NormalMapPoint<S> {
    /// Copies `lanes` from `other`.
    #[inline(always)]
    pub fn set(&mut self, lanes: Mask<S>, other: &Self) {
        self.tangent.set(lanes, other.tangent);
        self.handedness = lanes.select(other.handedness, self.handedness);
        self.texel.set(lanes, other.texel);
        self.clearcoat_texel.set(lanes, other.clearcoat_texel);
        self.lanes |= lanes;
    }
}

/// Whether a mesh's material may differ from point to point.
#[inline(always)]
pub fn varies(world: &World, primitive: u32) -> bool {
    let material = world.material(primitive);
    let packed = world.mesh(primitive);
    let has_attributes = !packed.mesh().colors.is_empty() || !packed.mesh().tangents.is_empty();
    material.has(PackedMaterial::BLEND)
        || material.has(PackedMaterial::OWN) && (has_attributes || packed.has_textures())
}

/// For each lane, a point on one mesh instance.
pub struct MeshPoints<'a, S: Simd> {
    packed: &'a PackedMesh,
    mesh: &'a Mesh,
    material: &'a PackedMaterial,
    color: Vec3,
    triangle_hits: &'a [TriangleHit; LANES],
    lanes: Mask<S>,
    uvs: [[Float<S>; 2]; 2],
    /// The filter footprint in each set of `uvs`. Without one, the full image is read.
    footprints: [Option<Footprint<S>>; 2],
}

impl<'a, S: Simd> MeshPoints<'a, S> {
    #[inline(always)]
    pub fn new(world: &World<'a>, primitive: u32, triangle_hits: &'a [TriangleHit; LANES], lanes: Mask<S>) -> Self {
        let packed = world.mesh(primitive);
        let material = world.material(primitive);
        let zero = splat(lanes.token(), 0.0);
        let mesh = packed.mesh();
        let color = world.appearance(primitive).color;
        let mut points =
            Self { packed, mesh, material, color, triangle_hits, lanes, uvs: [[zero; 2]; 2], footprints: [None, None] };
        for set in (0..2).filter(|&set| material.has(PackedMaterial::OWN) && !mesh.uvs[set].is_empty()) {
            let (Vector { x, y, .. }, _) = points.interpolate(&mesh.uvs[set], |uv: Vec2| uv.extend(0.0).extend(0.0));
            points.uvs[set] = [x, y];
        }
        points
    }

    #[inline(always)]
    pub fn has_textures(&self) -> bool {
        self.material.has(PackedMaterial::OWN) && self.packed.has_textures()
    }

    /// Makes later texture lookups average over a footprint, as `ray_cone::footprint` gives it.
    #[inline(always)]
    pub fn widen(&mut self, [first, second]: [[Float<S>; 2]; 2], sample_share: f32) {
        for (uvs, footprint) in self.mesh.uvs.iter().zip(&mut self.footprints).filter(|(uvs, _)| !uvs.is_empty()) {
            let mut edges = [Vec4::ZERO; LANES];
            for lane in ones(bits(self.lanes)) {
                let [a, b, c] = self.packed.triangles[self.triangle_hits[lane].triangle as usize];
                edges[lane] = (uvs[b as usize] - uvs[a as usize], uvs[c as usize] - uvs[a as usize]).into();
            }
            let [u_to_b, v_to_b, u_to_c, v_to_c] = columns(self.lanes.token(), bytemuck::cast_ref(&edges));
            let gradients = [
                [u_to_b.mul_add(first[0], u_to_c * first[1]), v_to_b.mul_add(first[0], v_to_c * first[1])],
                [u_to_b.mul_add(second[0], u_to_c * second[1]), v_to_b.mul_add(second[0], v_to_c * second[1])],
            ];
            *footprint = Some(Footprint { gradients, sample_share });
        }
    }

    /// Interpolates a vertex attribute at each point.
    #[inline(always)]
    fn interpolate<T>(&self, values: &[T], widen: impl Fn(T) -> Vec4) -> (Vector<S>, Float<S>)
    where
        T: Copy + Add<Output = T> + Mul<f32, Output = T>,
    {
        let mut blended = [Vec4::ZERO; LANES];
        for lane in ones(bits(self.lanes)) {
            let TriangleHit { triangle, barycentrics, .. } = self.triangle_hits[lane];
            let [a, b, c] = self.packed.triangles[triangle as usize];
            let a = values[a as usize];
            let b = values[b as usize];
            let c = values[c as usize];
            blended[lane] = widen(a * (1.0 - barycentrics.element_sum()) + b * barycentrics.x + c * barycentrics.y);
        }
        Vector::from_records(self.lanes.token(), &blended)
    }

    /// The interpolated normal, or zero if the mesh has no normals.
    #[inline(always)]
    pub fn normal(&self) -> Vector<S> {
        if self.mesh.normals.is_empty() {
            return Vector::splat(self.lanes.token(), Vec3::ZERO);
        }
        self.interpolate(&self.mesh.normals, |normal: Vec3| normal.extend(0.0)).0
    }

    #[inline(always)]
    pub fn positions(&self) -> [Vector<S>; 3] {
        let mut corners = CornerRecords::new();
        corners.fill(&self.mesh.positions, &self.packed.triangles, self.triangle_hits, bits(self.lanes));
        corners.vectors(self.lanes.token())
    }

    /// White where there is no texture.
    #[inline(always)]
    fn sample(&self, slot: TextureSlot) -> (Vector<S>, Float<S>) {
        let one = splat(self.lanes.token(), 1.0);
        let Some(packed) = &self.packed.textures[slot as usize] else { return (Vector::gray(one), one) };
        let set = packed.texture.uv_set as usize % 2;
        sample_texture(self.lanes, packed, packed.mipmap.encoding, &self.uvs[set], self.footprints[set].as_ref())
    }

    /// Alpha: the share of the surface that exists. It comes from the full image for every kind of ray, so that
    /// cut-outs neither thin nor thicken with distance.
    #[inline(always)]
    pub fn coverage(&self) -> Float<S> {
        let simd = self.lanes.token();
        let material = self.material;
        let mut alpha = splat(simd, material.alpha);
        if material.has(PackedMaterial::OWN) {
            if !self.mesh.colors.is_empty() {
                alpha *= self.interpolate(&self.mesh.colors, Vec4::from).1;
            }
            if let Some(packed) = &self.packed.textures[TextureSlot::BaseColor as usize] {
                // Alpha has no curve, and the colour is not needed.
                let uv = &self.uvs[packed.texture.uv_set as usize % 2];
                alpha *= sample_texture(self.lanes, packed, TexelEncoding::Linear, uv, None).1;
            }
        }
        let cut_away = alpha.simd_lt(material.alpha_cutoff) & Mask::splat(simd, material.has(PackedMaterial::MASK));
        if material.has(PackedMaterial::BLEND) { alpha } else { only(!cut_away, splat(simd, 1.0)) }
    }

    /// The material's parameters. The points must not be ones that an alpha mask cuts away.
    #[inline(always)]
    pub fn params(&self) -> PbrParams<S> {
        let mut params = PbrParams::untextured(self.material, Vector::splat(self.lanes.token(), self.color));
        if self.material.has(PackedMaterial::BLEND) {
            params.coverage = self.coverage();
        }
        if self.material.has(PackedMaterial::OWN) && !self.mesh.colors.is_empty() {
            params.color = params.color * self.interpolate(&self.mesh.colors, Vec4::from).0;
        }
        if self.has_textures() {
            params.color = params.color * self.sample(TextureSlot::BaseColor).0;
            let metal_and_rough = self.sample(TextureSlot::MetallicRoughness).0;
            params.roughness *= metal_and_rough.y;
            params.metallic *= metal_and_rough.z;
            params.emission = params.emission * self.sample(TextureSlot::Emissive).0;
            params.transparency *= self.sample(TextureSlot::Transmission).0.x;
            params.specular *= self.sample(TextureSlot::Specular).1;
            params.occlusion +=
                (self.sample(TextureSlot::Occlusion).0.x - 1.0) * self.packed.material().occlusion_strength;
        }
        params
    }

    #[inline(always)]
    pub fn emission(&self) -> Vector<S> {
        let emission = Vector::splat(self.lanes.token(), self.material.emission);
        if self.has_textures() { emission * self.sample(TextureSlot::Emissive).0 } else { emission }
    }

    /// Applies the textures of the material's layers, whose packed values are `own`, to the points' lanes.
    #[simd]
    #[inline(never)]
    pub fn texture_layers(&self, _: S, own: &PackedLayers, layers: &mut LayerParams<S>) {
        let lanes = self.lanes;
        for (slot, color) in [
            (TextureSlot::SpecularColor, &mut layers.specular_color),
            (TextureSlot::Sheen, &mut layers.sheen),
            (TextureSlot::DiffuseTransmissionColor, &mut layers.diffuse_transmission_color),
        ] {
            color.set(lanes, *color * self.sample(slot).0);
        }
        for (slot, channel, value) in [
            (TextureSlot::Clearcoat, 0, &mut layers.clearcoat),
            (TextureSlot::ClearcoatRoughness, 1, &mut layers.clearcoat_roughness),
            (TextureSlot::SheenRoughness, 3, &mut layers.sheen_roughness),
            (TextureSlot::Iridescence, 0, &mut layers.iridescence),
            (TextureSlot::DiffuseTransmission, 3, &mut layers.diffuse_transmission),
        ] {
            let (Vector { x, y, z }, alpha) = self.sample(slot);
            *value = lanes.select(*value * [x, y, z, alpha][channel], *value);
        }
        let range = own.iridescence_thickness - own.least_iridescence_thickness;
        let thickness = self.sample(TextureSlot::IridescenceThickness).0.y * range + own.least_iridescence_thickness;
        layers.iridescence_thickness = lanes.select(thickness, layers.iridescence_thickness);
        if self.packed.textures[TextureSlot::Anisotropy as usize].is_some() {
            let texel = self.sample(TextureSlot::Anisotropy).0;
            let Vector { x: cos, y: sin, z } = layers.tangent;
            let Vector { x, y, .. } = texel * 2.0 - 1.0;
            layers.tangent.set(lanes, Vector { x: x.mul_sub(cos, y * sin), y: x.mul_add(sin, y * cos), z });
            layers.anisotropy = lanes.select(layers.anisotropy * texel.z, layers.anisotropy);
        }
    }

    /// `None` without tangents.
    #[inline(always)]
    pub fn normal_map(&self) -> Option<NormalMapPoint<S>> {
        if self.mesh.tangents.is_empty() || !self.material.has(PackedMaterial::OWN) {
            return None;
        }
        let own = self.packed.material();
        let (tangent, handedness) = self.interpolate(&self.mesh.tangents, Vec4::from);
        let texel = self.sample_normal(TextureSlot::Normal, own.normal_scale);
        let clearcoat_texel = self.sample_normal(TextureSlot::ClearcoatNormal, own.clearcoat_normal_scale);
        Some(NormalMapPoint { lanes: self.lanes, tangent, handedness, texel, clearcoat_texel })
    }

    #[inline(always)]
    fn sample_normal(&self, slot: TextureSlot, scale: f32) -> Vector<S> {
        if self.packed.textures[slot as usize].is_none() {
            return Vector::splat(self.lanes.token(), Vec3::Z);
        }
        (self.sample(slot).0 * 2.0 - 1.0) * Vec3::new(scale, scale, 1.0)
    }
}
