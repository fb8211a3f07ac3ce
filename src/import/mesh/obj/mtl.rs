//! Reads MTL files. A fault in one costs a warning and the statement that it is in.

use std::collections::{HashMap, HashSet};

use glam::{Vec2, Vec3};
use indexmap::IndexSet;

use super::statements::for_each_statement;
use crate::error::mesh::{AssetProblem, Result, malformed};
use crate::import::mesh::NamedFiles;
use crate::import::mesh::text::{self, Words};
use crate::scene::limits::MAGNITUDE;

/// A material, as the file gives it.
#[derive(Clone, Default)]
pub(super) struct Mtl {
    pub diffuse: Option<Vec3>,
    pub specular: Option<Vec3>,
    pub emission: Option<Vec3>,
    pub filter: Option<Vec3>,
    pub shininess: Option<f32>,
    pub ior: Option<f32>,
    pub opacity: Option<f32>,
    pub transparency: Option<f32>,
    pub roughness: Option<f32>,
    pub metallic: Option<f32>,
    pub illumination: Option<f32>,
    /// By [`TextureRole`].
    pub maps: [Option<Map>; 7],
}

/// What a map is for.
#[derive(Clone, Copy)]
pub(super) enum TextureRole {
    Diffuse,
    Opacity,
    Emission,
    Roughness,
    Metallic,
    Normal,
    Bump,
}

#[derive(Clone)]
pub(super) struct Map {
    /// Relative to the OBJ file.
    pub file: String,
    pub scale: Vec2,
    pub offset: Vec2,
    pub clamp: bool,
    pub bump_scale: f32,
}

/// A material as `usemtl` asks for it.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct MaterialName {
    pub name: String,
    /// The `mtllib` statement at which the search starts.
    pub first_library: usize,
}

#[derive(Default)]
pub(super) struct Library {
    /// Each name's definitions in order, with the `mtllib` statements that brought them.
    definitions: HashMap<String, Vec<(usize, Mtl)>>,
    /// Whether a warning already explains why materials may be missing.
    pub is_partial: bool,
}

/// Reads the files that the `mtllib` statements name.
pub(super) fn read_all(
    statements: &IndexSet<String>,
    named_files: &NamedFiles,
    warnings: &mut Vec<String>,
) -> Result<Library> {
    let mut library = Library::default();
    let mut seen = HashSet::new();
    for (statement, text) in statements.iter().enumerate() {
        for name in file_names(text).into_iter().filter(|name| seen.insert(*name)) {
            let added = match named_files.read_or_beside(name) {
                Ok(bytes) => library.add(statement, name, &bytes),
                Err(AssetProblem::Memory(error)) => return Err(error.into()),
                Err(problem) => Err(malformed(problem)),
            };
            if let Err(error) = added {
                warnings.push(format!("materials may be missing or incomplete: {name:?} {error}"));
                library.is_partial = true;
            }
        }
    }
    Ok(library)
}

/// Spaces separate the names, but may be in them too, so a name runs to a word that ends in `.mtl`.
fn file_names(statement: &str) -> Vec<&str> {
    let mut names = Vec::new();
    let mut start = 0;
    let mut end = 0;
    for word in statement.split_inclusive(char::is_whitespace) {
        end += word.len();
        if end == statement.len() || word.trim_end().trim_end_matches('"').to_ascii_lowercase().ends_with(".mtl") {
            names.push(statement[start..end].trim().trim_matches('"'));
            start = end;
        }
    }
    // A comment may follow the names.
    names.truncate(names.iter().skip(1).position(|name| name.starts_with('#')).map_or(names.len(), |last| last + 1));
    names
}

impl Library {
    /// The first definition from the material's own libraries on, or else the first of all.
    pub fn get(&self, material: &MaterialName) -> Option<&Mtl> {
        let definitions = self.definitions.get(&material.name)?;
        let own = definitions.partition_point(|(statement, _)| *statement < material.first_library);
        definitions.get(own).or(definitions.first()).map(|(_, mtl)| mtl)
    }

    /// Reads every sound statement, and returns the first fault.
    fn add(&mut self, statement: usize, file: &str, bytes: &[u8]) -> Result<()> {
        let folder = &file[..file.rfind('/').map_or(0, |slash| slash + 1)];
        let mut materials: Vec<(String, Mtl)> = Vec::new();
        let mut fault = None;
        for_each_statement(&crate::io::utf8(bytes), |keyword, words| {
            if keyword == b"newmtl" {
                materials.push((words.name(), Mtl::default()));
            } else if let Some((name, material)) = materials.last_mut()
                && let Err(error) = material.set(keyword, words, folder)
            {
                fault.get_or_insert(error.within(format!("in {} of the material {name:?}", text::quoted(keyword))));
            }
            Ok(())
        })?;
        // Within one file, the last definition holds.
        for (name, mtl) in materials.into_iter().rev() {
            self.definitions.entry(name).or_default().push((statement, mtl));
        }
        fault.map_or(Ok(()), Err)
    }
}

impl Mtl {
    fn set(&mut self, keyword: &[u8], mut words: Words, folder: &str) -> Result<()> {
        let mut set_map = |role: TextureRole| map(words, folder).map(|map| self.maps[role as usize] = Some(map));
        match keyword {
            b"map_kd" => set_map(TextureRole::Diffuse)?,
            b"map_d" => set_map(TextureRole::Opacity)?,
            b"map_ke" => set_map(TextureRole::Emission)?,
            b"map_pr" => set_map(TextureRole::Roughness)?,
            b"map_pm" => set_map(TextureRole::Metallic)?,
            b"norm" | b"map_kn" => set_map(TextureRole::Normal)?,
            b"bump" | b"map_bump" => set_map(TextureRole::Bump)?,
            b"kd" => self.diffuse = Some(color(words)?),
            b"ks" => self.specular = Some(color(words)?),
            b"ke" => self.emission = Some(color(words)?),
            b"tf" => self.filter = Some(color(words)?),
            b"ns" => self.shininess = Some(amount(&mut words)?),
            b"ni" => self.ior = Some(amount(&mut words)?),
            b"d" => self.opacity = Some(amount(&mut without_option(words, b"-halo"))?),
            b"tr" => self.transparency = Some(amount(&mut words)?),
            b"pr" => self.roughness = Some(amount(&mut words)?),
            b"pm" => self.metallic = Some(amount(&mut words)?),
            b"illum" => self.illumination = Some(amount(&mut words)?),
            _ => {}
        }
        Ok(())
    }
}

fn finite(words: &mut Words) -> Result<f32> {
    let number = words.number()?;
    if number.abs() <= MAGNITUDE { Ok(number as f32) } else { Err(malformed(format!("{number:e} is out of range"))) }
}

fn amount(words: &mut Words) -> Result<f32> {
    Ok(finite(words)?.max(0.0))
}

fn without_option<'a>(words: Words<'a>, option: &[u8]) -> Words<'a> {
    let mut rest = words;
    if rest.next() == Some(option) { rest } else { words }
}

/// Three channels, or one for all.
fn color(mut words: Words) -> Result<Vec3> {
    let red = amount(&mut words)?;
    if { words }.next().is_none() {
        return Ok(Vec3::splat(red));
    }
    Ok(Vec3::new(red, amount(&mut words)?, amount(&mut words)?))
}

/// Options, then a file name.
fn map(mut words: Words, folder: &str) -> Result<Map> {
    let mut map = Map { file: String::new(), scale: Vec2::ONE, offset: Vec2::ZERO, clamp: false, bump_scale: 1.0 };
    loop {
        let mut rest = words;
        match rest.next().ok_or_else(|| malformed("there is no file name"))? {
            b"-s" => map.scale = numbers(&mut rest, map.scale),
            b"-o" => map.offset = numbers(&mut rest, map.offset),
            b"-bm" => map.bump_scale = finite(&mut rest)?,
            b"-clamp" => map.clamp = rest.next() == Some(b"on"),
            b"-t" | b"-mm" | b"-boost" | b"-texres" => _ = numbers(&mut rest, Vec2::ZERO),
            b"-blendu" | b"-blendv" | b"-cc" | b"-imfchan" | b"-type" | b"-colorspace" => _ = rest.next(),
            _ => break,
        }
        words = rest;
    }
    let file = words.file_name();
    map.file = if file.starts_with('/') { file } else { format!("{folder}{file}") };
    Ok(map)
}

/// Takes up to three numbers, of which the first two replace `values`.
fn numbers(words: &mut Words, mut values: Vec2) -> Vec2 {
    for place in 0..3 {
        let mut rest = *words;
        let Ok(number) = finite(&mut rest) else { break };
        *words = rest;
        if place < 2 {
            values[place] = number;
        }
    }
    values
}
