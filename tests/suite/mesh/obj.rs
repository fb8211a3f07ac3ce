//! OBJ and MTL.

use raylume::data::{AlphaMode, MeshMaterial, MeshModel, Wrap};
use raylume::glam::{Vec2, Vec3, Vec4};

use super::{areas, assert_bounds, assert_fails, assert_says, encode, png, read, shown_colors};

const CORNERS: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
pub const PAINTED: &str = "mtllib sub/a b.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0.25\nvn 0 0 1\n\
    usemtl paint\nf 1/1/1 2/2/1 3/2/1 4/1/1\n";

fn obj(text: impl AsRef<[u8]>) -> MeshModel {
    read("obj", text, &[]).unwrap()
}

pub fn with_material(statements: impl AsRef<[u8]>) -> MeshModel {
    let library = [b"newmtl paint\n", statements.as_ref()].concat();
    let (red, ramp) = (png(&[[255, 0, 0, 255]]), png(&[0, 60, 120, 180].map(|level| [level, level, level, 255])));
    let files = [("sub/a b.mtl", &library[..]), ("sub/red one.png", &red), ("ramp.png", &ramp)];
    read("obj", PAINTED, &files).unwrap()
}

#[test]
fn a_face_of_two_corners_is_a_line() {
    let model = obj(format!("{CORNERS}f 1 2 3\nf 1 2\n"));
    assert_eq!((model.triangle_count(), super::drawn(&model).shapes.rods.len()), (1, 1));
    let cut_off = read("obj", format!("{CORNERS}f 1 2 3\nf 1 2"), &[]);
    assert_fails(cut_off, "line 5: a face needs at least 3 corners; the file seems to be cut off");
}

#[test]
fn negative_indices_count_from_the_vertices_so_far() {
    let model =
        obj(format!("{CORNERS}f -3 -2 -1\nv 0 0 0\nv 2 0 0\nv 0 2 0\nf -3 -2 -1\nf 1 7 3\nv 6 0 0\nv 99 99 99\n"));
    assert_eq!(areas(&model), [0.5, 2.0, 3.0]);
    assert_bounds(&model, [0.0; 3], [6.0, 2.0, 0.0]);
}

#[test]
fn a_concave_face_is_covered_exactly_from_any_corner_and_either_side() {
    let outline = "v 0 0 0\nv 3 0 0\nv 3 3 0\nv 2 3 0\nv 2 1 0\nv 1 1 0\nv 1 3 0\nv 0 3 0\n";
    for (first, step, sign) in (0..8).flat_map(|first| [(first, 1, 1.0), (first, 7, -1.0)]) {
        let face: String = (0..8).map(|corner| format!(" {}", (first + corner * step) % 8 + 1)).collect();
        let areas = areas(&obj(format!("{outline}f{face}")));
        assert!(areas.iter().all(|area| area * sign >= 0.0), "{areas:?}");
        assert_eq!(areas.iter().sum::<f64>(), 7.0 * sign);
    }
}

#[test]
fn a_far_model_keeps_its_detail() {
    let model = obj("v 5e8 0 0\nv 500000000.001 0 0\nv 5e8 0.001 0\nf 1 2 3");
    assert_bounds(&model, [5e8, 0.0, 0.0], [5e8 + 0.001, 0.001, 0.0]);
}

#[test]
fn made_normals_are_smooth_up_to_a_crease() {
    let rim = |corner: u32| Vec2::from_angle(corner as f32 * std::f32::consts::TAU / 12.0);
    let mut text: String = (0..24).map(|at| format!("v {} {} {}\n", rim(at).x, rim(at).y, at / 12 * 5)).collect();
    text.extend((1..=12).map(|at| format!("f {at} {} {} {}\n", at % 12 + 1, at % 12 + 13, at + 12)));
    text += "f 13 14 15 16 17 18 19 20 21 22 23 24";
    let mesh = obj(text).meshes()[0].clone();
    for (index, triangle) in mesh.triangles().iter().enumerate() {
        for vertex in triangle.map(|vertex| vertex as usize) {
            let expected = if index < 24 { mesh.positions()[vertex].with_z(0.0) } else { Vec3::Z };
            assert!(mesh.normals()[vertex].abs_diff_eq(expected, 1e-4), "{index}: {}", mesh.normals()[vertex]);
        }
    }
    assert_eq!(mesh.positions().len(), 36);
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let clean = obj(format!("{CORNERS}f 1 2 3\n"));
    assert_eq!(obj("\u{feff}V\t0 0 0\r\n\r\n v +1. 0 .0 1\rv 0 1E0 0 # top\nf 1/1 \\\n 2/2 3/3 # face"), clean);
    assert_eq!(obj([b"# caf\xe9 \\\n", CORNERS.as_bytes(), b"o \xff\nf 1// 2// 3//"].concat()), clean);
}

#[test]
fn a_fault_is_named_with_its_line() {
    let fails = |last: &str, words| assert_fails(read("obj", format!("{CORNERS}{last}"), &[]), words);
    fails("f 1 2 4", "line 4: there is no vertex 4");
    fails("f 0 1 2", "line 4: there is no vertex 0");
    fails("f -4 1 2", "line 4: there is no vertex -4");
    fails("f 1", "line 4: a face needs at least 3 corners");
    fails("\nv 1,5 0 0", "line 5: \"1,5\" is not a number; write decimals with a point");
    fails("v nan 0 0", "line 4: a vertex lies at [NaN");
    assert_fails(read("obj", "# nothing", &[]), "no triangles");
}

#[test]
fn lines_points_and_colours_are_kept() {
    let marks = super::drawn(&obj(format!("{CORNERS}l 1 2 3\np 1 2"))).shapes;
    assert_eq!((marks.rods.len(), marks.spheres.len()), (2, 2));
    for full in ["1", "255"] {
        let model = obj(format!("v 0 0 0 {full} 0 0\nv 1 0 0 0 {full} 0\nv 0 1 0\nf 1 2 3"));
        assert_eq!(model.meshes()[0].colors(), [Vec3::X, Vec3::Y, Vec3::ONE].map(|color| color.extend(1.0)));
        assert_eq!(model.materials()[0].base_color(), Vec4::ONE);
    }
}

#[test]
fn mtl_values_become_metallic_roughness() {
    let material = |statements: &str| with_material(statements).materials()[0].clone();
    let plastic = material("Kd 0.5\nKs 1 1 1\nNs 30\nd 0.25\nKe 2 2 2");
    assert_eq!((plastic.base_color(), plastic.base.roughness), (Vec4::new(0.5, 0.5, 0.5, 0.25), 0.5));
    assert_eq!((plastic.alpha_mode, plastic.base.emission.r, plastic.base.metallic), (AlphaMode::Blend, 2.0, 0.0));
    assert_eq!(shown_colors(&with_material("Kd 200 60 30")), [[200, 60, 30]; 2]);
    assert_eq!(material("Ks 0 0 0\nNs 900").base.roughness, 1.0);
    assert_eq!(material("Kd 0 0 0\nKs 0.9 0.9 0.9\nillum 5").base.metallic, 1.0);
    let glass = material("illum 7\nNi 2");
    assert_eq!((glass.base.transparency, glass.base.ior, glass.volume.is_some()), (1.0, 2.0, true));
}

#[test]
fn maps_are_found_placed_and_merged() {
    let model =
        with_material("Kd 0 0 0\nmap_Kd -s 2 4 1 -o 0.5 -clamp on red one.png\nmap_d C:\\art\\ramp.png\nbump ramp.png");
    let material = &model.materials()[0];
    let texture = material.textures.base_color.unwrap();
    assert_eq!(
        (material.base_color(), material.alpha_mode, texture.wrap[0]),
        (Vec4::ONE, AlphaMode::Blend, Wrap::Clamp)
    );
    assert_eq!(texture.image_from_uv.transform_point2(model.meshes()[0].uvs()[0][1]), Vec2::new(2.5, 0.0));
    assert_eq!(model.images()[texture.image as usize].texels(), [0, 60, 120, 180].map(|alpha| [255, 0, 0, alpha]));
    assert_eq!(model.images()[material.textures.normal.unwrap().image as usize].texels()[1], [127, 128, 255, 255]);
    assert_eq!((model.images().len(), model.warnings().len()), (2, 0));
}

#[test]
fn what_is_missing_is_named_and_the_rest_is_drawn() {
    let model = with_material("Ns high\nKd 1 0 0\nmap_Kd gone.png");
    assert_eq!(model.materials()[0].base_color(), Vec4::new(1.0, 0.0, 0.0, 1.0));
    assert!(model.warnings()[0].contains("\"high\" is not a number"), "{:?}", model.warnings());
    assert_eq!(model.warnings()[1], "a texture is left out: \"sub/gone.png\" does not exist");
    assert_eq!(obj(PAINTED).warnings(), ["materials may be missing or incomplete: \"sub/a b.mtl\" does not exist"]);
}

#[test]
fn polypaint_colours_the_vertices_in_order() {
    let painted =
        format!("{CORNERS}#MRGB ffd0202000010203\n# End of MRGB block\n#MRGB FF0000FF\nf 1 2 3\nf 2 3 1\nf 3 1 2");
    assert_eq!(shown_colors(&obj(&painted)), [[208, 32, 32], [1, 2, 3], [0, 0, 255]]);
    assert_says(&obj(painted.replace("FF0000FF", "")), "#MRGB colours are left out, since there are 2 for 3 vertices");
}

#[test]
fn numbers_that_c_libraries_spell_their_own_way_are_no_fault() {
    let with = |number: &str| obj(format!("{CORNERS}vt {number} {number}\nvn {number} 0 0\nf 1/1/1 2/1/1 3/1/1"));
    for number in ["-1.#IND00", "1.#QNAN0", "1.#INF00", "-nan(ind)"] {
        assert_eq!(with(number), with("nan"));
    }
}

#[test]
fn smoothing_groups_decide_which_faces_share_normals() {
    let roof = "v -1 -1 0\nv 0 -1 0.3\nv 0 1 0.3\nv -1 1 0\nv 1 -1 0\nv 1 1 0\n";
    let ridge_is_smooth = |[first, second]: [&str; 2]| {
        let mesh = obj(format!("{roof}{first}\nf 2 3 4 1\n{second}\nf 2 5 6 3")).meshes()[0].clone();
        let normals = [0, 2].map(|triangle| mesh.normals().get(mesh.triangles()[triangle][0] as usize).copied());
        let slopes = [-0.3, 0.3].map(|x| Vec3::new(x, 0.0, 1.0).normalize());
        if normals.iter().zip(slopes).all(|(normal, flat)| normal.is_none_or(|it| it.abs_diff_eq(flat, 1e-5))) {
            return false;
        }
        assert!(normals.iter().all(|normal| normal.unwrap().abs_diff_eq(Vec3::Z, 1e-5)), "{normals:?}");
        true
    };
    for groups in [["", ""], ["s 1", ""], ["s off\ns on", "s 1"], ["s 2", "s 0\ns 2"]] {
        assert!(ridge_is_smooth(groups), "{groups:?}");
    }
    for groups in [["s off", ""], ["S OFF", "s 0"], ["s 1", "s 2"], ["s 1", "s off"], ["", "s off"]] {
        assert!(!ridge_is_smooth(groups), "{groups:?}");
    }
}

#[test]
fn the_first_library_that_defines_a_name_holds() {
    let (red, green) = ([255, 0, 0], [0, 255, 0]);
    let files: [(&str, &[u8]); 3] =
        [("a.mtl", b"newmtl m\nKd 1 0 0"), ("b c.MTL", b"newmtl m\nKd 0 1 0"), ("d.mtl", b"newmtl other")];
    for (statements, expected) in [
        ("mtllib a.mtl b c.MTL", vec![red]),
        ("mtllib \"b c.MTL\" \"a.mtl\" # two", vec![green]),
        ("mtllib d.mtl\nmtllib a.mtl\nmtllib b c.MTL", vec![red]),
        ("mtllib a.mtl\nusemtl m\nf 1 2 3\nmtllib b c.MTL", vec![red, green]),
        ("mtllib a.mtl\nusemtl m\nf 1 2 3\nmtllib d.mtl", vec![red, red]),
    ] {
        let model = read("obj", format!("{CORNERS}{statements}\nusemtl m\nf 1 2 3"), &files).unwrap();
        assert_eq!((shown_colors(&model), model.warnings().len()), (expected, 0), "{statements}");
    }
}

#[test]
fn a_dissolve_of_zero_hides_a_part_but_never_the_whole() {
    let model = with_material("Kd 1 0 0\nd 0.0\nnewmtl unused\nd 1");
    assert_eq!(
        (model.materials()[0].base_color(), model.materials()[0].alpha_mode),
        (Vec4::X + Vec4::W, AlphaMode::Opaque)
    );
    assert_says(&model, "every material has `d 0`");

    let text = format!("mtllib a.mtl\n{CORNERS}usemtl a\nf 1 2 3\nusemtl b\nf 1 2 3");
    let model = read("obj", text, &[("a.mtl", b"newmtl a\nd -halo 0\nnewmtl b\nd 1")]).unwrap();
    assert_eq!(Vec::from_iter(model.materials().iter().map(|material| material.base_color().w)), [0.0, 1.0]);
    assert_says(&model, "the material \"a\" has `d 0`");
}

#[test]
fn a_tiff_is_read_and_an_unreadable_map_leaves_nothing_black_or_glowing() {
    let tiff = encode(&[[20, 160, 40, 255]], image::ImageFormat::Tiff);
    let with = |image: &[u8]| {
        let library = b"newmtl paint\nKd 0 0 0\nKs 0.5\nillum 3\nKe 1 1 1\nmap_Kd a.tif\nmap_Ke a.tif";
        read("obj", PAINTED, &[("sub/a b.mtl", library), ("sub/a.tif", image)]).unwrap()
    };
    let model = with(&tiff);
    assert_eq!(model.images()[0].texels(), [[20, 160, 40, 255]]);
    assert_eq!((model.materials()[0].base_color(), model.materials()[0].base.metallic), (Vec4::ONE, 0.0));
    let model = with(&tiff[..6]);
    assert_says(&model, "\"sub/a.tif\" cannot be decoded");
    assert_eq!(model.materials()[0].base_color(), MeshMaterial::default().base_color());
    assert_eq!(model.materials()[0].base.emission, raylume::Color::BLACK);
}
