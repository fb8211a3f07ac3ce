//! The surface at one point of a mesh. It is all look-ups, which differ from lane to lane, so it runs a lane at a time.

use std::ops::{Add, Mul};

use glam::{Vec2, Vec3, Vec4};

use super::mesh::Piercing;
use super::texture::{Encoding, sample_texture};
use super::types::World;
use crate::import::mesh::{Mesh, Texture};
use crate::pack::layout::Material;
use crate::pack::mesh::PackedMesh;

pub struct MeshPoint<'a> {
    packed: &'a PackedMesh,
    mesh: &'a Mesh,
    material: &'a Material,
    color: Vec3,
    vertices: [usize; 3],
    weights: [f32; 3],
    uvs: [Vec2; 2],
}

/// What varies over a PBR surface.
#[derive(Clone, Copy, Default)]
pub struct Finish {
    pub color: Vec3,
    /// The share of the surface that is there.
    pub coverage: f32,
    pub emission: Vec3,
    pub metallic: f32,
    pub roughness: f32,
    pub transparency: f32,
    pub occlusion: f32,
}

impl Finish {
    #[inline(always)]
    pub fn plain(material: &Material, color: Vec3) -> Self {
        let Material { emission, metallic, roughness, transparency, .. } = *material;
        Self { color, coverage: 1.0, emission, metallic, roughness, transparency, occlusion: 1.0 }
    }
}

impl<'a> MeshPoint<'a> {
    #[inline(always)]
    pub fn new(world: &World<'a>, primitive: u32, piercing: Piercing) -> Self {
        let packed = world.mesh(primitive);
        let [a, b, c] = packed.triangles[piercing.triangle as usize];
        let mut point = Self {
            packed,
            mesh: packed.mesh(),
            material: world.material(primitive),
            color: world.paint(primitive).color,
            vertices: [a as usize, b as usize, c as usize],
            weights: [1.0 - piercing.weights.element_sum(), piercing.weights.x, piercing.weights.y],
            uvs: [Vec2::ZERO; 2],
        };
        point.uvs =
            [point.blend(&point.mesh.uvs[0]).unwrap_or_default(), point.blend(&point.mesh.uvs[1]).unwrap_or_default()];
        point
    }

    #[inline(always)]
    fn blend<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(&self, values: &[T]) -> Option<T> {
        let ([a, b, c], weights) = (self.vertices, self.weights);
        Some(*values.get(a)? * weights[0] + *values.get(b)? * weights[1] + *values.get(c)? * weights[2])
    }

    /// Each corner's value, with its weight in `w`.
    #[inline(always)]
    pub fn at_corners(&self, values: &[Vec3]) -> [Vec4; 3] {
        let ([a, b, c], weights) = (self.vertices, self.weights);
        [values[a].extend(weights[0]), values[b].extend(weights[1]), values[c].extend(weights[2])]
    }

    #[inline(always)]
    fn sample(&self, texture: &Option<Texture>, encoding: Encoding) -> Vec4 {
        sample_texture(texture, &self.packed.model.images, &self.uvs, encoding)
    }

    /// The colour, and the share of the surface that is there.
    #[inline(always)]
    fn base_color(&self) -> (Vec3, f32) {
        let mut color = self.color.extend(self.material.alpha);
        if self.material.has(Material::OWN) {
            color *= self.blend(&self.mesh.colors).unwrap_or(Vec4::ONE);
            color *= self.sample(&self.packed.material().textures.base_color, Encoding::Srgb);
        }
        let cut_away = self.material.has(Material::MASK) && color.w < self.material.alpha_cutoff;
        (color.truncate(), if self.material.has(Material::BLEND) { color.w } else { f32::from(u8::from(!cut_away)) })
    }

    #[inline(always)]
    pub fn coverage(&self) -> f32 {
        self.base_color().1
    }

    #[inline(always)]
    pub fn finish(&self) -> Finish {
        let (color, coverage) = self.base_color();
        let mut finish = Finish { coverage, ..Finish::plain(self.material, color) };
        if self.material.has(Material::OWN) {
            let own = self.packed.material();
            let metal_and_rough = self.sample(&own.textures.metallic_roughness, Encoding::Linear);
            finish.roughness *= metal_and_rough.y;
            finish.metallic *= metal_and_rough.z;
            finish.emission *= self.sample(&own.textures.emissive, Encoding::Srgb).truncate();
            finish.transparency *= self.sample(&own.textures.transmission, Encoding::Linear).x;
            finish.occlusion +=
                own.occlusion_strength * (self.sample(&own.textures.occlusion, Encoding::Linear).x - 1.0);
        }
        finish
    }

    /// What a shadow ray keeps as it crosses here, where the surface reflects `reflectance` of it.
    pub fn passes(&self, reflectance: f32) -> Vec3 {
        if self.material.has(Material::CATCHER) {
            return Vec3::ONE;
        }
        if self.material.transparency == 0.0 {
            return Vec3::splat(1.0 - self.coverage());
        }
        let finish = self.finish();
        Vec3::ONE
            .lerp(finish.color * (finish.transparency * (1.0 - finish.metallic) * (1.0 - reflectance)), finish.coverage)
    }

    /// The cosine between the smooth normal and a direction in the mesh's space.
    pub fn smooth_cos(&self, direction: Vec3) -> f32 {
        let [a, b, c] = self.at_corners(&self.mesh.positions).map(Vec4::truncate);
        let flat = || (b - a).as_dvec3().cross((c - a).as_dvec3()).normalize_or_zero().as_vec3();
        self.blend(&self.mesh.normals).and_then(Vec3::try_normalize).unwrap_or_else(flat).dot(direction).abs().min(1.0)
    }

    /// The blended tangent and the normal texture's texel, from −1 to 1 and scaled; `None` without such a texture.
    #[inline(always)]
    pub fn bump(&self) -> Option<[Vec4; 2]> {
        let tangent = self.blend(&self.mesh.tangents).filter(|_| self.material.has(Material::OWN))?;
        let own = self.packed.material();
        let texel = self.sample(&own.textures.normal, Encoding::Linear) * 2.0 - 1.0;
        Some([tangent, texel * Vec4::new(own.normal_scale, own.normal_scale, 1.0, 0.0)])
    }
}
