//! Works out which particles meet a condition.

use std::collections::HashSet;

use foldhash::fast::RandomState;
use glam::DVec3;
use rayon::prelude::*;

use super::cursor::Word;
use super::parse::{Condition, NamedSet, Value, keywords};
use super::pattern::Pattern;
use super::within::within;
use super::{Mistake, Selectable, quoted, spellings};
use crate::analysis::{ResidueClass, ResidueColumns};
use crate::data::particles::{ColumnView, Element};
use crate::error::{Error, check};

/// With the names of the last residue's oxygens, and of Martini's beads.
const PROTEIN_BACKBONE: [&str; 12] = ["N", "CA", "C", "O", "OXT", "OT1", "OT2", "OC1", "OC2", "O1", "O2", "BB"];
const NUCLEIC_BACKBONE: [&str; 13] =
    ["P", "OP1", "OP2", "O1P", "O2P", "O3'", "O5'", "C3'", "C4'", "C5'", "BB1", "BB2", "BB3"];
/// The hydrogens of a protein's backbone, which are no part of a side chain.
const BACKBONE_HYDROGENS: [&str; 12] = ["H", "HN", "HA", "HA1", "HA2", "HA3", "H1", "H2", "H3", "HT1", "HT2", "HT3"];
/// The labels or columns that a message lists.
const MAX_LISTED: usize = 16;

/// A column, read as numbers.
enum Numbers<'a> {
    Index,
    Axis(&'a [DVec3], usize),
    Own(&'a [f64]),
    /// The residue's number, counted from 0.
    Group(&'a [u32]),
    /// Labels that are numbers.
    Coded(Vec<f64>, &'a [u32]),
}

impl Numbers<'_> {
    fn of(&self, particle: usize) -> f64 {
        match self {
            Self::Index => particle as f64,
            Self::Axis(positions, axis) => positions[particle][*axis],
            Self::Own(numbers) => numbers[particle],
            Self::Group(groups) => groups[particle].into(),
            Self::Coded(numbers, codes) => numbers[codes[particle] as usize],
        }
    }
}

pub struct Evaluation<'a> {
    atoms: &'a dyn Selectable,
    key: &'a str,
    text: &'a str,
    /// Why the first condition that no particle met was empty.
    pub first_empty_term: Option<String>,
}

impl<'a> Evaluation<'a> {
    pub fn new(atoms: &'a dyn Selectable, key: &'a str, text: &'a str) -> Self {
        Self { atoms, key, text, first_empty_term: None }
    }

    pub fn of(&mut self, condition: &Condition<'_>) -> Result<Vec<bool>, Error> {
        match condition {
            Condition::Set(set, word) => {
                let chosen = self.of_set(*set);
                self.note_if_empty(&chosen, || format!("no particle counts as {}", word.text));
                Ok(chosen)
            }
            Condition::Listed { column, values } => self.of_list(column, values),
            Condition::Compared { first, others } => {
                let mut numbers = |column: &Word<'_>| self.numbers(column);
                let first = first.try_map(&mut numbers)?;
                let others = others.iter().map(|(relation, side)| Ok((relation, side.try_map(&mut numbers)?)));
                let others = others.collect::<Result<Vec<_>, Error>>()?;
                Ok(self.each(|particle| {
                    let of_column = |column: &Numbers<'_>| column.of(particle);
                    let mut left = first.value(&of_column);
                    others.iter().all(|(relation, side)| {
                        let right = side.value(&of_column);
                        relation(&std::mem::replace(&mut left, right), &right)
                    })
                }))
            }
            Condition::Not(inner) => {
                // That a part is empty is no reason why its complement is.
                let noted = self.first_empty_term.take();
                let chosen = self.of(inner)?;
                self.first_empty_term = noted;
                Ok(chosen.into_iter().map(|is_chosen| !is_chosen).collect())
            }
            Condition::All(parts) => self.combined(parts, |a, b| a & b),
            Condition::Any(parts) => self.combined(parts, |a, b| a | b),
            Condition::Within { keyword, distance, of } => {
                let is_target = self.of(of)?;
                let frame = self.atoms.frame();
                // The images of a crystal's asymmetric unit are only some of its neighbours, and are not drawn.
                let is_periodic = || keyword.is("pbwithin") || !frame.residues().has_unsolvated_polymer();
                let cell = self.atoms.cell().filter(|cell| cell.periodic.contains(&true) && is_periodic());
                let is_near = within(&frame.particles.positions, cell, &is_target, *distance)?;
                Ok(if keyword.is("exwithin") { self.each(|it| is_near[it] && !is_target[it]) } else { is_near })
            }
            Condition::Same { column, like } => {
                let is_like = self.of(like)?;
                let numbers = match self.column(column)? {
                    // Several types may be of one element, so a label counts as the first that is spelt like it.
                    Some(ColumnView::Labels { names, codes }) if !column.is("residue") => {
                        let mut distinct = indexmap::IndexSet::<_, RandomState>::default();
                        Numbers::Coded(names.iter().map(|name| distinct.insert_full(name).0 as f64).collect(), codes)
                    }
                    _ => self.numbers(column)?,
                };
                let value = |particle: usize| numbers.of(particle).to_bits();
                let values =
                    HashSet::<_, RandomState>::from_iter((0..is_like.len()).filter(|&it| is_like[it]).map(value));
                Ok(self.each(|particle| is_like[particle] || values.contains(&value(particle))))
            }
        }
    }

    fn each(&self, holds: impl Fn(usize) -> bool + Send + Sync) -> Vec<bool> {
        (0..self.atoms.frame().particles.positions.len()).into_par_iter().with_min_len(1 << 14).map(holds).collect()
    }

    fn combined(&mut self, parts: &[Condition<'_>], combine: impl Fn(bool, bool) -> bool) -> Result<Vec<bool>, Error> {
        let mut chosen = self.of(&parts[0])?;
        for part in &parts[1..] {
            chosen.iter_mut().zip(self.of(part)?).for_each(|(own, other)| *own = combine(*own, other));
        }
        Ok(chosen)
    }

    fn note_if_empty(&mut self, chosen: &[bool], cause: impl FnOnce() -> String) {
        if self.first_empty_term.is_none() && !chosen.contains(&true) {
            self.first_empty_term = Some(cause());
        }
    }

    fn of_set(&self, set: NamedSet) -> Vec<bool> {
        let frame = self.atoms.frame();
        let of_class = |class: ResidueClass| {
            let residues = frame.residues();
            self.each(|atom| residues.class_of(atom) == class)
        };
        match set {
            NamedSet::All | NamedSet::None => self.each(|_| set == NamedSet::All),
            NamedSet::Protein => of_class(ResidueClass::AminoAcid),
            NamedSet::Nucleic => of_class(ResidueClass::Nucleotide),
            NamedSet::Water => of_class(ResidueClass::Water),
            NamedSet::Ion => of_class(ResidueClass::Ion),
            NamedSet::Lipid => of_class(ResidueClass::Lipid),
            NamedSet::Ligand => of_class(ResidueClass::Other),
            NamedSet::Hydrogen | NamedSet::Heavy => {
                let is_hydrogen =
                    Vec::from_iter(self.atoms.elements().iter().map(|it| it.is_some_and(Element::is_hydrogen)));
                self.each(|atom| is_hydrogen[frame.types.codes[atom] as usize] == (set == NamedSet::Hydrogen))
            }
            NamedSet::Backbone | NamedSet::Sidechain => {
                let residues = frame.residues();
                let Some(names) = ResidueColumns::new(frame).name else { return self.each(|_| false) };
                let among = |known: &[&str]| {
                    Vec::from_iter(names.names.iter().map(|name| known.contains(&&*name.replace('*', "'"))))
                };
                let [protein, nucleic, hydrogens] =
                    [&PROTEIN_BACKBONE[..], &NUCLEIC_BACKBONE[..], &BACKBONE_HYDROGENS[..]].map(among);
                self.each(|atom| match (residues.class_of(atom), names.codes[atom] as usize) {
                    (ResidueClass::AminoAcid, name) if set == NamedSet::Sidechain => !protein[name] && !hydrogens[name],
                    (ResidueClass::AminoAcid, name) => protein[name],
                    (ResidueClass::Nucleotide, name) => set == NamedSet::Backbone && nucleic[name],
                    _ => false,
                })
            }
        }
    }

    fn of_list(&mut self, column: &Word<'_>, values: &[Value<'_>]) -> Result<Vec<bool>, Error> {
        // VMD numbers its residues from 0, where our column of that name holds their names.
        let is_numbered = |value: &Value<'_>| ends(value).iter().all(|end| end.text.parse::<u32>().is_ok());
        let counts_residues = column.is("residue") && values.iter().all(is_numbered);
        let view = self.column(column)?.filter(|_| !counts_residues);
        if let Some(ColumnView::Labels { names, codes }) = view {
            let is_listed = listed_labels(names, values).map_err(|mistake| self.error(mistake))?;
            let chosen = self.each(|particle| is_listed[codes[particle] as usize]);
            let known = || listed(names.iter().map(String::as_str));
            self.note_if_empty(&chosen, || format!("no particle has such a {}; there are {}", column.text, known()));
            return Ok(chosen);
        }
        let numbers = self.numbers(column)?;
        let ranges = values.iter().map(range).collect::<Result<Vec<_>, _>>();
        let mut ranges = ranges.map_err(|mistake| self.error(mistake))?;
        ranges.sort_by(|a, b| a[0].total_cmp(&b[0]));
        // With each end raised to the highest so far, only the last range that starts below a number can hold it.
        (1..ranges.len()).for_each(|index| ranges[index][1] = ranges[index][1].max(ranges[index - 1][1]));
        let chosen = self.each(|particle| {
            let number = numbers.of(particle);
            ranges[..ranges.partition_point(|range| range[0] <= number)].last().is_some_and(|range| number <= range[1])
        });
        self.note_if_empty(&chosen, || format!("no particle has such a value of {}", column.text));
        Ok(chosen)
    }

    /// The column that a word names. There is none for `index`, and may be none for `residue`.
    fn column(&self, word: &Word<'_>) -> Result<Option<ColumnView<'a>>, Error> {
        let names = self.atoms.column_names();
        let is_there = |name: &&str| word.is("element") || names.iter().any(|known| known.eq_ignore_ascii_case(name));
        match spellings(word.text).iter().copied().chain([word.text]).find(is_there) {
            _ if word.is("index") => Ok(None),
            Some(name) => self.atoms.column(self.key, name).map(Some),
            None if word.is("residue") => Ok(None),
            None => {
                let guess = check::likely(word.text, keywords().chain(names.iter().copied())).filter(|it| !word.is(it));
                let guess = guess.map(|best| format!("did you mean \"{best}\"? ")).unwrap_or_default();
                let cause =
                    format!("the particles have no such column; {guess}(there are {})", listed(names.into_iter()));
                Err(self.error(word.mistake(cause)))
            }
        }
    }

    fn numbers(&self, word: &Word<'_>) -> Result<Numbers<'a>, Error> {
        let frame = self.atoms.frame();
        Ok(match self.column(word)? {
            _ if word.is("residue") => Numbers::Group(&frame.residues().groups.of_member),
            None => Numbers::Index,
            Some(ColumnView::Axis(axis)) => Numbers::Axis(&frame.particles.positions, axis),
            Some(ColumnView::Numbers(numbers)) => Numbers::Own(numbers),
            Some(ColumnView::Labels { names, codes }) => {
                let numbers = names.iter().map(|name| name.parse()).collect::<Result<_, _>>();
                let cause = format!("this column holds names, so list them, as in `{} A B`", word.text);
                Numbers::Coded(numbers.map_err(|_| self.error(word.mistake(cause)))?, codes)
            }
        })
    }

    fn error(&self, mistake: Mistake) -> Error {
        mistake.in_key(self.key, self.text).into()
    }
}

fn ends<'v, 'w>(value: &'v Value<'w>) -> [&'v Word<'w>; 2] {
    match value {
        Value::One(word) => [word; 2],
        Value::Range([from, to]) => [from, to],
    }
}

fn range(value: &Value<'_>) -> Result<[f64; 2], Mistake> {
    let [from, to] = ends(value).map(|end| {
        let number = end.text.parse::<f64>().ok().filter(|number| !number.is_nan());
        number.ok_or_else(|| end.mistake("expected a number, or a range such as `1 to 10`"))
    });
    match [from?, to?] {
        [from, to] if from > to => Err(ends(value)[1].mistake("a range ends with its greater value")),
        range => Ok(range),
    }
}

/// Whether each of a column's labels is among the values.
fn listed_labels(names: &[String], values: &[Value<'_>]) -> Result<Vec<bool>, Mistake> {
    let mut is_listed = vec![false; names.len()];
    let mut mark = |matches: &dyn Fn(&str) -> bool| {
        let mut has_match = false;
        for (is_listed, _) in is_listed.iter_mut().zip(names).filter(|(_, name)| matches(name)) {
            *is_listed = true;
            has_match = true;
        }
        has_match
    };
    for value in values {
        match value {
            Value::One(word) if mark(&|name| name == word.text) => {}
            Value::One(word) if word.quote == Some('"') => {
                let pattern = Pattern::new(word.text).map_err(|cause| word.mistake(cause))?;
                mark(&|name| pattern.matches(name));
            }
            // Chains a and A differ, so letter case is passed over only where nothing matches exactly.
            Value::One(word) => _ = mark(&|name| name.eq_ignore_ascii_case(word.text)),
            Value::Range([from, to]) if from.text.parse::<f64>().is_err() => {
                mark(&|name| name.len() == from.text.len() && (from.text..=to.text).contains(&name));
            }
            Value::Range(_) => {
                let [from, to] = range(value)?;
                mark(&|name| name.parse().is_ok_and(|number| (from..=to).contains(&number)));
            }
        }
    }
    Ok(is_listed)
}

fn listed<'n>(names: impl Iterator<Item = &'n str>) -> String {
    let distinct = indexmap::IndexSet::<_, RandomState>::from_iter(names);
    let shown = |name: &&str| {
        if name.is_empty() || name.contains(char::is_control) { quoted(name) } else { (*name).to_owned() }
    };
    let more = (distinct.len() > MAX_LISTED).then(|| "...".to_owned());
    Vec::from_iter(distinct.iter().take(MAX_LISTED).map(shown).chain(more)).join(", ")
}
