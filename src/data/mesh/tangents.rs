//! Tangents for normal textures. As in MikkTSpace, they are angle-weighted and split where the image is mirrored.

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::normals::{self, Face};
use super::{BATCH, Mesh, Texture};

/// Leaves `mesh` with the normals and tangents that `texture` needs, keeping its own where they are sound.
pub(super) fn provide(mesh: &mut Mesh, texture: &Texture) {
    if mesh.normals.is_empty() {
        mesh.tangents.clear();
        mesh.normals = vec![Vec3::ZERO; mesh.positions.len()];
        normals::take_from_faces(mesh);
    }
    let is_sound = |tangent: &Vec4| tangent.truncate().try_normalize().is_some();
    if mesh.tangents.is_empty() || !mesh.tangents.iter().any(is_sound) {
        generate(mesh, texture);
    }
    mesh.tangents.par_iter_mut().zip(&mesh.normals).with_min_len(BATCH).for_each(|(tangent, normal)| {
        let direction = tangent.truncate().try_normalize().unwrap_or_else(|| normal.any_orthonormal_vector());
        *tangent = direction.extend(if tangent.w < 0.0 { -1.0 } else { 1.0 });
    });
}

fn generate(mesh: &mut Mesh, texture: &Texture) {
    mesh.tangents = vec![Vec4::ZERO; mesh.positions.len()];
    let mut mirror_twins = vec![None; mesh.positions.len()];
    let of_triangle = |&triangle: &[u32; 3]| shares(mesh, triangle, texture);
    let shares: Vec<_> = mesh.triangles.par_iter().with_min_len(BATCH).map(of_triangle).collect();
    for (index, shares) in shares.iter().enumerate() {
        for (corner, share) in shares.iter().enumerate().filter(|(_, share)| share.w != 0.0) {
            let mut vertex = mesh.triangles[index][corner] as usize;
            let sign = share.w;
            if mesh.tangents[vertex].w == -sign {
                let twin = *mirror_twins[vertex].get_or_insert_with(|| {
                    let twin = mesh.split(index * 3 + corner);
                    mesh.tangents[twin as usize] = Vec4::ZERO;
                    twin
                });
                mesh.triangles[index][corner] = twin;
                vertex = twin as usize;
            }
            mesh.tangents[vertex] = (mesh.tangents[vertex] + *share).with_w(sign);
        }
    }
}

/// What a triangle adds to the tangent at each corner, with the bitangent's sign in `w`, or 0 there if it adds none.
fn shares(mesh: &Mesh, triangle: [u32; 3], texture: &Texture) -> [Vec4; 3] {
    let Some((along_u, up_image)) = image_axes(mesh, triangle, texture) else { return [Vec4::ZERO; 3] };
    let angles = Face::of(mesh, triangle).angles;
    std::array::from_fn(|corner| {
        let normal = mesh.normals[triangle[corner] as usize];
        let share = along_u.reject_from_normalized(normal).normalize_or_zero() * angles[corner];
        share.extend(normal.cross(along_u).dot(up_image).signum())
    })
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
