//! A device and its queue, with every failure turned into an error.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};

use wgpu::ErrorFilter;

use super::{Adapter, GpuError, adapters};

#[derive(Debug)]
pub struct Context {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub adapter: Adapter,
    lost: AtomicBool,
}

impl Context {
    /// Installs no handler on the device, which may be the caller's.
    pub fn new(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        Self { adapter: device.adapter_info().into(), device, queue, lost: AtomicBool::new(false) }
    }

    /// Opens the best adapter that works, with all of its limits.
    pub fn open(software_too: bool) -> Result<Self, GpuError> {
        let mut failure = GpuError::NoAdapter;
        for adapter in adapters::candidates(software_too) {
            let descriptor = wgpu::DeviceDescriptor {
                label: Some("raylume"),
                required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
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
        match panic::catch_unwind(AssertUnwindSafe(|| self.device.poll(until_done))) {
            Ok(Ok(_)) => Ok(()),
            _ => Err(self.lose()),
        }
    }

    pub fn lose(&self) -> GpuError {
        self.lost.store(true, Ordering::Relaxed);
        GpuError::Lost
    }

    pub fn ensure_alive(&self) -> Result<(), GpuError> {
        if self.lost.load(Ordering::Relaxed) { Err(GpuError::Lost) } else { Ok(()) }
    }
}
