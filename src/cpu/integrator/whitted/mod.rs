//! Whitted's integrator (Whitted 1980), with the soft shadows and glossy bounces of Cook et al. (1984).
//!
//! `trace` follows the tree of rays. At each hit, `phong` or `pbr` adds `direct_light` and `environment_light`, and
//! spawns a reflected and a transmitted ray. `docs/light-model.md` gives the equations.

mod area_light;
mod direct_light;
mod environment_light;
mod history;
pub mod inspect;
mod pbr;
mod phong;
mod shade;
mod trace;
mod tracer;
mod visibility;
mod wave;

use trace::{camera_branch, trace};
use tracer::Tracer;
use wave::Wave;

use super::{BlockSums, Integrator};
use crate::cpu::accel::culling::view_list::CameraCulling;
use crate::cpu::counts::RayCounts;
use crate::cpu::math::*;
use crate::cpu::sampling::Sampler;
use crate::cpu::types::{Rays, World};

pub struct Whitted<'a, S: Simd> {
    tracer: Tracer<'a, S>,
    camera_wave: Box<Wave<S>>,
}

impl<'a, S: Simd> Whitted<'a, S> {
    pub fn new(simd: S, world: &'a World<'a>) -> Self {
        let mut tracer = Tracer::new(simd, world);
        Self { camera_wave: tracer.waves.take(), tracer }
    }
}

impl<S: Simd> Integrator<S> for Whitted<'_, S> {
    #[inline(always)]
    fn add_packet(&mut self, rays: Rays<S>, live: Mask<S>, sampler: Sampler<S>) {
        self.camera_wave.branches.push(camera_branch(rays, live, sampler));
    }

    #[inline(always)]
    fn trace_wave(&mut self, culling: &CameraCulling<S>, owners: &[usize], sums: &mut BlockSums<S>) {
        trace(&mut self.tracer, &mut self.camera_wave, Some(culling));
        for (&owner, samples) in owners.iter().zip(&self.camera_wave.sums) {
            sums.add(owner, samples);
        }
        self.camera_wave.clear();
    }

    fn finish(mut self) -> RayCounts {
        self.tracer.waves.give_back(self.camera_wave);
        self.tracer.finish()
    }
}
