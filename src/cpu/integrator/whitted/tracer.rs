//! The state that one thread traces with.

use std::any::Any;
use std::cell::Cell;

use super::inspect::Recorder;
use super::wave::{PACKETS, Wave};
use crate::cpu::accel::traversal::Stream;
use crate::cpu::accel::triangle::Piercing;
use crate::cpu::counts::RayCounts;
use crate::cpu::simd::*;
use crate::cpu::types::World;

pub struct Tracer<'a, S: Simd> {
    pub simd: S,
    pub world: &'a World<'a>,
    /// The triangle of each ray whose latest hit is on a mesh.
    pub piercings: [[Piercing; LANES]; PACKETS],
    pub buffers: Buffers<S>,
    pub counts: RayCounts,
    /// Told of everything that happens to the first lane.
    pub recorder: Option<Recorder<'a>>,
}

/// Made when first needed.
pub struct Buffers<S: Simd> {
    waves: Vec<Box<Wave<S>>>,
    stream: Option<Box<Stream>>,
}

thread_local! {
    /// The latest tracer's buffers. Made anew, they would fault in fresh pages for every band.
    static SPARE: Cell<Option<Box<dyn Any>>> = const { Cell::new(None) };
}

impl<S: Simd> Buffers<S> {
    const NONE: Self = Self { waves: Vec::new(), stream: None };

    #[inline(always)]
    pub fn empty_wave(&mut self) -> Box<Wave<S>> {
        self.waves.pop().unwrap_or_else(Wave::new)
    }

    #[inline(always)]
    pub fn give_back(&mut self, mut wave: Box<Wave<S>>) {
        wave.clear();
        self.waves.push(wave);
    }

    #[inline(always)]
    pub fn stream(&mut self) -> &mut Stream {
        self.stream.get_or_insert_with(Stream::new)
    }
}

impl<'a, S: Simd> Tracer<'a, S> {
    pub fn new(simd: S, world: &'a World<'a>) -> Self {
        let buffers = SPARE.take().and_then(|spare| spare.downcast().ok()).map_or(Buffers::NONE, |spare| *spare);
        Self { simd, world, piercings: Default::default(), buffers, counts: RayCounts::default(), recorder: None }
    }

    /// Leaves its buffers to this thread's next tracer.
    pub fn finish(self) -> RayCounts {
        SPARE.set(Some(Box::new(self.buffers)));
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
