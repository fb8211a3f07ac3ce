//! Particle files and meshes in the viewer.

use egui::{Key, Role};
use egui_kittest::kittest::Queryable;
use raylume::Scene;
use raylume::glam::DVec3;
use raylume::scene::{ParticleOptions, ParticleStyle, Switch};

use super::User;

pub fn frame(step: u32) -> String {
    let head = "Lattice=\"8 0 0 0 8 0 0 0 8\" Properties=species:S:1:pos:R:3:energy:R:1";
    format!("3\n{head}\nSi 1 1 1 -4.25\nO 2.6 1 1 -3.5\nO 6 1 {} {step}\n", 4 + step % 3)
}

pub fn sequence(frames: u32) -> User {
    User::with("run.xyz", &String::from_iter((0..frames).map(frame)))
}

fn options(user: &User) -> ParticleOptions {
    user.scene().models[0].particles.clone()
}

fn shown_frame(user: &User) -> Option<i32> {
    user.try_frame().map(|frame| frame.stage.scene.models[0].particles.frame)
}

pub fn choose(user: &mut User, list: &str, entry: &str) {
    user.harness.get_by_role_and_label(Role::ComboBox, list).click();
    user.harness.run_steps(3);
    user.click(entry);
    user.rest();
}

#[test]
fn ticking_the_cutoff_keeps_the_one_in_use() {
    let mut user = User::with("beads.xyz", "3\n\n1 0 0 0\n1 2 0 0\n1 4 0 0\n");
    user.harness.set_size([760.0, 2200.0].into());
    user.rest();
    user.click("Cutoff");
    assert_eq!(options(&user).cutoff, Some(2.6));
    let mut user = sequence(1);
    user.rest();
    assert!(user.sees("By element"));
}

#[test]
fn the_options_are_set_in_the_page_and_saved_and_annotations_show_as_in_the_png() {
    let mut user = sequence(1);
    user.harness.set_size([760.0, 2200.0].into());
    user.clicks(&["TYPES", "CELL", "FILE"]);
    assert!(!user.is_edited());
    // Rows come and go as the picture catches up.
    for name in ["Spheres", "Outline", "Axes", "Wrap", "Add a slice", "Flip", "Add a filter"] {
        user.click(name);
        user.rest();
    }
    user.set("Offset", "0.5");
    user.set("Replicate b", "2");
    user.set("Radius scale", "80");
    choose(&mut user, "Color by", "energy");
    choose(&mut user, "Color map", "magma");
    choose(&mut user, "Column", "energy");
    user.click("Max");
    user.set("Max", "-1");
    user.click("Label");
    user.type_text("frame {frame}");

    let it = options(&user);
    assert_eq!(
        (it.style, it.replicate, it.radius_scale, it.axes, it.wrap),
        (ParticleStyle::Spheres, [1, 2, 1], 0.8, true, true)
    );
    assert_eq!(
        (it.color_by.as_deref(), it.color_map.name(), it.label.as_deref()),
        (Some("energy"), "magma", Some("frame {frame}"))
    );
    assert_eq!((it.filters[0].max, it.slices[0].normal, it.slices[0].point.x), (Some(-1.0), DVec3::NEG_X, -0.5));
    assert!(matches!(it.outline, Switch::On(_)));
    assert_eq!(user.rest().stage.assets.models()[0].shapes.spheres.len(), 4);
    user.ctrl(Key::S);
    user.key(Key::Enter);
    let saved = Scene::load(user.path("run.toml")).unwrap();
    assert_eq!(saved.models[0].particles, it);
    user.assert_shows(saved);
}

#[test]
fn types_are_hidden_and_labels_are_ticked() {
    let mut user = sequence(1);
    user.clicks(&["TYPES", "Hide Si"]);
    assert!(options(&user).types["Si"].hide);
    user.clicks(&["Hide Si", "Add a filter"]);
    user.rest();
    user.click("O (2)");
    assert!(options(&user).types.is_empty() && options(&user).filters[0].not == ["O"]);
    assert_eq!(user.rest().stage.assets.models()[0].shapes.spheres.len(), 1);
}

#[test]
fn a_click_on_an_atom_shows_its_columns() {
    let mut user = sequence(2);
    user.click_at([2.6, 1.0, 1.0]);
    user.rest();
    assert!(user.sees("Atom in row 2") && user.sees("-3.5"));
    user.click("Next frame");
    user.rest();
    assert!(!user.sees("Atom in row 2"));
}

#[test]
fn the_timeline_steps_and_plays_and_is_no_edit() {
    let mut user = sequence(3);
    let eye = user.rest().stage.packed.view().eye;
    user.set("Frame", "2");
    assert_eq!(user.rest().stage.packed.view().eye, eye);
    user.key(Key::ArrowLeft);
    user.rest();
    assert_eq!(shown_frame(&user), Some(1));
    user.click("Play");
    [2, 0, 1].into_iter().for_each(|frame| user.until("the next frame", |user| shown_frame(user) == Some(frame)));
    user.key(Key::Space);
    user.assert_shows(user.scene());
    assert!(!user.is_edited());
}

#[test]
fn a_growing_file_is_followed_to_its_last_whole_frame() {
    use std::io::Write;
    let mut user = sequence(2);
    let mut file = std::fs::OpenOptions::new().append(true).open(user.path("run.xyz")).unwrap();
    let whole = user.rest();
    file.write_all(frame(2).as_bytes()).unwrap();
    user.until("the count", |user| user.sees("to 2"));
    assert!(std::sync::Arc::ptr_eq(&whole, &user.rest()), "the frame on show is not traced again");
    user.click("Follow");
    file.write_all((frame(3) + &frame(4)[..80]).as_bytes()).unwrap();
    user.until("the new frame", |user| shown_frame(user) == Some(3));

    // The simulation starts again.
    user.write("run.xyz", &frame(7));
    user.until("the only frame", |user| shown_frame(user) == Some(0));
    user.assert_shows(user.scene());
}

#[test]
fn a_mesh_is_added_moved_and_given_a_material() {
    let mut user = User::new();
    user.write("sheet.obj", "v 0 2 2\nv 1 2 2\nv 1 3 2\nv 0 3 2\nf 1 2 3 4\n");
    user.clicks(&["Objects", "Data file…"]);
    user.name_file("sheet.obj");
    let middle = user.place_of([0.5, 2.5, 2.0]);
    user.drag(middle + egui::vec2(50.0, 0.0), [30.0, 0.0]);
    let moved = user.scene().models[0].translate;
    assert!(moved.x > 0.1 && moved.y == 0.0 && moved.z == 0.0, "{moved}");
    user.clicks(&["Material", "Material", "Copper"]);
    assert_eq!(user.scene().models[0].material, Some("copper".into()));
    user.ctrl(Key::S);
    user.assert_shows(Scene::load(user.path("scene.toml")).unwrap());
}

#[test]
fn a_mistake_in_a_selection_is_pointed_at_and_not_taken() {
    let mut user = sequence(1);
    user.resize([760.0, 2200.0]);
    user.click("Select");
    user.type_text("element O and (x > 3");
    user.key(Key::Enter);
    user.rest();
    assert!(user.sees("element O and (x > 3") && options(&user).select.is_none());
    user.click("Select");
    user.key(Key::End);
    user.type_text(")");
    user.key(Key::Enter);
    assert_eq!(options(&user).select.as_deref(), Some("element O and (x > 3)"));
    assert_eq!(user.rest().stage.assets.models()[0].shapes.spheres.len(), 1);
}

#[test]
fn a_click_on_a_surface_names_the_atom_and_shows_its_residue() {
    let gro = "\n3\n    1AAA      C    1   0.000   0.000   0.000\n    2BBB      C    2   0.800   0.000   0.000\n    \
               2BBB      O    3   0.800   0.000   0.125\n0 0 0\n";
    let mut user =
        User::with_options("two.gro", gro, &["models.0.style=surface", "render.samples=1", "render.height=20"]);
    user.resize([760.0, 900.0]);
    user.rest();
    user.click_at([8.0, 0.0, 0.0]);
    user.rest();
    user.click("Show its residue");
    assert_eq!((options(&user).style, options(&user).show.len()), (ParticleStyle::Surface, 1));
    assert_eq!(user.rest().stage.assets.models()[0].shapes.spheres.len(), 2);
}

#[test]
fn an_automatic_isosurface_is_written_out_at_its_first_change() {
    let mut user = User::with("orbital.cube", crate::volumes::samples::CUBE);
    user.resize([760.0, 1200.0]);
    user.rest();
    assert!(!user.is_edited());
    user.click("Add an isosurface");
    let signs = options(&user).isosurfaces.unwrap().into_iter().map(|it| it.level.map(f64::signum));
    assert_eq!(Vec::from_iter(signs), [Some(1.0), Some(-1.0), None]);
}

#[test]
fn a_topology_is_chosen_in_the_page_and_a_series_is_followed_as_it_grows() {
    let mut user = User::new();
    user.write("step9.xyz", &frame(0));
    user.write("names.xyz", "3\n\nC 0 0 0\nN 1 0 0\nN 2 0 0\n");
    user.ctrl(Key::O);
    user.name_file("step*.xyz");
    user.until("the series", |user| user.scene().models.len() == 1);
    user.resize([760.0, 2600.0]);
    user.rest();
    user.clicks(&["Atoms", "FILE", "File…"]);
    user.name_file("names.xyz");
    let picture = user.rest();
    assert_eq!(picture.stage.assets.models()[0].particles().unwrap().type_names(), ["C", "N"]);

    user.write("step10.xyz", &frame(1));
    user.until("the timeline", |user| user.sees("to 1"));
    user.click("Follow");
    user.write("step11.xyz", &frame(2));
    user.until("the new frame", |user| shown_frame(user) == Some(2));
}

#[test]
fn a_volume_with_no_atoms_has_its_level_set_and_picks_nothing() {
    let xsf = crate::volumes::samples::XSF;
    let mut user = User::with("bare.xsf", &xsf[xsf.find("BEGIN_BLOCK").unwrap()..]);
    user.resize([760.0, 1200.0]);
    user.rest();
    user.set("Level", "50");
    user.rest();
    assert_eq!(options(&user).isosurfaces.unwrap()[0].level, Some(50.0));
    user.click_at([1.75, 2.5, 5.0]);
    user.rest();
    assert!(!user.sees("Reading…"));
    user.assert_shows(user.scene());
}
