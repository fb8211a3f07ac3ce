//! The state that one thread integrates with.

use std::any::Any;
use std::cell::Cell;

use super::inspect::Recorder;
use super::wave::Wave;
use crate::cpu::accel::scratch::Scratch;
use crate::cpu::counts::RayCounts;
use crate::cpu::math::*;
use crate::cpu::types::World;

pub struct Tracer<'a, S: Simd> {
    pub simd: S,
    pub world: &'a World<'a>,
    pub scratch: Scratch,
    pub waves: WavePool<S>,
    pub counts: RayCounts,
    /// The ray inspector, which is told of everything that happens to the first lane.
    pub recorder: Option<Recorder<'a>>,
}

/// Empty waves, kept for reuse.
pub struct WavePool<S: Simd>(Vec<Box<Wave<S>>>);

thread_local! {
    /// Kept for this thread's next tracer. New allocations would fault in fresh pages for every band.
    static SPARE_WAVES: Cell<Option<Box<dyn Any>>> = const { Cell::new(None) };
}

impl<S: Simd> WavePool<S> {
    #[inline(always)]
    pub fn take(&mut self) -> Box<Wave<S>> {
        self.0.pop().unwrap_or_else(Wave::new)
    }

    #[inline(always)]
    pub fn give_back(&mut self, mut wave: Box<Wave<S>>) {
        wave.clear();
        self.0.push(wave);
    }
}

impl<'a, S: Simd> Tracer<'a, S> {
    pub fn new(simd: S, world: &'a World<'a>) -> Self {
        let waves =
            SPARE_WAVES.take().and_then(|spare| spare.downcast().ok()).map_or(WavePool(Vec::new()), |spare| *spare);
        Self { simd, world, scratch: Scratch::new(), waves, counts: RayCounts::default(), recorder: None }
    }

    /// Leaves its waves to this thread's next tracer.
    pub fn finish(self) -> RayCounts {
        SPARE_WAVES.set(Some(Box::new(self.waves)));
        self.counts
    }
}

impl<S: Simd> ExtractToken for Tracer<'_, S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.simd
    }
}
