//! Reading volumes: where each value lies, what `info` says, and what damage gives.

use raylume::data::Grid;
use raylume::glam::DVec3;
use serde_json::json;

use super::samples::{CHGCAR, CUBE, ORBITALS, XSF, mrc};
use super::{assert_near, open_file};
use crate::cli::Desk;

#[track_caller]
fn grids(name: &str, contents: impl AsRef<[u8]>) -> Vec<Grid> {
    open_file(name, contents, &["isosurfaces=[]"]).unwrap().assets.models()[0].particles().unwrap().grids().to_vec()
}

/// Checks that the value at `origin + i a + j b + k c` is `weights · (i, j, k)`, at every point.
#[track_caller]
fn assert_ramp(grid: &Grid, origin: [f64; 3], steps: [[f64; 3]; 3], weights: [f64; 3]) {
    let [_, rows, columns] = grid.shape();
    let index_from_offset = raylume::glam::DMat3::from_cols_array_2d(&steps).inverse();
    assert_eq!(grid.values().len(), 12);
    for (index, &value) in grid.values().iter().enumerate() {
        let place = [index / columns / rows, index / columns % rows, index % columns];
        let point = grid.origin() + (0..3).map(|axis| grid.steps()[axis] * place[axis] as f64).sum::<DVec3>();
        let expected = (index_from_offset * (point - DVec3::from(origin))).dot(weights.into());
        assert!((f64::from(value) - expected).abs() < 1e-6, "{value} at {point}");
    }
}

const RAMP: [f64; 3] = [1.0, 10.0, 100.0];

#[test]
fn every_value_lies_where_its_format_puts_it_whatever_the_name() {
    for name in ["a.cube", "unnamed"] {
        let orbitals = grids(name, ORBITALS);
        let steps = [[0.5, 0.0, 0.0], [0.1, 0.5, 0.0], [0.0, 0.0, 0.5]];
        assert_ramp(&orbitals[0], [1.0, 2.0, 3.0], steps, RAMP);
        assert_ramp(&orbitals[1], [1.0, 2.0, 3.0], steps, RAMP.map(|it| -it));
        assert_near(grids(name, CUBE)[0].origin().z, -1.587_531_6, 1e-7);
    }
    for name in ["CHGCAR", "LOCPOT.relaxed", "AECCAR2", "difference.vasp", "unnamed"] {
        let spins = grids(name, CHGCAR);
        let steps = [[1.0, 0.0, 0.0], [0.5, 1.0, 0.0], [0.0, 0.0, 2.0]];
        assert_ramp(&spins[0], [0.0; 3], steps, RAMP);
        assert_ramp(&spins[1], [0.0; 3], steps, RAMP.map(|it| -it));
    }
    for text in [XSF, &XSF[XSF.find("BEGIN_BLOCK").unwrap()..]] {
        let steps = [[1.0, 0.0, 0.0], [0.5, 1.0, 0.0], [0.0, 0.0, 2.0]];
        assert_ramp(&grids("unnamed", text)[0], [1.0, 2.0, 3.0], steps, RAMP);
    }
}

#[test]
fn maps_of_every_mode_axis_order_and_byte_order_agree() {
    let steps = DVec3::AXES.map(|axis| (axis * 2.0).to_array());
    for (mode, order) in [(0, [0, 1, 2]), (1, [2, 0, 1]), (2, [1, 0, 2]), (6, [2, 1, 0]), (12, [1, 2, 0])] {
        for is_big_endian in [false, true] {
            assert_ramp(
                &grids("unnamed", mrc(mode, order, is_big_endian))[0],
                [2.0, -4.0, 6.0],
                steps,
                [1.0, 10.0, 50.0],
            );
        }
    }
    let mut placed = mrc(2, [0, 1, 2], false);
    placed[196..200].copy_from_slice(&7.5f32.to_le_bytes());
    assert_ramp(&grids("a.mrc", placed)[0], [7.5, 0.0, 0.0], steps, [1.0, 10.0, 50.0]);
}

#[test]
fn info_gives_the_grid_as_it_stands_in_the_file() {
    let desk = Desk::new();
    desk.put("CHGCAR", CHGCAR);
    desk.put("two.cube", ORBITALS);
    desk.put("run.cube", &CUBE.repeat(3));
    let info = desk.json("info CHGCAR --json");
    assert_eq!(info["grid"], json!({ "shape": [2, 2, 3], "min": 0.0, "max": 211.0 }));
    assert_eq!((&info["atoms"], &info["grids"][1]["min"]), (&json!(2), &json!(-211.0)));
    assert!(info["triangles"].as_u64().unwrap() > 0);
    assert_eq!(desk.json("info two.cube --json")["grids"][1]["name"], "orbital 8");
    assert_eq!(desk.json("info run.cube --json")["frames"], 3);
}

#[test]
fn a_long_run_of_values_is_read_in_order_and_its_faults_have_lines() {
    let head = "\n\n0 0.0 0.0 0.0\n40 1.0 0.0 0.0\n40 0.0 1.0 0.0\n50 0.0 0.0 1.0\n";
    let body =
        String::from_iter((0..80_000).map(|value| format!("{value}.0{}", if value % 5 == 4 { "\n" } else { " " })));
    let grid = &grids("a.cube", format!("{head}{body}{CUBE}"))[0];
    assert!(grid.values().iter().zip(0..).all(|(&value, index)| value == index as f32));
    let error = open_file("a.cube", format!("{head}{}", body.replace("\n60000.0", "\n*****")), &[]).unwrap_err();
    assert!(error.to_string().contains("a.cube:12007: expected value 60001 of the grid's 80000"), "{error}");
}

#[test]
fn damage_is_named() {
    let with_word = |word: usize, value: u32| {
        let mut bytes = mrc(2, [0, 1, 2], false);
        bytes[4 * word..][..4].copy_from_slice(&value.to_le_bytes());
        bytes
    };
    let cases: [(&str, Vec<u8>, &str); 12] = [
        ("a.cube", CUBE.replace("    4    0.0", "    5    0.0").into(), "a.cube:13: the file is cut short after 36 of"),
        ("a.cube", CUBE.replace("    4    0.0", "    3    0.0").into(), "a.cube:13: there are more values than the 27"),
        (
            "a.cube",
            CUBE.replace("    4    0.0", "99999999    0.0").into(),
            "cut short after 36 of the grid's 899999991",
        ),
        ("a.cube", CUBE.replace("    4    0.0", "999999999    0.0").into(), "a.cube:4: the model has more than"),
        ("a.cube", CUBE.replace("0.000000    2.000000\n", "0.000000    0.0\n").into(), "steps that span a volume"),
        ("a.cube", CUBE.replace("    2   -2.0", "    3   -2.0").into(), "a.cube:9: expected one of the 3 atoms"),
        (
            "CHGCAR",
            CHGCAR.replace(" 0.210E+03 0.211E+03\n", "").into(),
            "CHGCAR:15: expected value 11 of the grid's 12",
        ),
        ("a.xsf", XSF.replace("2 2 3", "2 2 2").into(), "a.xsf:15: there are more values than the 8"),
        ("a.mrc", with_word(2, 1 << 27), "cut short before the last of the map's"),
        ("a.mrc", with_word(2, 1), "at least two points along each axis"),
        ("a.mrc", with_word(3, 4), "Fourier transform"),
        ("a.mrc", with_word(17, 1), "the order of the axes"),
    ];
    for (name, contents, expected) in cases {
        let error = open_file(name, contents, &[]).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}\nlacks: {expected}");
    }
}

#[test]
fn a_grid_in_memory_is_checked() {
    let grid = |shape, values: &[f32]| Grid::new(shape, values.iter().copied());
    assert!(grid([2, 2, 2], &[0.0; 7]).is_err() && grid([1, 2, 2], &[0.0; 4]).is_err());
    assert!(grid([2, 2, 2], &[f32::INFINITY; 8]).is_err() && grid([2, 2, 2], &[f32::NAN; 8]).is_err());
    assert!(Grid::new([usize::MAX; 3], std::iter::repeat(0.0)).is_err());
    assert!(Grid::new([2; 3], std::iter::repeat(0.0)).is_err());
    let sound = grid([2, 2, 2], &[1.0, f32::NAN, -2.0, 0.0, 0.0, 0.0, 0.0, 0.0]).unwrap();
    assert_eq!(sound.range(), [-2.0, 1.0]);
    assert!(sound.clone().with_spacing([1.0, 0.0, 1.0]).is_err() && sound.with_origin([f64::NAN; 3]).is_err());
}
