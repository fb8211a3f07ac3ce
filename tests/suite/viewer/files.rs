//! Saving, opening, reloading and exporting, and that no edit is lost on the way.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use egui::Key;
use raylume::{Color, Scene};

use super::{SCENE, User, rendered};

const OTHER: &str = "[render]\nsamples = 1\n[[spheres]]\nradius = 2\n";
const WATER: &str = "3\n\nO 0 0 0\nH 0.76 0.59 0\nH -0.76 0.59 0\n";

fn edited() -> User {
    let mut user = User::new();
    user.click("red");
    user
}

fn request_close(user: &mut User) -> bool {
    let may_close = user.studio.borrow_mut().as_mut().unwrap().request_close();
    user.harness.run_steps(4);
    may_close
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

fn drop_file(user: &mut User, name: &str) {
    let file = Arc::new(Dropped(user.path(name)));
    user.harness.input_mut().dropped_files.push(file);
    user.rest();
}

#[test]
fn a_save_keeps_the_comments_and_renders_as_the_viewer_shows() {
    let mut user = edited();
    assert_eq!(user.studio().title(), "*scene.toml - Raylume");
    user.ctrl(Key::S);
    assert_eq!(user.read("scene.toml").replace("color = \"red\"\n", ""), SCENE);
    assert_eq!(user.studio().title(), "scene.toml - Raylume");
    user.orbit();
    user.ctrl(Key::S);
    user.assert_shows(Scene::load(user.path("scene.toml")).unwrap());
    user.ctrl(Key::Z);
    assert!(user.is_edited() && user.light(0).color() == Color::WHITE);
}

#[test]
fn a_save_takes_a_number_that_is_still_being_typed() {
    let mut user = User::new();
    user.start_typing("Intensity", "25");
    user.ctrl(Key::S);
    assert!(user.read("scene.toml").contains("intensity = 0.25") && !user.is_edited());
}

#[test]
fn a_number_that_is_still_being_typed_survives_a_change_of_page_and_a_close() {
    let mut user = User::new();
    user.start_typing("Intensity", "25");
    user.click("Camera");
    assert_eq!(user.light(0).intensity(), 0.25);

    let mut user = User::new();
    user.start_typing("Intensity", "25");
    assert!(!request_close(&mut user) && user.sees("Save your edits to scene.toml?"));
    assert_eq!(user.light(0).intensity(), 0.25);
}

#[test]
fn a_size_and_samples_given_for_one_look_stay_out_of_the_file() {
    let mut user = User::with_options("scene.toml", SCENE, &["render.width=200", "render.samples=1", "render.seed=7"]);
    for color in ["red", "green"] {
        user.click(color);
        user.ctrl(Key::S);
        let saved = Scene::from_toml(&user.read("scene.toml")).unwrap().render;
        assert_eq!((saved.width, saved.samples, saved.seed), (400, 2, 7));
        assert!(user.scene().render.width == 200 && !user.is_edited());
    }
}

#[test]
fn closing_over_edits_asks_first() {
    let mut user = User::new();
    user.orbit();
    assert!(request_close(&mut user));
    user.click("red");
    assert!(!request_close(&mut user) && user.sees("Save your edits to scene.toml?"));
    user.click("Cancel");
    assert!(user.is_edited() && user.read("scene.toml") == SCENE);
    user.ctrl(Key::Q);
    assert!(!user.studio().has_quit());
    user.click("Save");
    assert!(user.read("scene.toml").contains("\"red\"") && user.studio().has_quit());
}

#[test]
fn opening_over_edits_asks_first() {
    let mut user = edited();
    user.write("other.toml", OTHER);
    user.ctrl(Key::O);
    user.clicks(&["other.toml", "Open"]);
    user.rest();
    user.key(Key::Escape);
    assert_eq!(user.light(0).color(), Color::RED);
    drop_file(&mut user, "other.toml");
    user.click("Don't save");
    user.assert_shows(Scene::from_toml(OTHER).unwrap());
    assert!(user.studio().title() == "other.toml - Raylume" && user.read("scene.toml") == SCENE);
}

#[test]
fn the_dialog_and_a_drop_take_compressed_files_and_those_known_by_their_contents() {
    let mut user = User::with("water.xyz", WATER);
    user.resize([640.0, 500.0]);
    let script = "gzip -k water.xyz && bzip2 -k water.xyz && xz -k water.xyz && cp water.xyz.gz water";
    assert!(Command::new("sh").args(["-c", script]).current_dir(user.folder.path()).status().unwrap().success());
    for name in ["water", "water.xyz.bz2"] {
        user.ctrl(Key::O);
        user.clicks(&[name, "Open"]);
        user.until(name, |user| user.studio().title() == format!("{name} - Raylume"));
    }
    drop_file(&mut user, "water.xyz.xz");
    assert!(user.studio().title() == "water.xyz.xz - Raylume" && user.sees("Atoms"));
    user.ctrl(Key::S);
    user.click("Save");
    assert!(user.read("water.toml").contains("file = \"water.xyz.xz\""));
}

#[test]
fn an_exported_png_opens_as_its_scene_and_is_never_saved_over() {
    let mut user = edited();
    user.ctrl(Key::E);
    user.name_file("picture");
    user.until("the export", |user| user.sees("Exported"));
    let picture = std::fs::read(user.path("picture.png")).unwrap();
    drop_file(&mut user, "picture.png");
    user.click("Don't save");
    user.rest();
    assert!(user.studio().title() == "picture.png - Raylume" && user.light(0).color() == Color::RED);
    user.ctrl(Key::S);
    user.click("Save");
    user.assert_shows(Scene::load(user.path("picture.toml")).unwrap());
    assert!(std::fs::read(user.path("picture.png")).unwrap() == picture);
}

#[test]
fn a_save_asks_about_a_file_in_utf_16_only_if_it_has_changed() {
    let utf16 = |text: &str| Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes));
    let mut user = User::new();
    std::fs::write(user.path("wide.toml"), utf16(SCENE)).unwrap();
    drop_file(&mut user, "wide.toml");
    user.click("red");
    user.ctrl(Key::S);
    let saved = user.read("wide.toml");
    assert_eq!(saved.replace("color = \"red\"\n", ""), SCENE);

    user.click("green");
    std::fs::write(user.path("wide.toml"), utf16(&saved.replace("0.3", "0.75"))).unwrap();
    user.ctrl(Key::S);
    assert!(user.sees("Saving over it discards"));
}

#[test]
fn a_file_that_cannot_be_opened_changes_nothing() {
    let mut user = edited();
    user.write("broken.toml", "[[spheres]]\nradios = 1\n");
    drop_file(&mut user, "broken.toml");
    assert!(user.sees("could not be opened") && user.sees("broken.toml:2"));
    user.ctrl(Key::O);
    user.name_file("absent.toml");
    assert!(user.sees("There is no file") && user.light(0).color() == Color::RED);
}

#[test]
fn a_preset_is_saved_under_a_name_that_the_user_gives() {
    let mut user = User::new();
    user.clicks(&["Presets", "penumbra"]);
    user.until("the preset", |user| user.studio().title() == "penumbra - Raylume");
    user.ctrl(Key::S);
    user.name_file(user.path("scene").to_str().unwrap());
    assert!(user.sees("exists. Replace it?") && user.read("scene.toml") == SCENE);
    user.click("Replace");
    assert_eq!(user.read("scene.toml"), raylume::scene::Preset::named("penumbra").unwrap().text);
}

#[test]
fn a_data_file_is_never_written_over() {
    let mut user = User::with("water.xyz", WATER);
    user.ctrl(Key::S);
    user.name_file("water.xyz");
    assert!(user.sees("The name must end in .toml"));
    user.name_file("water");
    assert!(user.read("water.xyz") == WATER && user.read("water.toml").contains("file = \"water.xyz\""));
    user.assert_shows(Scene::load(user.path("water.toml")).unwrap());
}

#[test]
fn a_save_that_fails_loses_nothing_and_offers_another_place() {
    let mut user = edited();
    // Not even root can write below a file.
    user.harness.key_press_modifiers(egui::Modifiers::COMMAND | egui::Modifiers::SHIFT, Key::S);
    user.harness.run_steps(4);
    user.name_file("scene.toml/inside.toml");
    assert!(user.sees("Not saved: cannot write") && user.is_edited());
    user.name_file(user.path("elsewhere.toml").to_str().unwrap());
    assert!(user.read("elsewhere.toml").contains("\"red\"") && !user.is_edited());
}

#[test]
fn a_change_on_disk_is_reloaded_and_a_fault_keeps_the_last_good_scene() {
    let mut user = User::new();
    user.orbit();
    let camera = user.scene().camera;
    user.write("scene.toml", &SCENE.replace("0.3", "0.75"));
    user.until("the reload", |user| user.light(1).intensity() == 0.75);
    assert!(user.scene().camera == camera && !user.is_edited());

    let good = user.scene();
    user.write("scene.toml", &SCENE.replace("radius = 1", "radius = -1"));
    user.until("the error", |user| user.sees("must be greater than 0"));
    user.assert_shows(good);
    user.write("scene.toml", SCENE);
    user.until("the repair", |user| user.light(1).intensity() == 0.3 && !user.sees("must be greater than 0"));
}

#[test]
fn a_change_on_disk_and_an_edit_never_silently_replace_each_other() {
    let mut user = edited();
    let theirs = SCENE.replace("0.3", "0.75");
    user.write("scene.toml", &theirs);
    user.until("the question", |user| user.sees("you have unsaved edits"));
    assert_eq!((user.light(0).color(), user.light(1).intensity()), (Color::RED, 0.3));
    user.ctrl(Key::S);
    assert!(user.sees("Saving over it discards") && user.read("scene.toml") == theirs);
    user.clicks(&["Cancel", "Load the file"]);
    user.rest();
    assert_eq!((user.light(0).color(), user.light(1).intensity(), user.is_edited()), (Color::WHITE, 0.75, false));
    user.ctrl(Key::Z);
    assert!(user.light(0).color() == Color::RED && user.is_edited());
}

#[test]
fn an_export_has_its_own_size_and_leaves_the_scene_alone() {
    let mut user = User::new();
    user.ctrl(Key::E);
    user.set("Width", "301");
    user.set("Height", "77");
    user.click("Export");
    user.until("the export", |user| user.sees("Exported"));
    let picture = image::open(user.path("scene.png")).unwrap().into_rgba8();
    assert!(*picture == *rendered(user.scene(), [301, 77]) && !user.is_edited());
}

#[test]
fn an_export_has_the_format_that_its_name_asks_for() {
    use image::ImageFormat::{Jpeg, OpenExr, Png, WebP};
    let mut user = User::with("scene.toml", &SCENE.replace("width = 400\nheight = 300", "width = 40\nheight = 30"));
    let cases = [
        ("out.jpg", "out.jpg", Jpeg),
        ("out.JPEG", "out.JPEG", Jpeg),
        ("out.webp", "out.webp", WebP),
        ("out.exr", "out.exr", OpenExr),
        ("out", "out.png", Png),
        ("time-0.5", "time-0.5.png", Png),
    ];
    for (typed, written, format) in cases {
        user.ctrl(Key::E);
        user.name_file(typed);
        user.rest();
        assert_eq!(image::guess_format(&std::fs::read(user.path(written)).unwrap()).unwrap(), format);
    }
    user.ctrl(Key::E);
    user.name_file("out.gif");
    assert!(user.sees("The name must end in .png, .exr, .jpg, .jpeg, .webp, .tif, .tiff, .mp4 or .webm"));
    assert_eq!(user.folder.path().read_dir().unwrap().count(), 1 + cases.len());
}

#[test]
fn a_turntable_is_exported_as_a_film() {
    let mut user = User::with("scene.toml", &SCENE.replace("width = 400\nheight = 300", "width = 20\nheight = 15"));
    user.ctrl(Key::E);
    user.type_text("turn-#.png");
    user.click("Turntable");
    user.set("Turntable", "3");
    user.click("Export");
    user.rest();
    let frames = [0, 1, 2].map(|number| image::open(user.path(&format!("turn-{number}.png"))).unwrap());
    assert!(frames[0] != frames[1] && frames[1] != frames[2] && !user.path("turn-3.png").exists());
}

#[test]
fn a_long_export_runs_beside_the_editing_and_can_be_stopped() {
    let mut user = User::new();
    user.ctrl(Key::E);
    user.set("Height", "30000");
    user.set("Samples", "512");
    user.click("Export");
    assert!(!request_close(&mut user) && user.sees("An export is running"));
    user.clicks(&["Cancel", "red", "Stop export"]);
    user.until("the export to stop", |user| user.sees("Export cancelled"));
    assert!(user.is_edited() && user.folder.path().read_dir().unwrap().count() == 1);
}
