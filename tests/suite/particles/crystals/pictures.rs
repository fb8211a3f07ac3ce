//! The filled cell, shared sites, polyhedra, and the choices for a bare file.

use raylume::glam::{DVec3, Vec3};
use raylume::scene::ParticleStyle;

use super::super::Figure;
use super::cif::{ROCK_SALT, cubic};

fn perovskite() -> String {
    cubic(3.905, "P m -3 m", "Sr .5 .5 .5 1\nTi 0 0 0 1\nO .5 0 0 1")
}

fn count_of(figure: &Figure, element: &str) -> usize {
    figure.values("type").split(' ').filter(|name| *name == element).count()
}

fn style(figure: &Figure) -> ParticleStyle {
    figure.particles().frozen_options().style
}

#[test]
fn a_bare_crystal_is_filled_to_its_faces() {
    let figure = Figure::new("a.cif", ROCK_SALT, &[]);
    assert_eq!(
        (figure.particles().atoms(), figure.centers().len(), style(&figure)),
        (8, 27, ParticleStyle::BallAndStick)
    );
    // Each of the 54 bonds has two halves, and the cell has 12 edges.
    assert_eq!(figure.shapes().rods.len(), 2 * 54 + 12);
    assert_eq!(Figure::new("a.cif", ROCK_SALT, &["replicate=[2, 1, 1]"]).centers().len(), 5 * 3 * 3);
    assert_eq!(Figure::new("a.cif", ROCK_SALT, &["boundary=false"]).centers().len(), 8);
}

#[test]
fn molecules_on_the_faces_are_whole() {
    let dry_ice = Figure::new("a.cif", cubic(5.62, "P a -3", "C 0 0 0 1\nO .118 .118 .118 1"), &["cell=false"]);
    assert_eq!([count_of(&dry_ice, "C"), count_of(&dry_ice, "O")], [14, 28]);
    let centers = dry_ice.centers();
    let neighbors =
        |center: &DVec3| centers.iter().filter(|other| (0.1..1.3).contains(&center.distance(**other))).count();
    assert_eq!(centers.iter().map(neighbors).sum::<usize>(), 2 * 28);
}

#[test]
fn polyhedra_reach_through_the_faces() {
    let figure = Figure::new("a.cif", perovskite(), &[]);
    assert_eq!((style(&figure), figure.triangle_count()), (ParticleStyle::Polyhedra, 8 * 8));
    assert_eq!(["Sr", "Ti", "O"].map(|element| count_of(&figure, element)), [1, 8, 12 + 24]);
    // The rods are the edges of the octahedra and of the cell.
    assert_eq!(figure.shapes().rods.len(), 8 * 12 + 12);
    // A cuboctahedron has eight triangles and six squares.
    let chosen = Figure::new("a.cif", perovskite(), &["style=polyhedra", "select='element Sr'"]);
    assert_eq!((chosen.triangle_count(), chosen.centers().len()), (8 + 6 * 2, 1));
    let both = Figure::new("a.cif", perovskite(), &["style=polyhedra", "cutoffs={ Ti-O = 2.3, Sr-O = 3 }"]);
    assert_eq!(both.triangle_count(), 8 * 8 + 20);
    assert!(Figure::new("a.xyz", "2\n\nC 0 0 0\nO 0 0 1.1\n", &["style=polyhedra"]).warns("that a polyhedron needs"));
}

#[test]
fn each_occupant_covers_its_share_of_a_site() {
    let figure = Figure::new("a.cif", cubic(9.0, "P 1", "K .5 .5 .5 0.2\nNa .5 .5 .5 0.5"), &["boundary=false"]);
    let spheres = &figure.shapes().spheres;
    let mut shares = [0.0; 3];
    for index in 0..2000 {
        let height = 1.0 - (index as f32 + 0.5) / 1000.0;
        let (sin, cos) = (index as f32 * 2.399_963).sin_cos();
        let direction = (Vec3::new(cos, sin, 0.0) * (1.0 - height * height).sqrt()).with_z(height);
        let reach = |sphere: usize| spheres[sphere].truncate().dot(direction) + spheres[sphere].w;
        shares[(0..spheres.len()).max_by(|&a, &b| reach(a).total_cmp(&reach(b))).unwrap()] += 1.0 / 2000.0;
    }
    assert!(Vec3::from(shares).abs_diff_eq(Vec3::new(0.2, 0.5, 0.3), 0.01), "{shares:?}");
    assert_eq!(figure.colors()[2], raylume::Color::WHITE);
}

#[test]
fn a_slab_stays_in_one_piece_and_stands_upright() {
    let rows = "0 0 0.92\n.5 .5 0\n0 0 0.08\n0 0 0.155\n0 0 0.2\n";
    let text = format!("CO on Cu\n1\n0 2.55 0\n0 0 2.55\n24 0 0\nCu C O\n3 1 1\nDirect\n{rows}");
    let figure = Figure::new("POSCAR", text, &[]);
    let heights = Vec::from_iter(figure.centers().iter().map(|center| center.x));
    assert!(heights.iter().all(|height| (-2.0..5.0).contains(height)), "{heights:?}");
    assert_eq!(
        (figure.opened.scene.camera.up, figure.opened.scene.models[0].particles.replicate),
        (DVec3::X, [4, 4, 1])
    );
}

#[test]
fn a_sheet_has_bonds_and_is_seen_face_on() {
    let site = |index: u32| {
        [f64::from(index % 20) * 1.23, f64::from(index / 20) * 2.13 + f64::from((index + index / 20) % 2) * 0.71]
    };
    let rows = String::from_iter((0..400).map(site).map(|[x, y]| format!("C {x} {y} 0\n")));
    let figure = Figure::new("a.xyz", format!("400\n\n{rows}"), &[]);
    assert_eq!(
        (style(&figure), figure.opened.scene.camera.direction),
        (ParticleStyle::BallAndStick, Some(DVec3::NEG_Z))
    );
}

#[test]
fn metals_of_like_colours_are_told_apart() {
    let figure = Figure::new("a.cif", cubic(3.87, "P m -3 m", "Ca .5 .5 .5 .4\nSr .5 .5 .5 .6\nO .5 0 0 1"), &[]);
    let colors = Vec::from_iter(figure.particles().color_labels().into_iter().map(|(_, color)| Vec3::from(color)));
    assert!(colors[0].distance(colors[2]) > 0.5, "{colors:?}");
}
