//! The memory that one thread's ray queries work in.

use std::cell::Cell;

use super::traversal::Stream;
use super::triangle::TriangleHit;
use crate::cpu::math::*;
use crate::cpu::types::PACKETS;

pub struct Scratch {
    /// The triangle of each ray whose latest closest hit is on a mesh.
    pub triangle_hits: [[TriangleHit; LANES]; PACKETS],
    /// For each packet of the next closest-hit query, the lanes that the back of a one-sided triangle stops.
    pub sees_backs: [u32; PACKETS],
    /// Allocated when a ray first enters a BVH.
    stream: Option<Box<Stream>>,
}

thread_local! {
    /// Kept for this thread's next `Scratch`. A new allocation would fault in fresh pages for every band.
    static SPARE_STREAM: Cell<Option<Box<Stream>>> = const { Cell::new(None) };
}

impl Scratch {
    pub fn new() -> Self {
        Self { triangle_hits: Default::default(), sees_backs: [0; PACKETS], stream: SPARE_STREAM.take() }
    }

    #[inline(always)]
    pub(super) fn split(&mut self) -> (&mut Stream, &mut [[TriangleHit; LANES]; PACKETS]) {
        (self.stream.get_or_insert_with(Stream::new), &mut self.triangle_hits)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        SPARE_STREAM.set(self.stream.take());
    }
}
