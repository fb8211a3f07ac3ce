//! The automatic picture of a small molecule, its labels, and the colours of charges and ids.

use raylume::glam::{DVec3, Vec3};
use raylume::{PackedScene, Scene};

use super::super::{Figure, assert_refused};
use super::{molfile, pdb, xyz};

fn packed(figure: &Figure) -> PackedScene {
    let mut scene: Scene = figure.opened.scene.clone();
    (scene.render.width, scene.render.height) = (400, 300);
    PackedScene::new(&scene, &figure.opened.assets).unwrap()
}

#[test]
fn no_atom_of_a_small_molecule_hides_another() {
    // Along any axis of this octahedron or of ethane, one atom is right behind another.
    let axes = DVec3::AXES.into_iter().flat_map(|axis| [("F", axis * 1.56), ("F", axis * -1.56)]);
    let hydrogen = |index: u32| {
        let (sin, cos) = f64::from(index * 60).to_radians().sin_cos();
        ("H", DVec3::new(cos * 1.02, sin * 1.02, if index.is_multiple_of(2) { 1.16 } else { -1.16 }))
    };
    let carbons = [("C", DVec3::Z * 0.77), ("C", DVec3::Z * -0.77)];
    for atoms in [Vec::from_iter(axes.chain([("S", DVec3::ZERO)])), (0..6).map(hydrogen).chain(carbons).collect()] {
        let figure = Figure::new("a.xyz", xyz("", &atoms), &[]);
        let (centers, radii) = (figure.centers(), figure.radii());
        let forward = packed(&figure).view().forward;
        for (a, b) in (0..centers.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let apart = (centers[a] - centers[b]).reject_from(forward).length();
            assert!(apart > f64::from(radii[a] + radii[b]), "{a} and {b} of {}", centers.len());
        }
    }
}

#[test]
fn a_drawing_is_seen_as_it_was_drawn_and_its_atoms_suit_its_scale() {
    let drawn = |length: f64| {
        let atoms = [("C", [0.0, 0.0, 0.0]), ("C", [0.0, length, 0.0]), ("C", [0.8 * length, 1.6 * length, 0.0])];
        Figure::new("a.mol", molfile("", &atoms, &[[1, 2, 1], [2, 3, 1]]), &[])
    };
    let view = packed(&drawn(0.825)).view().clone();
    assert!(view.right.distance(DVec3::X) < 1e-9 && view.up.distance(DVec3::Y) < 1e-9);
    for length in [0.825, 40.0] {
        let ratio = drawn(length).radii()[0] / drawn(1.52).radii()[0];
        assert!((f64::from(ratio) / (length / 1.52) - 1.0).abs() < 1e-3, "{length}: {ratio}");
    }
}

#[test]
fn labels_stand_on_their_atoms_or_residues() {
    let sites = [
        ("A", "LIG", 1, "C1", [0.0, 0.0, 0.0]),
        ("A", "LIG", 1, "O1", [6.0, 0.0, 0.0]),
        ("A", "LIG", 2, "N1", [3.0, 4.0, 0.0]),
    ];
    let text = pdb(None, &sites);
    let points = [sites[0].4, sites[1].4, sites[2].4, [3.0, 0.0, 0.0]];
    let cases = [
        ("atoms", [true, true, true, false]),
        ("residues", [false, false, true, true]),
        ("{beta}", [true, true, true, false]),
    ];
    for (labels, expected) in cases {
        let packed = packed(&Figure::new("a.pdb", &text, &[&format!("labels='{labels}'"), "label_size=0.05"]));
        let mut pixels = vec![[0.0; 4]; 400 * 300];
        packed.annotate(0, &mut pixels);
        let is_inked = |point: [f64; 3]| {
            let [x, y] = packed.view().project(point.into()).unwrap().map(|it| it as usize);
            (x - 6..x + 6).any(|x| pixels[y * 400 + x][3] > 0.5)
        };
        assert_eq!(points.map(is_inked), expected, "{labels}");
    }
    assert_refused("a.pdb", &text, &["labels='{nme}'"], "names no column: \"nme\"; did you mean \"name\"?");
    let many = Vec::from_iter((0..2001).map(|atom| ("Ar", DVec3::X * 4.0 * f64::from(atom))));
    assert_refused("a.xyz", xyz("", &many), &["labels=atoms"], "more than the limit of 2000 labels");
}

fn with_column(name: &str, values: impl ExactSizeIterator<Item = f64>) -> String {
    let header = format!("{}\nProperties=species:S:1:pos:R:3:{name}:R:1\n", values.len());
    header + &String::from_iter(values.zip(0..).map(|(value, row)| format!("Ar {} 0 0 {value}\n", 4 * row)))
}

#[test]
fn a_diverging_map_is_centred_on_zero_when_values_lie_on_both_sides() {
    let range = |values: [f64; 2], map: &str| {
        let figure =
            Figure::new("a.xyz", with_column("q", values.into_iter()), &["color_by=q", &format!("color_map={map}")]);
        figure.particles().color_range().unwrap()
    };
    assert_eq!(range([-1.0, 3.0], "coolwarm"), [-3.0, 3.0]);
    assert_eq!(range([1.0, 3.0], "coolwarm"), [1.0, 3.0]);
    assert_eq!(range([-1.0, 3.0], "viridis"), [-1.0, 3.0]);
}

#[test]
fn consecutive_ids_get_distinct_colours_unless_a_scale_is_asked_for() {
    for count in [40, 600] {
        let text = with_column("mol", (1..count).map(f64::from));
        let least_step = |keys: &[&str]| {
            let colors = Figure::new("a.xyz", &text, keys).colors();
            let step = |pair: &[raylume::Color]| Vec3::from(pair[0]).distance(pair[1].into());
            colors.windows(2).map(step).fold(f32::INFINITY, f32::min)
        };
        assert!(least_step(&["color_by=mol"]) > 0.1);
        assert!(least_step(&["color_by=mol", "color_map=greys"]) < 0.02);
        assert!(least_step(&["color_by=mol", "color_range=[1, 600]"]) < 0.02);
    }
}
