//! Ellipsoids, other shapes and arrows, measured by rays.

use raylume::PackedScene;
use raylume::data::{ParticleShape, Particles};
use raylume::glam::{DQuat, DVec2, DVec3};
use raylume::scene::{Model, Opened, ParticleStyle};

use super::sample;
use crate::particles::{Figure, assert_refused};

/// How far the surface is from `center` in each direction, as a ray from outside finds it.
#[track_caller]
fn assert_reaches(opened: &Opened, center: [f64; 3], expected: &[(DVec3, f64)]) {
    const START: f64 = 1.49;
    let packed = PackedScene::new(&opened.scene, &opened.assets).unwrap();
    for &(direction, reach) in expected {
        let found = packed.cast(DVec3::from(center) + direction * START, -direction).map(|hit| START - hit.distance);
        assert!(found.is_some_and(|found| (found - reach).abs() < 0.01), "{center:?} {direction}: {found:?}");
    }
}

fn along_axes([x, y, z]: [f64; 3]) -> [(DVec3, f64); 4] {
    [(DVec3::X, x), (DVec3::NEG_X, x), (DVec3::Y, y), (DVec3::Z, z)]
}

#[test]
fn each_shape_of_a_gsd_file_has_its_size_and_orientation() {
    // Each is turned a quarter turn about z.
    let figure = Figure::of_path(&sample("shapes.gsd"), &["style=shapes", "radius=0.3"]).unwrap();
    let sizes = [[1.0, 1.0, 1.0], [0.5, 1.4, 0.8], [0.5, 0.5, 1.0], [0.5, 1.0, 0.7]];
    for (x, size) in [-9.0, -6.0, -3.0, 0.0].into_iter().zip(sizes) {
        assert_reaches(&figure.opened, [x, 0.0, 0.0], &along_axes(size));
    }
    assert_reaches(&figure.opened, [3.0, 0.9, 0.0], &[(DVec3::X, 0.5), (DVec3::Y, 0.6), (DVec3::Z, 0.5)]);
    // The polygon's notch reaches to its centre.
    assert_reaches(&figure.opened, [6.0, 0.0, 0.0], &[(DVec3::X, 1.0), (DVec3::NEG_X, 0.0)]);
    assert_eq!(figure.radii().len(), 2);
    assert!(figure.model().warnings[0].contains("the shape of type \"G\" is a \"Teapot\", which cannot be drawn"));
}

#[test]
fn ellipsoids_are_read_as_lammps_and_ovito_name_them() {
    let cases = [
        ("shapex shapey shapez quatw quati quatj quatk", "2.8 1 1.6 1 0 0 1"),
        ("c_shape[1] c_shape[2] c_shape[3] c_q[1] c_q[2] c_q[3] c_q[4]", "2.8 1 1.6 1 0 0 1"),
        (
            "AsphericalShape.X AsphericalShape.Y AsphericalShape.Z Orientation.X Orientation.Y Orientation.Z Orientation.W",
            "1.4 0.5 0.8 0 0 1 1",
        ),
    ];
    for (columns, row) in cases {
        let text = format!("ITEM: NUMBER OF ATOMS\n2\nITEM: ATOMS x y z {columns}\n0 0 0 {row}\n9 9 9 0 0 0 0 0 0 0\n");
        let figure = Figure::new("a.dump", &text, &["style=shapes", "radius=0.3"]);
        assert_reaches(&figure.opened, [0.0; 3], &along_axes([0.5, 1.4, 0.8]));
        assert_eq!(figure.radii(), [0.3]);
        assert_eq!(Figure::new("a.dump", &text, &[]).particles().frozen_options().style, ParticleStyle::Shapes);
        assert_eq!(Figure::new("a.dump", &text, &["style=spheres"]).radii().len(), 2);
    }
}

#[test]
fn a_program_gives_shapes_orientations_and_vectors() {
    let open = |particles: Particles| Opened::automatic(Model::new(particles), &[]).unwrap();
    let one = || Particles::new([[0.0; 3]]).unwrap();
    let turned = one().with_orientations([DQuat::from_rotation_x(90_f64.to_radians()).to_array()]).unwrap();
    assert_reaches(&open(turned.with_ellipsoids([[0.4, 0.8, 1.2]]).unwrap()), [0.0; 3], &along_axes([0.4, 1.2, 0.8]));

    let corners = (0..8).map(|bits| DVec3::from([1, 2, 4].map(|bit| if bits & bit > 0 { 0.5 } else { -0.5 })));
    let cube = ParticleShape::ConvexPolyhedron { vertices: corners.collect(), rounding_radius: 0.3 };
    let reaches = [(DVec3::X, 0.8), (DVec3::ONE.normalize(), 0.75_f64.sqrt() + 0.3)];
    assert_reaches(&open(one().with_shape("1", cube).unwrap()), [0.0; 3], &reaches);
    let square =
        ParticleShape::Polygon { vertices: vec![DVec2::X, DVec2::NEG_Y, DVec2::NEG_X, DVec2::Y], rounding_radius: 0.2 };
    let reaches = [(DVec3::X, 1.2), (DVec3::new(1.0, 1.0, 0.0).normalize(), 0.5_f64.sqrt() + 0.2)];
    assert_reaches(&open(one().with_shape("1", square).unwrap()), [0.0; 3], &reaches);
    let flat = one().with_shape("1", ParticleShape::Cylinder { radius: 1.0, length: 0.0 });
    assert!(flat.unwrap_err().to_string().contains("needs positive, finite sizes"));

    let mut model = Model::new(one().with_vectors("spin", [[0.0, 0.0, 4.0]]).unwrap());
    model.particles.style = ParticleStyle::Arrows;
    model.particles.vector_scale = Some(0.25);
    let opened = Opened::automatic(model, &[]).unwrap();
    assert_reaches(&opened, [0.0; 3], &[(DVec3::Z, 1.0), (DVec3::NEG_Z, 0.0)]);
}

#[test]
fn arrows_show_the_vector_that_is_named_or_that_colours_them() {
    let text =
        "ITEM: NUMBER OF ATOMS\n2\nITEM: ATOMS x y z vx vy vz fx fy fz\n0 0 0 0 6 0 0 0 -2\n0.8 0 0 0 0 0 0 0 0\n";
    for (key, direction) in
        [("cell=false", DVec3::Y), ("vectors=Force", DVec3::NEG_Z), ("color_by=force", DVec3::NEG_Z)]
    {
        let figure = Figure::new("a.dump", text, &["style=arrows", key]);
        assert_reaches(&figure.opened, [0.0; 3], &[(direction, 1.2)]);
        assert_eq!(figure.shapes().rods.len(), 1);
    }
    assert_eq!(Figure::new("a.dump", text, &["style=arrows"]).particles().frozen_options().vector_scale, Some(0.2));
    assert_refused("a.dump", text, &["style=arrows", "vectors=forces"], "did you mean \"force\"?");
    assert_refused("a.xyz", "1\n\nC 0 0 0\n", &["style=arrows"], "the frame has no vectors");
}

#[test]
fn align_turns_vectors_and_shapes_with_the_positions() {
    let frame = |turn: DQuat| {
        let positions = [[0.0; 3], [5.0, 0.0, 0.0], [0.0, 7.0, 0.0]].map(|position| turn * DVec3::from(position));
        let particles = Particles::new(positions).unwrap().with_ellipsoids([[1.2, 0.4, 0.8]; 3]).unwrap();
        particles.with_vectors("spin", [turn * DVec3::Y; 3]).unwrap().with_orientations([turn.to_array(); 3]).unwrap()
    };
    let frames = vec![frame(DQuat::IDENTITY), frame(DQuat::from_rotation_z(1.0))];
    let open = |style: &str| {
        let keys = ["frame=1", "align=all", "vector_scale=1", style];
        Opened::automatic(Model::new(frames.clone()), &crate::particles::overrides(&keys)).unwrap()
    };
    assert_reaches(&open("style=shapes"), [0.0; 3], &along_axes([1.2, 0.4, 0.8]));
    assert_reaches(&open("style=arrows"), [0.0; 3], &[(DVec3::Y, 1.0)]);
}
