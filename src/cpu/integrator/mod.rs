//! Integrators turn camera rays into radiance, with the queries of `accel` and the surfaces, lights and BSDFs of
//! `shading`.

pub mod guides;
pub mod path;
pub mod whitted;

use glam::Vec3;

use super::accel::culling::view_list::CameraCulling;
use super::counts::RayCounts;
use super::math::*;
use super::sampling::Sampler;
use super::types::{PACKETS, Rays, packet_and_lane};

/// One thread's integrator. It is given the camera rays of a block of pixels, a wave at a time.
pub trait Integrator<S: Simd> {
    /// Adds a packet of camera rays to the next wave.
    fn add_packet(&mut self, rays: Rays<S>, live: Mask<S>, sampler: Sampler<S>);

    /// Traces the packets that were added. `owners` has the index in `sums` of each one's pixels.
    fn trace_wave(&mut self, culling: &CameraCulling<S>, owners: &[usize], sums: &mut BlockSums<S>);

    /// Finishes any samples that are still on their way.
    fn end_block(&mut self, _sums: &mut BlockSums<S>) {}

    fn finish(self) -> RayCounts;
}

/// Premultiplied colour, and the share of the pixel that is transparent because the sky is hidden.
#[derive(Clone, Copy)]
pub struct Radiance<S: Simd> {
    pub color: Vector<S>,
    pub clear: Float<S>,
}

impl<S: Simd> Radiance<S> {
    #[inline(always)]
    pub fn none(simd: S) -> Self {
        Self { color: Vector::splat(simd, Vec3::ZERO), clear: splat(simd, 0.0) }
    }

    #[inline(always)]
    pub fn add(&mut self, lanes: Mask<S>, other: &Self) {
        self.color.set(lanes, self.color + other.color);
        self.clear = lanes.select(self.clear + other.clear, self.clear);
    }

    /// The mean of the colour over a mid-grey background. Its variance tells the denoiser of noise in both colour and
    /// alpha.
    #[inline(always)]
    pub fn brightness(&self) -> Float<S> {
        self.clear.mul_add(0.5, self.color.dot(1.0 / 3.0))
    }
}

/// The sums of the samples of a block's pixels, packet by packet.
pub struct BlockSums<S: Simd> {
    pub packets: [Radiance<S>; PACKETS],
    /// Of the samples' brightness, in a picture that is denoised.
    pub squares: Option<[Float<S>; PACKETS]>,
}

impl<S: Simd> BlockSums<S> {
    #[inline(always)]
    pub fn new(simd: S, keeps_squares: bool) -> Self {
        let squares = if keeps_squares { Some([splat(simd, 0.0); PACKETS]) } else { None };
        Self { packets: [Radiance::none(simd); PACKETS], squares }
    }

    /// Adds one whole sample to each pixel of a packet.
    #[inline(always)]
    pub fn add(&mut self, packet: usize, samples: &Radiance<S>) {
        self.packets[packet].add(Mask::splat(samples.clear.simd, true), samples);
        if let Some(squares) = &mut self.squares {
            squares[packet] += samples.brightness() * samples.brightness();
        }
    }

    /// Adds one whole sample from each of `lanes` to its pixel, which is numbered through the packets' lanes.
    #[inline(always)]
    pub fn add_lanes(&mut self, pixels: Uint<S>, samples: &Radiance<S>, lanes: Mask<S>) {
        let brightness = samples.brightness();
        for lane in ones(bits(lanes)) {
            let (packet, own) = packet_and_lane(pixels[lane] as u8);
            let sum = &mut self.packets[packet];
            sum.color.set_lane(own, sum.color.lane(own) + samples.color.lane(lane));
            sum.clear[own] += samples.clear[lane];
            if let Some(squares) = &mut self.squares {
                squares[packet][own] += brightness[lane] * brightness[lane];
            }
        }
    }
}
