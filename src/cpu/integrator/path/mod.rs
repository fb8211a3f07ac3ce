//! The path tracer (Kajiya 1986), with next-event estimation, multiple importance sampling (Veach and Guibas 1995),
//! Russian roulette, and photons for caustics. `docs/path-tracing.md` has the method.
//!
//! | step | where |
//! |---|---|
//! | the loop over a path's vertices | `trace` |
//! | a path's state; what it meets at a hit, and how it goes on | `state`, `vertex` |
//! | the light that a path runs into; the light that it samples | `emission`, `next_event` |
//! | caustics | `photons` sends them out, and `caustics` gathers them |

mod catcher;
mod caustics;
mod emission;
pub mod inspect;
mod next_event;
pub mod photons;
mod queue;
mod spectrum;
mod state;
mod trace;
mod vertex;

use queue::PathQueue;
use state::Path;
use trace::{PathTracer, trace_step};

use super::{BlockSums, Integrator};
use crate::cpu::accel::culling::view_list::CameraCulling;
use crate::cpu::counts::RayCounts;
use crate::cpu::math::*;
use crate::cpu::sampling::Sampler;
use crate::cpu::types::{PerPacket, RAYS, Rays, World};
use crate::pack::lighting::Lighting;
use crate::pack::lighting::photon_map::PhotonMap;

/// Traces paths a wave at a time. Those that go on wait in a queue until they fill a wave again.
pub struct PathIntegrator<'a, S: Simd> {
    tracer: PathTracer<'a, S>,
    wave: Box<PerPacket<Path<S>>>,
    queue: PathQueue,
}

impl<'a, S: Simd> PathIntegrator<'a, S> {
    pub fn new(simd: S, world: &'a World<'a>, lighting: &'a Lighting, photons: Option<&'a PhotonMap>) -> Self {
        Self {
            tracer: PathTracer::new(simd, world, lighting, photons),
            wave: Box::default(),
            queue: PathQueue::new(world),
        }
    }
}

impl<S: Simd> Integrator<S> for PathIntegrator<'_, S> {
    #[inline(always)]
    fn add_packet(&mut self, rays: Rays<S>, live: Mask<S>, sampler: Sampler<S>) {
        self.wave.push(Path::from_camera(self.tracer.world, rays, live, sampler));
    }

    #[inline(always)]
    fn trace_wave(&mut self, culling: &CameraCulling<S>, owners: &[usize], sums: &mut BlockSums<S>) {
        for (path, &owner) in self.wave.iter_mut().zip(owners) {
            path.owner = Uint::load_array(self.tracer.simd, LANE_NUMBERS) + (owner * LANES) as u32;
        }
        advance(self.tracer.simd, self, Some(culling), sums, RAYS);
    }

    #[inline(always)]
    fn end_block(&mut self, sums: &mut BlockSums<S>) {
        advance(self.tracer.simd, self, None, sums, 1);
    }

    fn finish(self) -> RayCounts {
        self.tracer.counts
    }
}

/// Takes the wave one step further, and then more waves from the queue for as long as it holds `least` paths.
#[simd]
#[inline(never)]
fn advance<S: Simd>(
    simd: S,
    integrator: &mut PathIntegrator<S>,
    mut culling: Option<&CameraCulling<S>>,
    sums: &mut BlockSums<S>,
    least: usize,
) {
    let PathIntegrator { tracer, wave, queue } = integrator;
    loop {
        let traced: PerPacket<_> = wave.iter().map(|path| path.live).collect();
        if !wave.is_empty() {
            trace_step(tracer, wave, culling.take());
        }
        for (path, &traced) in wave.iter_mut().zip(&traced) {
            sums.add_lanes(path.owner, &path.sum, traced & !path.live);
            queue.push(path);
        }
        wave.clear();
        if queue.len() < least {
            return;
        }
        queue.pop_wave(simd, wave);
    }
}
