//! The statements in one piece of an OBJ file. Each piece is read twice: for its vertices, then for its elements.

use std::ops::Range;

use glam::{DVec3, Vec4};

use crate::data::check;
use crate::error::mesh::{Result, malformed};
use crate::import::mesh::colors::{self, ChannelType, linear_from_texel};
use crate::import::mesh::polygon_soup::{Corner, NONE, PolygonSoup};
use crate::import::mesh::text::{self, Lines, Words};
use crate::io::memory;

/// Of positions, UVs and normals.
pub(super) type Counts = [usize; 3];

/// The one comment that is a statement.
const POLYPAINT: &[u8] = b"#mrgb";

#[derive(Default)]
pub(super) struct Vertices {
    pub soup: PolygonSoup,
    /// The vertices that have a colour, and that colour on the file's scale.
    pub colors: Vec<(usize, DVec3)>,
    /// The colours of ZBrush's `#MRGB` comments, which go to the vertices in order.
    pub polypaint: Vec<[u8; 4]>,
    pub lines: usize,
    /// Whether the piece holds anything else.
    pub has_elements: bool,
}

impl Vertices {
    pub fn read(piece: &[u8]) -> Result<Self> {
        let mut vertices = Self::default();
        let lines = for_each_statement(piece, |keyword, words| vertices.add(keyword, words))?;
        Ok(Self { lines, ..vertices })
    }

    pub fn counts(&self) -> Counts {
        [self.soup.positions.len(), self.soup.uvs.len(), self.soup.normals.len()]
    }

    /// Adds those of the next piece.
    pub fn append(&mut self, next: Self) -> Result<()> {
        fn join<T>(all: &mut Vec<T>, next: Vec<T>) -> Result<()> {
            memory::reserve(all, next.len(), "the vertices")?;
            all.extend(next);
            Ok(())
        }
        let before = self.soup.positions.len();
        join(&mut self.colors, next.colors.into_iter().map(|(vertex, color)| (before + vertex, color)).collect())?;
        join(&mut self.polypaint, next.polypaint)?;
        join(&mut self.soup.positions, next.soup.positions)?;
        join(&mut self.soup.uvs, next.soup.uvs)?;
        join(&mut self.soup.normals, next.soup.normals)?;
        self.lines += next.lines;
        Ok(())
    }

    /// The vertices, with their colours decoded. One that has none among others that do is white.
    pub fn into_surface(self, warnings: &mut Vec<String>) -> Result<PolygonSoup> {
        let Self { mut soup, colors, polypaint, .. } = self;
        let count = soup.positions.len();
        if colors.is_empty() && polypaint.is_empty() {
            return Ok(soup);
        }
        memory::claim((count + colors.len()) * size_of::<Vec4>(), "the colours")?;
        if polypaint.len() == count {
            soup.colors = polypaint.into_iter().map(linear_from_texel).collect();
        } else if !polypaint.is_empty() {
            let given = polypaint.len();
            warnings.push(format!("the #MRGB colours are left out, since there are {given} for {count} vertices"));
        }
        let mut decoded = Vec::from_iter(colors.iter().map(|(_, color)| color.as_vec3().extend(1.0)));
        colors::decode(&mut decoded, ChannelType::Real);
        for ((vertex, _), color) in colors.into_iter().zip(decoded) {
            soup.colors.resize(count, Vec4::ONE);
            soup.colors[vertex] = color;
        }
        Ok(soup)
    }

    fn add(&mut self, keyword: &[u8], mut words: Words) -> Result<()> {
        match keyword {
            b"v" => {
                self.soup.add_position(check::position(words.vector()?)?)?;
                // A lone fourth number is a weight, which only curves use.
                if { words }.nth(2).is_some() {
                    self.colors.push((self.soup.positions.len() - 1, words.vector()?));
                }
            }
            b"vt" => self.soup.add_uv(words.number()?, words.next().map_or(Ok(0.0), text::number)?)?,
            // Exporters spell a failed normal in many ways, and it can be made again.
            b"vn" => self.soup.add_normal(words.vector().unwrap_or_default())?,
            POLYPAINT => self.polypaint.extend(words.flat_map(|word| word.as_chunks().0).filter_map(polypaint_color)),
            _ if !keyword.iter().all(|&byte| byte.is_ascii_graphic() || byte == 0 || byte == 0x1a) => {
                return Err(malformed(format!("{} is not a statement of an OBJ file", text::quoted(keyword))));
            }
            _ => self.has_elements = true,
        }
        Ok(())
    }
}

/// Eight hexadecimal digits: a mask for sculpting, which is not shown, then red, green and blue.
fn polypaint_color(digits: &[u8; 8]) -> Option<[u8; 4]> {
    let [_, r, g, b] = u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?.to_be_bytes();
    Some([r, g, b, u8::MAX])
}

/// The ranges are of [`ObjElements::corners`].
pub(super) enum ObjElement {
    Face(Range<usize>),
    Line(Range<usize>),
    Points(Range<usize>),
    Material(String),
    Library(String),
    /// Group 0 is `off`.
    SmoothingGroup(u32),
    FreeForm,
}

pub(super) struct ObjElements {
    pub list: Vec<ObjElement>,
    pub corners: Vec<Corner>,
    /// What precedes the current element, for negative indices.
    seen: Counts,
}

impl ObjElements {
    /// `before` counts what precedes the piece, and `totals` all that the file has.
    pub fn read(piece: &[u8], before: Counts, totals: Counts) -> Result<Self> {
        let mut elements = Self { list: Vec::new(), corners: Vec::new(), seen: before };
        let mut ends_in_half_a_face = false;
        let lines = for_each_statement(piece, |keyword, words| {
            elements.add(keyword, words, totals)?;
            let is_short = matches!(elements.list.last(), Some(ObjElement::Face(corners)) if corners.len() < 3);
            ends_in_half_a_face = is_short && matches!(keyword, b"f" | b"fo");
            Ok(())
        })?;
        if ends_in_half_a_face && !piece.ends_with(b"\n") && !piece.ends_with(b"\r") {
            return Err(malformed("a face needs at least 3 corners; the file seems to be cut off").on_line(lines));
        }
        Ok(elements)
    }

    fn add(&mut self, keyword: &[u8], words: Words, totals: Counts) -> Result<()> {
        match keyword {
            b"v" => self.seen[0] += 1,
            b"vt" => self.seen[1] += 1,
            b"vn" => self.seen[2] += 1,
            b"f" | b"fo" | b"l" | b"p" => {
                let first = self.corners.len();
                for word in words {
                    self.corners.push(self.corner(word, totals)?);
                }
                let corners = first..self.corners.len();
                self.list.push(match keyword {
                    b"l" => ObjElement::Line(corners),
                    b"p" => ObjElement::Points(corners),
                    _ if corners.len() < 2 => {
                        return Err(malformed("a face needs at least 3 corners, or 2 for a line"));
                    }
                    _ => ObjElement::Face(corners),
                });
            }
            b"usemtl" => self.list.push(ObjElement::Material(words.name())),
            b"mtllib" => self.list.push(ObjElement::Library(words.file_name())),
            b"s" => self.list.push(ObjElement::SmoothingGroup(smoothing_group(words))),
            b"curv" | b"surf" => self.list.push(ObjElement::FreeForm),
            _ => {}
        }
        Ok(())
    }

    /// Reads `position`, `position/uv`, `position//normal` or `position/uv/normal`.
    #[inline]
    fn corner(&self, word: &[u8], totals: Counts) -> Result<Corner> {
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

fn smoothing_group(mut words: Words) -> u32 {
    match words.next() {
        Some(word) if word.eq_ignore_ascii_case(b"off") || word.eq_ignore_ascii_case(b"null") => 0,
        // 3ds Max writes a mask of 32 bits, which may have a sign. Any other word, such as `on`, is group 1.
        word => word.and_then(|word| text::number(word).ok()).map_or(1, |number| number as i64 as u32),
    }
}

/// Visits each statement's keyword, in lower case, and its other words. A backslash at a line's end continues it.
///
/// Returns the number of lines.
pub(super) fn for_each_statement(bytes: &[u8], mut visit: impl FnMut(&[u8], Words) -> Result<()>) -> Result<usize> {
    let mut lines = Lines::new(bytes);
    let mut joined = Vec::new();
    let mut lower_case = Vec::new();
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
        let Some(mut keyword) = words.next() else {
            match line.split_at_checked(POLYPAINT.len()) {
                Some((start, rest)) if start.eq_ignore_ascii_case(POLYPAINT) => visit(POLYPAINT, Words(rest))?,
                _ => {}
            }
            continue;
        };
        if keyword.iter().any(u8::is_ascii_uppercase) {
            keyword.clone_into(&mut lower_case);
            lower_case.make_ascii_lowercase();
            keyword = &lower_case;
        }
        visit(keyword, words).map_err(|error| error.on_line(number))?;
    }
    Ok(lines.number)
}

/// Up to three integers between slashes, with 0 for those left out.
#[inline]
fn slashed_integers(mut rest: &[u8]) -> Option<[i64; 3]> {
    let mut numbers = [0i64; 3];
    for number in &mut numbers {
        let is_negative = rest.first() == Some(&b'-');
        if let [b'-' | b'+', digits @ ..] = rest {
            rest = digits;
        }
        while let [digit @ b'0'..=b'9', after @ ..] = rest {
            *number = number.checked_mul(10)?.checked_add(i64::from(digit - b'0'))?;
            rest = after;
        }
        *number *= if is_negative { -1 } else { 1 };
        if rest.is_empty() {
            return Some(numbers);
        }
        rest = rest.strip_prefix(b"/")?;
    }
    None
}
