//! A document's binary data. Each buffer is fetched, and each compressed view expanded, when it is first needed.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use data_url::DataUrl;

use super::codecs;
use super::schema::{Document, Meshopt, get};
use crate::error::mesh::{MeshError, Result, at_most, malformed};
use crate::import::mesh::{NamedFiles, limits};
use crate::io::memory;

/// The most that meshopt can shrink data by: it spends two bits on 256 equal bytes.
const MESHOPT_RATIO: usize = 1024;

type Lazy = OnceLock<Result<Vec<u8>>>;

pub(super) struct Buffers<'a> {
    pub document: &'a Document,
    binary_chunk: Option<&'a [u8]>,
    named_files: &'a NamedFiles,
    fetched: Vec<Lazy>,
    expanded: Vec<Lazy>,
    bytes_held: AtomicUsize,
}

impl<'a> Buffers<'a> {
    pub fn new(document: &'a Document, binary_chunk: Option<&'a [u8]>, named_files: &'a NamedFiles) -> Self {
        let fetched = vec![Lazy::new(); document.buffers.len()];
        let expanded = vec![Lazy::new(); document.buffer_views.len()];
        Self { document, binary_chunk, named_files, fetched, expanded, bytes_held: AtomicUsize::new(0) }
    }

    /// A buffer view's bytes.
    pub fn view(&self, index: usize) -> Result<&[u8]> {
        let view = get(&self.document.buffer_views, index, "buffer view")?;
        let bytes = match &view.extensions.meshopt {
            Some(meshopt) => get_or_fetch(&self.expanded[index], || self.expand(meshopt)),
            None => self.range(view.buffer, view.byte_offset, view.byte_length),
        };
        bytes.map_err(|error| error.within(format!("buffer view {index}")))
    }

    /// Fetches every buffer that a view reads, and gives their total length.
    pub fn fetched_bytes(&self) -> Result<usize> {
        let views = self.document.buffer_views.iter();
        for buffer in views.map(|view| view.extensions.meshopt.as_ref().map_or(view.buffer, |packed| packed.buffer)) {
            self.range(buffer, 0, 0)?;
        }
        Ok(self.fetched.iter().filter_map(|lazy| lazy.get()?.as_ref().ok()).map(Vec::len).sum())
    }

    /// The bytes of a data URI, or of the file that any other URI names.
    pub fn fetch(&self, uri: &str) -> Result<Vec<u8>> {
        let bytes = match DataUrl::process(uri) {
            Ok(data) => data.decode_to_vec().map_err(|error| malformed(format!("a data URI is broken: {error}")))?.0,
            Err(_) => {
                let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
                let refused = |problem| MeshError::Asset { name: name.chars().take(500).collect(), problem };
                self.named_files.read(&name.replace('\\', "/")).map_err(refused)?
            }
        };
        self.hold(bytes.len())?;
        Ok(bytes)
    }

    fn hold(&self, bytes: usize) -> Result<()> {
        let held = self.bytes_held.fetch_add(bytes, Ordering::Relaxed).saturating_add(bytes);
        at_most(held, limits::FILE_BYTES, "bytes in its buffers and images")
    }

    fn expand(&self, meshopt: &Meshopt) -> Result<Vec<u8>> {
        let packed = self.range(meshopt.buffer, meshopt.byte_offset, meshopt.byte_length)?;
        let held = packed.len();
        let claimed = (meshopt.count as usize).saturating_mul(meshopt.byte_stride.into());
        if claimed / MESHOPT_RATIO > held {
            return Err(malformed(format!(
                "its meshopt data claims {claimed} bytes, which is far more than its {held} hold"
            )));
        }
        self.hold(claimed)?;
        // A filter, or the narrowing of indices, makes up to two more copies.
        let copies = if meshopt.mode == "ATTRIBUTES" && meshopt.filter.is_none() { 1 } else { 3 };
        memory::claim(claimed.saturating_mul(copies), "the meshopt data")?;
        codecs::expand_meshopt(meshopt, packed)
    }

    fn range(&self, buffer: usize, offset: usize, length: usize) -> Result<&[u8]> {
        let bytes = match &get(&self.document.buffers, buffer, "buffer")?.uri {
            Some(uri) => get_or_fetch(&self.fetched[buffer], || self.fetch(uri))?,
            None => (self.binary_chunk.filter(|_| buffer == 0))
                .ok_or_else(|| malformed(format!("buffer {buffer} has no `uri` and no binary chunk")))?,
        };
        let end = offset.saturating_add(length);
        let held = bytes.len();
        let cut_short =
            || malformed(format!("buffer {buffer} is cut short: it has {held} bytes, and {end} are needed"));
        bytes.get(offset..end).ok_or_else(cut_short)
    }
}

fn get_or_fetch(lazy: &Lazy, make: impl FnOnce() -> Result<Vec<u8>>) -> Result<&[u8]> {
    lazy.get_or_init(make).as_deref().map_err(Clone::clone)
}
