//! One pass of the denoiser: a network predicts each pixel's 3×3 kernel, which then averages the signal.
//!
//! The scales in this file are those that the weights were trained with, in `tools/denoiser/passes.c`.

use super::pixel::TONE_FLOOR;
use super::rows::*;
use crate::cpu::level::SimdTask;
use crate::cpu::math::*;
use crate::film::denoiser::{INPUTS, MEMORY, OUTPUTS, PassWeights, TAP_INPUTS, TAPS, UNITS};

/// The neighbours' places in the 3×3 square, row by row.
const PLACES: [usize; TAPS] = [0, 1, 2, 3, 5, 6, 7, 8];
/// A tone's brightness is its sum with these signs, since a shadow on a catcher has more alpha.
const SIGNS: [f32; 4] = [1.0, 1.0, 1.0, -1.0];
/// The inverses of the least squared distances that the network sees: in tone, albedo and geometry.
const DISTANCE_SCALES: [f32; 3] = [65_536.0, 1_024.0, 1_024.0];
/// Where the network's outputs are, after a logit for each neighbour.
const MEMORY_CHANGES: usize = TAPS;
const FALLOFFS: usize = MEMORY_CHANGES + MEMORY;
const NOISY_LOGIT: usize = FALLOFFS + 3;

/// One row of a pass.
pub struct PassRow<'a> {
    pub weights: &'a PassWeights,
    pub step: usize,
    /// The rows `step` above, at and `step` below the result.
    pub states: [&'a StateRow; 3],
    pub fixed: [&'a FixedRow; 3],
    pub result: &'a mut StateRow,
}

/// Sixteen pixels side by side.
#[derive(Clone, Copy)]
struct Tap<'a, S: Simd> {
    state: RowPacket<'a, S, STATE_CHANNELS>,
    fixed: RowPacket<'a, S, FIXED_CHANNELS>,
}

/// What the network and the kernel need to know of sixteen pixels' neighbourhoods.
struct Features<S: Simd> {
    inputs: [Float<S>; INPUTS],
    /// Squared, to each neighbour, in tone, albedo and geometry.
    distances: [[Float<S>; 3]; TAPS],
}

impl SimdTask for PassRow<'_> {
    type Output = ();

    fn run<S: Simd>(mut self, simd: S) {
        filter_row(simd, &mut self);
        self.result.fill_margins();
    }
}

impl<'a> PassRow<'a> {
    #[inline(always)]
    fn tap<S: Simd>(&self, simd: S, x: usize, place: usize) -> Tap<'a, S> {
        let shift = (place as isize % 3 - 1) * self.step as isize;
        Tap {
            state: self.states[place / 3].packet(simd, x, shift),
            fixed: self.fixed[place / 3].packet(simd, x, shift),
        }
    }
}

#[simd]
fn filter_row<S: Simd>(simd: S, row: &mut PassRow) {
    let zero = splat(simd, 0.0);
    let mut features = Features { inputs: [zero; INPUTS], distances: [[zero; 3]; TAPS] };
    for x in (0..row.result.width).step_by(LANES) {
        let center = row.tap(simd, x, 4);
        gather(simd, row, x, &center, &mut features);
        for side in 0..3 {
            row.states[side].prefetch_after(simd, x);
            row.fixed[side].prefetch_after(simd, x);
        }
        row.result.prefetch_after(simd, x);
        let first: [_; UNITS] = layer(simd, &row.weights.first, &features.inputs, 0.0);
        let second: [_; UNITS] = layer(simd, &row.weights.second, &first, 0.0);
        let outputs: [_; OUTPUTS] = layer(simd, &row.weights.third, &second, f32::MIN);

        for channel in 0..MEMORY {
            let memory = center.state.load(MEMORIES + channel) + outputs[MEMORY_CHANGES + channel];
            row.result.store(MEMORIES + channel, x, memory);
        }

        // The first memory is the logarithm of the noise, which sets how fast weights fall with a difference in tone.
        let noise = center.state.load(MEMORIES) + outputs[MEMORY_CHANGES];
        let falloffs = [
            bounded_exp2(outputs[FALLOFFS] * 4.0 - noise * 8.0, -24.0, 24.0),
            bounded_exp2(outputs[FALLOFFS + 1] * 4.0, -24.0, 24.0),
            bounded_exp2(outputs[FALLOFFS + 2] * 4.0, -24.0, 24.0),
        ];

        // The pixel itself has a weight of 1. Its noisy value counts too, so that a pass can undo a blur.
        let noisy_weight = bounded_exp2(outputs[NOISY_LOGIT] * 4.0, -40.0, 16.0);
        let mut total = noisy_weight + 1.0;
        let mut sums = [zero; 4];
        for (channel, sum) in sums.iter_mut().enumerate() {
            *sum = noisy_weight.mul_add(center.fixed.load(NOISY + channel), center.state.load(SIGNAL + channel));
        }
        for (index, [tone, albedo, geometry]) in features.distances.iter().enumerate() {
            let penalty = tone.mul_add(falloffs[0], albedo.mul_add(falloffs[1], *geometry * falloffs[2]));
            let weight = bounded_exp2(outputs[index].mul_sub(4.0, penalty), -40.0, 16.0);
            let tap = row.tap(simd, x, PLACES[index]);
            total += weight;
            for (channel, sum) in sums.iter_mut().enumerate() {
                *sum = weight.mul_add(tap.state.load(SIGNAL + channel), *sum);
            }
        }
        for (channel, &sum) in sums.iter().enumerate() {
            let mean = sum / total;
            row.result.store(SIGNAL + channel, x, mean);
            row.result.store(TONE + channel, x, if channel < 3 { log2(mean + TONE_FLOOR) } else { mean * 2.0 });
        }
    }
}

#[inline(always)]
fn gather<S: Simd>(simd: S, row: &PassRow, x: usize, center: &Tap<S>, features: &mut Features<S>) {
    let zero = splat(simd, 0.0);
    let (inputs, _) = features.inputs.as_chunks_mut::<TAP_INPUTS>();
    let mut contrast = splat(simd, 1e-5);
    for (index, place) in PLACES.into_iter().enumerate() {
        let tap = row.tap(simd, x, place);
        let mut rise = zero;
        let mut distances = [zero; 3];
        for (channel, sign) in (TONE..).zip(SIGNS) {
            let change = tap.state.load(channel) - center.state.load(channel);
            rise = change.mul_add(sign, rise);
            distances[0] = change.mul_add(change, distances[0]);
        }
        for channel in ROOT_ALBEDO..NOISY {
            let change = tap.fixed.load(channel) - center.fixed.load(channel);
            let distance = &mut distances[if channel < GEOMETRY { 1 } else { 2 }];
            *distance = change.mul_add(change, *distance);
        }
        contrast = distances[0].mul_add(0.125, contrast);
        features.distances[index] = distances;
        inputs[index][0] = rise;
        for kind in 0..3 {
            inputs[index][1 + kind] = rough_log2(distances[kind].mul_add(DISTANCE_SCALES[kind], 1.0)) * 0.125;
        }
        for channel in 0..MEMORY {
            inputs[index][4 + channel] = tap.state.load(MEMORIES + channel);
        }
    }
    // Measured against the local contrast, an edge looks the same at every level of noise.
    let inverse_contrast = contrast.sqrt().recip() * 0.5;
    for neighbor in &mut inputs[..TAPS] {
        neighbor[0] *= inverse_contrast;
    }

    let mut brightness = zero;
    for (channel, sign) in (TONE..).zip(SIGNS) {
        brightness = center.state.load(channel).mul_add(sign, brightness);
    }
    let residual = (center.fixed.load(NOISY_TONE) - brightness) * center.fixed.load(INVERSE_NOISE);
    let own = &mut inputs[TAPS];
    own[0] = rough_log2(contrast).mul_add(0.125, 1.0);
    own[1] = brightness * 0.0625;
    own[2] = center.state.load(SIGNAL + 3) - 1.0;
    own[3] = residual.max(-2.0).min(2.0);
    for channel in 0..MEMORY {
        own[4 + channel] = center.state.load(MEMORIES + channel);
    }
}

/// A fully connected layer, whose outputs are at least `least`. The last row of `weights` has the biases.
#[inline(always)]
fn layer<S: Simd, const N: usize>(simd: S, weights: &[[f32; N]], inputs: &[Float<S>], least: f32) -> [Float<S>; N] {
    let mut outputs = [splat(simd, least); N];
    // As many outputs are summed at a time as there are registers for.
    if is_avx512(simd) {
        sum_outputs::<S, N, N>(simd, weights, inputs, 0, &mut outputs);
    } else {
        for first in (0..N).step_by(4) {
            sum_outputs::<S, N, 4>(simd, weights, inputs, first, &mut outputs);
        }
    }
    outputs
}

/// Raises `COUNT` of the outputs, from `first` on, to their weighted sums.
#[inline(always)]
fn sum_outputs<S: Simd, const N: usize, const COUNT: usize>(
    simd: S,
    weights: &[[f32; N]],
    inputs: &[Float<S>],
    first: usize,
    outputs: &mut [Float<S>; N],
) {
    let mut sums = [splat(simd, 0.0); COUNT];
    for (row, input) in weights.iter().zip(inputs) {
        for index in 0..COUNT {
            sums[index] = input.mul_add(row[first + index], sums[index]);
        }
    }
    for index in 0..COUNT {
        outputs[first + index] = (sums[index] + weights[inputs.len()][first + index]).max(outputs[first + index]);
    }
}

/// The logarithm, with straight lines between the powers of 2.
#[inline(always)]
fn rough_log2<S: Simd>(value: Float<S>) -> Float<S> {
    float(value.to_bits() - 1f32.to_bits()) * (1.0 / (1 << 23) as f32)
}

#[inline(always)]
fn bounded_exp2<S: Simd>(exponent: Float<S>, least: f32, most: f32) -> Float<S> {
    exp2(exponent.max(least) - most) * (1 << most as u32) as f32
}
