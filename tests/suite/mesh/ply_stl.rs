//! PLY and STL.

use raylume::Color;
use raylume::glam::{DVec3, Vec2, Vec4};
use raylume::import::mesh::MeshFormat::{Ply, Stl};

use super::{areas, assert_bounds, assert_fails, png, read};

const SQUARE: [[f64; 3]; 4] = [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [2.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
const POSITIONS: &str = "property double x\nproperty double y\nproperty double z\n";

/// A red rectangle, with an element that means nothing to us.
pub fn ply(encoding: &str) -> Vec<u8> {
    let header = format!(
        "ply\nformat {encoding} 1.0\nelement note 1\nproperty short n\nelement vertex 4\n{POSITIONS}property uchar red\n\
         property uchar green\nproperty uchar blue\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n"
    );
    let mut file = header.into_bytes();
    if encoding == "ascii" {
        file.extend(b"7\n0 0 0 255 0 0\n2. 0 0 255 0 0\n\n2 1 .0 255 0 0\n0 1 0 255 0 0\n4 0 1 2 3\n");
        return file;
    }
    let is_big = encoding.contains("big");
    file.extend([7, 7]);
    for vertex in SQUARE {
        file.extend(vertex.map(if is_big { f64::to_be_bytes } else { f64::to_le_bytes }).as_flattened());
        file.extend([255, 0, 0]);
    }
    file.push(4);
    file.extend([0, 1, 2, 3].map(if is_big { i32::to_be_bytes } else { i32::to_le_bytes }).as_flattened());
    file
}

fn text_ply(vertices: usize, rest: &str) -> String {
    format!("ply\nformat ascii 1.0\nelement vertex {vertices}\n{POSITIONS}{rest}")
}

#[test]
fn the_three_ply_encodings_agree() {
    let model = read(Ply, ply("ascii"), &[]).unwrap();
    assert_eq!(areas(&model), [1.0, 1.0]);
    assert_eq!(model.meshes[0].colors, [Vec4::new(1.0, 0.0, 0.0, 1.0); 4]);
    for encoding in ["binary_little_endian", "binary_big_endian"] {
        assert_eq!(read(Ply, ply(encoding), &[]).unwrap(), model);
    }
}

#[test]
fn a_broken_ply_is_explained() {
    let text = String::from_utf8(ply("ascii")).unwrap();
    assert_fails(read(Ply, text.replace("1 2 3", "1 2 4"), &[]), "line 21: face 1 of 1: there is no vertex 4");
    assert_fails(read(Ply, text.replace("short", "long"), &[]), "line 4: \"property long n\" is not");
    assert_fails(read(Ply, text.replace("double z", "double w"), &[]), "lacks the properties x, y, z");
    let binary = ply("binary_big_endian");
    assert_fails(read(Ply, &binary[..binary.len() - 1], &[]), "face 1 of 1: the file is cut short");
    assert_fails(read(Ply, text_ply(usize::MAX, "end_header\n0 0 0"), &[]), "cut short");
}

#[test]
fn a_point_cloud_becomes_spheres_that_suit_its_spacing() {
    let grid: String = (0..10_000).map(|at| format!("{} {} 0 0 {} 0\n", at % 100, at / 100, at % 2)).collect();
    let colors = "property float red\nproperty float green\nproperty float blue\n";
    let model = read(Ply, text_ply(10_001, &format!("{colors}end_header\n{grid}nan nan nan 0 0 0")), &[]).unwrap();
    assert_eq!((model.triangle_count(), model.shapes.spheres.len(), model.swatches.len()), (0, 10_000, 2));
    assert!((0.5..1.0).contains(&model.shapes.spheres[0].w));
    assert_eq!(model.swatches[model.shapes.sphere_swatches[1] as usize].color, Color::new(0.0, 1.0, 0.0));
    assert_bounds(&model, [0.0; 3], [99.0, 99.0, 0.0]);
}

#[test]
fn ply_strips_and_face_textures_are_read() {
    let corners = "end_header\n0 0 0\n1 0 0\n0 1 0\n1 1 0\n";
    let strips = format!("element tristrips 1\nproperty list int int vertex_indices\n{corners}8 0 1 2 3 -1 0 1 2");
    assert_eq!(areas(&read(Ply, text_ply(4, &strips), &[]).unwrap()), [0.5; 3]);

    let faces = "element face 1\nproperty list uchar int vertex_index\nproperty list uchar float texcoord\n";
    let textured = text_ply(4, &format!("comment TextureFile Scan 1.png\n{faces}{corners}3 0 1 2 6 0 0 1 0 0 1"));
    let model = read(Ply, textured, &[("Scan 1.png", &png(&[[5; 4]]))]).unwrap();
    assert_eq!(model.meshes[0].uvs[0], [Vec2::Y, Vec2::ONE, Vec2::ZERO]);
    assert_eq!(model.images[0].texels, [[5; 4]]);
}

pub const TEXT_STL: &str = "solid part\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 2 0 0\nvertex 2 1 0\n\
    endloop\nendfacet\nendsolid part\n";

/// Its header starts as a text file does.
pub fn binary_stl() -> Vec<u8> {
    let floats =
        [[f64::NAN; 3], SQUARE[0], SQUARE[1], SQUARE[2]].map(|point| point.map(|it| (it as f32).to_le_bytes()));
    [format!("{:80}", "solid part\n").as_bytes(), &[1, 0, 0, 0], floats.as_flattened().as_flattened(), &[0, 0]].concat()
}

#[test]
fn both_kinds_of_stl_agree() {
    let model = read(Stl, TEXT_STL, &[]).unwrap();
    assert_eq!((areas(&model), model.up, model.meshes[0].normals.len()), (vec![1.0], DVec3::Z, 0));
    assert_eq!(read(Stl, binary_stl(), &[]).unwrap(), model);
    assert_eq!(read(Stl, TEXT_STL.to_uppercase().replace('\n', "\r\n"), &[]).unwrap(), model);
    assert_eq!(read(Stl, TEXT_STL.repeat(2), &[]).unwrap().triangle_count(), 2);
}

#[test]
fn a_broken_stl_is_explained() {
    assert_fails(read(Stl, &binary_stl()[..120], &[]), "declares 1 facets and holds 0");
    assert_fails(read(Stl, TEXT_STL.replace("endsolid part", ""), &[]), "ends before `endsolid`");
    assert_fails(read(Stl, TEXT_STL.replace("vertex 2 0 0", ""), &[]), "line 8: a facet must be 3 vertices");
}
