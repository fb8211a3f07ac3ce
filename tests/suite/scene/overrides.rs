//! `--set KEY=VALUE`.

use std::fs;

use raylume::scene::{Override, Source};
use raylume::{Error, Scene};

const SCENE: &str = r#"
[camera]
position = [0, 1, 6]
[sky]
top = "blue"
[[lights]]
radius = 1
color = "warm"
[materials.paint]
color = "red"
[[spheres]]
center = [1, 2, 3]
radius = 1
material = "paint"
[[planes]]
material = "glass"
"#;

fn open(text: &str, settings: &[&str]) -> Result<Scene, Error> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scene.toml");
    fs::write(&path, text).unwrap();
    let overrides = settings.iter().map(|text| text.parse()).collect::<Result<Vec<Override>, _>>()?;
    Ok(Source::File(path).open(&overrides)?.scene)
}

#[test]
fn an_override_does_what_editing_the_file_would() {
    let cases: &[(&[&str], &str, &str)] = &[
        (&["lights.0.intensity=2"], "color = \"warm\"", "color = \"warm\"\nintensity = 2"),
        (&["lights.0.color=#ff8000"], "\"warm\"", "\"#ff8000\""),
        (&["lights.0.color=red", "lights.0.color = cool"], "\"warm\"", "\"cool\""),
        (&["lights.0.type=directional"], "[[lights]]\nradius = 1", "[[lights]]\ntype = \"directional\""),
        (&["lights.1.type=ambient"], "[materials", "[[lights]]\ntype = \"ambient\"\n[materials"),
        (&["render.samples=3"], "[sky]", "[render]\nsamples = 3\n[sky]"),
        (&["sky.color=white"], "top = \"blue\"", "color = \"white\""),
        (&["sky.color=white", "sky.top=red"], "top = \"blue\"", "top = \"red\"\nbottom = \"white\""),
        (&["camera.direction=0,-1,-.5"], "position = [0, 1, 6]", "direction = [0, -1, -0.5]"),
        (&["spheres.0.center.1=.5"], "[1, 2, 3]", "[1, 0.5, 3]"),
        (&["spheres.0.name=007"], "[[spheres]]", "[[spheres]]\nname = \"007\""),
        (&["spheres.0={radius=2}"], "center = [1, 2, 3]\nradius = 1\nmaterial = \"paint\"", "radius = 2"),
        (&["spheres.0.material.ior=2"], "material = \"paint\"", "material = { color = \"red\", ior = 2 }"),
        (&["planes.0.material.ior=2"], "\"glass\"", "{ preset = \"glass\", ior = 2 }"),
        (&["materials.paint.tint=1"], "color = \"red\"", "color = \"red\"\ntint = 1"),
        (&["materials.glass.ior=2"], "[[spheres]]", "[materials.glass]\npreset = \"glass\"\nior = 2\n[[spheres]]"),
        (&["boxes.0.size=[1,2,3]"], "\"glass\"", "\"glass\"\n[[boxes]]\nsize = [1, 2, 3]"),
    ];
    for (settings, from, to) in cases {
        assert!(SCENE.contains(from));
        let scene = open(SCENE, settings).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(scene, Scene::from_toml(&SCENE.replace(from, to)).unwrap(), "{settings:?}");
    }
}

#[test]
fn text_may_start_with_a_placeholder() {
    for text in ["{timestep}", "{time} ps, T = {temperature}"] {
        let quoted = open(SCENE, &[&format!("spheres.0.name='{text}'")]).unwrap();
        assert_eq!(open(SCENE, &[&format!("spheres.0.name={text}")]).unwrap(), quoted);
    }
}

#[test]
fn an_error_names_the_option_and_no_line() {
    let cases = [
        ("render.sampels=3", "did you mean `samples`?"),
        ("rendr.samples=3", "did you mean `render`?"),
        ("render.samples=-3", "a whole number, 0 or more, not -3"),
        ("spheres.0.radius=big", "must be a number"),
        ("spheres.0.radius=nan", "must be a finite number"),
        ("spheres.0.radius.x=1", "has no parts"),
        ("lights.2.intensity=1", "`lights.1` adds one"),
        ("lights.intensity=1", "as in `lights.0.intensity`"),
        ("materials.pant.ior=2", "no material \"pant\""),
        ("camera.target=[0,1,6]", "the same point"),
        ("camera.target=[0,1", "not valid TOML"),
        ("spheres.0.material={color=red}", "not valid TOML"),
        ("samples", "KEY=VALUE"),
    ];
    for (setting, cure) in cases {
        let error = open(SCENE, &["sky.light=1", setting, "render.seed=1"]).unwrap_err().to_string();
        assert!(error.starts_with(&format!("{setting}: ")) && error.contains(cure), "{error}");
    }
}

#[test]
fn a_fault_in_the_file_stays_the_files_unless_an_override_mends_it() {
    let broken = "[render]\nsamples = 0";
    assert!(open(broken, &["render.seed=1"]).unwrap_err().to_string().contains("scene.toml:2:1"));
    assert_eq!(open(broken, &["render.samples=2"]).unwrap().render.samples, 2);
}
