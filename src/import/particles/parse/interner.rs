//! Gives each distinct name in a column a code.

use std::collections::HashMap;

use foldhash::fast::RandomState;

/// Stands between the parts of a joined name. No field holds a line's end.
pub const SEPARATOR: u8 = b'\n';

#[derive(Clone, Debug)]
enum Name {
    /// Up to 15 bytes after a leading 1, which tells lengths apart. One number is quick to hash and to compare.
    Packed(u128),
    Long(Box<[u8]>),
}

#[derive(Clone, Debug, Default)]
pub struct Interner {
    /// In the order of their codes.
    names: Vec<Name>,
    packed: HashMap<u128, u32, RandomState>,
    long: HashMap<Box<[u8]>, u32, RandomState>,
    /// A direct-mapped cache of names of up to 7 bytes, with their codes.
    recent: [(u64, u32); 32],
    /// One for each row.
    pub codes: Vec<u32>,
}

impl Interner {
    /// With room for so many distinct names.
    pub fn with_capacity(names: usize) -> Self {
        let packed = HashMap::with_capacity_and_hasher(names, RandomState::default());
        Self { names: Vec::with_capacity(names), packed, ..Self::default() }
    }

    /// In the order of their codes.
    pub fn names(&self) -> impl Iterator<Item = Vec<u8>> {
        self.names.iter().map(|name| match name {
            Name::Packed(key) => key.to_be_bytes()[key.leading_zeros() as usize / 8 + 1..].to_vec(),
            Name::Long(name) => name.to_vec(),
        })
    }

    #[inline]
    pub fn push(&mut self, name: &[u8]) {
        if name.len() >= size_of::<u64>() {
            return self.push_joined(&[name]);
        }
        let key = name.iter().fold(1, |key, &byte| key << 8 | u64::from(byte));
        let slot = (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 59) as usize;
        if self.recent[slot].0 != key {
            self.recent[slot] = (key, self.code_of_packed(key.into()));
        }
        self.codes.push(self.recent[slot].1);
    }

    /// Adds the name that `parts` make with [`SEPARATOR`] between them. A short one is never copied.
    pub fn push_joined(&mut self, parts: &[&[u8]]) {
        let length: usize = parts.iter().map(|part| part.len() + 1).sum();
        let code = match parts {
            [first, rest @ ..] if length <= size_of::<u128>() => {
                let pack = |key: u128, part: &[u8]| part.iter().fold(key, |key, &byte| key << 8 | u128::from(byte));
                let join = |key: u128, part: &&[u8]| pack(key << 8 | u128::from(SEPARATOR), part);
                self.code_of_packed(rest.iter().fold(pack(1, first), join))
            }
            [name] => self.code_of_long(name),
            _ => self.code_of_long(&parts.join(&SEPARATOR)),
        };
        self.codes.push(code);
    }

    /// Adds the rows of another interner.
    pub fn append(&mut self, part: Self) {
        let codes = Vec::from_iter(part.names.iter().map(|name| match name {
            Name::Packed(key) => self.code_of_packed(*key),
            Name::Long(name) => self.code_of_long(name),
        }));
        self.codes.extend(part.codes.iter().map(|&code| codes[code as usize]));
    }

    #[inline]
    fn code_of_packed(&mut self, key: u128) -> u32 {
        *self.packed.entry(key).or_insert_with(|| {
            self.names.push(Name::Packed(key));
            self.names.len() as u32 - 1
        })
    }

    fn code_of_long(&mut self, name: &[u8]) -> u32 {
        self.long.get(name).copied().unwrap_or_else(|| {
            let code = self.names.len() as u32;
            self.names.push(Name::Long(name.into()));
            self.long.insert(name.into(), code);
            code
        })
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
        assert!(whole.names().eq(names));
        assert!(whole.codes.into_iter().eq((0..20).chain((0..20).rev())));
    }
}
