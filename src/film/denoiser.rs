//! What the denoiser's twins share: its passes, their weights, and one picture's settings.
//!
//! The denoiser is an à-trous filter (Dammertz et al. 2010) of colour over albedo. In each pass, a small network
//! predicts each pixel's kernel (Bako et al. 2017) from the noise and the guides around it. Kernels are positive and sum
//! to 1, so the filter invents no colour. `tools/denoiser` trains the weights on our own renders.
//!
//! The filter is `cpu::denoise`, and `shaders/display/denoise.wgsl` on a device.

use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};

use super::GUIDED_SAMPLES;

/// How many pixels apart each pass's 3×3 taps are.
pub const STEPS: [usize; 7] = [1, 1, 2, 5, 13, 3, 1];
/// A pixel's neighbours in a pass.
pub const TAPS: usize = 8;
/// The numbers that each pass's network hands on to the next.
pub const MEMORY: usize = 8;
/// The network's inputs from each neighbour, and as many from the pixel itself.
pub const TAP_INPUTS: usize = 4 + MEMORY;
pub const INPUTS: usize = (TAPS + 1) * TAP_INPUTS;
/// In each of the two hidden layers.
pub const UNITS: usize = 16;
/// A logit for each neighbour, a change of the memory, three falloffs, and a logit for the noisy pixel.
pub const OUTPUTS: usize = TAPS + MEMORY + 4;

/// Beyond this many samples the filter fades out, so that the picture converges whatever its weights are.
const FADING_SAMPLES: f32 = 1024.0;
/// The network has been shown no more samples than this.
const MOST_TRAINED_SAMPLES: f32 = 256.0;

/// One pass's network: three fully connected layers.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct PassWeights {
    /// Each layer has a row for each of its inputs, and then one of biases.
    pub first: [[f32; UNITS]; INPUTS + 1],
    pub second: [[f32; UNITS]; UNITS + 1],
    pub third: [[f32; OUTPUTS]; UNITS + 1],
}

/// The network of each pass.
pub static WEIGHTS: LazyLock<Vec<PassWeights>> = LazyLock::new(|| {
    let bytes: &[u8; STEPS.len() * size_of::<PassWeights>()] = include_bytes!("denoiser.weights");
    bytemuck::pod_collect_to_vec(bytes)
});

/// How one picture is denoised. Its twin is in `shaders/display/denoise.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Denoising {
    /// The exposure, which says what is too dark to matter.
    pub gain: f32,
    /// From the guides' means over all samples to those over the guided ones.
    pub guide_scale: f32,
    /// From the variance among a pixel's samples to that of their mean.
    pub variance_scale: f32,
    /// The least relative variance. Few samples may agree by chance.
    pub least_variance: f32,
    /// The number of samples, as the network takes it.
    pub sample_input: f32,
    /// The filtered pixel's share of the result.
    pub strength: f32,
}

impl Denoising {
    pub fn new(gain: f32, samples: u32) -> Self {
        let samples = samples.max(1) as f32;
        Self {
            gain,
            guide_scale: (samples / GUIDED_SAMPLES as f32).max(1.0),
            variance_scale: (samples - 1.0).max(1.0).recip(),
            least_variance: 0.25 / samples.powi(3) + 1e-6,
            sample_input: samples.min(MOST_TRAINED_SAMPLES).log2() / 4.0 - 1.0,
            strength: (FADING_SAMPLES / samples).min(1.0),
        }
    }
}
