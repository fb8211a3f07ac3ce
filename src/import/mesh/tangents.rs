//! Tangents for normal textures. As in MikkTSpace, they are angle-weighted and split where the image is mirrored.

use glam::{Vec3, Vec4};

use super::normals::{self, Face};
use super::{Mesh, Texture};

/// Leaves `mesh` with the normals and tangents that `texture` needs, keeping the file's own where they are sound.
pub(super) fn provide(mesh: &mut Mesh, texture: &Texture) {
    if mesh.normals.is_empty() {
        flatten(mesh);
    }
    let is_sound = |tangent: &Vec4| tangent.truncate().try_normalize().is_some();
    if mesh.tangents.is_empty() || !mesh.tangents.iter().any(is_sound) {
        generate(mesh, texture);
    }
    for (tangent, normal) in mesh.tangents.iter_mut().zip(&mesh.normals) {
        let direction = tangent.truncate().try_normalize().unwrap_or_else(|| normal.any_orthonormal_vector());
        *tangent = direction.extend(if tangent.w < 0.0 { -1.0 } else { 1.0 });
    }
}

/// Gives each triangle its own vertices, with its own normal.
fn flatten(mesh: &mut Mesh) {
    let shared = mesh.positions.len();
    mesh.tangents.clear();
    for corner in 0..mesh.triangles.len() * 3 {
        split(mesh, corner);
    }
    mesh.triangles.as_flattened_mut().iter_mut().for_each(|vertex| *vertex -= shared as u32);
    mesh.positions.drain(..shared);
    mesh.colors.drain(..shared.min(mesh.colors.len()));
    mesh.uvs.iter_mut().for_each(|uvs| drop(uvs.drain(..shared.min(uvs.len()))));
    mesh.normals = vec![Vec3::ZERO; mesh.positions.len()];
    normals::repair(mesh);
}

/// Points a corner at a new copy of its vertex, and returns the copy's index.
fn split(mesh: &mut Mesh, corner: usize) -> u32 {
    fn repeat<T: Copy>(values: &mut Vec<T>, vertex: u32) {
        values.extend(values.get(vertex as usize).copied());
    }
    let copy = mesh.positions.len() as u32;
    let vertex = std::mem::replace(&mut mesh.triangles.as_flattened_mut()[corner], copy);
    repeat(&mut mesh.positions, vertex);
    repeat(&mut mesh.normals, vertex);
    repeat(&mut mesh.tangents, vertex);
    repeat(&mut mesh.colors, vertex);
    mesh.uvs.iter_mut().for_each(|uvs| repeat(uvs, vertex));
    copy
}

fn generate(mesh: &mut Mesh, texture: &Texture) {
    mesh.tangents = vec![Vec4::ZERO; mesh.positions.len()];
    let mut mirror_twins = vec![None; mesh.positions.len()];
    for index in 0..mesh.triangles.len() {
        let triangle = mesh.triangles[index];
        let Some((along_u, up_image)) = image_axes(mesh, triangle, texture) else { continue };
        let angles = Face::of(mesh, triangle).angles;
        for (corner, mut vertex) in triangle.map(|vertex| vertex as usize).into_iter().enumerate() {
            let normal = mesh.normals[vertex];
            let sign = normal.cross(along_u).dot(up_image).signum();
            if mesh.tangents[vertex].w == -sign {
                let twin = *mirror_twins[vertex].get_or_insert_with(|| {
                    let twin = split(mesh, index * 3 + corner);
                    mesh.tangents[twin as usize] = Vec4::ZERO;
                    twin
                });
                mesh.triangles[index][corner] = twin;
                vertex = twin as usize;
            }
            let share = along_u.reject_from_normalized(normal).normalize_or_zero() * angles[corner];
            mesh.tangents[vertex] = (mesh.tangents[vertex].truncate() + share).extend(sign);
        }
    }
}

/// The directions on a triangle of its image's right and top.
fn image_axes(mesh: &Mesh, triangle: [u32; 3], texture: &Texture) -> Option<(Vec3, Vec3)> {
    let uvs = &mesh.uvs[texture.uv_set as usize];
    let [a, b, c] = triangle.map(|vertex| mesh.positions[vertex as usize].as_dvec3());
    let [p, q, r] = triangle.map(|vertex| uvs[vertex as usize]);
    let [pq, pr] = [q - p, r - p].map(|step| texture.image_from_uv.transform_vector2(step).as_dvec2());
    let area = pq.perp_dot(pr);
    let along_u = (((b - a) * pr.y - (c - a) * pq.y) / area).try_normalize()?;
    let along_v = (((c - a) * pq.x - (b - a) * pr.x) / area).try_normalize()?;
    Some((along_u.as_vec3(), -along_v.as_vec3()))
}
