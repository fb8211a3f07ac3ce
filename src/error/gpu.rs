//! What can go wrong on a GPU.

use super::hint::USE_CPU;

/// Why the GPU back end could not render.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GpuError {
    /// The machine has no adapter that runs compute shaders.
    #[error("no graphics adapter was found; install a Vulkan, Metal or DirectX 12 driver, or {USE_CPU}")]
    NoAdapter,
    /// No adapter has the name or number that was asked for.
    #[error("no device is `{wanted}`; the choices are {}", choices.join(", "))]
    UnknownDevice {
        /// The name or number.
        wanted: String,
        /// Every adapter, with its number.
        choices: Vec<String>,
    },
    /// Several adapters have the name that was asked for.
    #[error("more than one device is `{wanted}`; give the number of one of {}", choices.join(", "))]
    AmbiguousDevice {
        /// The name.
        wanted: String,
        /// The adapters that have it, with their numbers.
        choices: Vec<String>,
    },
    /// The only way to the hardware is DirectX 12 with FXC, which the automatic choice does not wait for.
    #[error(
        "the GPU has only DirectX 12's slow shader compiler, FXC; \
         install a Vulkan driver, or put dxcompiler.dll beside the program"
    )]
    SlowCompiler,
    /// One of the scene's arrays is larger than the device allows.
    #[error(
        "the scene is too large for the GPU: its {what} take {} MiB, and the limit is {} MiB; {USE_CPU}",
        bytes.div_ceil(1 << 20),
        limit >> 20
    )]
    TooLarge {
        /// Which array.
        what: &'static str,
        /// Its size.
        bytes: u64,
        /// The most that the device binds.
        limit: u64,
    },
    /// A texture or the sky map is larger than the device allows.
    #[error("an image is too large for the GPU: it is {side} pixels across, and the limit is {limit}; {USE_CPU}")]
    ImageTooLarge {
        /// Its longer side.
        side: u32,
        /// The longest that the device takes.
        limit: u32,
    },
    /// The device's memory is full.
    #[error("the GPU is out of memory; close other programs that use it, or {USE_CPU}")]
    OutOfMemory,
    /// The device was reset, removed or destroyed.
    #[error("the GPU was lost, as when its driver resets; try again, or {USE_CPU}")]
    Lost,
    /// The device reported work as done that it had not finished.
    #[error("the GPU dropped part of its work, as when its driver resets; try again, or {USE_CPU}")]
    Unfinished,
    /// The driver ended the shader's loops early, even with the least work that a pass can have.
    #[error("this scene needs more steps for one pixel than the GPU's driver allows; {USE_CPU}")]
    CutOff,
    /// The device or its driver refused something.
    #[error("the GPU failed: {0}; update its driver, or {USE_CPU}")]
    Refused(String),
}

impl GpuError {
    /// The message without its advice, for when the CPU back end has already taken over.
    pub fn cause(&self) -> String {
        let message = self.to_string();
        message.rsplit_once("; ").map_or(&*message, |(cause, _)| cause).to_owned()
    }
}

impl From<wgpu::Error> for GpuError {
    fn from(error: wgpu::Error) -> Self {
        match error {
            wgpu::Error::OutOfMemory { .. } => Self::OutOfMemory,
            wgpu::Error::Validation { description, .. } | wgpu::Error::Internal { description, .. } => {
                Self::Refused(description.trim().to_owned())
            }
        }
    }
}
