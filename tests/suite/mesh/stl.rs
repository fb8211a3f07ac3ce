//! STL.

use raylume::glam::DVec3;
use raylume::{Assets, Scene};

use super::{areas, assert_fails, assert_says, read, shown_colors};

pub const TEXT_STL: &str = "solid part\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 2 0 0\nvertex 2 1 0\n\
    endloop\nendfacet\nendsolid part\n";
const GREY: [u8; 3] = [203; 3];

/// The facet of [`TEXT_STL`], once for each attribute.
pub fn binary_stl(header: &[u8], count: u32, attributes: &[u16]) -> Vec<u8> {
    let floats = [[f32::NAN; 3], [0.0; 3], [2.0, 0.0, 0.0], [2.0, 1.0, 0.0]].map(|point| point.map(f32::to_le_bytes));
    let mut file = header.to_vec();
    file.resize(80, b' ');
    file.extend(count.to_le_bytes());
    for attribute in attributes {
        file.extend(floats.as_flattened().as_flattened().iter().chain(&attribute.to_le_bytes()));
    }
    file
}

#[test]
fn both_kinds_agree_whatever_a_binary_header_holds() {
    let model = read("stl", TEXT_STL, &[]).unwrap();
    assert_eq!((areas(&model), model.up(), model.meshes()[0].normals().len()), (vec![1.0], DVec3::Z, 0));
    let folder = tempfile::tempdir().unwrap();
    let headers: [&[u8]; 5] =
        [b"solid part\n", b"\xef\xbb\xbfsolid", b"\xff\xfes\0", b"\xfe\xff", b"solid facet vertex"];
    for header in headers {
        let file = binary_stl(header, 1, &[0]);
        assert_eq!(read("stl", &file, &[]).unwrap(), model);
        let mut scene = Scene::default();
        scene.models.push(raylume::scene::Model::new(folder.path().join("unnamed")));
        std::fs::write(scene.models[0].source.path().unwrap(), file).unwrap();
        assert_eq!(**Assets::load(&scene).unwrap().models()[0].meshes().unwrap(), model);
    }
    for header in headers {
        assert_eq!(read("stl", binary_stl(header, 0, &[0]), &[]).unwrap(), model);
    }
}

#[test]
fn text_is_read_as_programs_write_it() {
    let model = read("stl", TEXT_STL, &[]).unwrap();
    for text in [
        TEXT_STL.to_uppercase().replace('\n', "\r\n"),
        TEXT_STL.replace("end", "end "),
        TEXT_STL.replace("solid part", "solidAssimpScene").replace("outer loop", "outerloop"),
        TEXT_STL.replace('\n', " "),
        TEXT_STL.replace("0 0 1", "-1.#IND00 nan 1.#QNAN").replace("2 1 0", "0.2D+01 1 0"),
        TEXT_STL.replace("part", "a facet\0\0") + "\x1a\0\0",
    ] {
        assert_eq!(read("stl", &text, &[]).unwrap(), model, "{text}");
    }
    let utf16 = Vec::from_iter(format!("\u{feff}{TEXT_STL}").encode_utf16().flat_map(u16::to_le_bytes));
    assert_eq!(read("stl", utf16, &[]).unwrap(), model);
    assert_eq!(read("stl", TEXT_STL.repeat(2), &[]).unwrap().triangle_count(), 2);
    assert_says(&read("stl", TEXT_STL.replace("endsolid part", ""), &[]).unwrap(), "ends before `endsolid`");
}

#[test]
fn facets_past_the_count_are_drawn_and_a_trailer_is_not() {
    let model = read("stl", binary_stl(b"", 1, &[0; 3]), &[]).unwrap();
    assert_eq!(model.triangle_count(), 3);
    assert_says(&model, "counts 1 of the file's 3 facets");
    assert_eq!(read("stl", binary_stl(b"", u32::MAX, &[0; 3]), &[]).unwrap().triangle_count(), 3);

    let with_trailer = |trailer: &[u8]| read("stl", [&binary_stl(b"", 1, &[0]), trailer].concat(), &[]).unwrap();
    assert_eq!(with_trailer(&[0; 378]), with_trailer(&[]));
    for trailer in [vec![b'1'; 100], vec![0xff; 50], binary_stl(b"", 1, &[0])] {
        let model = with_trailer(&trailer);
        assert_eq!(model.triangle_count(), 1);
        assert_says(&model, &format!("{} bytes after facet 1 are left out", trailer.len()));
    }
}

#[test]
fn colours_are_read_in_each_convention() {
    let (overall, red, blue) = ([208, 32, 32], [255, 0, 0], [0, 0, 255]);
    let materialise: &[u8] = b"x COLOR=\xd0\x20\x20\xff";
    for (header, attributes, expected) in [
        (materialise, [0x8000, 0x7c00], [overall, blue]),
        (materialise, [0x001f, 0x001f], [red, red]),
        (materialise, [0x8000, 0x8000], [overall, overall]),
        (materialise, [0, 0], [overall, overall]),
        (materialise, [0x801f, 0xfc00], [red, blue]),
        (b"VisCAM", [0x801f, 0], [blue, GREY]),
        (b"VisCAM", [0xfc00, 0xfc00], [red, red]),
        (b"COLOR=none", [0, 0], [GREY, GREY]),
        (b"spaces", [0x2020, 0x2020], [GREY, GREY]),
    ] {
        let model = read("stl", binary_stl(header, 2, &attributes), &[]).unwrap();
        assert_eq!((shown_colors(&model), model.warnings().len()), (expected.to_vec(), 0), "{attributes:x?}");
    }
    assert_says(&read("stl", binary_stl(b"", 2, &[1, 2]), &[]).unwrap(), "does not mark them as colours");

    let text =
        [TEXT_STL.replacen("\n", "\ncolor 1 0 0\n", 1), TEXT_STL.into(), TEXT_STL.replace("endloop", "color 0 0 1")];
    assert_eq!(shown_colors(&read("stl", text.concat(), &[]).unwrap()), [red, GREY, blue]);
}

#[test]
fn a_broken_stl_is_explained() {
    assert_fails(read("stl", &binary_stl(b"solid", 1, &[0])[..120], &[]), "declares 1 facets and holds 0");
    assert_fails(read("stl", binary_stl(b"", 4_000_000_000, &[0]), &[]), "declares 4000000000 facets and holds 1");
    assert_fails(read("stl", &TEXT_STL[..TEXT_STL.find("endloop").unwrap()], &[]), "line 6: the file is cut short");
    assert_fails(read("stl", TEXT_STL.replace("vertex 2 0 0", ""), &[]), "line 8: a facet must be 3 vertices");
}
