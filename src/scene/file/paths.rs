//! The files that a scene names, which a scene file gives relative to itself.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};

use super::Override;
use crate::data::TextureFile;
use crate::error::Invalid;
use crate::io::{Folders, STDIN, folder, located, pattern};
use crate::scene::{Material, MaterialRef, Model, ModelSource, Scene, SkySource};

/// One of a scene's paths, to read or change.
pub(crate) enum PathMut<'a> {
    Direct(&'a mut PathBuf),
    /// A copy, which goes back into the material when it is dropped.
    Texture(&'a mut TextureFile, PathBuf),
}

impl Deref for PathMut<'_> {
    type Target = PathBuf;

    fn deref(&self) -> &PathBuf {
        match self {
            Self::Direct(path) => path,
            Self::Texture(_, path) => path,
        }
    }
}

impl DerefMut for PathMut<'_> {
    fn deref_mut(&mut self) -> &mut PathBuf {
        match self {
            Self::Direct(path) => path,
            Self::Texture(_, path) => path,
        }
    }
}

impl Drop for PathMut<'_> {
    fn drop(&mut self) {
        if let Self::Texture(file, path) = self {
            **file = TextureFile::new(path);
        }
    }
}

type KeyedPath<'a> = (Vec<String>, PathMut<'a>);

fn key(parts: &[&dyn ToString]) -> Vec<String> {
    parts.iter().map(|part| part.to_string()).collect()
}

/// Every path in a scene, with its key.
fn keyed(scene: &mut Scene) -> impl Iterator<Item = KeyedPath<'_>> {
    let mut paths = Vec::new();
    for (index, model) in scene.models.iter_mut().enumerate() {
        let under_model = |(own, path)| ([key(&[&"models", &index]), own].concat(), path);
        paths.extend(of_model(model).into_iter().map(under_model));
    }
    if let Some(SkySource::File(path)) = &mut scene.sky.map {
        paths.push((key(&[&"sky", &"map"]), PathMut::Direct(path)));
    }
    for (name, material) in &mut scene.materials {
        paths.extend(texture(material, &[&"materials", name]));
    }
    // Objects keep their order within a table, but not between tables, when a scene is written and read again.
    let mut tables = BTreeMap::<_, (usize, Vec<_>)>::new();
    for object in &mut scene.objects {
        let table = object.shape.table();
        let (count, found) = tables.entry(table).or_default();
        found.extend(inline_texture(&mut object.material, &[&table, count]));
        *count += 1;
    }
    paths.into_iter().chain(tables.into_values().flat_map(|(_, found)| found))
}

/// The keys start below the model's.
fn of_model(model: &mut Model) -> Vec<KeyedPath<'_>> {
    let mut paths = Vec::new();
    if let ModelSource::File(path) = &mut model.source {
        paths.push((key(&[&"file"]), PathMut::Direct(path)));
    }
    paths.extend(model.topology.as_mut().map(|path| (key(&[&"topology"]), PathMut::Direct(path))));
    paths.extend(inline_texture(&mut model.material, &[]));
    for (name, own) in &mut model.particles.types {
        paths.extend(inline_texture(&mut own.material, &[&"types", name]));
    }
    for (index, own) in model.particles.show.iter_mut().enumerate() {
        paths.extend(inline_texture(&mut own.material, &[&"show", &index]));
    }
    for (index, own) in model.particles.isosurfaces.iter_mut().flatten().enumerate() {
        paths.extend(inline_texture(&mut own.material, &[&"isosurfaces", &index]));
    }
    paths
}

fn texture<'a>(material: &'a mut Material, table: &[&dyn ToString]) -> Option<KeyedPath<'a>> {
    let file = material.texture.as_mut()?;
    let path = file.path().to_owned();
    Some(([key(table), key(&[&"texture"])].concat(), PathMut::Texture(file, path)))
}

/// `owner` is the table that has the `material` key.
fn inline_texture<'a>(material: &'a mut Option<MaterialRef>, owner: &[&dyn ToString]) -> Option<KeyedPath<'a>> {
    let Some(MaterialRef::Inline(material)) = material else { return None };
    texture(material, &[&"material"]).map(|(own, path)| ([key(owner), own].concat(), path))
}

/// Every path in a scene.
pub(crate) fn all(scene: &mut Scene) -> impl Iterator<Item = PathMut<'_>> {
    keyed(scene).map(|(_, path)| path)
}

/// A copy of [`all`].
pub(crate) fn list(scene: &Scene) -> Vec<PathBuf> {
    all(&mut scene.clone()).map(|path| path.clone()).collect()
}

/// The paths that the scene's own text gave, and none of the `overrides`, with their keys.
pub(crate) fn from_text<'a>(scene: &'a mut Scene, overrides: &[Override]) -> impl Iterator<Item = KeyedPath<'a>> {
    keyed(scene).filter(|(key, _)| !overrides.iter().any(|change| change.replaces(key)))
}

/// Turns paths as `scene_file` spells them into ones that this process can open.
pub(crate) fn resolve(scene: &mut Scene, scene_file: &Path) {
    let folder = scene_file.parent().unwrap_or(scene_file);
    all(scene).filter(|path| ***path != *STDIN).for_each(|mut path| *path = folder.join(&*path));
}

/// Fails if the text of `scene_file` spells a path that leads outside its folder and the scene's asset root.
///
/// What overrides name is the caller's own choice, and so may lie anywhere.
pub(crate) fn confine(scene: &mut Scene, scene_file: &Path, overrides: &[Override]) -> Result<(), Invalid> {
    let folders = Folders::new(&scene.storage, [folder(scene_file)].into_iter().chain(scene.asset_root.folder()));
    // Any file that a pattern matches may be a link.
    let has_stray_match = |path: &Path| {
        let files = pattern::expand(folders.storage(), &folder(scene_file).join(path));
        files.iter().filter_map(|file| file.file_name()).any(|name| !folders.allow(&path.with_file_name(name)))
    };
    let is_outside = |path: &Path| *path == *STDIN || !folders.allow(path) || has_stray_match(path);
    let outside = from_text(scene, overrides).find(|(_, path)| is_outside(path));
    outside.map_or(Ok(()), |(path, _)| {
        Err(Invalid { path, reason: "names a file outside the scene's folder and the asset root".to_owned() })
    })
}

/// Spells the paths of `scene` for a file at `scene_file`. Where one of the `earlier` spellings still leads to the
/// same file, it is kept.
pub(crate) fn respell(scene: &mut Scene, scene_file: &Path, earlier: &[PathBuf]) -> io::Result<()> {
    let folder = folder(scene_file).canonicalize()?;
    let earlier: HashMap<_, _> = earlier.iter().map(|spelling| (located(&folder.join(spelling)), spelling)).collect();
    for mut path in all(scene).filter(|path| ***path != *STDIN) {
        let place = located(&path);
        *path = match earlier.get(&place) {
            Some(spelling) => PathBuf::clone(spelling),
            None => pathdiff::diff_paths(&place, &folder).unwrap_or(place),
        };
        if path.to_str().is_none() {
            return Err(io::Error::other(format!("a scene file cannot name {}, which is not UTF-8", path.display())));
        }
    }
    Ok(())
}
