//! Saving an edited scene into the text that it came from.

use std::fs;

use raylume::scene::{Model, Preset, Sky};
use raylume::{Color, Light, Material, Scene, Shape};

use crate::random_scene::Dice;

const TEXT: &str = r##"# My scene.
version = 1

[camera]
position = [0.0, 1.50, +6]   # the eye
fov = 4_5

[sky]
color = '#FFFFFF'

# The key light.
[[lights]]
intensity = 1.0 # bright enough

[materials.paint]
preset = "metal"

# ---- Things ----

# First.
[[spheres]]
radius = 1.0

# Second.
[[boxes]]
size = [1, 1, 1]
[boxes.material]
color = "red"

# Third.
[[spheres]]
radius = 3.0
material = { preset = "glass" }

# The end.
"##;

fn saved(text: &str, edit: impl FnOnce(&mut Scene)) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scene.toml");
    let mut scene = Scene::from_toml(text).unwrap();
    edit(&mut scene);
    let written = scene.save(&path, Some(text)).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), written);
    // Models are named relative to the folder.
    let mut read = Scene::load(&path).unwrap_or_else(|error| panic!("{error}\n{written}"));
    read.models.iter_mut().zip(&scene.models).for_each(|(read, model)| read.source.clone_from(&model.source));
    assert_eq!(read, scene, "{written}");
    written
}

#[track_caller]
fn assert_change(edit: impl FnOnce(&mut Scene), from: &str, to: &str) {
    assert!(TEXT.contains(from));
    let written = saved(TEXT, edit);
    assert!(written == TEXT.replacen(from, to, 1), "{written}");
}

#[test]
fn no_edit_changes_no_byte() {
    for text in [TEXT, &TEXT.replace('\n', "\r\n")].into_iter().chain(Preset::ALL.iter().map(|preset| preset.text)) {
        assert_eq!(saved(text, |_| {}), text);
    }
}

#[test]
fn a_changed_value_keeps_its_comment_and_its_neighbours() {
    assert_change(|scene| scene.camera.fov = 30.0, "4_5", "30");
    assert_change(|scene| scene.lights.get_mut(0).unwrap().set_intensity(0.3).unwrap(), "1.0 #", "0.3 #");
    assert_change(|scene| scene.sky = Sky::uniform(Color::WARM), "'#FFFFFF'", "\"warm\"");
    assert_change(|scene| scene.sky.top = Color::RED, "color = '#FFFFFF'", "top = \"red\"\nbottom = \"white\"");
    assert_change(|scene| scene.render.seed = 2, "[sky]", "[render]\nseed = 2\n\n[sky]");
    let tint = |scene: &mut Scene| scene.objects[2].material = Some(Material::glass(Color::BLUE).into());
    assert_change(tint, "\"glass\" }", "\"glass\", color = \"blue\" }");
    assert_change(|scene| _ = scene.materials.insert("paint".into(), Material::gold()), "metal", "gold");
    let dull = |scene: &mut Scene| scene.materials.get_mut("paint").unwrap().shininess = 9.0;
    assert_change(dull, "\"metal\"\n", "\"metal\"\nshininess = 9\n");
}

#[test]
fn a_deleted_object_takes_only_its_own_comment() {
    assert_change(|scene| drop(scene.objects.remove(0)), "# First.\n[[spheres]]\nradius = 1.0\n\n", "");
    let second = "# Second.\n[[boxes]]\nsize = [1, 1, 1]\n[boxes.material]\ncolor = \"red\"\n\n";
    assert_change(|scene| drop(scene.objects.remove(1)), second, "");
    let delete_and_edit = |scene: &mut Scene| {
        scene.objects.remove(0);
        scene.objects[1].shape = Shape::sphere([0.0; 3], 4.0);
    };
    let written = saved(TEXT, delete_and_edit);
    assert!(written.contains("# Third.\n[[spheres]]\nradius = 4\n") && !written.contains("First"), "{written}");
}

#[test]
fn a_new_entry_follows_its_predecessor() {
    let light = "[[lights]]\ntype = \"ambient\"\n\n[materials";
    assert_change(|scene| drop(scene.lights.add(Light::ambient(Color::WHITE, 1.0).unwrap())), "[materials", light);
    let material = "[materials.shiny]\npreset = \"chrome\"\n\n# ----";
    assert_change(|scene| _ = scene.materials.insert("shiny".into(), Material::chrome()), "# ----", material);
    let duplicate = |scene: &mut Scene| scene.objects.insert(2, scene.objects[0].clone());
    assert_change(duplicate, "# Third.", "[[spheres]]\ncenter = [0, 0, 0]\nradius = 1\n\n# Third.");
}

#[test]
fn comments_survive_any_edits() {
    let in_brackets = "# My scene.\nversion = 1\ncamera.fov = 30\nlights = [{}]\nsky = { color = 'red' }\n\
        spheres = [\n  { radius = 1 },\n  { radius = 2 },\n]\n[materials]\nfloor = { ior = 2 }\n# The end.\n";
    for seed in 0..150 {
        let mut dice = Dice::new(seed);
        let mut text = [TEXT, in_brackets][seed as usize % 2].to_owned();
        for _ in 0..4 {
            let before = text.clone();
            text = saved(&text, |scene| (0..4).for_each(|_| dice.edit(scene)));
            assert!(text.starts_with("# My scene.") && text.ends_with("# The end.\n"), "seed {seed}: {before}\n{text}");
        }
    }
}

#[test]
fn paths_are_spelt_from_the_new_place() {
    let folder = tempfile::tempdir().unwrap();
    let [data, old, new] = ["data", "data/scene.toml", "scenes/copy.toml"].map(|name| folder.path().join(name));
    fs::create_dir(&data).unwrap();
    fs::create_dir(new.parent().unwrap()).unwrap();
    let text = "[[models]]\nfile = './a.xyz' # mine\n";
    fs::write(&old, text).unwrap();
    let mut scene = Scene::load(&old).unwrap();
    assert_eq!(scene.save(&old, Some(text)).unwrap(), text);
    assert_eq!(scene.save(&new, Some(text)).unwrap(), "[[models]]\nfile = \"../data/a.xyz\" # mine\n");
    scene.models = vec![Model::new(data.join("b.xyz"))];
    assert!(scene.save(&new, None).unwrap().contains("file = \"../data/b.xyz\""));
}

#[test]
fn an_invalid_scene_is_not_saved_over_a_good_one() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scene.toml");
    fs::write(&path, TEXT).unwrap();
    let mut scene = Scene::default();
    scene.add(Shape::sphere([0.0; 3], f64::NAN), "glass");
    assert!(scene.save(&path, Some(TEXT)).is_err());
    assert_eq!(fs::read_to_string(&path).unwrap(), TEXT);
}
