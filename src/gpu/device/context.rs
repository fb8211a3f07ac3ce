//! A device and its queue, with every failure turned into an error.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Once, OnceLock, PoisonError};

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
    /// Held during each submission, by every context that [shares](Context::share) the device.
    queue_lock: Arc<Mutex<()>>,
}

impl Context {
    /// Installs no handler on the device, which may be the caller's.
    pub fn new(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let adapter = device.adapter_info().into();
        Self { adapter, device, queue, failure: OnceLock::new(), queue_lock: Arc::default() }
    }

    /// Another context on the same device, which is retired on its own.
    pub fn share(&self) -> Self {
        Self {
            device: self.device.clone(),
            queue: self.queue.clone(),
            adapter: self.adapter.clone(),
            failure: OnceLock::new(),
            queue_lock: Arc::clone(&self.queue_lock),
        }
    }

    #[cfg(feature = "viewer")]
    pub fn shares_device_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.queue_lock, &other.queue_lock)
    }

    /// Whether a window or a caller uses the device too.
    pub fn is_shared(&self) -> bool {
        Arc::strong_count(&self.queue_lock) > 1
    }

    /// Keeps other threads from submitting. A surface can be configured only while none does.
    pub fn lock_queue(&self) -> MutexGuard<'_, ()> {
        self.queue_lock.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Opens the best adapter that works.
    pub fn open(wanted: Wanted<'_>) -> Result<Self, GpuError> {
        Self::open_or_share(wanted, None)
    }

    /// As [`Context::open`], but it shares the device of `existing` if that is on the adapter that it would take.
    pub fn open_or_share(wanted: Wanted<'_>, existing: Option<&Self>) -> Result<Self, GpuError> {
        let mut failure = GpuError::NoAdapter;
        for adapter in adapters::candidates(wanted)? {
            if let Some(existing) = existing.filter(|existing| existing.device.adapter_info() == adapter.get_info()) {
                return Ok(existing.share());
            }
            match Self::on_adapter(&adapter) {
                Ok(context) => return Ok(context),
                Err(error) => failure = GpuError::Refused(error.to_string()),
            }
        }
        Err(failure)
    }

    /// Opens a device with all of the adapter's limits.
    pub fn on_adapter(adapter: &wgpu::Adapter) -> Result<Self, wgpu::RequestDeviceError> {
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("raylume"),
            required_features: adapter.features() & (wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::PIPELINE_CACHE),
            required_limits: adapter.limits(),
            ..Default::default()
        };
        pollster::block_on(adapter.request_device(&descriptor)).map(|(device, queue)| Self::new(device, queue))
    }

    /// Runs `work`, and catches the errors that wgpu would otherwise panic on.
    pub fn checked<T>(&self, work: impl FnOnce(&wgpu::Device) -> T) -> Result<T, GpuError> {
        let (value, error) = self.in_error_scopes(work);
        let Some(error) = error else { return Ok(value) };
        // A lost device reports nothing itself, but its objects are invalid too.
        self.wait_for_index(self.in_error_scopes(|_| self.submit_commands(None)).0)?;
        Err(error.into())
    }

    fn in_error_scopes<T>(&self, work: impl FnOnce(&wgpu::Device) -> T) -> (T, Option<wgpu::Error>) {
        // Running out of memory leaves invalid objects behind, so it is the cause of any other error.
        let filters = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let value = work(&self.device);
        (value, scopes.into_iter().rev().fold(None, |first, scope| first.or(pollster::block_on(scope.pop()))))
    }

    /// Submits the commands that `record` adds, and does not wait for them.
    pub fn submit(&self, label: &str, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> Result<Submission, GpuError> {
        self.checked(|device| {
            let mut encoder = device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) });
            record(&mut encoder);
            let is_done = Arc::new(AtomicBool::new(false));
            let flag = Arc::clone(&is_done);
            encoder.on_submitted_work_done(move || flag.store(true, Ordering::Release));
            Submission { index: self.submit_commands(Some(encoder.finish())), is_done }
        })
    }

    fn submit_commands(&self, commands: Option<wgpu::CommandBuffer>) -> wgpu::SubmissionIndex {
        let _lock = self.lock_queue();
        self.queue.submit(commands)
    }

    /// Brings every [`Submission`] and [`ReadBack`] up to date, and does not wait.
    pub fn poll(&self) -> Result<(), GpuError> {
        self.poll_device(wgpu::PollType::Poll)
    }

    pub fn wait(&self, submission: &Submission) -> Result<(), GpuError> {
        self.wait_for_index(submission.index.clone())?;
        // The callback may be attached to a later submission by another thread.
        submission.is_done.store(true, Ordering::Release);
        Ok(())
    }

    fn wait_for_index(&self, index: wgpu::SubmissionIndex) -> Result<(), GpuError> {
        self.poll_device(wgpu::PollType::Wait { submission_index: Some(index), timeout: None })
    }

    fn poll_device(&self, how: wgpu::PollType) -> Result<(), GpuError> {
        // wgpu panics if it finds the device lost.
        match catch_quietly(|| self.device.poll(how)) {
            Some(Ok(_)) => Ok(()),
            _ => Err(self.retire(GpuError::Lost)),
        }
    }

    /// Submits the commands that `record` adds, and asks for the first `bytes` of `buffer` once they have run.
    pub fn start_read_back(
        &self,
        buffer: wgpu::Buffer,
        bytes: u64,
        record: impl FnOnce(&mut wgpu::CommandEncoder),
    ) -> Result<ReadBack, GpuError> {
        let mapping = Arc::new(OnceLock::new());
        let outcome = Arc::clone(&mapping);
        let submission = self.submit("read-back", |encoder| {
            record(encoder);
            encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, ..bytes, move |result| _ = outcome.set(result));
        })?;
        Ok(ReadBack { submission, buffer, bytes, mapping })
    }

    /// Runs the commands that `record` adds, waits for them, and shows `look` the first `bytes` of `buffer`.
    pub fn read_back<T>(
        &self,
        buffer: &wgpu::Buffer,
        bytes: u64,
        record: impl FnOnce(&mut wgpu::CommandEncoder),
        look: impl FnOnce(&[u8]) -> T,
    ) -> Result<T, GpuError> {
        let read_back = self.start_read_back(buffer.clone(), bytes, record)?;
        self.wait(&read_back.submission)?;
        read_back.mapping.wait();
        let seen = look(&read_back.view(self)?);
        read_back.unmap(self)?;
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

/// Commands that were sent to the device.
#[derive(Clone, Debug)]
pub struct Submission {
    index: wgpu::SubmissionIndex,
    is_done: Arc<AtomicBool>,
}

impl Submission {
    /// Whether the device had finished it at the last poll.
    pub fn is_done(&self) -> bool {
        self.is_done.load(Ordering::Acquire)
    }
}

/// Bytes on their way from the device.
///
/// It owns its buffer. If it is abandoned the buffer is dropped too, since a pending mapping could complete a later
/// one too early.
#[derive(Debug)]
pub struct ReadBack {
    pub submission: Submission,
    buffer: wgpu::Buffer,
    bytes: u64,
    mapping: Arc<OnceLock<Result<(), wgpu::BufferAsyncError>>>,
}

impl ReadBack {
    /// Whether the bytes had arrived, or failed to, at the last poll.
    pub fn has_ended(&self) -> bool {
        self.mapping.get().is_some()
    }

    /// The bytes, once it has ended.
    pub fn view(&self, context: &Context) -> Result<wgpu::BufferView, GpuError> {
        let is_mapped = self.mapping.get().is_some_and(Result::is_ok);
        let view = is_mapped.then(|| self.buffer.get_mapped_range(..self.bytes).ok()).flatten();
        view.ok_or_else(|| context.retire(GpuError::Lost))
    }

    /// Returns the buffer for another read-back. No view of it may be left.
    pub fn unmap(self, context: &Context) -> Result<wgpu::Buffer, GpuError> {
        context.checked(|_| self.buffer.unmap())?;
        Ok(self.buffer)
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
