//! Decides which shadow rays wait in streams, and keeps what they bring until a block of pixels is done.

use std::cell::Cell;

use super::flow::flush;
use super::shadow::past_loose_primitives;
use super::simd::*;
use super::stream::{Slabs, Stream, Sum};
use super::trace::Radiance;
use super::types::{Rays, World};

/// Packets in a block.
pub const BLOCK_PACKETS: usize = 16;
/// Each light's stream takes cache, so lights past this many are traced at once.
const MOST_LIGHTS: usize = 8;

/// A stream's number: 0 for ambient occlusion, then one for each light.
#[derive(Clone, Copy)]
pub struct Queue(usize);

impl Queue {
    pub const OCCLUSION: Self = Self(0);

    /// `light` is an index into the world's lights.
    #[inline(always)]
    pub fn to_light(light: usize) -> Option<Self> {
        (light < MOST_LIGHTS).then_some(Self(light + 1))
    }
}

pub struct Deferred {
    streams: Vec<Stream>,
    slabs: Box<[Slabs; 2]>,
    /// The place in its block of the packet being traced.
    pub packet: usize,
    sums: Vec<Sum>,
}

thread_local! {
    /// Fresh pages for every tile would cost a twentieth of a frame.
    static SPARE: Cell<Option<Deferred>> = const { Cell::new(None) };
}

impl Deferred {
    /// `None` where streams cannot be used, or would not help.
    pub fn take(world: &World) -> Option<Self> {
        if !world.suits_streams {
            return None;
        }
        let fresh = || Self {
            streams: Vec::new(),
            slabs: Box::new([Slabs::new(), Slabs::new()]),
            packet: 0,
            sums: vec![Sum::default(); BLOCK_PACKETS],
        };
        let mut deferred = SPARE.take().unwrap_or_else(fresh);
        deferred.streams.resize_with(world.lights.len().min(MOST_LIGHTS) + 1, Stream::new);
        Some(deferred)
    }

    pub fn give_back(self) {
        SPARE.set(Some(self));
    }

    /// Traces all that still waits, and adds what the streams brought to each packet of the block.
    #[inline(always)]
    pub fn finish_block<S: Simd>(&mut self, world: &World, block: &mut [Radiance<S>; BLOCK_PACKETS]) {
        let simd = block[0].clear.simd;
        for queue in 0..self.streams.len() {
            self.flush(simd, world, Queue(queue));
        }
        for (sum, late) in block.iter_mut().zip(&mut self.sums) {
            sum.color += Vector::load(simd, &std::mem::take(late));
        }
    }

    #[inline(always)]
    fn flush<S: Simd>(&mut self, simd: S, world: &World, Queue(queue): Queue) {
        let light = queue.checked_sub(1).map(|light| &world.lights[light]);
        flush(simd, world, light, &mut self.streams[queue], &mut self.slabs, &mut self.sums);
    }
}

/// A place for shadow rays to wait, and what they add to their pixels if nothing blocks them.
pub struct Later<'a, S: Simd> {
    pub deferred: &'a mut Deferred,
    pub queue: Queue,
    pub worth: Vector<S>,
}

#[simd]
pub fn defer<S: Simd>(rays: &Rays<S>, limit: Float<S>, live: Mask<S>, world: &World, later: &mut Later<S>) {
    let (live, deferred) = (past_loose_primitives(world, rays, limit, live), &mut *later.deferred);
    if live.any_true() && deferred.streams[later.queue.0].push(rays, limit, live, later.worth, deferred.packet) {
        deferred.flush(limit.simd, world, later.queue);
    }
}
