//! A device and its queue, with every failure turned into an error.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Once, OnceLock, mpsc};

use wgpu::ErrorFilter;

use super::adapters;
use crate::error::GpuError;
use crate::gpu::{Adapter, Wanted};

#[derive(Debug)]
pub struct Context {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub adapter: Adapter,
    /// Why the device gets no more work.
    failure: OnceLock<GpuError>,
}

impl Context {
    /// Installs no handler on the device, which may be the caller's.
    pub fn new(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        Self { adapter: device.adapter_info().into(), device, queue, failure: OnceLock::new() }
    }

    /// Opens the best adapter that works, with all of its limits.
    pub fn open(wanted: Wanted<'_>) -> Result<Self, GpuError> {
        let mut failure = GpuError::NoAdapter;
        for adapter in adapters::candidates(wanted)? {
            let descriptor = wgpu::DeviceDescriptor {
                label: Some("raylume"),
                required_features: adapter.features()
                    & (wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::PIPELINE_CACHE),
                required_limits: adapter.limits(),
                ..Default::default()
            };
            match pollster::block_on(adapter.request_device(&descriptor)) {
                Ok((device, queue)) => return Ok(Self::new(device, queue)),
                Err(error) => failure = GpuError::Refused(error.to_string()),
            }
        }
        Err(failure)
    }

    /// Runs `work`, and catches the errors that wgpu would otherwise panic on.
    pub fn checked<T>(&self, work: impl FnOnce(&wgpu::Device) -> T) -> Result<T, GpuError> {
        let (value, error) = self.in_error_scopes(work);
        let Some(error) = error else { return Ok(value) };
        // A lost device reports nothing itself, but its objects are invalid too.
        self.wait(self.in_error_scopes(|_| self.queue.submit([])).0)?;
        Err(error.into())
    }

    fn in_error_scopes<T>(&self, work: impl FnOnce(&wgpu::Device) -> T) -> (T, Option<wgpu::Error>) {
        // Running out of memory leaves invalid objects behind, so it is the cause of any other error.
        let filters = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let value = work(&self.device);
        (value, scopes.into_iter().rev().fold(None, |first, scope| first.or(pollster::block_on(scope.pop()))))
    }

    pub fn wait(&self, submission: wgpu::SubmissionIndex) -> Result<(), GpuError> {
        let until_done = wgpu::PollType::Wait { submission_index: Some(submission), timeout: None };
        // wgpu panics if the device is lost during the wait.
        match catch_quietly(|| self.device.poll(until_done)) {
            Some(Ok(_)) => Ok(()),
            _ => Err(self.retire(GpuError::Lost)),
        }
    }

    /// Runs the commands that `record` adds, then shows `look` the first `bytes` of `buffer`.
    pub fn read_back<T>(
        &self,
        buffer: &wgpu::Buffer,
        bytes: u64,
        record: impl FnOnce(&mut wgpu::CommandEncoder),
        look: impl FnOnce(&[u8]) -> T,
    ) -> Result<T, GpuError> {
        let (sender, receiver) = mpsc::channel();
        let submission = self.checked(|device| {
            let label = Some("read-back");
            let mut encoder = device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label });
            record(&mut encoder);
            let submission = self.queue.submit([encoder.finish()]);
            buffer.map_async(wgpu::MapMode::Read, ..bytes, move |result| drop(sender.send(result)));
            submission
        })?;
        self.wait(submission)?;
        let view = receiver.recv().ok().and_then(Result::ok).and_then(|()| buffer.get_mapped_range(..bytes).ok());
        let seen = look(&view.ok_or_else(|| self.retire(GpuError::Lost))?);
        self.checked(|_| buffer.unmap())?;
        Ok(seen)
    }

    /// Gives the device no more work, since nothing in its memory can be trusted. Returns the first reason.
    pub fn retire(&self, reason: GpuError) -> GpuError {
        self.failure.get_or_init(|| reason).clone()
    }

    pub fn ensure_alive(&self) -> Result<(), GpuError> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }
}

/// Catches a panic in `work` without its message being printed. Any other panic goes to the program's hook as before.
fn catch_quietly<T>(work: impl FnOnce() -> T) -> Option<T> {
    thread_local!(static IS_QUIET: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let programs_hook = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_QUIET.get() {
                programs_hook(info);
            }
        }));
    });
    IS_QUIET.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    IS_QUIET.set(false);
    result.ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// It runs again in a process of its own, whose stderr it can read.
    #[test]
    fn only_the_expected_panic_is_silent() {
        const CHILD: &str = "RAYLUME_TEST_PANICS";
        if std::env::var_os(CHILD).is_some() {
            assert_eq!(catch_quietly(|| panic!("the device is lost")), None::<()>);
            panic!("another fault");
        }
        let mut child = std::process::Command::new(std::env::current_exe().unwrap());
        let output = child.args(["--nocapture", "only_the_expected_panic"]).env(CHILD, "1").output().unwrap();
        let messages = String::from_utf8_lossy(&output.stderr);
        assert!(messages.contains("another fault") && !messages.contains("is lost"), "{messages}");
    }
}
