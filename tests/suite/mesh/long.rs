//! Files that are long enough to be read in pieces.

use raylume::data::MeshModel;
use raylume::glam::DVec3;
use raylume::scene::AssetRoot;
use raylume::storage::SharedStorage;

use super::{assert_fails, read, triangles};

const COUNT: usize = 9000;

fn each(text: impl Fn(usize) -> String) -> String {
    (0..COUNT).map(text).collect()
}

fn corners(x: usize) -> [DVec3; 3] {
    [DVec3::ZERO, DVec3::X, DVec3::Y].map(|corner| corner + DVec3::X * x as f64)
}

fn obj() -> String {
    each(|x| format!("v {x} 0 0\r\nv {} 0 0\nv {x} 1 \\\n\n0\nf -3 \\\n-2 {}\n", x + 1, 3 * x + 3))
}

fn stl() -> String {
    let facet = |x| format!("facet\nouter loop\nvertex {x} 0 0\nvertex {} 0 0\n\nvertex {x} 1 0\nendloop\n", x + 1);
    format!("solid\n{}", each(|x| facet(x) + "ENDFACET\r\n"))
}

fn ply(faces: usize) -> String {
    format!(
        "ply\nformat ascii 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float z\n\
         element face {faces}\nproperty list uchar int vertex_indices\nend_header\n{}{}",
        3 * COUNT,
        each(|x| format!("{x} 0 0\n\n{} 0 0\r\n{x} 1 0\n", x + 1)),
        each(|x| format!("3 {} {} {}\n", 3 * x, 3 * x + 1, 3 * x + 2))
    )
}

#[test]
fn triangles_keep_their_order() {
    for (format, text) in [("obj", obj()), ("stl", stl() + "endsolid"), ("ply", ply(COUNT))] {
        assert!(triangles(&read(format, text, &[]).unwrap()) == Vec::from_iter((0..COUNT).map(corners)), "{format:?}");
    }
}

#[test]
fn a_late_fault_is_told_with_its_line() {
    for (format, sound, last_line, words) in [
        ("obj", obj(), "v 1 2 x", "\"x\" is not a number"),
        ("obj", obj(), "f 1 2 99999", "there is no vertex 99999"),
        ("stl", stl(), "vortex", "\"vortex\" is not a word"),
        ("stl", stl(), "facet", "the file is cut short"),
        ("ply", ply(COUNT + 1), "3 0 1 x", "face 9001 of 9001: \"x\" is not a number"),
        ("ply", ply(COUNT + 1), "3 0 1 -1", "face 9001 of 9001: there is no vertex -1"),
    ] {
        let expected = format!("line {}: {words}", sound.lines().count() + 1);
        assert_fails(read(format, sound + last_line, &[]), &expected);
    }
}

#[test]
fn materials_and_colours_carry_from_piece_to_piece() {
    let text = format!("usemtl a\n{0}usemtl b\n{0}usemtl a\n{0}v 0 0 9 1 0 0\nf 1 2 -1\n", obj());
    let model = read("obj", text, &[]).unwrap();
    assert_eq!(Vec::from_iter(model.meshes().iter().map(|mesh| mesh.triangles().len())), [2 * COUNT + 1, COUNT]);
    let (last, others) = model.meshes()[0].colors().split_last().unwrap();
    assert!(last.to_array() == [1.0, 0.0, 0.0, 1.0] && others.iter().all(|color| color.to_array() == [1.0; 4]));
}

#[test]
fn a_large_file_is_read_whole() {
    let (folder, text) = (tempfile::tempdir().unwrap(), obj().repeat(12));
    let path = folder.path().join("long.obj");
    std::fs::write(&path, &text).unwrap();
    assert!(text.len() > 5 << 20);
    assert!(
        MeshModel::load(&SharedStorage::DISK, &path, Some("obj"), &AssetRoot::None).unwrap()
            == read("obj", text, &[]).unwrap()
    );
}
