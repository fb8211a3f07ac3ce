//! Keeps compiled pipelines on disk, one file for each adapter and variant. A cache that fails only costs time.

use std::env;
use std::fs::{self, DirBuilder};
use std::hash::Hash;
use std::path::{Path, PathBuf};

use crate::error::GpuError;
use crate::gpu::{Context, hash};
use crate::io::AtomicFile;

/// Names the folder, or is `none`.
const VARIABLE: &str = "RAYLUME_CACHE";
/// A pipeline takes a few hundred kilobytes, so a larger file is not ours.
const MOST_BYTES: u64 = 64 << 20;

#[derive(Debug)]
pub struct DiskCache {
    folder: PathBuf,
}

impl DiskCache {
    /// wgpu has a cache only for Vulkan, and software drivers put nothing in it.
    pub fn of_user(context: &Context) -> Option<Self> {
        let is_useful = context.adapter.hardware && context.device.features().contains(wgpu::Features::PIPELINE_CACHE);
        let folder = match env::var_os(VARIABLE).filter(|value| !value.is_empty()) {
            Some(value) => (!value.eq_ignore_ascii_case("none")).then(|| value.into()),
            None => users_cache_folder().map(|folder| folder.join("raylume")),
        };
        folder.filter(|_| is_useful).map(|folder| Self { folder })
    }

    /// Runs `compile` with what an earlier run saved for this `variant` and its `source`, and saves what is new.
    pub fn compile<T>(
        &self,
        context: &Context,
        variant: impl Hash,
        source: &str,
        compile: impl Fn(Option<&wgpu::PipelineCache>) -> Result<T, GpuError>,
    ) -> Result<T, GpuError> {
        let adapter = context.device.adapter_info();
        let key = hash((wgpu::util::pipeline_cache_key(&adapter), variant));
        let path = self.folder.join(format!("pipeline-{key:016x}"));
        // A new driver or shader takes over the old one's file, so that the folder does not grow with each update.
        let origin = hash((&adapter.name, &adapter.driver, &adapter.driver_info, source));
        let saved = read(&path, origin);
        let descriptor = wgpu::PipelineCacheDescriptor { label: None, data: saved.as_deref(), fallback: true };
        // SAFETY: the checksum shows that the data is what `get_data` gave for this adapter and driver.
        #[expect(unsafe_code, reason = "it is the only way to spare a compile that is longer than most renders")]
        let cache = context.checked(|device| unsafe { device.create_pipeline_cache(&descriptor) });
        let Ok(cache) = cache else { return compile(None) };
        let compiled = compile(Some(&cache))?;
        if let Some(data) = cache.get_data().filter(|data| saved.as_ref() != Some(data)) {
            self.write(&path, origin, &data);
        }
        Ok(compiled)
    }

    fn write(&self, path: &Path, origin: u64, data: &[u8]) -> Option<()> {
        let mut builder = DirBuilder::new();
        // The driver trusts the files, so no other user may write them.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.folder).ok()?;
        AtomicFile::create(path).ok()?.commit_bytes(&[&checksum(origin, data), data].concat()).ok()
    }
}

/// wgpu checks only the header of the data, so a file starts with a checksum of all of it.
fn read(path: &Path, origin: u64) -> Option<Vec<u8>> {
    fs::metadata(path).ok().filter(|file| file.is_file() && file.len() <= MOST_BYTES)?;
    let bytes = fs::read(path).ok()?;
    let (sum, data) = bytes.split_first_chunk()?;
    (*sum == checksum(origin, data)).then(|| data.to_vec())
}

fn checksum(origin: u64, data: &[u8]) -> [u8; 8] {
    hash((origin, data)).to_le_bytes()
}

fn users_cache_folder() -> Option<PathBuf> {
    let named = |variable| env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    if cfg!(windows) {
        named("LOCALAPPDATA")
    } else {
        named("XDG_CACHE_HOME").or_else(|| Some(named("HOME")?.join(".cache")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assets::Assets;
    use crate::gpu::{Gpu, Wanted};
    use crate::pack::PackedScene;
    use crate::scene::Scene;

    #[test]
    fn only_a_whole_file_of_the_same_origin_is_read() {
        let folder = tempfile::tempdir().unwrap();
        let cache = DiskCache { folder: folder.path().join("new/raylume") };
        let path = cache.folder.join("pipeline");
        cache.write(&path, 1, b"machine code").unwrap();
        assert_eq!(read(&path, 1).unwrap(), b"machine code");
        assert_eq!(read(&path, 2), None);
        let whole = fs::read(&path).unwrap();
        for at in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[at] ^= 1;
            for damaged in [&flipped, &whole[..at]] {
                fs::write(&path, damaged).unwrap();
                assert_eq!(read(&path, 1), None);
            }
        }
    }

    #[test]
    fn writers_at_the_same_time_leave_one_whole_file() {
        let folder = tempfile::tempdir().unwrap();
        let cache = DiskCache { folder: folder.path().join("raylume") };
        let path = cache.folder.join("pipeline");
        let write_and_read = |byte: u8| {
            for _ in 0..5 {
                cache.write(&path, 1, &vec![byte; 100_000]);
                assert_eq!(read(&path, 1).unwrap().len(), 100_000);
            }
        };
        std::thread::scope(|scope| (0..4).for_each(|byte| drop(scope.spawn(move || write_and_read(byte)))));
        assert_eq!(fs::read_dir(&cache.folder).unwrap().count(), 1);
    }

    #[test]
    fn a_pipeline_compiles_whatever_the_state_of_the_cache() {
        let folder = tempfile::tempdir().unwrap();
        let packed = PackedScene::new(&Scene::default(), &Assets::default()).unwrap();
        let prepare = |folder: &Path| {
            let mut gpu = Gpu::new(Context::open(Wanted::Any).unwrap()).unwrap();
            gpu.cache = Some(DiskCache { folder: folder.into() });
            gpu.prepare(&packed).unwrap();
            gpu.context.device.features().contains(wgpu::Features::PIPELINE_CACHE)
        };
        let has_cache = prepare(folder.path());
        let files: Vec<_> = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()).collect();
        assert_eq!(files.len(), usize::from(has_cache));
        for file in files {
            prepare(folder.path());
            fs::write(&file, "damaged").unwrap();
            prepare(folder.path());
            assert_ne!(fs::read(&file).unwrap(), b"damaged");
            // No folder can be made inside a file.
            prepare(&file.join("unwritable"));
        }
    }
}
