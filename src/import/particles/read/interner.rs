//! Gives each distinct name in a column a code.

use std::collections::HashMap;

use foldhash::fast::RandomState;

#[derive(Clone, Debug, Default)]
pub struct Interner {
    /// The names, one after another, and where each ends. Every piece of a file meets hundreds anew, so an allocation
    /// for each would be felt.
    bytes: Vec<u8>,
    ends: Vec<usize>,
    /// A short name is one number, which is quicker to hash and to compare.
    short: HashMap<u128, u32, RandomState>,
    long: HashMap<Box<[u8]>, u32, RandomState>,
    /// Very short names that were met lately, with their codes.
    recent: [(u64, u32); 32],
    /// One for each row.
    pub codes: Vec<u32>,
}

impl Interner {
    /// In the order of their codes.
    pub fn names(&self) -> impl Iterator<Item = &[u8]> {
        let starts = [0].iter().chain(&self.ends);
        starts.zip(&self.ends).map(|(&start, &end)| &self.bytes[start..end])
    }

    #[inline]
    pub fn push(&mut self, name: &[u8]) {
        let code = self.code(name);
        self.codes.push(code);
    }

    pub fn append(&mut self, part: Self) {
        let codes: Vec<u32> = part.names().map(|name| self.code(name)).collect();
        self.codes.extend(part.codes.iter().map(|&code| codes[code as usize]));
    }

    #[inline]
    pub fn code(&mut self, name: &[u8]) -> u32 {
        if name.len() >= size_of::<u64>() {
            return self.look_up(name);
        }
        // The leading 1 tells lengths apart, and a name from an empty slot.
        let key = name.iter().fold(1, |key, &byte| key << 8 | u64::from(byte));
        let slot = (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 59) as usize;
        if self.recent[slot].0 != key {
            self.recent[slot] = (key, self.look_up(name));
        }
        self.recent[slot].1
    }

    fn look_up(&mut self, name: &[u8]) -> u32 {
        let next = self.ends.len() as u32;
        let code = if name.len() < size_of::<u128>() {
            *self.short.entry(name.iter().fold(1, |key, &byte| key << 8 | u128::from(byte))).or_insert(next)
        } else {
            self.long.get(name).copied().unwrap_or_else(|| *self.long.entry(name.into()).or_insert(next))
        };
        if code == next {
            self.bytes.extend_from_slice(name);
            self.ends.push(self.bytes.len());
        }
        code
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_of_any_length_keep_their_codes_when_parts_are_joined() {
        let names = Vec::from_iter((0..20).map(|length| vec![0; length]));
        let mut whole = Interner::default();
        let mut part = Interner::default();
        names.iter().for_each(|name| whole.push(name));
        names.iter().rev().for_each(|name| part.push(name));
        whole.append(part);
        assert!(whole.names().eq(&names));
        assert!(whole.codes.into_iter().eq((0..20).chain((0..20).rev())));
    }
}
