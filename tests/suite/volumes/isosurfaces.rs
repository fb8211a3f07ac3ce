//! Isosurfaces: their shape, that they are closed, their levels, and what an edit rebuilds.

use std::f64::consts::PI;
use std::sync::Arc;

use raylume::Color;
use raylume::data::{Grid, Particles};
use raylume::glam::DVec3;
use raylume::scene::Opened;

use super::{assert_near, enclosed_volumes, open, packed, sampled, try_open};

const MIDDLE: DVec3 = DVec3::splat(4.0);
const STEPS: [DVec3; 3] = [DVec3::new(0.5, 0.0, 0.0), DVec3::new(0.0, 0.5, 0.0), DVec3::new(0.0, 0.0, 0.5)];

fn p_orbital() -> Grid {
    sampled([17; 3], STEPS, |point| (point.z - 4.0) * (-point.distance_squared(MIDDLE) / 2.0).exp())
}

fn levels(opened: &Opened) -> Vec<f64> {
    let mut scene = opened.scene.clone();
    opened.assets.freeze(&mut scene);
    scene.models[0].particles.isosurfaces.iter().flatten().map(|surface| surface.level.unwrap()).collect()
}

#[test]
fn a_ball_is_round_and_smooth_on_a_slanted_or_mirrored_grid() {
    let slanted = [DVec3::new(0.5, 0.0, 0.0), DVec3::new(0.2, 0.5, 0.0), DVec3::new(-0.1, 0.1, 0.5)];
    for steps in [slanted, [slanted[1], slanted[0], slanted[2]]] {
        let center: DVec3 = steps.iter().sum::<DVec3>() * 8.0;
        let opened = open(
            sampled([17; 3], steps, |point| 9.0 - point.distance_squared(center)),
            &["isosurfaces=[{ level = 5 }]"],
        );
        assert_near(enclosed_volumes(&opened)[0], 4.0 / 3.0 * PI * 8.0, 0.005);
        let outwards = DVec3::new(0.48, -0.6, 0.64);
        let hit = packed(&opened).cast(center + outwards * 10.0, -outwards).unwrap();
        assert_near(hit.distance, 8.0, 1e-3);
        assert!(hit.normal.dot(outwards) > 0.9999 && !hit.from_inside, "{hit:?}");
    }
}

#[test]
fn noise_with_missing_values_gives_a_closed_surface() {
    let mut random = fastrand::Rng::with_seed(4);
    // So many points are not refined, and span several blocks.
    let shape = [75, 51, 51];
    let values = (0..shape.iter().product()).map(|index: usize| match random.u8(..) {
        _ if index / (51 * 51) % 46 > 3 => 0.0,
        0 => f32::NAN,
        1..8 => 0.5,
        _ => random.f32(),
    });
    enclosed_volumes(&open(Grid::new(shape, values).unwrap(), &["isosurfaces=[{ level = 0.5 }]"]));
}

#[test]
fn a_periodic_grid_fills_its_cell_and_is_capped_at_its_faces() {
    let corner_ball = |point: DVec3| 9.0 - (point - (point / 8.0).round() * 8.0).length_squared();
    let keys = ["isosurfaces=[{ level = 5 }]", "replicate=[2, 1, 1]"];
    let opened = open(sampled([16; 3], STEPS, corner_ball).periodic(), &keys);
    assert_near(enclosed_volumes(&opened)[0], 4.0 / 3.0 * PI * 8.0, 0.005);
    let cap = packed(&opened).cast([20.0, 0.7, 7.4], DVec3::NEG_X).unwrap();
    assert!((cap.distance - 4.0).abs() < 1e-4 && cap.normal.x > 0.9999, "{cap:?}");
}

#[test]
fn a_molecule_that_sticks_out_of_its_cell_keeps_its_surface_around_it() {
    let corner_ball = |point: DVec3| 9.0 - (point - (point / 8.0).round() * 8.0).length_squared();
    let atoms = Particles::new([[-0.4; 3], [0.4; 3]]).unwrap().with_types(["C", "C"]).unwrap();
    let frame = atoms.with_grid(sampled([16; 3], STEPS, corner_ball).periodic());
    let width = |wrap| {
        let opened = open(frame.clone(), &["isosurfaces=[{ level = 5 }]", "whole=false", wrap]);
        opened.assets.models()[0].drawn_meshes().unwrap().bounds().size().x
    };
    assert_near(width("wrap=false"), 4.0, 1e-3);
    assert_near(width("wrap=true"), 8.0, 1e-3);
}

#[test]
fn an_orbital_shows_both_signs_and_a_density_one() {
    let orbital = open(p_orbital(), &[]);
    let [positive, negative] = levels(&orbital)[..] else { panic!("{:?}", levels(&orbital)) };
    assert!(positive == -negative && (0.1..0.2).contains(&positive), "{positive}");
    let volumes = enclosed_volumes(&orbital);
    assert_near(volumes[0], volumes[1], 1e-3);
    let [upper, lower] =
        [1.0, -1.0].map(|side| packed(&orbital).cast(MIDDLE + DVec3::Z * side * 9.0, DVec3::NEG_Z * side).unwrap());
    assert_ne!(upper.color, lower.color);

    let density = |offset: f64| sampled([17; 3], STEPS, move |point| offset + (-point.distance_squared(MIDDLE)).exp());
    assert!(matches!(levels(&open(density(0.0), &[]))[..], [0.05..0.2]));
    assert!(matches!(levels(&open(density(100.0), &[]))[..], [100.0..101.0]));
    let mask = sampled([17; 3], STEPS, |point| f64::from(point.x < 4.2));
    assert_eq!(levels(&open(mask, &[])), [0.5]);
}

#[test]
fn what_cannot_be_drawn_is_said() {
    let warning = |grid, keys| String::from_iter(open(grid, keys).assets.warnings());
    assert!(warning(p_orbital(), &["isosurfaces=[{ level = 7 }]"]).contains("no isosurface lies at 7: the values run"));
    assert!(warning(sampled([2; 3], STEPS, |_| 1.0), &[]).contains("grid 0 has no isosurface"));
    let error = try_open(p_orbital(), &["isosurfaces=[{ grid = 1 }]"]).unwrap_err().to_string();
    assert!(error.contains("isosurfaces.0.grid` must be from 0 to 0"), "{error}");
}

#[test]
fn a_new_colour_keeps_the_mesh() {
    let Opened { mut scene, mut assets, .. } = open(p_orbital(), &["isosurfaces=[{ level = 0.2 }]"]);
    let before = Arc::clone(assets.models()[0].drawn_meshes().unwrap());
    scene.models[0].particles.isosurfaces.as_mut().unwrap()[0].color = Some(Color::RED);
    assets.update(&scene).unwrap();
    assert!(Arc::ptr_eq(&before, assets.models()[0].drawn_meshes().unwrap()));
    let hit = raylume::PackedScene::new(&scene, &assets).unwrap().cast(MIDDLE + DVec3::Z * 9.0, DVec3::NEG_Z);
    assert_eq!(hit.unwrap().color, Color::RED);
}

#[test]
fn a_crystals_atoms_leave_room_for_its_density() {
    let opened = super::open_file("CHGCAR", super::samples::CHGCAR, &[]).unwrap();
    let options = opened.assets.models()[0].particles().unwrap().frozen_options();
    assert_eq!(options.style, raylume::scene::ParticleStyle::BallAndStick);
}
