//! Ghosts, and the rays that `max_depth` does and does not end.

use std::fmt::Write;

use raylume::Shape;
use raylume::scene::{MaterialKind, Model};

use crate::kernel::*;

/// A row of overlapping atoms up the Y axis, from 3 to 23.
fn chain(folder: &tempfile::TempDir, material: Material) -> Model {
    let mut text = "40\n\n".to_owned();
    (0..40).for_each(|index| writeln!(text, "Ar 0 {} 0", 3.0 + 0.5 * f64::from(index)).unwrap());
    let path = folder.path().join("chain.xyz");
    std::fs::write(&path, text).unwrap();
    let mut model = Model::new(path);
    model.material = Some(material.into());
    model.particles.types.entry("Ar".to_owned()).or_default().color = Some(material.color);
    model
}

/// Looks down at a green glow.
fn over_green() -> Scene {
    let mut scene = one_ray([0.0, 40.0, 0.0], "render.max_depth = 1");
    scene.add(Shape::plane([0.0; 3], DVec3::Y), glow(Vec3::Y));
    scene
}

#[test]
fn a_ghost_shows_only_its_nearest_surface() {
    let folder = tempfile::tempdir().unwrap();
    let pbr = Material { kind: MaterialKind::Pbr, ..glow(Vec3::X) };
    for red in [glow(Vec3::X), pbr] {
        let mut scene = over_green();
        scene.models.push(chain(&folder, red));
        scene.models[0].opacity = 0.4;
        assert_color(&scene, [0.4, 0.6, 0.0]);

        // Another ghost counts apart, also among the atoms.
        scene.add(Shape::sphere([0.0, 10.0, 0.0], 3.0), Material { opacity: 0.5, ..glow(Vec3::Z) });
        assert_color(&scene, [0.4, 0.3, 0.3]);
    }
}

#[test]
fn a_ghost_dims_a_light_once() {
    let folder = tempfile::tempdir().unwrap();
    for radius in [0.0, 0.01] {
        let light = format!("lights = [{{ position = [0, 40, 0], radius = {radius} }}]");
        let mut scene = one_ray([-9.0, 0.5, 0.0], &format!("{WHITE_FLOOR}\nrender.shadow_floor = 0\n{light}"));
        scene.models.push(chain(&folder, Material { opacity: 0.8, ..Material::default() }));
        scene.models[0].opacity = 0.5;
        scene.add(Shape::sphere([0.0, 10.0, 0.0], 3.0), Material { opacity: 0.5, ..Material::default() });
        assert_gray(&scene, 0.6 * 0.5);
    }
}

#[test]
fn transparent_atoms_show_what_is_behind_them() {
    let folder = tempfile::tempdir().unwrap();
    let mut scene = over_green();
    let clear = Material { color: Color::WHITE, transparency: 1.0, specular: 0.0, ..Material::default() };
    scene.models.push(chain(&folder, clear));
    assert_color(&scene, Vec3::Y);
}

#[test]
fn a_path_crosses_256_surfaces_for_free() {
    let clear = Material { color: Color::WHITE, transparency: 1.0, specular: 0.0, ..Material::default() };
    let mut scene = over_green();
    for index in 0..128 {
        scene.add(Shape::sphere([0.0, 1.0 + 0.25 * f64::from(index), 0.0], 0.1), clear);
    }
    assert_color(&scene, Vec3::Y);
    scene.add(Shape::sphere([0.0, 35.0, 0.0], 0.1), clear);
    assert_gray(&scene, 0.0);
}

#[test]
fn a_crevice_is_dark_in_pbr_metal_and_sees_the_sky_in_phong() {
    let phong = Material { color: Color::WHITE, reflectivity: 1.0, specular: 0.0, ..Material::default() };
    for (mirror, in_crevice) in [(phong, 1.0), (Material::pbr(Color::WHITE, 1.0, 0.0), 0.0)] {
        let mut scene = one_ray([0.0, 1.0, 0.0], "sky.color = 'white'\nrender.max_depth = 1");
        scene.add(Shape::sphere([0.0, -1.0, 0.0], 1.0), mirror);
        assert_near(&scene, Vec3::ONE, 1e-3);
        scene.add(Shape::sphere([0.0, 3.0, 0.0], 1.0), mirror);
        scene.render.max_depth = 5;
        assert_gray(&scene, in_crevice);
    }
}
