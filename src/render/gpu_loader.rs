//! Gets the GPU ready for a scene: opens the device, uploads the buffers and compiles the pipeline.
//!
//! Each of those blocks, so for a session the whole [`Gpu`] moves to another thread until the step is done.

use std::sync::mpsc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::error::GpuError;
use crate::gpu::{Context, Gpu, Missing, Wanted};
use crate::pack::PackedScene;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Readiness {
    Ready,
    /// This takes about as long as the CPU back end would need to get ready.
    Uploading,
    /// Compiling a shader, or opening the device. Either can take seconds.
    Compiling,
}

#[derive(Debug, Default)]
pub struct GpuLoader {
    /// `None` until it is first needed, and while a task has it.
    gpu: Option<Result<Box<Gpu>, GpuError>>,
    task: Option<LoadTask>,
    /// These two stay known while a task has the GPU.
    name: String,
    compile_time: Duration,
}

#[derive(Debug)]
struct LoadTask {
    thread: JoinHandle<Option<LoadResult>>,
    readiness: Readiness,
    /// A failure for an earlier scene says nothing of the current one.
    is_for_current_scene: bool,
}

struct LoadResult {
    gpu: Result<Box<Gpu>, GpuError>,
    /// Why the GPU, though open, cannot take the scene.
    failure: Option<GpuError>,
}

fn open_hardware() -> Result<Box<Gpu>, GpuError> {
    Context::open(Wanted::Hardware).and_then(Gpu::new).map(Box::new)
}

impl GpuLoader {
    pub fn adopt(&mut self, context: Result<Context, GpuError>) -> Result<(), GpuError> {
        self.store(context.and_then(Gpu::new).map(Box::new));
        self.get().map(drop)
    }

    /// Opens no GPU from now on.
    pub fn give_up(&mut self, reason: GpuError) {
        self.store(Err(reason));
    }

    fn store(&mut self, gpu: Result<Box<Gpu>, GpuError>) {
        if let Ok(gpu) = &gpu {
            self.name = gpu.name().to_owned();
            self.compile_time = gpu.compile_time();
        }
        self.gpu = Some(gpu);
    }

    #[cfg(test)]
    pub fn is_unopened(&self) -> bool {
        self.gpu.is_none() && self.task.is_none()
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn compile_time(&self) -> Duration {
        self.compile_time
    }

    /// The GPU, if it is open and no task has it.
    pub fn get(&mut self) -> Result<&mut Gpu, GpuError> {
        match &mut self.gpu {
            Some(Ok(gpu)) => Ok(gpu),
            Some(Err(error)) => Err(error.clone()),
            None => Err(GpuError::NoAdapter),
        }
    }

    /// Call this before polling for another scene.
    pub fn forget_scene(&mut self) {
        if let Some(task) = &mut self.task {
            task.is_for_current_scene = false;
        }
    }

    /// Blocks until the GPU is ready for `scene`.
    pub fn prepare(&mut self, scene: &PackedScene) -> Result<(), GpuError> {
        self.forget_scene();
        self.finish_task()?;
        let mut gpu = self.gpu.take().unwrap_or_else(open_hardware);
        let prepared = gpu.as_mut().map_err(|error| error.clone()).and_then(|gpu| gpu.prepare(scene));
        self.store(gpu);
        prepared
    }

    /// Starts the next step towards `scene` if none is running, and does not block.
    pub fn poll(&mut self, scene: &PackedScene) -> Result<Readiness, GpuError> {
        if let Some(task) = self.task.as_ref().filter(|task| !task.thread.is_finished()) {
            return Ok(task.readiness);
        }
        self.finish_task()?;
        if self.gpu.is_none() {
            return self.start(Readiness::Compiling, || LoadResult { gpu: open_hardware(), failure: None });
        }
        let Some(missing) = self.get()?.missing(scene)? else { return Ok(Readiness::Ready) };
        let mut gpu = self.gpu.take().unwrap_or(Err(GpuError::NoAdapter))?;
        let scene = scene.clone();
        let readiness = if missing == Missing::Buffers { Readiness::Uploading } else { Readiness::Compiling };
        self.start(readiness, move || LoadResult { failure: gpu.supply(missing, &scene).err(), gpu: Ok(gpu) })
    }

    /// Where no thread can be started, the job runs on this one.
    fn start<F>(&mut self, readiness: Readiness, job: F) -> Result<Readiness, GpuError>
    where
        F: FnOnce() -> LoadResult + Send + 'static,
    {
        let (sender, receiver) = mpsc::channel::<F>();
        match thread::Builder::new().spawn(move || receiver.recv().ok().map(|job| job())) {
            Ok(thread) => {
                let _ = sender.send(job);
                self.task = Some(LoadTask { thread, readiness, is_for_current_scene: true });
            }
            Err(_) => self.take_result(job())?,
        }
        Ok(readiness)
    }

    /// Blocks until the running task, if there is one, has ended.
    pub fn finish_task(&mut self) -> Result<(), GpuError> {
        let Some(task) = self.task.take() else { return Ok(()) };
        let result = task.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        let taken = result.map_or(Ok(()), |result| self.take_result(result));
        if task.is_for_current_scene { taken } else { Ok(()) }
    }

    fn take_result(&mut self, result: LoadResult) -> Result<(), GpuError> {
        self.store(result.gpu);
        result.failure.map_or(Ok(()), Err)
    }
}

impl Drop for GpuLoader {
    /// A driver that is still compiling when the process exits may crash it.
    fn drop(&mut self) {
        if let Some(task) = self.task.take() {
            let _ = task.thread.join();
        }
    }
}
