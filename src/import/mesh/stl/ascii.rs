//! STL as text.

use glam::{DVec3, Vec4};

use super::Facets;
use crate::data::{MeshMaterial, check};
use crate::error::mesh::{Result, malformed};
use crate::import::mesh::colors;
use crate::import::mesh::origin::recentre;
use crate::import::mesh::text::{self, Lines, Words};
use crate::io::memory;
use crate::math::parallel;

pub(super) fn read(bytes: &[u8], warnings: &mut Vec<String>) -> Result<Facets> {
    let read_piece = |bytes| {
        let mut piece = StlPiece::default();
        let mut lines = Lines::new(bytes);
        lines.try_for_each(|(number, line)| piece.line(Words(line)).map_err(|error| error.on_line(number)))?;
        Ok(StlPiece { lines: lines.number, ..piece })
    };
    let mut all = StlPiece::default();
    let ends_a_facet = |line: &[u8]| line.eq_ignore_ascii_case(b"endfacet") || line.eq_ignore_ascii_case(b"end facet");
    parallel::in_order(text::pieces(text::without_padding(bytes), ends_a_facet), read_piece, |piece: Result<_>| {
        all.append(piece.map_err(|error| error.after(all.lines))?)
    })?;
    match all.place {
        Some(Place::InFacet) => return Err(malformed("the file is cut short: it ends in a facet").on_line(all.lines)),
        Some(Place::InSolid) => warnings.push("the file ends before `endsolid`, so it may be cut short".to_owned()),
        Some(Place::Outside) | None => {}
    }
    let (origin, positions) = recentre(all.vertices.len(), |vertex| all.vertices[vertex])?;
    Ok(Facets { origin, positions, colors: all.colors()? })
}

#[derive(Clone, Copy)]
enum Place {
    Outside,
    InSolid,
    InFacet,
}

/// Some whole facets, and the lines between them.
#[derive(Default)]
struct StlPiece {
    vertices: Vec<DVec3>,
    /// The facets that have ended.
    facets: usize,
    /// The first facet of each `color` statement, and its channels. Each solid starts with none.
    color_changes: Vec<(usize, Option<Vec4>)>,
    /// Where the latest statement left off.
    place: Option<Place>,
    lines: usize,
}

impl StlPiece {
    fn append(&mut self, next: Self) -> Result<()> {
        memory::reserve(&mut self.vertices, next.vertices.len(), "the vertices")?;
        self.vertices.extend(next.vertices);
        self.color_changes.extend(next.color_changes.into_iter().map(|(facet, color)| (self.facets + facet, color)));
        self.facets += next.facets;
        self.place = next.place.or(self.place);
        self.lines += next.lines;
        Ok(())
    }

    fn line(&mut self, mut words: Words) -> Result<()> {
        while let Some(word) = words.next() {
            if is(word, "vertex") {
                self.vertices.push(check::position(words.vector()?)?);
                self.place = Some(Place::InFacet);
            } else if is(word, "facet") {
                self.place = Some(Place::InFacet);
            } else if is(word, "normal") {
                words.nth(2);
            } else if ["outer", "loop", "outerloop"].into_iter().any(|keyword| is(word, keyword)) {
                continue;
            } else if let Some(rest) = after(word, "end") {
                // Programs write both `endloop` and `end loop`.
                let ended = if rest.is_empty() { words.next().unwrap_or(b"solid") } else { rest };
                self.end(ended, &mut words)?;
            } else if after(word, "solid").is_some() {
                self.close(0, Place::InSolid)?;
                self.color_changes.push((self.facets, None));
                skip_name(&mut words);
            } else if is(word, "color") {
                self.color_changes.push((self.facets, Some(words.vector()?.as_vec3().extend(1.0))));
                break;
            } else {
                return Err(malformed(format!("{} is not a word of an STL file", text::quoted(word))));
            }
        }
        Ok(())
    }

    fn end(&mut self, ended: &[u8], words: &mut Words) -> Result<()> {
        if is(ended, "loop") {
            Ok(())
        } else if is(ended, "facet") {
            self.close(1, Place::InSolid)
        } else if after(ended, "solid").is_some() {
            skip_name(words);
            self.close(0, Place::Outside)
        } else {
            Err(malformed(format!("an STL file has no {} to end", text::quoted(ended))))
        }
    }

    /// Checks that the vertices since the last facet make so many `facets`.
    fn close(&mut self, facets: usize, place: Place) -> Result<()> {
        let found = self.vertices.len() - 3 * self.facets;
        if found != 3 * facets {
            return Err(malformed(format!("a facet must be 3 vertices and then `endfacet`; this one has {found}")));
        }
        self.facets += facets;
        self.place = Some(place);
        Ok(())
    }

    /// One for each facet, or none.
    fn colors(&self) -> Result<Vec<Vec4>> {
        let mut stated = Vec::from_iter(self.color_changes.iter().filter_map(|(_, color)| *color));
        if stated.is_empty() {
            return Ok(stated);
        }
        colors::decode(&mut stated, colors::ChannelType::Real);
        memory::claim(self.facets * size_of::<Vec4>(), "the colours")?;
        let plain = MeshMaterial::default().base_color();
        let mut stated = stated.into_iter();
        let mut colors = Vec::with_capacity(self.facets);
        let mut current = plain;
        for (first, color) in &self.color_changes {
            colors.resize(*first, current);
            current = color.and_then(|_| stated.next()).unwrap_or(plain);
        }
        colors.resize(self.facets, current);
        Ok(colors)
    }
}

#[inline]
fn is(word: &[u8], keyword: &str) -> bool {
    word.eq_ignore_ascii_case(keyword.as_bytes())
}

/// The rest of a word that starts with `keyword`.
#[inline]
fn after<'a>(word: &'a [u8], keyword: &str) -> Option<&'a [u8]> {
    word.split_at_checked(keyword.len()).filter(|(start, _)| is(start, keyword)).map(|(_, rest)| rest)
}

/// A solid's name takes the rest of its line, unless facets follow on that line.
fn skip_name(words: &mut Words) {
    loop {
        let mut rest = *words;
        let Some(word) = rest.next() else { return };
        if is(word, "facet") && { rest }.next().is_some_and(|next| is(next, "normal")) {
            return;
        }
        *words = rest;
    }
}
