//! A PLY file's header: its elements, and the properties of each.

use crate::error::mesh::{Result, malformed};
use crate::import::mesh::text::{self, Lines, Words};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Encoding {
    Ascii,
    LittleEndian,
    BigEndian,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
}

impl Scalar {
    fn named(word: &[u8]) -> Option<Self> {
        Some(match word {
            b"char" | b"int8" => Self::I8,
            b"uchar" | b"uint8" => Self::U8,
            b"short" | b"int16" => Self::I16,
            b"ushort" | b"uint16" => Self::U16,
            b"int" | b"int32" => Self::I32,
            b"uint" | b"uint32" => Self::U32,
            b"int64" => Self::I64,
            b"uint64" => Self::U64,
            b"half" | b"float16" => Self::F16,
            b"float" | b"float32" => Self::F32,
            b"double" | b"float64" => Self::F64,
            _ => return None,
        })
    }
}

pub(super) struct Property {
    /// In lower case.
    pub name: String,
    /// The type of the value, or of a list's items.
    pub scalar: Scalar,
    /// The type of a list's length.
    pub length: Option<Scalar>,
}

pub(super) struct PlyElement {
    /// In lower case.
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

impl PlyElement {
    /// The places of the first set of properties that the element has all of.
    pub fn find<const N: usize>(&self, spellings: &[[&str; N]]) -> Option<[usize; N]> {
        let place = |name: &&str| self.properties.iter().position(|property| property.name == *name);
        spellings.iter().find_map(|names| names.iter().map(place).collect::<Option<Vec<_>>>()?.try_into().ok())
    }

    pub fn require<const N: usize>(&self, spellings: &[[&str; N]]) -> Result<[usize; N]> {
        self.find(spellings).ok_or_else(|| {
            malformed(format!("the element `{}` lacks the properties {}", self.name, spellings[0].join(", ")))
        })
    }
}

#[derive(Default)]
pub(super) struct Header {
    pub elements: Vec<PlyElement>,
    /// The images that MeshLab's `comment TextureFile NAME` lines name.
    pub texture_files: Vec<String>,
    encoding: Option<Encoding>,
}

/// Reads `lines` up to and including `end_header`.
pub(super) fn read(lines: &mut Lines) -> Result<(Header, Encoding)> {
    if let Some((number, _)) = lines.next().filter(|(_, line)| !line.eq_ignore_ascii_case(b"ply")) {
        return Err(malformed("a PLY file starts with `ply`").on_line(number));
    }
    let mut header = Header::default();
    for (number, line) in lines {
        if line.eq_ignore_ascii_case(b"end_header") {
            let encoding = header.encoding.ok_or_else(|| malformed("the header has no `format` line"))?;
            return Ok((header, encoding));
        }
        let unsound = || malformed(format!("{} is not a line of a PLY header", text::quoted(line))).on_line(number);
        header.add(line).ok_or_else(unsound)?;
    }
    Err(malformed("the file ends before `end_header`"))
}

impl Header {
    /// Gives None for a line that is not sound.
    fn add(&mut self, line: &[u8]) -> Option<()> {
        let lower_case = line.to_ascii_lowercase();
        let mut words = Words(&lower_case);
        match words.next().unwrap_or(b"comment") {
            b"comment" | b"obj_info" => {
                let mut words = Words(line);
                if words.nth(1).is_some_and(|word| word.eq_ignore_ascii_case(b"TextureFile")) {
                    self.texture_files.push(words.file_name());
                }
            }
            b"format" => {
                self.encoding = Some(match words.next()? {
                    b"ascii" => Encoding::Ascii,
                    b"binary_little_endian" => Encoding::LittleEndian,
                    b"binary_big_endian" => Encoding::BigEndian,
                    _ => return None,
                });
            }
            b"element" => self.elements.push(element(words)?),
            b"property" => self.elements.last_mut()?.properties.push(property(words)?),
            // Some programs leave the keyword off a comment. A misspelt declaration would shift every value after it.
            word if word.starts_with(b"property") || word.starts_with(b"element") => return None,
            _ if !self.elements.is_empty() && (property(words).is_some() || element(words).is_some()) => return None,
            _ => {}
        }
        Some(())
    }
}

fn name(word: &[u8]) -> String {
    String::from_utf8_lossy(word).escape_debug().collect()
}

fn element(mut words: Words) -> Option<PlyElement> {
    let name = name(words.next()?);
    let count = str::from_utf8(words.next()?).ok()?.parse().ok()?;
    words.next().is_none().then_some(PlyElement { name, count, properties: Vec::new() })
}

/// A name may hold any characters, even spaces.
fn property(mut words: Words) -> Option<Property> {
    let (length, scalar) = match words.next()? {
        b"list" => (Some(Scalar::named(words.next()?)?), Scalar::named(words.next()?)?),
        word => (None, Scalar::named(word)?),
    };
    let name = Vec::from_iter(words.map(name)).join(" ");
    Some(Property { name, scalar, length })
}
