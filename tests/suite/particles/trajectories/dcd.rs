//! The dialects of DCD.

use raylume::glam::DVec3;

use super::{assert_near, waters};
use crate::particles::Figure;

#[derive(Clone, Copy, Debug, Default)]
struct Dialect {
    is_big_endian: bool,
    has_long_markers: bool,
    /// X-PLOR has none.
    version: u32,
    cell: Option<[f64; 6]>,
    /// The first so many atoms.
    fixed: u32,
    has_fourth_dimension: bool,
}

impl Dialect {
    fn ordered<const N: usize>(self, mut little: [u8; N]) -> [u8; N] {
        if self.is_big_endian {
            little.reverse();
        }
        little
    }

    fn words(self, words: impl IntoIterator<Item = u32>) -> Vec<u8> {
        words.into_iter().flat_map(|word| self.ordered(word.to_le_bytes())).collect()
    }

    fn file(self) -> Vec<u8> {
        let mut control = [0; 20];
        control[8] = self.fixed;
        // X-PLOR's time step reaches into the place of the cell's flag.
        control[10] = u32::from(self.cell.is_some() || self.version == 0);
        control[11] = self.has_fourth_dimension.into();
        control[19] = self.version;
        let mut records = vec![[b"CORD", &self.words(control)[..]].concat(), self.words([0]), self.words([24])];
        records.extend((self.fixed > 0).then(|| self.words(self.fixed + 1..=24)));
        for frame in 0..3 {
            records.extend(self.cell.map(|cell| cell.map(|value| self.ordered(value.to_le_bytes())).concat()));
            let stored = &waters(frame)[if frame > 0 { self.fixed as usize } else { 0 }..];
            let axes = 0..3 + usize::from(self.has_fourth_dimension);
            records.extend(axes.map(|axis| self.words(stored.iter().map(|at| (at[axis % 3] as f32).to_bits()))));
        }
        let marker = |record: &Vec<u8>| match self.has_long_markers {
            true => self.ordered((record.len() as u64).to_le_bytes()).to_vec(),
            false => self.words([record.len() as u32]),
        };
        records.iter().flat_map(|record| [marker(record), record.clone(), marker(record)].concat()).collect()
    }
}

#[test]
fn any_byte_order_marker_and_layout_gives_the_same_frames() {
    for bits in 0..16 {
        let [is_big_endian, has_long_markers, is_charmm, has_fixed] = [1, 2, 4, 8].map(|bit| bits & bit > 0);
        let dialect = Dialect {
            is_big_endian,
            has_long_markers,
            version: if is_charmm { 36 } else { 0 },
            cell: None,
            fixed: if has_fixed { 6 } else { 0 },
            has_fourth_dimension: is_charmm,
        };
        let figure = Figure::new("a.dcd", dialect.file(), &["frame=-1"]);
        let fixed = dialect.fixed as usize;
        assert_near(&figure.centers(), &[&waters(0)[..fixed], &waters(2)[fixed..]].concat(), &format!("{dialect:?}"));
    }
}

#[test]
fn a_cell_is_cosines_degrees_or_a_matrix() {
    let hexagonal = [DVec3::X * 20.0, DVec3::new(10.0, 300_f64.sqrt(), 0.0), DVec3::Z * 30.0];
    let symmetric = [DVec3::new(20.0, 0.5, 0.0), DVec3::new(0.5, 20.0, 0.0), DVec3::Z * 30.0];
    let cases = [(24, 0.5, 0.0, hexagonal), (24, 60.0, 90.0, hexagonal), (36, 0.5, 0.0, symmetric)];
    for (version, slanted, square, edges) in cases {
        let dialect =
            Dialect { version, cell: Some([20.0, slanted, 20.0, square, square, 30.0]), ..Dialect::default() };
        let cell = Figure::new("a.dcd", dialect.file(), &[]).particles().cell().unwrap();
        assert_near(&cell.edges.to_cols_array_2d().map(DVec3::from), &edges, &format!("{dialect:?}"));
    }
}
