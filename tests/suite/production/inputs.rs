//! Data gives the same picture however it arrives: compressed, through a pipe, in UTF-16 or with no name.

use std::fs;

use super::explosion;
use crate::cli::{Desk, assert_one_error};

const RENDER: &str = "raylume render --backend cpu --size 24x18 --samples 1 --no-metadata";
const COMPRESSORS: [(&str, &str); 4] = [("gzip", "gz"), ("bzip2", "bz2"), ("xz", "xz"), ("zstd", "zst")];

/// A small file of each text format.
const SAMPLES: [(&str, &str); 9] = [
    ("a.xyz", "2\n\nO 0 0 0\nH 1 0 0\n"),
    (
        "a.dump",
        "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS pp pp pp\n0 9\n0 9\n0 9\n\
         ITEM: ATOMS id type x y z\n1 1 1 1 1\n2 2 2 1 1\n",
    ),
    ("a.pdb", "HETATM    1  O   HOH A   1       0.000   0.000   0.000  1.00  0.00           O\nEND\n"),
    (
        "a.cif",
        "data_a\nloop_\n_atom_site.id\n_atom_site.type_symbol\n_atom_site.Cartn_x\n_atom_site.Cartn_y\n\
         _atom_site.Cartn_z\n1 O 0 0 0\n2 H 1 0 0\n",
    ),
    ("a.gro", "water\n1\n    1SOL     OW    1   0.100   0.100   0.100\n   1.0   1.0   1.0\n"),
    ("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"),
    (
        "a.stl",
        "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid\n",
    ),
    (
        "a.ply",
        "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n\
         element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n",
    ),
    (
        "a.gltf",
        r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
            "bufferViews": [{"buffer": 0, "byteLength": 36}],
            "buffers": [{"byteLength": 36, "uri": "data:;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}]}"#,
    ),
];

/// Each of `ways` is a script that renders the file `$f`, with `$render`.
#[track_caller]
fn assert_same_pictures(desk: &Desk, name: &str, ways: &[&str]) {
    let picture = |way: &str| {
        desk.script(&format!("rm -f out.png; f={name}; render='{RENDER} -o out.png'; {way}"));
        desk.read("out.png")
    };
    let plain = picture("$render $f");
    ways.iter().for_each(|way| assert!(picture(way) == plain, "{name}: {way}"));
}

fn put_utf16(desk: &Desk, name: &str, text: &str, bytes: fn(u16) -> [u8; 2]) {
    let as_windows_saves = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    fs::write(desk.path(name), Vec::from_iter(as_windows_saves.encode_utf16().flat_map(bytes))).unwrap();
}

#[test]
fn every_format_may_be_compressed_piped_or_nameless() {
    let desk = Desk::new();
    let compressed = COMPRESSORS.map(|(tool, suffix)| format!("{tool} < $f > $f.{suffix}; $render $f.{suffix}"));
    let mut ways = vec!["cp $f blob; $render blob", "cat $f | $render -", "$render <(xz < $f)", "$render - < $f"];
    ways.push("(gzip < $f; head -c 999 /dev/zero) | $render -");
    ways.extend(compressed.iter().map(String::as_str));
    for (name, text) in SAMPLES {
        desk.put(name, text);
        assert_same_pictures(&desk, name, &ways);
    }
    let corners = [0.0f32, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    let binary = [&[0; 80][..], &1u32.to_le_bytes(), bytemuck::cast_slice(&corners), &[0; 2]].concat();
    fs::write(desk.path("binary.stl"), binary).unwrap();
    assert_same_pictures(&desk, "binary.stl", &ways);
}

#[test]
fn every_text_format_may_be_utf16() {
    let desk = Desk::new();
    for (name, text) in SAMPLES.into_iter().chain([("a.toml", "[[spheres]] # é\nradius = 1\n")]) {
        desk.put(name, text);
        put_utf16(&desk, &format!("little-{name}"), text, u16::to_le_bytes);
        put_utf16(&desk, &format!("big-{name}"), text, u16::to_be_bytes);
        let piped = (name != "a.toml").then_some("gzip < little-$f | $render -");
        let ways = Vec::from_iter(["$render little-$f", "$render big-$f"].into_iter().chain(piped));
        assert_same_pictures(&desk, name, &ways);
    }
}

#[test]
fn a_film_comes_whole_from_joined_members_in_a_pipe() {
    let desk = Desk::new();
    desk.put("half.xyz", &explosion(2, 2));
    desk.script(&format!("cat half.xyz half.xyz > run.xyz; {RENDER} run.xyz --frames all -o plain#.png"));
    for (tool, _) in COMPRESSORS {
        desk.script(&format!("({tool} < half.xyz; {tool} < half.xyz) | {RENDER} - --frames all -o {tool}#.png"));
        (0..4).for_each(|at| assert!(desk.read(&format!("{tool}{at}.png")) == desk.read(&format!("plain{at}.png"))));
    }
}

#[test]
fn a_trajectory_that_is_still_being_compressed_keeps_its_whole_frames() {
    let desk = Desk::new();
    desk.put("run.xyz", &explosion(10, 40));
    for tool in ["gzip", "zstd"] {
        desk.script(&format!("{tool} < run.xyz | head -c -20 > cut.xyz; ! {tool} -d < cut.xyz > recovered.xyz"));
        let frames = |name| desk.json(&format!("info {name} --json"))["frames"].as_u64().unwrap();
        assert!(frames("cut.xyz") >= frames("recovered.xyz").max(30), "{tool}");
    }
}

#[test]
fn a_cut_off_mesh_and_a_bomb_are_refused() {
    let desk = Desk::new();
    desk.put("a.obj", SAMPLES[5].1);
    for (tool, suffix) in COMPRESSORS {
        desk.script(&format!("{tool} < a.obj | head -c -6 > cut.obj.{suffix}"));
        assert_one_error(&desk.attempt(&format!("info cut.obj.{suffix}")), &["cut.obj", "cut short"]);
        desk.script(&format!("head -c 1M /dev/zero | {tool} > member; cat $(yes member | head -200) > bomb.stl"));
        assert_one_error(&desk.attempt("info bomb.stl"), &["bomb.stl", "200 times its size"]);
    }
}

#[test]
fn format_names_what_neither_name_nor_contents_tell() {
    let desk = Desk::new();
    desk.put("blob", &format!("{}{}", "# a long preamble\n".repeat(5000), SAMPLES[5].1));
    assert_one_error(&desk.attempt("info blob"), &["neither its name nor its contents", "obj"]);
    assert_eq!(desk.json("info blob --format OBJ --json")["triangles"], 1);
    desk.put("scene.toml", "[[models]]\nfile = 'blob'\nformat = 'obj'");
    assert_eq!(desk.json("info scene.toml --json")["triangles"], 1);
}

#[test]
fn a_well_known_format_that_cannot_be_read_is_named() {
    let desk = Desk::new();
    for (name, contents, named) in [
        ("part.STEP.gz", "anything", "a STEP model"),
        ("chair.fbx", "anything", "an FBX model"),
        ("blob", "Kaydara FBX Binary  ", "an FBX model"),
        ("model.glb", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("md.tpr", "anything", "a GROMACS run input"),
        ("OUTCAR_relaxed", "anything", "a VASP log"),
        ("entry.pdb", "<!DOCTYPE html><html>", "a web page"),
    ] {
        desk.put(name, contents);
        assert_one_error(&desk.attempt(&format!("info {name}")), &[name, named]);
    }
}
