//! Sizes, colours, filters, bonds and the cell.

use raylume::glam::DVec3;
use raylume::scene::{ColorMap, MaterialRef};
use raylume::{Color, Scene};

use super::Figure;
use super::samples::{self, CUBE, FCC, PDB, XYZ, crystal, pdb_atom};

#[test]
fn a_bare_file_gets_a_white_ground_z_up_and_occlusion_to_its_scale() {
    let reach = |edge: f64| {
        let Scene { camera, sky, render, .. } =
            Figure::new("a.xyz", crystal(CUBE.map(|row| row.map(|it| it * edge)), &FCC), &[]).opened.scene;
        assert_eq!((camera.up, sky.background, render.shadow_floor), (DVec3::Z, Some(Color::WHITE), 0.0));
        render.ao_distance.unwrap()
    };
    assert!((reach(1e-9) / reach(1.0) / 1e-9 - 1.0).abs() < 0.02);
}

#[test]
fn the_camera_looks_into_a_slice() {
    for normal in [[1.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0, 0.0, -1.0], [-1.0, 0.0, 0.0]] {
        let figure = Figure::new("a.xyz", XYZ, &[&format!("slices=[{{point=[1,2,3],normal={normal:?}}}]")]);
        assert!(figure.opened.scene.camera.direction.unwrap().dot(DVec3::from(normal).normalize()) < -0.5);
    }
}

#[test]
fn radii_come_from_the_type_the_column_the_model_the_element_or_the_spacing() {
    let radii = |keys: &[&str]| Figure::new("a.xyz", XYZ, keys).radii();
    assert_eq!(radii(&["style=spheres"]), [1.52, 1.2, 1.2]);
    assert_eq!(radii(&["radius=0.5", "types.o.radius=2", "radius_scale=2"]), [4.0, 1.0, 1.0]);
    assert_eq!(radii(&["radius_by=q", "types.O.hide=true"]), [0.3, 0.5]);
    assert_eq!(radii(&["radius_by=q", "radius_range=0.3,0.5", "radius=2"]), [0.5, 0.5, 2.0]);
    assert_eq!(Figure::new("a.pdb", PDB, &["radius_by=b_factor", "radius=2"]).radii(), [0.5, 1.25, 2.0]);
    let grains = "2\nProperties=pos:R:3:diameter:R:1\n0 0 0 30\n1 0 0 5\n";
    assert_eq!(Figure::new("a.xyz", grains, &[]).radii(), [15.0, 2.5]);
    assert_eq!(Figure::new("a.xyz", crystal(CUBE, &FCC), &[]).radii(), [1.53; 4]);
}

#[test]
fn a_numbered_type_keeps_its_colour_or_takes_an_elements() {
    let colors =
        |rows: &str, keys: &[&str]| Figure::new("a.xyz", format!("2\nAtoms. Timestep: 0\n{rows}"), keys).colors();
    let both = colors("1 0 0 0\n2 3 0 0\n", &[]);
    let later = colors("2 0 0 0\n3 3 0 0\n", &[]);
    assert!(both[0] != both[1] && both[1] == later[0] && later[1] != both[0]);
    assert_eq!(colors("1 0 0 0\n2 3 0 0\n", &["types.2.name=Cu"])[1], Color::from_srgb8([0xc8, 0x80, 0x33]));
}

#[test]
fn points_have_their_own_colours_unless_others_are_chosen() {
    let cloud = "0.5 0.1 0.2 220 30 30\n1.5 0.1 0.2 30 30 220\n2.5 0.1 0.2 220 30 30\n";
    let colors =
        |keys: &[&str]| Vec::from_iter(Figure::new("a.xyz", cloud, keys).colors().iter().map(|it| it.to_srgb8()));
    assert_eq!(colors(&[]), [[220, 30, 30], [30, 30, 220], [220, 30, 30]]);
    assert_eq!(colors(&["color_by=x"])[0], [0x44, 0x01, 0x54]);
}

#[test]
fn numbers_are_coloured_across_their_range() {
    let figure = Figure::new("a.xyz", XYZ, &["color_by=q"]);
    assert_eq!(figure.particles().color_range(), Some([-0.8, 0.5]));
    assert_eq!(figure.opened.scene.models[0].particles.color_map, ColorMap::Viridis);
    assert_eq!([0, 2].map(|atom| figure.colors()[atom].to_srgb8()), [[0x44, 0x01, 0x54], [0xfd, 0xe7, 0x25]]);
    let clamped = Figure::new("a.xyz", XYZ, &["color_by=Q", "color_range=0.3,0", "color_map=magma"]);
    assert_eq!(clamped.colors(), [1.0, 0.0, 0.0].map(|share| ColorMap::Magma.color(share)));
}

#[test]
fn a_type_keeps_its_material_under_any_colouring() {
    for column in ["type", "q"] {
        let figure = Figure::new("a.xyz", XYZ, &[&format!("color_by={column}"), "types.H.material=glass"]);
        let swatches = figure.shapes().sphere_swatches.iter().map(|&index| &figure.model().swatches[index as usize]);
        let glass = Some(MaterialRef::from("glass"));
        assert!(swatches.map(|swatch| swatch.material.clone()).eq([None, glass.clone(), glass]));
        assert_eq!(figure.colors(), Figure::new("a.xyz", XYZ, &[&format!("color_by={column}")]).colors());
    }
}

#[test]
fn filters_and_slices_leave_the_right_atoms() {
    let left = |key: &str| Figure::new("a.pdb", PDB, &[key]).values("name");
    assert_eq!(left("filters=[{column=\"x\",min=0.2,max=1}]"), "O H2");
    assert_eq!(left("filters=[{column=\"b_factor\",not=[30]},{column=\"element\",only=[\"h\"]}]"), "H2");
    assert_eq!(left("filters=[{column=\"name\",not=[\"O\",\"H2\"]}]"), "H1");
    assert_eq!(left("slices=[{point=[1,0,0],normal=[5,0,0]}]"), "O H2");
    assert_eq!(left("types.H.hide=true"), "O");
}

#[test]
fn a_name_that_matches_nothing_gets_a_warning() {
    for key in ["types.Si.hide=true", "filters=[{column=\"type\",not=[\"Si\"]}]"] {
        assert!(Figure::new("a.xyz", XYZ, &[key]).model().warnings[0].ends_with("type \"Si\"; there are H, O"));
    }
}

#[test]
fn wrapping_and_copies_follow_a_tilted_cell() {
    let text = crystal([[4.0, 0.0, 0.0], [1.0, 4.0, 0.0], [0.0, 0.0, 4.0]], &[[1.25, -0.5, 1.5]]);
    let figure =
        Figure::new("a.xyz", text, &["wrap=true", "periodic=[true,true,false]", "replicate=1,2,1", "cell=true"]);
    figure.assert_centers(&[[1.5, 2.0, 6.0], [2.5, 6.0, 6.0]]);
    assert_eq!(figure.particles().row_of(1), Some(0));
    let length: f32 = figure.shapes().rods.iter().map(|rod| rod.from.distance(rod.to)).sum();
    assert_eq!(figure.shapes().rods.len(), 12);
    assert!((length - 4.0 * (8.0 + 68f32.sqrt())).abs() < 0.3);
}

#[test]
fn each_half_of_a_bond_takes_its_atoms_colour() {
    let figure = Figure::new("a.xyz", XYZ, &["style=sticks"]);
    let shapes = figure.shapes();
    for rod in &shapes.rods {
        let atom = shapes.spheres.iter().position(|it| [rod.from, rod.to].contains(&it.truncate())).unwrap();
        assert_eq!((rod.swatch, rod.radius), (shapes.sphere_swatches[atom], shapes.spheres[atom].w));
        assert!((rod.from.distance(rod.to) - 0.5).abs() < 1e-6);
    }
    assert_eq!(shapes.rods.len(), 4);
}

fn bond_lengths(text: &str, keys: &[&str]) -> Vec<f32> {
    let figure = Figure::new("a.pdb", text, &[keys, &["style=ball-and-stick"]].concat());
    figure.shapes().rods.iter().map(|rod| (rod.from.distance(rod.to) * 10.0).round() / 10.0).collect()
}

fn carbons(record: &str, xs: &[f64]) -> String {
    xs.iter()
        .zip(1..)
        .map(|(&x, serial)| pdb_atom(record, &format!("{serial}"), " C  ", "LIG", [x, 0.0, 0.0]))
        .collect()
}

#[test]
fn bonds_come_from_the_file_and_else_from_distance() {
    assert_eq!(bond_lengths(&carbons("HETATM", &[0.0, 1.5, 4.0]), &[]), [1.5]);
    assert_eq!(bond_lengths(&carbons("HETATM", &[0.0, 1.5, 4.0]), &["cutoff=2.6"]), [1.5, 2.5]);
    assert_eq!(bond_lengths(&(carbons("HETATM", &[0.0, 1.5, 4.0]) + "CONECT    2    3\n"), &[]), [1.5, 2.5]);
    let links = String::from_iter((1..12).map(|serial| format!("CONECT{serial:5}{:5}\n", serial + 1)));
    let crowded = Vec::from_iter((0..11).map(|index| f64::from(index) * 1.5).chain([15.3]));
    assert_eq!(bond_lengths(&(carbons("HETATM", &crowded) + &links), &[]).len(), 11);
    let bridged_chain = carbons("ATOM", &[0.0, 1.5, 4.0, 5.4, 6.7]) + "CONECT    2    3\nEND\n";
    assert_eq!(bond_lengths(&bridged_chain, &[]), [1.5, 2.5, 1.4, 1.3]);
}

#[test]
fn no_bond_stretches_across_the_cell_but_copies_join() {
    let open = PDB.lines().next().unwrap().to_owned() + "\n" + &carbons("HETATM", &[0.5, 9.0]);
    for text in [open.clone(), open + "CONECT    1    2\n"] {
        assert_eq!(bond_lengths(&text, &["cell=false", "boundary=false", "whole=false"]), [0.0; 0]);
        assert_eq!(
            bond_lengths(&text, &["cell=false", "boundary=false", "whole=false", "replicate=3,1,1"]),
            [1.5, 1.5]
        );
    }
}

#[test]
fn alternate_locations_are_not_bonded_to_each_other() {
    let text = carbons("ATOM", &[0.0, 1.4, 1.6]).replacen("2  C   LIG", "2  C  ALIG", 1).replacen(
        "3  C   LIG",
        "3  C  BLIG",
        1,
    );
    assert_eq!(bond_lengths(&text, &[]), [1.4, 1.6]);
}

#[test]
fn molecules_that_the_cell_cuts_are_joined_and_bonded() {
    let rods = |xs: [f64; 3]| {
        let text = samples::xyz("Lattice=\"9 0 0 0 9 0 0 0 9\"", "C", xs.map(|x| DVec3::X * x));
        Figure::new("a.xyz", text, &["boundary=false"]).shapes().rods.len()
    };
    assert_eq!((rods([0.5, 2.0, 3.5]), rods([0.5, 2.0, 8.0])), (2, 2));
}

#[test]
fn every_key_survives_being_saved() {
    let keys = r##"
        [[models]]
        file = "a.txt"
        format = "lammps"
        frame = 3
        style = "ball-and-stick"
        radius_by = "q"
        radius_range = [1, 0]
        radius_scale = 2
        element_radii = "covalent"
        bond_radius = 0.1
        cutoff = 3.2
        color_by = "c_pe"
        color_map = "turbo"
        color_range = [-4.5, -3.9]
        color_labels = [1, "fcc"]
        legend = { title = "Energy \"(eV)\"", size = 0.04 }
        filters = [{ column = "type", not = [1, "Si", -0.5], only = ["01"] }, { column = "z", min = 0, max = 20 }]
        slices = [{ point = [0, 0, 0], normal = [1, 1, 0] }]
        cell = true
        periodic = [true, true, false]
        wrap = true
        replicate = [2, 2, 1]
        outline = true
        axes = true
        label = "step {timestep}"
        types.1 = { name = "Si", color = "#f0c8a0", radius = 1.1, material = "gold", hide = true }
    "##;
    let scene = Scene::from_toml(keys).unwrap();
    assert_eq!(scene.models[0].particles.filters[0].not, ["1", "Si", "-0.5"]);
    assert_eq!(Scene::from_toml(&scene.to_toml()).unwrap(), scene);
}
