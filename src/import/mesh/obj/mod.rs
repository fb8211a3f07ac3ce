//! Wavefront OBJ: polygons, lines and points. Groups and smoothing groups are ignored.

mod material;
mod mtl;

use std::collections::HashMap;

use glam::{DVec3, Vec4};

use super::draft::Draft;
use super::error::{Result, malformed};
use super::resolver::Resolver;
use super::surface::{Corner, NONE, Surface};
use super::text::{self, Lines, Words};

pub(super) fn read(bytes: &[u8], resolver: &dyn Resolver) -> Result<Draft> {
    let bytes = text::without_mark(bytes)?;
    let mut reader = Reader::default();
    // A face may name vertices that come after it, so all of those are read first.
    for_each_statement(bytes, |keyword, words| reader.vertex_statement(keyword, words))?;
    reader.add_colors();
    for_each_statement(bytes, |keyword, words| reader.element_statement(keyword, words))?;

    let mut draft = Draft::new(DVec3::Y);
    let mut names = vec![None; reader.material_by_name.len() + 1];
    for (name, &index) in &reader.material_by_name {
        names[index as usize] = Some(name.as_str());
    }
    let library = mtl::read_all(&reader.libraries, resolver, &mut draft.model.warnings);
    let is_painted = !reader.surface.colors.is_empty();
    material::add_all(&mut draft.model, &names, &library, is_painted, resolver)?;
    reader.surface.add_to(&mut draft)?;
    if reader.has_free_form {
        draft.model.warnings.push("free-form curves and surfaces are left out; export them as polygons".to_owned());
    }
    Ok(draft)
}

/// Visits each statement's keyword, in lower case, and its other words. A backslash at a line's end continues it.
fn for_each_statement(bytes: &[u8], mut visit: impl FnMut(&[u8], Words) -> Result<()>) -> Result<()> {
    let mut lines = Lines::new(bytes);
    let (mut joined, mut lower_case) = (Vec::new(), Vec::new());
    while let Some((number, mut line)) = lines.next() {
        if line.ends_with(b"\\") && !line.starts_with(b"#") {
            joined.clear();
            while let Some(start) = line.strip_suffix(b"\\") {
                joined.extend(start.iter().chain(b" "));
                line = lines.next().unwrap_or_default().1;
            }
            joined.extend(line);
            line = &joined;
        }
        let mut words = Words(line);
        let Some(mut keyword) = words.next() else { continue };
        if keyword.iter().any(u8::is_ascii_uppercase) {
            keyword.clone_into(&mut lower_case);
            lower_case.make_ascii_lowercase();
            keyword = &lower_case;
        }
        visit(keyword, words).map_err(|error| error.on_line(number))?;
    }
    Ok(())
}

#[derive(Default)]
struct Reader {
    surface: Surface,
    /// The vertices that have a colour, and that colour on the file's scale.
    colors: Vec<(usize, DVec3)>,
    /// How many positions, UVs and normals precede the current element, for negative indices.
    seen: [usize; 3],
    /// Material 0 is for elements that name none.
    material_by_name: HashMap<String, u32>,
    libraries: Vec<String>,
    corners: Vec<Corner>,
    has_free_form: bool,
}

impl Reader {
    fn vertex_statement(&mut self, keyword: &[u8], mut words: Words) -> Result<()> {
        match keyword {
            b"v" => {
                self.surface.positions.push(text::position(words.vector()?)?);
                // A lone fourth number is a weight, which only curves use.
                if { words }.nth(2).is_some() {
                    self.colors.push((self.surface.positions.len() - 1, words.vector()?));
                }
            }
            b"vt" => self.surface.add_uv(words.number()?, words.next().map_or(Ok(0.0), text::number)?),
            // Exporters spell a failed normal in many ways, and it can be made again.
            b"vn" => self.surface.add_normal(words.vector().unwrap_or_default()),
            _ if !keyword.iter().all(|&byte| byte.is_ascii_graphic() || byte == 0 || byte == 0x1a) => {
                return Err(malformed(format!("{} is not a statement of an OBJ file", text::quoted(keyword))));
            }
            _ => {}
        }
        Ok(())
    }

    fn add_colors(&mut self) {
        let is_bytes = self.colors.iter().any(|(_, color)| color.max_element() >= 2.0);
        for (vertex, color) in std::mem::take(&mut self.colors) {
            self.surface.colors.resize(vertex, Vec4::ONE);
            self.surface.add_color((color * if is_bytes { 1.0 } else { 255.0 }).extend(255.0).to_array());
        }
    }

    fn element_statement(&mut self, keyword: &[u8], words: Words) -> Result<()> {
        match keyword {
            b"v" => self.seen[0] += 1,
            b"vt" => self.seen[1] += 1,
            b"vn" => self.seen[2] += 1,
            b"f" | b"fo" | b"l" | b"p" => {
                self.corners.clear();
                for word in words {
                    self.corners.push(self.corner(word)?);
                }
                match keyword {
                    b"l" => self.surface.add_polyline(&self.corners)?,
                    b"p" => self.corners.chunks(1).try_for_each(|point| self.surface.add_polyline(point))?,
                    _ if self.corners.len() < 3 => return Err(malformed("a face needs at least 3 corners")),
                    _ => self.surface.add_face(&self.corners)?,
                }
            }
            b"usemtl" => {
                let next = self.material_by_name.len() as u32 + 1;
                self.surface.material = *self.material_by_name.entry(words.name()).or_insert(next);
            }
            b"mtllib" => self.libraries.push(words.file_name()),
            b"curv" | b"surf" => self.has_free_form = true,
            _ => {}
        }
        Ok(())
    }

    /// Reads `position`, `position/uv`, `position//normal` or `position/uv/normal`.
    #[inline]
    fn corner(&self, word: &[u8]) -> Result<Corner> {
        let totals = [self.surface.positions.len(), self.surface.uvs.len(), self.surface.normals.len()];
        let numbers = slashed_integers(word)
            .ok_or_else(|| malformed(format!("{} is not a corner, such as 7 or 7/2/5", text::quoted(word))))?;
        let mut indices = [NONE; 3];
        for (kind, number) in numbers.into_iter().enumerate() {
            // Some exporters number attributes that they never write.
            if kind > 0 && (number == 0 || totals[kind] == 0) {
                continue;
            }
            let index = if number < 0 { self.seen[kind] as i64 + number } else { number - 1 };
            if !(0..totals[kind] as i64).contains(&index) {
                let what = ["vertex", "texture coordinate", "normal"][kind];
                let known = if number < 0 { self.seen[kind] } else { totals[kind] };
                return Err(malformed(format!(
                    "there is no {what} {number}: they count from 1, and there are {known}"
                )));
            }
            indices[kind] = index as u32;
        }
        let [position, uv, normal] = indices;
        Ok(Corner { position, normal, uv, color: position })
    }
}

/// Up to three integers between slashes, with 0 for those left out.
#[inline]
fn slashed_integers(word: &[u8]) -> Option<[i64; 3]> {
    let mut numbers = [0; 3];
    for (place, part) in word.split(|&byte| byte == b'/').enumerate() {
        let (sign, digits) = match part {
            [b'-', digits @ ..] => (-1, digits),
            [b'+', digits @ ..] | digits => (1, digits),
        };
        let append = |number: i64, digit: &u8| digit.is_ascii_digit().then(|| number * 10 + i64::from(digit - b'0'));
        *numbers.get_mut(place).filter(|_| digits.len() <= 18)? = sign * digits.iter().try_fold(0, append)?;
    }
    Some(numbers)
}
