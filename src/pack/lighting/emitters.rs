//! Turns lights and glowing primitives into emitters.
//!
//! Whatever is left out here still shines, since paths can hit it: planes, the insides of solids and the ends of rods.

use std::f32::consts::{FRAC_1_PI, PI, TAU};

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use super::layout::Emitter;
use super::mean;
use crate::data::Wrap;
use crate::error::OutOfMemory;
use crate::io::memory;
use crate::math::LINEAR_FROM_SRGB8;
use crate::pack::PackedScene;
use crate::pack::layout::{PackedLight, PackedMaterial, PackedShape, PrimitiveInfo, Sphere};
use crate::pack::mesh::PackedMesh;
use crate::pack::mipmap::TextureSlot;

/// An emitter, its two nodes, its slots, and the copies that building them takes.
const BYTES_PER_EMITTER: usize = 450;
/// An emissive texture is read at this many points along each edge of a triangle.
const TEXTURE_STEPS: u32 = 4;

/// An emitter, with an estimate of its light. Intensities are over π, like a light's colour.
#[derive(Clone, Copy)]
pub struct Source {
    pub emitter: Emitter,
    /// Its greatest intensity, if it fades with the square of the distance.
    pub fading: f32,
    /// Its greatest intensity, if it does not.
    pub steady: f32,
    /// For a light that shines within a cone, the cosine of that cone's half angle.
    pub cos_cone: Option<f32>,
}

impl Source {
    fn glowing(emitter: Emitter, radiance: f32) -> Self {
        let widest_area = match emitter.shape() {
            Emitter::SPHERE => emitter.area / 4.0,
            Emitter::TUBE => emitter.area * FRAC_1_PI,
            _ => emitter.area,
        };
        Self { emitter, fading: radiance * widest_area * FRAC_1_PI, steady: 0.0, cos_cone: None }
    }

    fn shines(&self) -> bool {
        self.fading + self.steady > 0.0
    }
}

impl Emitter {
    /// The sphere around it. That of a flat shape is centred in its plane.
    pub(super) fn bounding_sphere(&self) -> Sphere {
        let Self { origin, a, b, radius, .. } = *self;
        match self.shape() {
            Self::TRIANGLE => {
                let middle = (a + b) / 3.0;
                Sphere {
                    center: origin + middle,
                    radius: middle.length().max(middle.distance(a)).max(middle.distance(b)),
                }
            }
            _ => Sphere { center: origin, radius: (a + b).length().hypot(radius) },
        }
    }

    fn flat(kind: u32, origin: Vec3, a: Vec3, b: Vec3) -> Self {
        let spanned = a.as_dvec3().cross(b.as_dvec3());
        let factor = match kind & Self::SHAPE_BITS {
            Self::TRIANGLE => 0.5,
            Self::RECTANGLE => 4.0,
            _ => PI,
        };
        let normal = spanned.normalize_or_zero().as_vec3();
        Self { kind, origin, a, b, normal, area: spanned.length() as f32 * factor, ..Self::default() }
    }

    fn sphere(Sphere { center, radius }: Sphere) -> Self {
        Self { kind: Self::SPHERE, origin: center, radius, area: 4.0 * PI * radius * radius, ..Self::default() }
    }
}

pub fn find(scene: &PackedScene) -> Result<Vec<Source>, OutOfMemory> {
    let lights = scene.packed_lights.iter().zip(0..).filter(|(light, _)| !light.is_directional());
    let mut sources: Vec<_> = lights.map(|(light, slot)| of_light(light, slot)).collect();
    let table = &*scene.material_table;
    if table.materials.iter().all(|material| material.emission == Vec3::ZERO) {
        return Ok(sources);
    }

    let geometry = &*scene.geometry;
    let material =
        |info: &PrimitiveInfo| &table.materials[table.appearances[info.appearance as usize].material as usize];
    let glows =
        |info: &PrimitiveInfo| material(info).emission != Vec3::ZERO && !material(info).has(PackedMaterial::UNLIT);
    let glowing = |infos: &[PrimitiveInfo]| Vec::from_iter((0..infos.len()).filter(|&index| glows(&infos[index])));
    let spheres = glowing(&geometry.spheres.infos);
    let shapes = glowing(&geometry.others.infos[..geometry.others.len()]);
    let instances = glowing(&geometry.instances.group.infos);
    let mesh_of = |instance: usize| &geometry.instances.meshes[geometry.instances.placements[instance].mesh as usize];
    let triangles: usize = instances.iter().map(|&instance| mesh_of(instance).triangles.len()).sum();
    memory::claim((spheres.len() + shapes.len() + triangles).saturating_mul(BYTES_PER_EMITTER), "the light BVH")?;

    let of_part = |emitter: Emitter, info: &PrimitiveInfo, face: u32| {
        let emitter = Emitter { source: info.appearance, key: [info.id, face, 0, 0], ..emitter };
        Source::glowing(emitter, mean(material(info).emission))
    };
    for index in spheres {
        sources.push(of_part(Emitter::sphere(geometry.spheres.balls[index]), &geometry.spheres.infos[index], 0));
    }
    for index in shapes {
        let faces = faces(&geometry.shapes[index]).into_iter().zip(0..);
        sources.extend(faces.map(|(emitter, face)| of_part(emitter, &geometry.others.infos[index], face)));
    }
    for instance in instances {
        let info = &geometry.instances.group.infos[instance];
        let triangles = (0..mesh_of(instance).triangles.len()).into_par_iter();
        sources.par_extend(triangles.map(|triangle| of_triangle(scene, instance, triangle, material(info))));
    }
    sources.retain(Source::shines);
    Ok(sources)
}

fn of_light(light: &PackedLight, slot: u32) -> Source {
    let is_area = light.flags & PackedLight::AREA != 0;
    let shape = if light.flags & PackedLight::DISK != 0 { Emitter::ELLIPSE } else { Emitter::RECTANGLE };
    let flat = Emitter::flat(shape, light.position, light.half_width, light.half_height);
    let radius = if is_area { 0.0 } else { light.radius };
    let emitter = if flat.area > 0.0 { flat } else { Emitter::sphere(Sphere { center: light.position, radius }) };
    let [constant, linear, quadratic] = light.attenuation.to_array();
    let cos_cone = if is_area { 0.0 } else { light.cos_outer };
    Source {
        emitter: Emitter {
            kind: emitter.kind | Emitter::OF_LIGHT,
            normal: light.axis,
            source: slot,
            key: Emitter::key_of_light(slot),
            ..emitter
        },
        fading: if quadratic > 0.0 { mean(light.color) / quadratic } else { 0.0 },
        steady: if quadratic > 0.0 { 0.0 } else { mean(light.color) / (constant + linear) },
        cos_cone: (emitter.shape() == Emitter::SPHERE && (is_area || light.flags & PackedLight::SPOT != 0))
            .then_some(cos_cone),
    }
}

/// The outer faces of a bounded shape, in the order of the numbers that `face_of` in the kernels gives them.
fn faces(shape: &PackedShape) -> Vec<Emitter> {
    let facing = |kind: u32, normal: Vec3, height: f32, a: Vec3, b: Vec3| Emitter {
        normal,
        ..Emitter::flat(kind, shape.a + normal * height, a, b)
    };
    match shape.kind {
        PackedShape::BOX => {
            let slabs = shape.slabs();
            let half_edge = |slab: usize| slabs[slab % 3].0 * slabs[slab % 3].1;
            let face = |number: usize| {
                let (axis, half) = slabs[number / 2];
                let normal = if number.is_multiple_of(2) { axis } else { -axis };
                facing(Emitter::RECTANGLE, normal, half, half_edge(number / 2 + 1), half_edge(number / 2 + 2))
            };
            (0..6).map(face).collect()
        }
        PackedShape::CYLINDER => {
            let half_length = shape.size_x;
            let radius = shape.size_y;
            let area = TAU * radius * 2.0 * half_length;
            let tube = Emitter {
                kind: Emitter::TUBE,
                origin: shape.a,
                a: shape.b * half_length,
                radius,
                area,
                ..Emitter::default()
            };
            let (a, b) = shape.b.any_orthonormal_pair();
            let ends =
                [shape.b, -shape.b].map(|normal| facing(Emitter::ELLIPSE, normal, half_length, a * radius, b * radius));
            std::iter::once(tube).chain(ends.into_iter().filter(|_| half_length < 2.0 * radius)).collect()
        }
        _ => vec![Emitter::flat(Emitter::TRIANGLE | Emitter::TWO_SIDED, shape.a, shape.b - shape.a, shape.c - shape.a)],
    }
}

fn of_triangle(scene: &PackedScene, instance: usize, triangle: usize, material: &PackedMaterial) -> Source {
    let instances = &scene.geometry.instances;
    let info = instances.group.infos[instance];
    let transform = instances.placements[instance].packed_from_mesh;
    let packed = &instances.meshes[instances.placements[instance].mesh as usize];
    let vertices = packed.triangles[triangle];
    let [first, second, third] = vertices.map(|vertex| packed.mesh().positions[vertex as usize]);
    let is_textured = material.has(PackedMaterial::OWN) && packed.textures[TextureSlot::Emissive as usize].is_some();

    let mut kind = Emitter::TRIANGLE;
    if !material.has(PackedMaterial::ONE_SIDED) {
        kind |= Emitter::TWO_SIDED;
    }
    if is_textured || material.has(PackedMaterial::MASK | PackedMaterial::BLEND) {
        kind |= Emitter::VARIES;
    }
    let [a, b] = [second, third].map(|corner| transform.transform_vector3(corner - first));
    let flat = Emitter::flat(kind, transform.transform_point3(first), a, b);
    let emitter = Emitter {
        normal: flat.normal * transform.matrix3.determinant().signum(),
        source: info.appearance,
        key: [info.id, vertices[0], vertices[1], vertices[2]],
        instance: instance as u32,
        triangle: triangle as u32,
        ..flat
    };
    let texel = if is_textured { mean_emissive_texel(packed, vertices) } else { Vec3::ONE };
    Source::glowing(emitter, mean(material.emission * texel))
}

/// A rough mean of the emissive texture over a triangle. It reads a mipmap level at which no texel is passed over.
fn mean_emissive_texel(packed: &PackedMesh, vertices: [u32; 3]) -> Vec3 {
    let Some(emissive) = &packed.textures[TextureSlot::Emissive as usize] else { return Vec3::ONE };
    let texture = &emissive.texture;
    let uvs = &packed.mesh().uvs[texture.uv_set as usize % 2];
    let uv =
        |vertex: u32| texture.image_from_uv.transform_point2(uvs.get(vertex as usize).copied().unwrap_or_default());
    let [first, second, third] = vertices.map(uv);
    let full = emissive.mipmap.level(0);
    let extent = (first.max(second).max(third) - first.min(second).min(third))
        * Vec2::new(full.width as f32, full.height as f32);
    let level = (extent.max_element() / TEXTURE_STEPS as f32).log2().ceil() as usize;
    let image = emissive.mipmap.level(level.min(emissive.mipmap.last_level()));

    let wrapped = |coordinate: f32, wrap: Wrap, size: u32| {
        let within = match wrap {
            Wrap::Repeat => coordinate.rem_euclid(1.0),
            Wrap::Mirror => 1.0 - (coordinate.rem_euclid(2.0) - 1.0).abs(),
            Wrap::Clamp => coordinate,
        };
        ((within * size as f32) as usize).min(size as usize - 1)
    };
    let mut sum = Vec3::ZERO;
    let mut count = 0.0;
    for along_second in 0..=TEXTURE_STEPS {
        for along_third in 0..=TEXTURE_STEPS - along_second {
            let offset = (second - first) * along_second as f32 + (third - first) * along_third as f32;
            let point = first + offset / TEXTURE_STEPS as f32;
            let row = wrapped(point.y, texture.wrap[1], image.height);
            let [red, green, blue, _] =
                image.texels[row * image.width as usize + wrapped(point.x, texture.wrap[0], image.width)];
            sum += Vec3::from([red, green, blue].map(|byte| LINEAR_FROM_SRGB8[usize::from(byte)]));
            count += 1.0;
        }
    }
    sum / count
}
