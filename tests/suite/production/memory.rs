//! A job that does not fit in memory ends with status 1 and its statistics, and never aborts.

use crate::cli::{Desk, assert_one_error};

/// Runs a render under a cap, in MiB, and tells whether it fitted.
#[track_caller]
fn fits(desk: &Desk, cap: &str, mebibytes: u32, options: &str) -> bool {
    let render = format!("raylume render {options} --backend cpu --threads 2 --stats stats.json");
    let output = desk.shell(&format!("rm -f stats.json; ulimit {cap} {}; {render}", mebibytes << 10)).output().unwrap();
    if !output.status.success() {
        assert_one_error(&output, &["not enough memory"]);
        assert_eq!(desk.stats()["error"]["kind"], "machine", "{options} in {mebibytes} MiB");
    }
    output.status.success()
}

#[test]
fn a_picture_that_must_be_held_is_refused_before_it_is_traced() {
    let desk = Desk::new();
    for options in ["-o out.jpg", "--layers --set spheres.0.material.kind=shadow -o out.exr"] {
        assert!(!fits(&desk, "-d", 256, &format!("--preset single --size 32768x32768 {options}")));
        assert!(desk.stats()["error"]["message"].to_string().contains("for the picture"));
    }
}

#[test]
fn at_every_cap_a_large_crystal_either_renders_or_is_refused() {
    let desk = Desk::new();
    desk.put("cell.xyz", "1\nLattice=\"1.5 0 0 0 1.5 0 0 0 1.5\"\nC 0 0 0\n");
    let crystal = "cell.xyz --set models.0.replicate=50,50,50 --set models.0.style=ball-and-stick --size 8x8 -o a.png";
    let outcomes = [32, 48, 64, 96, 128, 1024].map(|mebibytes| fits(&desk, "-d", mebibytes, crystal));
    assert!(!outcomes[0] && outcomes[5], "{outcomes:?}");
}

#[test]
fn empty_arenas_do_not_count_against_a_cap_and_threads_that_cannot_start_are_reported() {
    let desk = Desk::new();
    desk.put("cell.xyz", "1\nLattice=\"3 0 0 0 3 0 0 0 3\"\nAr 0 0 0\n");
    let render = "raylume render cell.xyz --size 8x8 -o a.png --backend cpu --stats stats.json";
    desk.script(&format!("ulimit -v 400000; {render} --set models.0.replicate=90,90,90 --threads 16"));
    let output = desk.shell(&format!("ulimit -v 400000; {render} --threads 1000")).output().unwrap();
    assert_one_error(&output, &[]);
    assert_eq!(desk.stats()["error"]["kind"], "machine");
}

#[test]
fn an_allocation_that_no_check_foresaw_ends_the_same_way() {
    let desk = Desk::new();
    // A string in triple quotes has the file parsed whole.
    desk.put("long.toml", &"[[spheres]]\nradius = 1\nname = '''a'''\n".repeat(100_000));
    assert!(!fits(&desk, "-d", 40, "long.toml -o a.png"));
    assert!(desk.stats()["error"]["message"].to_string().contains("the system refused"));
    let output = desk.shell("ulimit -d 40960; raylume info long.toml --threads 2").output().unwrap();
    assert_one_error(&output, &["not enough memory"]);
}

#[test]
fn a_large_texture_or_sky_map_is_refused_before_it_is_decoded() {
    let desk = Desk::new();
    let mut image = Vec::new();
    let mut encoder = png::Encoder::new(&mut image, 16_384, 16_384);
    encoder.set_depth(png::BitDepth::One);
    // The texels are never reached, so they need not be sound.
    encoder.write_header().unwrap().write_chunk(png::chunk::IDAT, &[0; 40_000]).unwrap();
    let mut gltf = crate::mesh::builder::Gltf::triangle();
    let index = gltf.texture(&image);
    gltf.material(serde_json::json!({ "emissiveTexture": { "index": index } }));
    std::fs::write(desk.path("model.glb"), gltf.to_glb()).unwrap();
    desk.put("sky.hdr", &format!("#?RADIANCE\n\n-Y 8192 +X 16384\n{:40000}", ""));
    for (options, what) in [("model.glb", "for the textures"), ("ball.toml --set sky.map=sky.hdr", "for the sky map")] {
        assert!(!fits(&desk, "-v", 1024, &format!("{options} -o a.png")));
        assert!(desk.stats()["error"]["message"].to_string().contains(what), "{}", desk.stats());
    }
}
