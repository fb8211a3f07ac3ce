//! Colours, vectors, image flags, orientations and shapes.

use raylume::Color;

use crate::particles::Figure;

fn dump(columns: &str, rows: [&str; 2]) -> String {
    format!("ITEM: NUMBER OF ATOMS\n2\nITEM: ATOMS {columns}\n{}\n", rows.join("\n"))
}

fn xyz(properties: &str, rows: [&str; 2]) -> String {
    format!("2\nProperties=pos:R:3:{properties}\n{}\n", rows.join("\n"))
}

#[test]
fn a_files_colours_show_unless_others_are_chosen() {
    let rows = ["0 0 0 1 0 0", "2 0 0 0 0 1"];
    for text in
        [dump("x y z ColorR ColorG ColorB", rows), dump("x y z Color.R Color.G Color.B", rows), xyz("color:R:3", rows)]
    {
        assert_eq!(Figure::new("a.xyz", &text, &[]).colors(), [Color::new(1.0, 0.0, 0.0), Color::new(0.0, 0.0, 1.0)]);
        let by_type = Figure::new("a.xyz", &text, &["color_by=type"]).colors();
        assert_eq!(by_type[0], by_type[1]);
    }
}

#[test]
fn a_vectors_name_is_its_magnitude() {
    let rows = ["0 0 0 3 0 4", "2 0 0 0 -2 0"];
    let cases = [
        (dump("x y z fx fy fz", rows), "force"),
        (dump("x y z c_d[1] c_d[2] c_d[3]", rows), "c_d"),
        (dump("x y z VelocityX VelocityY VelocityZ", rows), "velocity"),
        (xyz("forces:R:3", rows), "forces"),
    ];
    for (text, name) in cases {
        let figure = Figure::new("a.xyz", text, &[&format!("color_by={name}")]);
        assert_eq!(figure.particles().color_range(), Some([2.0, 5.0]), "{name}");
    }
    let tensor = Figure::new("a.xyz", xyz("stress:R:4", ["0 0 0 1 2 3 4", "2 0 0 1 2 3 4"]), &[]);
    assert!(!tensor.particles().column_names().contains(&"stress"));
}

#[test]
fn image_flags_are_ix_iy_iz_unless_the_positions_include_them() {
    let rows = ["0 0 0 1 0 0", "2 0 0 0 0 -1"];
    let has_flags = |text: String| Figure::new("a.xyz", text, &[]).particles().column_names().contains(&"iz");
    assert!(has_flags(dump("x y z ix iy iz", rows)) && has_flags(xyz("Periodic_Image:I:3", rows)));
    assert!(!has_flags(dump("xu yu zu ix iy iz", rows)));
}
