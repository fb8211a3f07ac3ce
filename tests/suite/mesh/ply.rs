//! PLY.

use raylume::Color;
use raylume::data::MeshModel;
use raylume::glam::{Vec2, Vec4};

use super::{areas, assert_bounds, assert_fails, assert_says, png, read, shown_colors};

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
    let model = read("ply", ply("ascii"), &[]).unwrap();
    assert_eq!(areas(&model), [1.0, 1.0]);
    assert_eq!(model.meshes()[0].colors(), [Vec4::new(1.0, 0.0, 0.0, 1.0); 4]);
    for encoding in ["binary_little_endian", "binary_big_endian"] {
        assert_eq!(read("ply", ply(encoding), &[]).unwrap(), model);
    }
}

#[test]
fn a_broken_ply_is_explained() {
    let text = String::from_utf8(ply("ascii")).unwrap();
    assert_fails(read("ply", text.replace("1 2 3", "1 2 4"), &[]), "line 21: face 1 of 1: there is no vertex 4");
    assert_fails(read("ply", text.replace("short", "long"), &[]), "line 4: \"property long n\" is not");
    assert_fails(read("ply", text.replace("double z", "double w"), &[]), "lacks the properties x, y, z");
    let binary = ply("binary_big_endian");
    assert_fails(read("ply", &binary[..binary.len() - 1], &[]), "face 1 of 1: the file is cut short");
    assert_fails(read("ply", text_ply(usize::MAX, "end_header\n0 0 0"), &[]), "cut short");
}

#[test]
fn a_point_cloud_becomes_spheres_that_suit_its_spacing() {
    let grid: String = (0..10_000).map(|at| format!("{} {} 0 0 {} 0\n", at % 100, at / 100, at % 2)).collect();
    let colors = "property float red\nproperty float green\nproperty float blue\n";
    let model = read("ply", text_ply(10_001, &format!("{colors}end_header\n{grid}nan nan nan 0 0 0")), &[]).unwrap();
    assert_eq!(
        (model.triangle_count(), super::drawn(&model).shapes.spheres.len(), super::drawn(&model).swatches.len()),
        (0, 10_000, 2)
    );
    assert!((0.5..1.0).contains(&super::drawn(&model).shapes.spheres[0].w));
    assert_eq!(
        super::drawn(&model).swatches[super::drawn(&model).shapes.sphere_swatches[1] as usize].color,
        Color::new(0.0, 1.0, 0.0)
    );
    assert_bounds(&model, [0.0; 3], [99.0, 99.0, 0.0]);
}

#[test]
fn ply_strips_and_face_textures_are_read() {
    let corners = "end_header\n0 0 0\n1 0 0\n0 1 0\n1 1 0\n";
    let strips = format!("element tristrips 1\nproperty list int int vertex_indices\n{corners}8 0 1 2 3 -1 0 1 2");
    assert_eq!(areas(&read("ply", text_ply(4, &strips), &[]).unwrap()), [0.5; 3]);

    let faces = "element face 1\nproperty list uchar int vertex_index\nproperty list uchar float texcoord\n";
    let textured = text_ply(4, &format!("comment TextureFile Scan 1.png\n{faces}{corners}3 0 1 2 6 0 0 1 0 0 1"));
    let model = read("ply", textured, &[("Scan 1.png", &png(&[[5; 4]]))]).unwrap();
    assert_eq!(model.meshes()[0].uvs()[0], [Vec2::Y, Vec2::ONE, Vec2::ZERO]);
    assert_eq!(model.images()[0].texels(), [[5; 4]]);
}

/// A point cloud whose vertices have these further properties, all of one type.
fn cloud(kind: &str, names: &str, rows: &[&str]) -> MeshModel {
    let properties: String = names.split(' ').map(|name| format!("property {kind} {name}\n")).collect();
    let body: String = rows.iter().zip(0..).map(|(row, x)| format!("{x} 0 0 {row}\n")).collect();
    read("ply", text_ply(rows.len(), &format!("{properties}end_header\n{body}")), &[]).unwrap()
}

#[test]
fn the_range_of_colours_comes_from_their_values() {
    let expected = [[200, 60, 30], [1, 0, 255]];
    let (bytes, words) = (["200 60 30", "1 0 255"], ["51400 15420 7710", "257 0 65535"]);
    for (kinds, rows) in [
        ("uchar ushort short int uint64 float double", bytes),
        ("ushort int float", words),
        ("float uchar", ["0.784 0.235 0.118", "0.004 0 1"]),
        ("float", ["0.784 0.235 0.118", "0.004 -0.1 2.5"]),
        ("float", ["200.2 59.9 30", "0.9 0 262"]),
    ] {
        for kind in kinds.split(' ') {
            assert_eq!(shown_colors(&cloud(kind, "red green blue", &rows)), expected, "{kind} {rows:?}");
        }
    }
    assert_eq!(shown_colors(&cloud("float", "r g b", &["255 1 1"])), [[255, 1, 1]]);
}

#[test]
fn packed_listed_and_ambient_colours_are_read() {
    let packed = 0x00c8_3c1e_u32;
    for (kind, names, row) in [
        ("uint", "rgb", packed.to_string()),
        ("uint", "rgba", (packed | 0xff00_0000).to_string()),
        ("int", "rgba", ((packed | 0xff00_0000) as i32).to_string()),
        ("float", "rgb", packed.to_string()),
        ("float", "rgb", format!("{:e}", f32::from_bits(packed))),
        ("list uchar uchar", "color", "3 200 60 30".to_owned()),
        ("uchar", "ambient_red ambient_green ambient_blue", "200 60 30".to_owned()),
    ] {
        assert_eq!(shown_colors(&cloud(kind, names, &[&row])), [[200, 60, 30]], "{kind} {names}");
    }
    let faces = "element face 2\nproperty list uchar int vertex_indices\nproperty list uchar float color\nend_header";
    let rows = "0 0 0\n1 0 0\n0 1 0\n3 0 1 2 9 1 0 0 0 1 0 0 0 1\n3 0 2 1 4 0 0 1 1";
    let model = read("ply", text_ply(3, &format!("{faces}\n{rows}")), &[]).unwrap();
    assert_eq!(shown_colors(&model), [[255, 0, 0], [0, 0, 255]]);
    assert!(model.meshes()[0].colors().contains(&Vec4::new(0.0, 1.0, 0.0, 1.0)));
}

#[test]
fn splats_are_coloured_points_without_the_clear_ones() {
    let model = cloud("float", "f_dc_0 f_dc_1 f_dc_2 opacity", &["1 -1 0.1 4", "0 0 0 -6", "9 -9 -0.1 0"]);
    assert_eq!(shown_colors(&model), [[199, 56, 135], [255, 0, 120]]);
    assert_says(&model, "drawn as points, without the 1 that");
}

#[test]
fn faces_and_edges_have_their_own_colours() {
    let colors = "property float red\nproperty float green\nproperty float blue\n";
    let faces = format!("element face 2\nproperty list uchar int vertex_indices\n{colors}");
    let file = |declared: &str, [a, b]: [&str; 2]| {
        let rows = format!("0 0 0 {a}\n1 0 0 {a}\n0 1 0 {b}\n3 0 1 2 200 60 30\n3 0 2 1 0 0 255\n");
        read("ply", text_ply(3, &format!("{declared}{faces}end_header\n{rows}")), &[]).unwrap()
    };
    assert_eq!(shown_colors(&file("", ["", ""])), [[200, 60, 30], [0, 0, 255]]);
    assert_eq!(shown_colors(&file(colors, ["1 1 1"; 2])), [[200, 60, 30], [0, 0, 255]]);
    let both = file(colors, ["0 1 0", "1 0 0"]);
    assert_eq!(shown_colors(&both), [[0, 255, 0]; 2]);
    assert_says(&both, "the colours of the element `face` are left out");

    let edges = format!("element edge 1\nproperty int vertex1\nproperty int vertex2\n{colors}");
    let model = read("ply", text_ply(2, &format!("{edges}end_header\n0 0 0\n1 0 0\n0 1 0 1 0\n")), &[]).unwrap();
    assert_eq!(
        super::drawn(&model).swatches[super::drawn(&model).shapes.rods[0].swatch as usize].color,
        Color::new(0.0, 1.0, 0.0)
    );
}

#[test]
fn headers_are_read_as_programs_write_them() {
    let text = String::from_utf8(ply("ascii")).unwrap();
    let clean = read("ply", &text, &[]).unwrap();
    for (from, to) in [
        ("1.0\n", "1.0\nCreated by an old exporter 2.47, source file: \n"),
        ("end_header", "comment\n# a note\nobj_info x\nmade with care\nEND_HEADER"),
        ("short n", "float scalar_Roughness_(0.01)"),
        ("short n", "uint64 GPS time"),
        ("ascii 1.0", "ASCII"),
    ] {
        assert_eq!(read("ply", text.replace(from, to), &[]).unwrap(), clean, "{to}");
    }
    assert_fails(read("ply", text.replace("property short", "proprety short"), &[]), "line 4: \"proprety short n\"");
    assert_fails(read("ply", text.replace("property short ", "property\u{a0}short\u{a0}"), &[]), "line 4: ");

    let faces = "element face 1\nproperty list uchar int vertex_indices\nelement vertex";
    let faces_first = text_ply(3, "end_header\n3 0 1 2\n0 0 0\n1 0 0\n0 1 0\n").replace("element vertex", faces);
    assert_eq!(areas(&read("ply", faces_first, &[]).unwrap()), [0.5]);
}

#[test]
fn wide_integers_and_halves_keep_their_places() {
    let header = "ply\nformat binary_little_endian 1.0\nelement vertex 1\nproperty int64 x\nproperty float16 y\n\
        property uint64 z\nend_header\n";
    let file = [header.as_bytes(), &(-5i64).to_le_bytes(), &0x3e00u16.to_le_bytes(), &7u64.to_le_bytes()].concat();
    assert_bounds(&read("ply", file, &[]).unwrap(), [-5.0, 1.5, 7.0], [-5.0, 1.5, 7.0]);
}

#[test]
fn data_that_the_header_does_not_declare_is_named() {
    let text = String::from_utf8(ply("ascii")).unwrap();
    for (file, words) in [
        (text.replace("4 0 1 2 3", "4 0 1 2 3 9 1 1 1").into_bytes(), "left out, from line 21 on"),
        (format!("{text}3 0 1 2\n\n3 0 1 2\n").into_bytes(), "the last 2 lines are left out"),
        ([ply("binary_big_endian"), vec![3; 13]].concat(), "the last 13 bytes are left out"),
    ] {
        let model = read("ply", file, &[]).unwrap();
        assert_eq!(areas(&model), [1.0, 1.0]);
        assert_says(&model, words);
    }
    assert!(read("ply", format!("{text}\r\n\0\0"), &[]).unwrap().warnings().is_empty());
    assert_fails(read("ply", text.replace("4 0 1 2 3", "-1 0 1"), &[]), "-1 is not the length of a list");
}
