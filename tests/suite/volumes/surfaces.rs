//! Solvent-excluded surfaces.

use std::f64::consts::PI;

use raylume::data::Particles;
use raylume::glam::DVec3;

use super::{assert_near, enclosed_volumes, open, packed, try_open};

fn carbons(positions: impl IntoIterator<Item = [f64; 3]>) -> Particles {
    let particles = Particles::new(positions).unwrap();
    let count = particles.positions().len();
    particles.with_types(vec!["C"; count]).unwrap()
}

#[test]
fn lone_atoms_are_their_own_spheres_however_far_apart() {
    let opened = open(carbons([[0.0; 3], [5000.0, 3000.0, 4000.0]]), &["style=surface"]);
    assert_near(enclosed_volumes(&opened)[0], 2.0 * 4.0 / 3.0 * PI * 1.7f64.powi(3), 0.05);
    let error = try_open(carbons([[0.0; 3], [1e9, 0.0, 0.0]]), &["style=surface"]).unwrap_err();
    assert!(error.to_string().contains("so far apart"), "{error}");
}

#[test]
fn the_probe_rolls_a_neck_between_two_atoms() {
    for probe in [1.4f64, 3.0] {
        let keys = ["style=surface", &format!("probe_radius={probe}")];
        let opened = open(carbons([[-2.0, 0.0, 0.0], [2.0, 0.0, 0.0]]), &keys);
        let outwards = DVec3::new(0.0, 0.6, 0.8);
        let hit = packed(&opened).cast(outwards * 10.0, -outwards).unwrap();
        assert_near(10.0 - hit.distance, ((1.7 + probe).powi(2) - 4.0).sqrt() - probe, 0.03);
        assert!(hit.normal.dot(outwards) > 0.99);
    }
}

#[test]
fn a_crowd_across_many_blocks_is_closed_and_covers_its_atoms() {
    let mut random = fastrand::Rng::with_seed(9);
    let positions = Vec::from_iter((0..400).map(|_| [40.0, 20.0, 9.0].map(|side| side * random.f64())));
    let opened = open(carbons(positions.clone()), &["style=surface", "element_radii=van-der-waals"]);
    enclosed_volumes(&opened);
    let packed = packed(&opened);
    for center in positions {
        let hit = packed.cast(center, DVec3::X).unwrap();
        assert!(hit.from_inside && hit.distance > 1.55, "{hit:?}");
    }
}

#[test]
fn a_surface_takes_its_atoms_colours_and_a_new_map_recolours_it() {
    let atoms = carbons([[-2.0, 0.0, 0.0], [2.0, 0.0, 0.0]]).with_numbers("charge", [-1.0, 1.0]).unwrap();
    let ends = |opened: &raylume::scene::Opened| {
        [-1.0, 1.0]
            .map(|side| packed(opened).cast(DVec3::X * side * 9.0, DVec3::NEG_X * side).unwrap().color.to_array())
    };
    let mut surface = open(atoms.clone(), &["style=surface", "color_by=charge", "color_map=viridis"]);
    for map in ["viridis", "magma"] {
        let spheres = open(atoms.clone(), &["style=spheres", "color_by=charge", &format!("color_map={map}")]);
        surface.scene.models[0].particles.color_map = spheres.scene.models[0].particles.color_map;
        surface.assets.update(&surface.scene).unwrap();
        let [found, expected] = [&surface, &spheres].map(ends);
        assert!(
            found.as_flattened().iter().zip(expected.as_flattened()).all(|(a, b)| (a - b).abs() < 1e-4),
            "{found:?}"
        );
    }
}
