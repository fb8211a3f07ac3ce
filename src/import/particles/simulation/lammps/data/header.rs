//! The counts and the box at the top of a data file.

use std::collections::HashMap;

use glam::DVec3;

use super::{is_section_title, without_comment};
use crate::data::particles::{Cell, Unit};
use crate::import::particles::ReadError;
use crate::import::particles::parse::lines::LineReader;
use crate::import::particles::parse::table::particle_count;
use crate::import::particles::parse::words::{number, quoted, text, words};
use crate::import::particles::simulation::lammps::tilted_cell;

/// Far more than the kinds of line that a header has.
const MAX_LINES: usize = 256;

pub struct Header {
    pub title: String,
    pub atoms: usize,
    /// Each line's numbers, by the words that follow them, in lower case.
    values: HashMap<String, Vec<f64>>,
}

impl Header {
    pub fn read(source: &mut LineReader) -> Result<Self, ReadError> {
        let title = text(source.required_line()?.bytes.trim_ascii());
        let mut atoms = None;
        let mut values = HashMap::new();
        while let Some(line) = source.line_unless(|line| is_section_title(line.bytes))? {
            let words = words(without_comment(line.bytes));
            let numbers = Vec::from_iter(words.clone().map_while(number));
            let keyword = Vec::from_iter(words.skip(numbers.len()).map(text)).join(" ").to_lowercase();
            if numbers.is_empty() && keyword.is_empty() {
                continue;
            }
            let expected = match keyword.as_str() {
                "xlo xhi" | "ylo yhi" | "zlo zhi" => 2,
                "xy xz yz" | "avec" | "bvec" | "cvec" | "abc origin" => 3,
                _ => 1,
            };
            let is_sound = numbers.len() == expected && numbers.iter().all(|value| value.is_finite());
            if !is_sound || keyword.is_empty() || values.len() > MAX_LINES {
                let found = quoted(line.bytes);
                return Err(line.error(format!("expected a count, the box or a section's title, found {found}")));
            }
            if keyword == "atoms" {
                atoms = Some(particle_count(line)?);
            }
            values.insert(keyword, numbers);
        }
        let uncounted = "the header has no line such as \"1000 atoms\"; the first line is a title, and is passed over";
        Ok(Self { title, atoms: atoms.ok_or_else(|| ReadError::malformed(1, uncounted))?, values })
    }

    /// How many of something, such as `bonds`, the header announces.
    pub fn count(&self, of: &str) -> Option<usize> {
        self.values.get(of).map(|values| values[0] as usize)
    }

    /// `write_data` ends its title with the style of units.
    pub fn unit(&self) -> Option<Unit> {
        Unit::of_lammps_style(self.title.rsplit_once("units = ")?.1.split_whitespace().next()?)
    }

    /// The file does not say which faces are periodic. By default all are.
    pub fn cell(&self) -> Option<Cell> {
        let vector = |keyword: &str| self.values.get(keyword).map(|values| DVec3::from_slice(values));
        if let [Some(a), Some(b), Some(c)] = ["avec", "bvec", "cvec"].map(vector) {
            return Cell::from_file(vector("abc origin").unwrap_or_default(), [a, b, c], [true; 3]);
        }
        let x = self.values.get("xlo xhi")?;
        let y = self.values.get("ylo yhi")?;
        let z = self.values.get("zlo zhi").map_or(&[-0.5, 0.5][..], Vec::as_slice);
        let [low, high] = [0, 1].map(|end| DVec3::new(x[end], y[end], z[end]));
        tilted_cell(low, high - low, vector("xy xz yz").unwrap_or_default().to_array(), [true; 3])
    }
}
