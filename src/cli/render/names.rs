//! The files that a render writes, and those that it must not.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::report::Report;
use super::{AOVS, Args};
use crate::error::Error;
use crate::export::ImageFile;
use crate::io::{has_extension, located, refusal};
use crate::pack::Layer;
use crate::render::Aov;

pub struct Names<'a> {
    args: &'a Args,
    /// The inputs, and the file of statistics.
    taken: Vec<PathBuf>,
}

impl<'a> Names<'a> {
    pub fn new(args: &'a Args) -> Self {
        Self { args, taken: Vec::new() }
    }

    /// Keeps every output from replacing one of `inputs`.
    pub fn protect(&mut self, inputs: Vec<PathBuf>, report: &Report) -> Result<(), Error> {
        self.taken = IndexSet::<_>::from_iter(inputs).into_iter().collect();
        let stats = report.clear_of(&self.taken)?;
        self.taken.extend(stats);
        refuse_to_replace(&self.args.output, &self.taken)
    }

    pub fn create(&self, path: &Path) -> Result<ImageFile, Error> {
        refuse_to_replace(path, &self.taken)?;
        ImageFile::create(path)
    }

    pub fn picture(&self, number: u32) -> PathBuf {
        let is_numbered = self.args.is_sequence() && !self.args.is_film();
        numbered(&self.args.output, number).filter(|_| is_numbered).unwrap_or_else(|| self.args.output.clone())
    }

    pub fn layer(&self, number: u32, layer: Layer) -> PathBuf {
        let tag = if let Layer::Light(index) = layer { format!("light-{}", index + 1) } else { "base".to_owned() };
        tagged(&self.picture(number), &tag)
    }

    /// JPEG would blur the values, so its companions are PNG.
    pub fn aov(&self, number: u32, aov: Aov) -> PathBuf {
        let path = tagged(&self.picture(number), AOVS.iter().find(|known| known.1 == aov).map_or("", |known| known.0));
        if has_extension(&path, "jpg") || has_extension(&path, "jpeg") { path.with_extension("png") } else { path }
    }

    /// Whether all of a frame's files exist. Of its layers, the base is written last.
    pub fn is_done(&self, number: u32) -> bool {
        let aovs = self.args.aovs.iter().map(|&aov| self.aov(number, aov));
        let base = self.args.layers.then(|| self.layer(number, Layer::Base));
        // An empty file, as another program may leave, is no picture.
        aovs.chain(base)
            .chain([self.picture(number)])
            .all(|path| path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0))
    }
}

/// `path` with `number` in place of the longest run of `#` in its file's name, if there is one.
pub fn numbered(path: &Path, number: u32) -> Option<PathBuf> {
    let name = path.file_name()?.as_encoded_bytes();
    let digits = name.split(|&byte| byte != b'#').map(<[u8]>::len).max().filter(|&digits| digits > 0)?;
    let start = name.windows(digits).position(|run| run.iter().all(|&byte| byte == b'#'))?;
    let name = [&name[..start], format!("{number:0digits$}").as_bytes(), &name[start + digits..]].concat();
    #[cfg(unix)]
    let name: OsString = std::os::unix::ffi::OsStringExt::from_vec(name);
    #[cfg(not(unix))]
    let name = OsString::from(String::from_utf8(name).ok()?);
    Some(path.with_file_name(name))
}

/// STEM.`tag`.EXT
fn tagged(path: &Path, tag: &str) -> PathBuf {
    path.with_extension(tag).with_added_extension(path.extension().unwrap_or_default())
}

/// Fails if `output` is one of the `taken` files, under any name.
pub fn refuse_to_replace(output: &Path, taken: &[PathBuf]) -> Result<(), Error> {
    let same = |other: &&PathBuf| match (output.is_file(), output.exists()) {
        (true, _) => other.is_file() && same_file::is_same_file(output, other).unwrap_or(false),
        (_, false) => located(output) == located(other),
        // A device takes any number of outputs.
        _ => false,
    };
    taken.iter().find(same).map_or(Ok(()), |other| {
        let reason = format!("this command also uses it, as {}; choose another name", other.display());
        Err(Error::Write { path: output.to_owned(), source: refusal(reason) })
    })
}
