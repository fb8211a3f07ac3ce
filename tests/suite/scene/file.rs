//! Reading and writing scene files.

use std::fs;

use raylume::glam::DVec3;
use raylume::scene::{LightKind, Preset, Source, Tonemap, limits};
use raylume::{Color, Error, Light, Material, Scene, Shape};

use crate::random_scene::Dice;

fn read(text: &str) -> Scene {
    Scene::from_toml(text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

#[test]
fn an_empty_file_is_the_default_scene() {
    assert_eq!(read(""), Scene::default());
    assert_eq!(Scene::default().to_toml(), "version = 1\n");
    assert!(read("").lights.follow_camera());
    assert!(!read("lights = []").lights.follow_camera());
    assert_eq!(read("[[lights]]").lights.as_slice(), [Light::default()]);
}

#[test]
fn keys_reach_their_fields() {
    let scene = read(
        r##"
        camera = { position = [0, 1, 6.5], fov = 30 }
        render = { samples = 4.0, tonemap = "Neutral" }
        sky = { color = "#FFbc00", background = "warm" }
        lights = [{ type = "directional", angular_radius = 2, intensity = 3 }]
        materials.tinted = { preset = "glass", color = [0.5, 1, 1], ior = 1.7 }
        spheres = [{ center = [1, 2, 3], radius = 4, material = "tinted", name = "ball" }]
        "##,
    );
    assert_eq!((scene.camera.position, scene.camera.fov), (Some(DVec3::new(0.0, 1.0, 6.5)), 30.0));
    assert_eq!((scene.render.samples, scene.render.tonemap), (4, Tonemap::Neutral));
    assert_eq!((scene.sky.top, scene.sky.background), (scene.sky.bottom, Some(Color::WARM)));
    assert!((scene.sky.top.g - 0.5029).abs() < 1e-4);
    let light = scene.lights.as_slice()[0];
    assert_eq!(light.kind(), LightKind::Directional { direction: DVec3::NEG_Y, angular_radius: 2.0 });
    assert_eq!(scene.materials["tinted"], Material { ior: 1.7, ..Material::glass(Color::new(0.5, 1.0, 1.0)) });
    assert_eq!(scene.objects[0].shape, Shape::sphere([1.0, 2.0, 3.0], 4.0));
    assert_eq!(scene.objects[0].name.as_deref(), Some("ball"));
}

#[test]
fn objects_keep_the_order_of_the_file() {
    let scene = read("[[boxes]]\nsize=[1,1,1]\n[[spheres]]\nradius=1\n[[planes]]\n[[boxes]]\nsize=[2,2,2]");
    let tables: Vec<_> = scene.objects.iter().map(|object| object.shape.table()).collect();
    assert_eq!(tables, ["boxes", "spheres", "planes", "boxes"]);
}

#[test]
fn errors_give_the_place_and_the_cure() {
    let cases = [
        ("[[spheres]]\nradus = 1", (2, 1), "did you mean `radius`?"),
        ("[[sphere]]\nradius = 1", (1, 3), "did you mean `spheres`?"),
        ("[render]\nxyzzy = 1", (2, 1), "the keys here are width, height"),
        ("[[spheres]]\nradius = 1\n[[spheres]]\n  radius = -1", (4, 3), "`spheres.1.radius` must be greater than 0"),
        ("[[spheres]]\nradius = 1\ncenter = [0, nan, 0]", (3, 14), "must be a finite number, not NaN"),
        ("[[spheres]]\nradius = 1\ncenter = [0, 0]", (3, 1), "not a list of 2"),
        ("\n[[spheres]]\ncenter = [0, 0, 0]", (2, 1), "`spheres.0.radius` is missing"),
        ("[spheres]\nradius = 1", (1, 2), "double brackets"),
        ("[[camera]]", (1, 3), "single brackets"),
        ("[[spheres]]\nradius = \"1\"", (2, 1), "must be a number, not the text \"1\""),
        ("[[spheres]]\nradius = 1\nmaterial = \"glas\"", (3, 1), "did you mean \"glass\"?"),
        ("[[planes]]\nname = 'é'\nmaterial = { ior = 1, tint = 2 }", (3, 23), "must be from 0 to 1"),
        ("[[planes]]\npattern_scale = 2", (2, 1), "needs a pattern"),
        ("[materials.a]\npreset = \"crome\"", (2, 1), "did you mean \"chrome\"?"),
        ("[materials.a]\ncolor = \"#12345\"", (2, 1), "#rrggbb"),
        ("[sky]\ncolor = \"wram\"", (2, 1), "did you mean \"warm\"?"),
        ("[sky]\ntop = \"red\"\ncolor = \"red\"", (3, 1), "cannot go with `top`"),
        ("[[lights]]\ntype = \"directional\"\nrange = 3", (3, 1), "means nothing for directional lights"),
        ("[[lights]]\ntype = \"directional\"\nradius = 3", (3, 1), "use `angular_radius`"),
        ("[[lights]]\nouter_angle = 3", (2, 1), "set `type` to \"spot\""),
        ("[[lights]]\ntype = \"ambient\"\nposition = [0, 0, 0]", (3, 1), "means nothing for ambient lights"),
        ("[[lights]]\nattenuation = [0, 0, 0]", (2, 1), "cannot be all zero"),
        ("[render]\nwidth = 0", (2, 1), "must be from 1 to 32768"),
        ("[render]\nsamples = 1.5", (2, 1), "a whole number"),
        ("version = 2\n[future]", (1, 1), "install a newer one"),
        ("[camera]\nfov = 45 deg", (2, 7), "not valid TOML"),
        ("[camera]\nfov =\u{a0}45", (2, 6), "U+00A0"),
        ("[[models]]\nfile = \"C:\\data.xyz\"", (2, 12), "single quotes"),
        ("[camera]\r\nfov = 1\r\nfov = 2\r\n", (3, 1), "duplicate key"),
    ];
    for (text, place, cure) in cases {
        let Err(error @ Error::SceneFile { line, column, .. }) = Scene::from_toml(text) else {
            panic!("no error for {text}")
        };
        let shown = error.to_string();
        assert_eq!((line, column), place, "{shown}");
        assert!(shown.contains(cure) && shown.contains(text.lines().nth(place.0 - 1).unwrap()), "{shown}");
    }
}

#[test]
fn a_hint_is_offered_only_when_it_is_near() {
    let message = |text: &str| Scene::from_toml(text).unwrap_err().to_string();
    let far = [
        ("[[planes]]\nmaterial = 'silver'", "chrome"),
        ("[[models]]\nfile = 'a.pdb'\nstyle = 'wireframe'", "spheres"),
        ("[sky]\ncolor = 'dusk'", "#rrggbb"),
        ("[camera]\nzoom = 2", "fov"),
    ];
    for (text, listed) in far {
        assert!(!message(text).contains("did you mean") && message(text).contains(listed), "{}", message(text));
    }
    let near = [
        ("[camera]\npos = [0, 0, 1]", "`position`"),
        ("[sky]\ncolour = 'red'", "`color`"),
        ("[materials.a]\nbase_color = 'red'", "`color`"),
        ("[[planes]]\nmaterial = 'Golden'", "\"gold\""),
    ];
    for (text, meant) in near {
        assert!(message(text).contains(&format!("did you mean {meant}?")), "{}", message(text));
    }
}

#[test]
fn limits_are_refused() {
    let error = Scene::from_toml(&"[[lights]]\n".repeat(limits::LIGHTS + 1)).unwrap_err().to_string();
    assert!(error.contains("`lights` can hold at most 256"), "{error}");
    assert!(Scene::from_toml(&format!("a = {}", "[".repeat(100_000))).is_err());

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("huge.toml");
    fs::File::create(&path).unwrap().set_len((64 << 20) + 1).unwrap();
    assert!(Scene::load(&path).unwrap_err().to_string().contains("at most 64 MiB"));
}

#[test]
fn a_byte_order_mark_and_windows_line_ends_change_nothing() {
    let text = Preset::default().text;
    assert_eq!(read(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), read(text));
}

#[test]
fn paths_start_from_the_scene_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scene.toml");
    fs::write(&path, "[[models]]\nfile = \"data/atoms.xyz\"").unwrap();
    assert_eq!(Scene::load(&path).unwrap().models[0].source.path().unwrap(), folder.path().join("data/atoms.xyz"));
    let error = Source::File(path).open(&[]).unwrap_err().to_string();
    assert!(error.contains("scene.toml:2:1") && error.contains("does not exist"), "{error}");
}

#[test]
fn a_scene_written_and_read_is_the_same_scene() {
    for seed in 0..300 {
        let scene = Dice::new(seed).scene();
        assert_eq!(read(&scene.to_toml()), scene, "seed {seed}");
    }
}

#[test]
fn writing_leaves_defaults_out_and_keeps_numbers_short() {
    let text = "version = 1\n\n[sky]\ncolor = \"#102030\"\n\n[[spheres]]\ncenter = [0.1, 1e-7, 2]\nradius = 1\n\
        material = { preset = \"glass\", color = [0.3, 0.7, 1] }\n";
    assert_eq!(read(text).to_toml(), text);
}

#[test]
fn every_preset_opens() {
    for preset in Preset::ALL {
        let scene = Source::Preset(*preset).open(&[]).unwrap_or_else(|error| panic!("{error}")).scene;
        assert!(!scene.objects.is_empty() && (1..=4).contains(&scene.lights.count()), "{}", preset.name);
    }
}
