//! The files that a render writes, and those that it must not.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::RenderJob;
use crate::error::{Error, hint};
use crate::export::ImageFile;
use crate::io::{has_extension, located, refusal};
use crate::pack::Layer;
use crate::render::Aov;

/// The names of a job's files.
pub(super) struct OutputNames<'a> {
    job: &'a RenderJob,
    /// Files that no output may replace.
    protected: Vec<PathBuf>,
}

impl<'a> OutputNames<'a> {
    pub fn new(job: &'a RenderJob) -> Self {
        Self { job, protected: Vec::new() }
    }

    /// Keeps every output from replacing one of `inputs`, or a file that the job protects.
    pub fn protecting(job: &'a RenderJob, inputs: Vec<PathBuf>) -> Result<Self, Error> {
        let protected = [inputs, job.protected.clone()].concat();
        refuse_to_replace(&job.output, &protected)?;
        Ok(Self { job, protected })
    }

    pub fn create(&self, path: &Path) -> Result<ImageFile, Error> {
        refuse_to_replace(path, &self.protected)?;
        ImageFile::create(path)
    }

    pub fn picture(&self, number: u32) -> PathBuf {
        let is_numbered = self.job.is_sequence() && !self.job.is_video();
        numbered(&self.job.output, number).filter(|_| is_numbered).unwrap_or_else(|| self.job.output.clone())
    }

    pub fn layer(&self, number: u32, layer: Layer) -> PathBuf {
        let tag = if let Layer::Light(index) = layer { format!("light-{}", index + 1) } else { "base".to_owned() };
        tagged(&self.picture(number), &tag)
    }

    /// JPEG would blur the values, so the AOVs of a JPEG are PNG files.
    pub fn aov(&self, number: u32, aov: Aov) -> PathBuf {
        let path = tagged(&self.picture(number), aov.name());
        if has_extension(&path, "jpg") || has_extension(&path, "jpeg") { path.with_extension("png") } else { path }
    }

    /// Whether all of a frame's files exist. The base is the last layer to be written, so it stands for all.
    pub fn exist(&self, number: u32) -> bool {
        let aovs = self.job.aovs.iter().map(|&aov| self.aov(number, aov));
        let base = self.job.layers.then(|| self.layer(number, Layer::Base));
        // An empty file, which another program may have left, does not count as a picture.
        aovs.chain(base)
            .chain([self.picture(number)])
            .all(|path| path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0))
    }
}

/// `path` with `number` in place of the longest run of `#` in its file's name, if there is one.
pub(super) fn numbered(path: &Path, number: u32) -> Option<PathBuf> {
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

/// Turns `STEM.EXT` into `STEM.TAG.EXT`.
fn tagged(path: &Path, tag: &str) -> PathBuf {
    path.with_extension(tag).with_added_extension(path.extension().unwrap_or_default())
}

/// Fails if `output` is one of the `protected` files, under any name.
pub(crate) fn refuse_to_replace(output: &Path, protected: &[PathBuf]) -> Result<(), Error> {
    let same = |other: &&PathBuf| match (output.is_file(), output.exists()) {
        (true, _) => other.is_file() && same_file::is_same_file(output, other).unwrap_or(false),
        (_, false) => located(output) == located(other),
        // A device takes any number of outputs.
        _ => false,
    };
    protected.iter().find(same).map_or(Ok(()), |other| {
        let reason = format!("{}, as {}; choose another name", hint::JOB_USES_IT, other.display());
        Err(Error::Write { path: output.to_owned(), source: refusal(reason) })
    })
}
