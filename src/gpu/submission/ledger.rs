//! Compares the work that the device finished with the work that it was sent.
//!
//! Each dispatch has a number of its own, its receipt, which every finished tile adds to the film's header. So the sum
//! also differs if a dispatch ran on an earlier one's settings, or if an earlier band's film is read back.

use crate::gpu::bindings::layout::FILM_HEADER;
use crate::gpu::hash;

/// What a film's header says of its band.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Whole,
    /// The driver ended an invocation's loops early.
    CutOff,
    /// Some of the work that was sent did not run to its end.
    Unfinished,
    /// A sample met this many shadow catchers, and had fewer slots.
    WantsCatcherSlots(u32),
}

#[derive(Debug, Default)]
pub struct Ledger {
    dispatches: u64,
    /// What the current band's receipts must add up to.
    expected: u32,
}

impl Ledger {
    pub fn open_band(&mut self) {
        self.expected = 0;
    }

    /// Notes a dispatch, and returns its receipt.
    ///
    /// That is a hash, so that other dispatches do not add up to the same sum. It is odd, so that no number of missing
    /// tiles wraps around to 0.
    pub fn enter(&mut self, tiles: u32) -> u32 {
        self.dispatches += 1;
        let receipt = hash(self.dispatches) as u32 | 1;
        self.expected = self.expected.wrapping_add(receipt.wrapping_mul(tiles));
        receipt
    }

    /// Checks a band's header once all the work that was entered is reported as done.
    pub fn audit(&self, film: &[u8]) -> Verdict {
        let [cut_off, receipts, slots_wanted, _] = bytemuck::pod_read_unaligned::<[u32; 4]>(&film[..FILM_HEADER]);
        // If work was dropped, the other words may be whatever was in that memory before.
        if receipts != self.expected {
            Verdict::Unfinished
        } else if cut_off != 0 {
            Verdict::CutOff
        } else if slots_wanted != 0 {
            Verdict::WantsCatcherSlots(slots_wanted)
        } else {
            Verdict::Whole
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn audit(ledger: &Ledger, receipts: u32) -> Verdict {
        ledger.audit(bytemuck::bytes_of(&[0, receipts, 0, 0]))
    }

    #[test]
    fn one_missing_tile_is_noticed() {
        let mut ledger = Ledger::default();
        let first = ledger.enter(100);
        let all = first.wrapping_mul(100).wrapping_add(ledger.enter(1));
        assert_eq!(audit(&ledger, all), Verdict::Whole);
        assert_eq!(audit(&ledger, all.wrapping_sub(first)), Verdict::Unfinished);
    }

    #[test]
    fn stale_memory_does_not_pass_for_a_cut_off() {
        let mut ledger = Ledger::default();
        ledger.enter(1);
        assert_eq!(ledger.audit(&[0x3f; FILM_HEADER]), Verdict::Unfinished);
    }

    #[test]
    fn an_earlier_bands_film_does_not_pass_for_this_one() {
        for tiles in 1..=200 {
            let mut ledger = Ledger::default();
            let earlier = ledger.enter(100).wrapping_mul(100);
            ledger.open_band();
            ledger.enter(tiles);
            assert_eq!(audit(&ledger, earlier), Verdict::Unfinished);
        }
    }
}
