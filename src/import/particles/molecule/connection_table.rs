//! What SDF and MOL2 files have in common: a list of atoms, and then of the bonds between them.

use std::collections::HashMap;

use foldhash::fast::RandomState;

use crate::data::particles::{BondCoverage, BondList, BondOrder, NameOrigin, Particles, limits};
use crate::import::particles::parse::lines::Line;
use crate::import::particles::parse::table::{RowLayout, Table};
use crate::import::particles::parse::words::quoted;
use crate::import::particles::{KeptRows, ReadError};

/// The atoms and bonds of one molecule. It grows with the rows that are there, whatever a header announces.
pub struct ConnectionTable<'a> {
    table: Table<'a>,
    rows: KeptRows,
    pub atom_count: usize,
    /// So many atoms at the start are numbered 1, 2, 3 and so on.
    in_order: usize,
    /// The rows of the other atoms, by their numbers.
    others: HashMap<usize, u32, RandomState>,
    pub bond_count: usize,
    bonds: Vec<([u32; 2], BondOrder)>,
}

impl<'a> ConnectionTable<'a> {
    pub fn new(layout: &'a RowLayout, rows: KeptRows) -> Self {
        let table = Table::new(layout);
        Self { table, rows, atom_count: 0, in_order: 0, others: HashMap::default(), bond_count: 0, bonds: Vec::new() }
    }

    /// Adds an atom. `parse` gives its number and its fields, and is called only if the row is wanted.
    pub fn push_atom<'f, const N: usize>(
        &mut self,
        line: Line<'_>,
        parse: impl FnOnce() -> Result<(usize, [&'f [u8]; N]), String>,
    ) -> Result<(), ReadError> {
        let row = self.atom_count;
        self.atom_count += 1;
        if self.atom_count > limits::PARTICLES {
            return Err(line.error(format!("a frame may hold at most {} particles", limits::PARTICLES)));
        }
        if !self.rows.includes(row) && !line.is_unterminated {
            return Ok(());
        }
        let (number, fields) = parse().map_err(|message| line.error(message))?;
        if self.rows == KeptRows::All {
            self.table.make_room(self.atom_count, limits::PARTICLES)?;
            if number == self.atom_count && self.in_order == row {
                self.in_order += 1;
            } else if (1..=self.in_order).contains(&number) || self.others.insert(number, row as u32).is_some() {
                return Err(line.error(format!("an earlier atom has the number {number} too")));
            }
        }
        self.table.push(fields.into_iter()).map_err(|message| line.error(message))
    }

    /// Adds a bond. `parse` gives its atoms' numbers, and its order unless the row says that they are not bonded.
    pub fn push_bond(
        &mut self,
        line: Line<'_>,
        parse: impl FnOnce() -> Result<([usize; 2], Option<BondOrder>), String>,
    ) -> Result<(), ReadError> {
        self.bond_count += 1;
        if self.bond_count > self.atom_count * limits::BONDS {
            return Err(line.error(format!("a frame may have at most {} bonds for each atom", limits::BONDS)));
        }
        if self.rows != KeptRows::All && !line.is_unterminated {
            return Ok(());
        }
        let (numbers, order) = parse().map_err(|message| line.error(message))?;
        if self.rows == KeptRows::All {
            let absent = |number| line.error(format!("the bond names atom {number}, and none has that number"));
            let [a, b] = numbers.map(|number| self.row_of(number).ok_or_else(|| absent(number)));
            let pair = [a?, b?];
            if pair[0] == pair[1] {
                return Err(line.error(format!("the bond joins atom {} to itself", numbers[0])));
            }
            self.bonds.extend(order.map(|order| (pair, order)));
        }
        Ok(())
    }

    fn row_of(&self, number: usize) -> Option<u32> {
        if (1..=self.in_order).contains(&number) { Some(number as u32 - 1) } else { self.others.get(&number).copied() }
    }

    /// `first_line` is where the molecule starts.
    pub fn finish(self, origin: NameOrigin, first_line: u64) -> Result<Particles, ReadError> {
        let mut particles = self.table.into_particles(origin);
        let positions = &particles.positions;
        if positions.len() > 1 && positions.iter().all(|position| *position == positions[0]) {
            let message = "the molecule has no coordinates; have them generated, as Open Babel's --gen3d does";
            return Err(ReadError::malformed(first_line, message));
        }
        // A program that knows no bonds lists none, and distances must then tell them.
        let coverage = match self.bond_count {
            0 => BondCoverage::Partial(vec![false; positions.len()]),
            _ => BondCoverage::Complete,
        };
        particles.bonds = Some(BondList::new(self.bonds, coverage));
        particles.is_in_angstrom = true;
        Ok(particles)
    }
}

/// A count, or an atom's number.
pub fn whole_number(word: &[u8]) -> Option<usize> {
    let add = |sum: usize, digit: &u8| sum.checked_mul(10)?.checked_add(char::from(*digit).to_digit(10)? as usize);
    word.iter().try_fold(0, add).filter(|_| !word.is_empty())
}

/// The cause of an error, for a row that is not `what` it should be.
pub fn expected(what: &str, row: &[u8]) -> String {
    format!("expected {what}, found {}", quoted(row))
}
