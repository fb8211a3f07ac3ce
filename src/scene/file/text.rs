//! A scene file's text, and the way from it to a scene or to an error with a place.

use std::io::ErrorKind;
use std::path::Path;

use toml_edit::{Document, Table};

use super::keys::root;
use super::{Override, pieces};
use crate::error::{Error, FileError, Invalid};
use crate::io::{self, SharedStorage, refusal};
use crate::scene::{Scene, limits};

/// The text of a scene file.
pub(crate) struct Text {
    /// What errors call it.
    pub name: String,
    pub text: String,
}

impl Text {
    pub fn new(name: impl Into<String>, text: &str) -> Self {
        Self { name: name.into(), text: text.trim_start_matches('\u{feff}').to_owned() }
    }

    pub fn from_file(storage: &SharedStorage, path: &Path) -> Result<Self, Error> {
        let bytes = storage.open(path).and_then(|file| file.whole(limits::SCENE_FILE_BYTES as usize));
        let bytes = bytes.map_err(|mut source| {
            if source.kind() == ErrorKind::FileTooLarge {
                let most = limits::SCENE_FILE_BYTES >> 20;
                let cure = "put the shapes in a data file under [[models]]";
                source = refusal(format!("a scene file can be at most {most} MiB; {cure}"));
            }
            Error::Read { path: path.to_owned(), source }
        })?;
        let name = path.display().to_string();
        let bytes = io::utf8(&bytes);
        str::from_utf8(&bytes).map(|text| Self::new(&name, text)).map_err(|error| {
            let place = error.valid_up_to();
            let message = "this is not UTF-8 text; save the file as UTF-8".to_owned();
            FileError::new(&name, &String::from_utf8_lossy(&bytes), place..place, message).into()
        })
    }

    pub fn parse(&self) -> Result<Document<&str>, Error> {
        Document::parse(&*self.text).map_err(|error| FileError::syntax(&self.name, &self.text, &error).into())
    }

    /// The scene, with its paths as they are spelt.
    pub fn read(&self, overrides: &[Override]) -> Result<Scene, Error> {
        pieces::read(self, overrides).unwrap_or_else(|| self.read_whole(overrides))
    }

    pub fn read_whole(&self, overrides: &[Override]) -> Result<Scene, Error> {
        let mut overrides = overrides.to_vec();
        let mut first_error = None;
        loop {
            let mut root = self.parse()?.into_table();
            overrides.iter().try_for_each(|change| change.apply(&mut root))?;
            let error = match root::read(&root) {
                Ok(scene) => return Ok(scene),
                Err(error) => error,
            };
            // `name=12` means text. Only reading tells which keys want it, so such a value gets a second try.
            let (error, retry) = match first_error.take() {
                Some(first @ Invalid { .. }) if first.path == error.path => (first, None),
                _ => (error.clone(), Override::culprit(&overrides, &error)),
            };
            match retry
                .filter(|&at| overrides[at].path() == error.path)
                .and_then(|at| Some((at, overrides[at].as_text()?)))
            {
                Some((index, as_text)) => (overrides[index], first_error) = (as_text, Some(error)),
                None => return Err(self.blame(&error, &overrides)),
            }
        }
    }

    /// Points at the override that caused `error`, or else at its place in the text.
    pub fn blame(&self, error: &Invalid, overrides: &[Override]) -> Error {
        let document = match self.parse() {
            Ok(document) => document,
            Err(error) => return error,
        };
        match Override::culprit(overrides, error).map(|index| &overrides[index]) {
            Some(change) if is_to_blame(change, error, &document) => change.error(error),
            _ => FileError::invalid(&self.name, &self.text, &document, error).into(),
        }
    }
}

/// Whether `change` set the faulty key itself, or spoilt a table that is sound in the file.
fn is_to_blame(change: &Override, error: &Invalid, file: &Table) -> bool {
    let path = change.path();
    let shared = path.iter().zip(&error.path).take_while(|(a, b)| a == b).count();
    shared == path.len() || shared == error.path.len() || (shared > 0 && root::read(file).err().as_ref() != Some(error))
}
