//! The files that match a pattern, as one trajectory.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::data::Particles;
use crate::error::{DataError, Error};
use crate::import::particles::parse::lines::FilePosition;
use crate::import::particles::{ReadRequest, Trajectory};
use crate::io::{Input, SharedStorage, Stamp, pattern};
use crate::scene::ParticleFormat;

/// Once files of this many bytes have each held one frame, the rest are taken to do so too, and are not read to count.
const COUNTED_BYTES: u64 = 32 << 20;

/// A file whose frames have been counted.
#[derive(Debug)]
struct CountedFile {
    stamp: Stamp,
    /// The frames of this file and of those before it.
    end: usize,
    /// The bytes of this file and of those before it, while each holds one frame.
    bytes_of_single_frames: Option<u64>,
    warning: Option<String>,
}

/// Its methods mean what [`Trajectory`]'s do. Only one file is open at a time.
#[derive(Debug)]
pub struct Series {
    storage: SharedStorage,
    pattern: PathBuf,
    format: ParticleFormat,
    /// As the folder lists them, which tells cheaply that no file has come or gone.
    names: Vec<OsString>,
    paths: Vec<PathBuf>,
    /// The first of `paths`.
    counted: Vec<CountedFile>,
    open: Option<(usize, Trajectory)>,
    rewrites: u64,
}

impl Series {
    pub fn new(storage: &SharedStorage, pattern: PathBuf, format: ParticleFormat) -> Self {
        let names = pattern::names(storage, &pattern);
        let paths = pattern::files(storage, &pattern, &names).collect();
        Self { storage: storage.clone(), pattern, format, names, paths, counted: Vec::new(), open: None, rewrites: 0 }
    }

    /// New files after the last, and a last file that grows, leave the earlier frames as they are.
    pub fn refresh(&mut self) -> Result<bool, Error> {
        let last = self.paths.len().saturating_sub(1);
        let names = pattern::names(&self.storage, &self.pattern);
        let mut is_rewritten = false;
        if names != self.names {
            let paths = Vec::from_iter(pattern::files(&self.storage, &self.pattern, &names));
            is_rewritten = !paths.starts_with(&self.paths[..self.counted.len()]);
            self.names = names;
            self.paths = paths;
        }
        // Looking at every file would make each step through a long series slow.
        let watched = [Some(0), self.open.as_ref().map(|(file, _)| *file), Some(last)];
        for file in watched.into_iter().flatten() {
            let Some(known) = self.counted.get(file).filter(|_| !is_rewritten).map(|it| it.stamp) else { continue };
            match self.storage.stamp(&self.paths[file]) {
                Ok(now) if now == known => {}
                Ok(now) if file == last && now.length > known.length => self.counted.truncate(file),
                _ => is_rewritten = true,
            }
        }
        if is_rewritten {
            self.rewrites += 1;
            self.counted.clear();
        }
        self.open.take_if(|(file, _)| *file >= self.counted.len());
        Ok(self.counted.is_empty())
    }

    pub fn rewrites(&self) -> u64 {
        self.rewrites
    }

    pub fn end_of(&mut self, index: usize) -> Result<Option<FilePosition>, Error> {
        self.locate(index)?.map_or(Ok(None), |(file, index)| file.end_of(index))
    }

    pub fn count_up_to(&mut self, most: usize) -> Result<usize, Error> {
        while self.known() < most && self.counted.len() < self.paths.len() {
            self.count_next_file()?;
        }
        Ok(self.known().min(most))
    }

    pub fn count_if_known(&mut self) -> Result<Option<usize>, Error> {
        let count = self.count_up_to(2)?;
        Ok((count < 2 || self.counted.len() == self.paths.len()).then(|| self.known()))
    }

    pub fn index_start(&mut self, _bytes: u64) -> Result<Option<String>, Error> {
        Ok(self.counted.iter().find_map(|file| file.warning.clone()))
    }

    pub fn check(&mut self, except: usize) -> Result<Option<String>, Error> {
        for index in (0..self.count_up_to(usize::MAX)?).filter(|&index| index != except) {
            self.read(index, &ReadRequest::default())?;
        }
        self.index_start(u64::MAX)
    }

    pub fn read(&mut self, index: usize, request: &ReadRequest) -> Result<Particles, Error> {
        let Some((file, within)) = self.locate(index)? else {
            let message = match self.known() {
                0 => "no file that matches holds a whole frame".to_owned(),
                count => format!("there is no frame {index}: frames count from 0 to {}", count - 1),
            };
            return Err(DataError::new(&self.pattern, None, message).into());
        };
        let particles = file.read(within, request)?;
        let name = file.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let has_more = within == 0 && file.count_up_to(2)? > 1;
        if has_more && self.file_of(index + 1) != self.file_of(index) {
            let message = format!("{name} holds several frames, unlike the files before it; join the files into one");
            return Err(DataError::new(&self.pattern, None, message).into());
        }
        Ok(particles.with_attribute("file", name))
    }

    fn known(&self) -> usize {
        self.counted.last().map_or(0, |file| file.end)
    }

    fn file_of(&self, index: usize) -> usize {
        self.counted.partition_point(|file| file.end <= index)
    }

    /// The file that holds a frame, and the frame's index in it.
    fn locate(&mut self, index: usize) -> Result<Option<(&mut Trajectory, usize)>, Error> {
        if self.count_up_to(index.saturating_add(1))? <= index {
            return Ok(None);
        }
        let file = self.file_of(index);
        let first = self.counted[..file].last().map_or(0, |earlier| earlier.end);
        Ok(Some((self.open(file)?, index - first)))
    }

    fn open(&mut self, file: usize) -> Result<&mut Trajectory, DataError> {
        let open = match self.open.take().filter(|(open, _)| *open == file) {
            Some(open) => open,
            None => {
                let path = &self.paths[file];
                let input = Input::open(&self.storage, path).map_err(|error| DataError::unreadable(path, &error))?;
                (file, Trajectory::open(input, self.format)?)
            }
        };
        Ok(&mut self.open.insert(open).1)
    }

    fn count_next_file(&mut self) -> Result<(), Error> {
        let file = self.counted.len();
        let path = self.paths[file].clone();
        let stamp = self.storage.stamp(&path).map_err(|error| DataError::unreadable(&path, &error))?;
        let earlier_bytes = self.counted.last().map_or(Some(0), |last| last.bytes_of_single_frames);
        // The last file may be half written.
        let is_presumed = earlier_bytes > Some(COUNTED_BYTES) && file > 1 && file + 1 < self.paths.len();
        let mut frames = 1;
        let mut warning = None;
        if !is_presumed {
            let trajectory = self.open(file)?;
            frames = trajectory.count_up_to(usize::MAX)?;
            let empty = || DataError::new(&path, None, "the file holds no whole frame, and is left out").to_string();
            warning = if frames == 0 { Some(empty()) } else { trajectory.index_start(u64::MAX)? };
        }
        let bytes_of_single_frames = earlier_bytes.filter(|_| frames == 1).map(|bytes| bytes + stamp.length);
        self.counted.push(CountedFile { stamp, end: self.known() + frames, bytes_of_single_frames, warning });
        Ok(())
    }
}
