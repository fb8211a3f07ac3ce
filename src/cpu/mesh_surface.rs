//! The surface at one point of a mesh. It is all look-ups, which differ from lane to lane, so it runs a lane at a time.

use std::ops::{Add, Mul};

use glam::{Vec2, Vec3, Vec3A, Vec4};

use super::mesh::Piercing;
use super::texture::{Encoding, sample_texture};
use super::types::World;
use crate::import::mesh::{Mesh, Texture};
use crate::pack::layout::Material;
use crate::pack::mesh::{Instance, PackedMesh};

/// A mirrored ray leaves a triangle at no less than this sine, however the normal leans.
const LEAST_RISE: f32 = 0.01;

pub struct MeshPoint<'a> {
    packed: &'a PackedMesh,
    mesh: &'a Mesh,
    instance: &'a Instance,
    material: &'a Material,
    color: Vec3,
    vertices: [usize; 3],
    weights: [f32; 3],
    uvs: [Vec2; 2],
}

/// Where a point is and how it lies, in packed space. The normals face the ray.
pub struct Lie {
    pub point: Vec3A,
    /// The triangle's own normal.
    pub flat: Vec3A,
    /// Blended from the vertices.
    pub smooth: Vec3A,
    /// With the normal texture.
    pub normal: Vec3A,
    /// From the point to the curved surface that the vertices' normals imply.
    pub bulge: Vec3A,
    pub entering: bool,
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
            instance: world.instance(primitive),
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

    #[inline(always)]
    fn at_corners(&self, values: &[Vec3]) -> [Vec3A; 3] {
        let [a, b, c] = self.vertices;
        [values[a].into(), values[b].into(), values[c].into()]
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
        let normal =
            self.blend(&self.mesh.normals).and_then(Vec3::try_normalize).unwrap_or_else(|| self.own_normal().into());
        normal.dot(direction).abs().min(1.0)
    }

    #[inline(always)]
    fn own_normal(&self) -> Vec3A {
        let [a, b, c] = self.at_corners(&self.mesh.positions);
        unit((b - a).cross(c - a), Vec3A::Z)
    }

    #[inline(always)]
    pub fn lie(&self, direction: Vec3A) -> Lie {
        let (to_packed, normal_to_packed) =
            (&self.instance.packed_from_mesh, self.instance.mesh_from_packed.matrix3.transpose());
        let corners = self.at_corners(&self.mesh.positions);
        let local =
            corners[0] + (corners[1] - corners[0]) * self.weights[1] + (corners[2] - corners[0]) * self.weights[2];
        let outward = unit(normal_to_packed * self.own_normal(), -direction);
        let entering = outward.dot(direction) < 0.0;
        let flat = if entering { outward } else { -outward };
        let mut lie = Lie {
            point: to_packed.transform_point3a(local),
            flat,
            smooth: flat,
            normal: flat,
            bulge: Vec3A::ZERO,
            entering,
        };
        let Some(blended) = self.blend(&self.mesh.normals).map(Vec3A::from) else { return lie };

        // Some files' normals disagree with their winding, so the side is taken from the triangle.
        let smooth = unit(normal_to_packed * blended, flat);
        let side = 1.0_f32.copysign(smooth.dot(flat));
        lie.smooth = smooth * side;
        // Shadow rays start above each corner's tangent plane, which hides the facets at the terminator (Hanika 2021).
        let normals = self.at_corners(&self.mesh.normals);
        for corner in 0..3 {
            let normal = normals[corner] * side;
            lie.bulge += normal * (self.weights[corner] * (corners[corner] - local).dot(normal).max(0.0));
        }
        lie.bulge = to_packed.matrix3 * lie.bulge;
        lie.normal = keep_mirror_above(
            self.bumped(blended).map_or(smooth, |bumped| unit(bumped, smooth)) * side,
            flat,
            direction,
        );
        lie
    }

    /// The normal texture's normal in packed space.
    #[inline(always)]
    fn bumped(&self, normal: Vec3A) -> Option<Vec3A> {
        let tangent = self.blend(&self.mesh.tangents).filter(|_| self.material.has(Material::OWN))?;
        let own = self.packed.material();
        let texel = self.sample(&own.textures.normal, Encoding::Linear) * 2.0 - 1.0;
        let (along, across) =
            (Vec3A::from_vec4(tangent), normal.cross(Vec3A::from_vec4(tangent)) * 1.0_f32.copysign(tangent.w));
        let to_packed = self.instance.packed_from_mesh.matrix3;
        let sideways = unit(to_packed * along, Vec3A::ZERO) * texel.x + unit(to_packed * across, Vec3A::ZERO) * texel.y;
        Some(
            sideways * own.normal_scale
                + unit(self.instance.mesh_from_packed.matrix3.transpose() * normal, Vec3A::ZERO) * texel.z,
        )
    }
}

/// Scales by the largest coordinate first, so that a tiny triangle's normal does not underflow.
#[inline(always)]
fn unit(vector: Vec3A, otherwise: Vec3A) -> Vec3A {
    let largest = vector.abs().max_element();
    if largest > 1e-36 { (vector / largest).normalize() } else { otherwise }
}

/// Turns `normal` just enough that a ray mirrored in it leaves the triangle (Keller et al. 2017, A.3).
#[inline(always)]
fn keep_mirror_above(normal: Vec3A, flat: Vec3A, direction: Vec3A) -> Vec3A {
    let mirrored = direction.reflect(normal);
    let rise = mirrored.dot(flat);
    if rise >= LEAST_RISE && normal.dot(direction) < 0.0 {
        return normal;
    }
    unit(unit(mirrored + flat * (LEAST_RISE - rise).max(0.0), flat) - direction, flat)
}
