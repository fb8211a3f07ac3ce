//! Several representations of one model.

use std::sync::Arc;

use raylume::data::Particles;
use raylume::glam::DVec3;
use raylume::scene::{Opened, ParticleStyle};
use raylume::sequence::{Motion, Sequence};
use raylume::{Color, Scene};

use super::{open, packed, try_open};

/// Carbon monoxide, and an argon atom that moves away and gains energy with each `step`.
fn frame(step: f64) -> Particles {
    let atoms = Particles::new([[0.0; 3], [1.2, 0.0, 0.0], [8.0 + step, 0.0, 0.0]]).unwrap();
    atoms.with_types(["C", "O", "Ar"]).unwrap().with_numbers("energy", [0.0, 1.0, 2.0 + step]).unwrap()
}

const TWO: &str = "show=[{ select = 'element C O', style = 'sticks' }, { select = 'index 2', style = 'surface' }]";

fn color_at(opened: &Opened, x: f64) -> Color {
    packed(opened).cast([x, 0.0, 9.0], DVec3::NEG_Z).unwrap().color
}

#[test]
fn select_and_style_on_the_model_are_one_more_representation() {
    let counts = |keys: &[&str]| {
        let opened = open(frame(0.0), keys);
        let model = &opened.assets.models()[0];
        (model.shapes.spheres.len(), model.shapes.rods.len(), model.drawn_meshes().is_some())
    };
    assert_eq!(counts(&[TWO]), (2, 2, true));
    assert_eq!(counts(&[TWO, "style=spheres"]), (5, 2, true));
    let short = open(frame(0.0), &["select=element C O", "style=sticks"]);
    let long = open(frame(0.0), &["show=[{ select = 'element C O', style = 'sticks' }]"]);
    assert_eq!(short.assets.models()[0].shapes, long.assets.models()[0].shapes);
}

#[test]
fn the_models_colour_is_a_default_only_if_it_has_no_representation_of_its_own() {
    assert_eq!(color_at(&open(frame(0.0), &[TWO, "color=red"]), 0.0), Color::RED);
    let own = open(frame(0.0), &["show=[{ select = 'index 0' }]", "color=red", "select=index 2"]);
    assert!(color_at(&own, 8.0) == Color::RED && color_at(&own, 0.0) != Color::RED);
}

#[test]
fn a_hit_on_any_shape_names_its_atom() {
    let opened = open(frame(0.0), &[TWO]);
    let row = |x: f64| {
        let hit = packed(&opened).cast([x, 0.0, 9.0], DVec3::NEG_Z).unwrap();
        opened.assets.atom_at(&opened.scene, &hit).unwrap().1
    };
    assert_eq!([-0.1, 0.4, 0.8, 8.5].map(row), [0, 0, 1, 2]);
}

#[test]
fn an_edit_rebuilds_only_what_it_touches() {
    let mut opened = open(frame(0.0), &[TWO]);
    let before = packed(&opened);
    let shapes = Arc::clone(&opened.assets.models()[0].shapes);
    opened.scene.models[0].particles.show[0].color = Some(Color::BLUE);
    opened.scene.models[0].particles.show[1].material = Some("metal".into());
    opened.assets.update(&opened.scene).unwrap();
    assert!(Arc::ptr_eq(&shapes, &opened.assets.models()[0].shapes));
    assert!(before.with(&opened.scene, &opened.assets).unwrap().shares_geometry_with(&before));
    assert_eq!(color_at(&opened, 0.0), Color::BLUE);
}

#[test]
fn an_error_names_the_entry() {
    for (show, expected) in [
        ("show=[{}, { color_by = 'energi' }]", "show.1.color_by` names no column"),
        ("show=[{ select = 'index 1 and' }]", "show.0.select` has a mistake"),
        ("show=[{ radius = -1 }]", "show.0.radius` must be greater than 0"),
        ("show=[{ opacity = 2 }]", "show.0.opacity` must be from 0 to 1"),
    ] {
        let error = try_open(frame(0.0), &[show]).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_film_fits_each_representations_range_and_frames_its_meshes() {
    let show = "show=[{ select = 'index 0 1', color_by = 'energy' }, { style = 'surface', color_by = 'energy' }]";
    let Opened { scene, assets, .. } = open(vec![frame(0.0), frame(30.0)], &[show]);
    let mut sequence =
        Sequence::new(scene, assets, Motion { trajectory: true, ..Motion::default() }, u32::MAX).unwrap();
    let fitted = sequence.fitted().unwrap().models[0].particles.clone();
    assert_eq!([fitted.show[0].color_range, fitted.show[1].color_range], [Some([0.0, 1.0]), Some([0.0, 32.0])]);
    assert_eq!(fitted.style, ParticleStyle::Auto);
    assert!(sequence.frame(0).unwrap().packed.view().target.x > 12.0);
}

#[test]
fn the_keys_are_saved_and_read_again() {
    let text = "[[models]]\nfile = 'a.cube'\nisosurfaces = [{ level = -0.05, color = 'blue', opacity = 0.5 }]\n\
                [[models.show]]\nselect = 'all'\nstyle = 'surface'\nprobe_radius = 2\nmaterial = 'glass'\n\
                [[models]]\nfile = 'b.cube'\nisosurfaces = []\n";
    let scene = Scene::from_toml(text).unwrap();
    assert_eq!(Scene::from_toml(&scene.to_toml()).unwrap().models, scene.models);
}
