//! Stream compaction: the paths that go on are packed together, so that later waves have no idle lanes.

use super::state::Path;
use crate::cpu::math::*;
use crate::cpu::sampling::Sampler;
use crate::cpu::types::{PerPacket, RAYS, Rays, World};

/// Less than a wave waits, a whole one joins it, and one more packet is written past the end.
const CAPACITY: usize = 2 * RAYS + LANES;
/// The 32-bit words of a path's state.
const WORDS: usize = 38;

/// The paths as a structure of arrays. Their order depends only on the order in which they came.
pub struct PathQueue {
    columns: Vec<[u32; CAPACITY]>,
    length: usize,
    /// A scene stores only the state that it can change.
    has_textures: bool,
    has_glass: bool,
    has_ghosts: bool,
}

impl PathQueue {
    pub fn new(world: &World) -> Self {
        Self {
            columns: vec![[0; CAPACITY]; WORDS],
            length: 0,
            has_textures: world.has_textures,
            has_glass: world.has_glass,
            has_ghosts: world.has_ghosts_or_absorption,
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.length
    }

    /// Adds the live lanes.
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, path: &mut Path<S>) {
        let chosen = bits(path.live);
        if chosen != 0 {
            self.transfer(path, Store { start: self.length, chosen });
            self.length += chosen.count_ones() as usize;
        }
    }

    /// Moves up to a wave of the latest paths into `wave`, which must be empty.
    #[inline(always)]
    pub fn pop_wave<S: Simd>(&mut self, simd: S, wave: &mut PerPacket<Path<S>>) {
        let zero = Vector::gray(splat(simd, 0.0));
        let sampler = Sampler { pixel: zero.x.to_bits(), sample: zero.x.to_bits(), path: 1 };
        let end = self.length;
        self.length = end.saturating_sub(RAYS);
        for start in (self.length..end).step_by(LANES) {
            let live = first_lanes(simd, (end - start).min(LANES));
            let mut path = Path::new(Rays { origin: zero, direction: zero }, live, sampler);
            self.transfer(&mut path, Load { start });
            wave.push(path);
        }
    }

    #[inline(always)]
    fn transfer<S: Simd>(&mut self, path: &mut Path<S>, way: impl Transfer) {
        let mut columns = Columns { left: self.columns.iter_mut(), way };
        let Path { rays, throughput, previous, sum, sampler, .. } = path;
        columns.vector(&mut rays.origin);
        columns.vector(&mut rays.direction);
        columns.vector(throughput);
        columns.vector(&mut previous.point);
        columns.vector(&mut previous.normal);
        columns.vector(&mut sum.color);
        columns.float(&mut sum.clear);
        columns.float(&mut path.pdf);
        columns.word(&mut sampler.pixel);
        columns.word(&mut sampler.sample);
        columns.word(&mut path.owner);
        columns.word(&mut path.flags);
        columns.word(&mut path.depth);
        columns.word(&mut path.steps);
        if self.has_textures {
            columns.float(&mut path.cone.width);
            columns.float(&mut path.cone.spread);
        }
        if self.has_glass {
            columns.float(&mut path.index_scale);
            columns.float(&mut path.wavelength);
            for word in &mut path.interior.words {
                columns.word(word);
            }
        }
        if self.has_ghosts {
            for word in &mut path.ghosts.words {
                columns.word(word);
            }
        }
    }
}

/// Copies one word of a packet into its column, or out of it.
trait Transfer {
    fn word<S: Simd>(&self, word: &mut Uint<S>, column: &mut [u32; CAPACITY]);
}

struct Store {
    start: usize,
    chosen: u32,
}

impl Transfer for Store {
    #[inline(always)]
    fn word<S: Simd>(&self, word: &mut Uint<S>, column: &mut [u32; CAPACITY]) {
        store_chosen(*word, self.chosen, &mut column[self.start..]);
    }
}

struct Load {
    start: usize,
}

impl Transfer for Load {
    #[inline(always)]
    fn word<S: Simd>(&self, word: &mut Uint<S>, column: &mut [u32; CAPACITY]) {
        *word = Uint::from_slice(word.simd, &column[self.start..][..LANES]);
    }
}

struct Columns<'a, T> {
    left: std::slice::IterMut<'a, [u32; CAPACITY]>,
    way: T,
}

impl<T: Transfer> Columns<'_, T> {
    #[inline(always)]
    fn word<S: Simd>(&mut self, word: &mut Uint<S>) {
        self.way.word(word, self.left.next().expect("there is a column for every word"));
    }

    #[inline(always)]
    fn float<S: Simd>(&mut self, value: &mut Float<S>) {
        let mut word = value.to_bits();
        self.word(&mut word);
        *value = Float::from_bits(word);
    }

    #[inline(always)]
    fn vector<S: Simd>(&mut self, value: &mut Vector<S>) {
        self.float(&mut value.x);
        self.float(&mut value.y);
        self.float(&mut value.z);
    }
}
