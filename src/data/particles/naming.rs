//! What particles are called. `analysis::species` decides from this what they are.

/// Masses can tell elements, so a reader keeps such a column whether or not it was asked for.
pub fn is_mass_column(name: &str) -> bool {
    ["mass", "masses"].iter().any(|known| name.eq_ignore_ascii_case(known))
}

/// A field of a row that says what the particle is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameField {
    /// The file's own type.
    Label,
    Name,
    /// A field that the format reserves for the element's symbol.
    Symbol,
    Residue,
}

/// Where a frame's names come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum NameOrigin {
    /// A column that may hold anything: symbols, atom names, atomic numbers or made-up types.
    Labels,
    /// A simulation's numbered types, or none at all.
    #[default]
    TypeIds,
    AtomicNumbers,
    /// Elements' symbols, in a format that is in ångström and holds nothing but atoms.
    Symbols,
    /// A LAMMPS dump's `element` column.
    ElementColumn,
    /// Atoms in residues, in a format whose unit is fixed.
    Residues,
}

/// The names that a group of particles has in common. A field is empty where the file lacks it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ParticleKind {
    /// The file's own type. Formats with residues have none.
    pub label: Option<String>,
    /// The atom's name, or else the label.
    pub name: String,
    pub symbol: String,
    pub residue: String,
}

impl ParticleKind {
    pub fn new(name_fields: impl IntoIterator<Item = (NameField, String)>, origin: NameOrigin) -> Self {
        let mut kind = Self::default();
        for (name_field, value) in name_fields {
            match name_field {
                NameField::Label => kind.label = Some(without_zero_fraction(value)),
                NameField::Name => kind.name = value,
                NameField::Symbol => kind.symbol = value,
                NameField::Residue => kind.residue = value.to_uppercase(),
            }
        }
        if origin != NameOrigin::Residues {
            let unlabelled = || if kind.name.is_empty() { "1".to_owned() } else { kind.name.clone() };
            let label = kind.label.get_or_insert_with(unlabelled);
            if kind.name.is_empty() {
                kind.name.clone_from(label);
            }
        }
        kind
    }
}

/// A table of floats spells type 6 as `6.0` or `6.000e+00`.
fn without_zero_fraction(label: String) -> String {
    let whole = label.parse::<f64>().ok().filter(|value| label.contains('.') && value.fract() == 0.0);
    whole.map_or(label, |value| (value as i64).to_string())
}

/// The names of a frame's particles.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Naming {
    pub origin: NameOrigin,
    /// Distinct, in the order of the rows.
    pub kinds: Vec<ParticleKind>,
    /// Each particle's index into `kinds`.
    pub codes: Vec<u32>,
}

impl Naming {
    /// For `count` particles that have no names, and so are all of type 1.
    pub fn untyped(count: usize) -> Self {
        let origin = NameOrigin::TypeIds;
        let kinds = Vec::from_iter((count > 0).then(|| ParticleKind::new([], origin)));
        Self { origin, kinds, codes: vec![0; count] }
    }

    /// From each particle's type as a whole number, which `label` spells.
    pub fn of_numbers(numbers: &[f64], origin: NameOrigin, label: impl Fn(i64) -> String) -> Self {
        let mut distinct = indexmap::IndexSet::<i64, foldhash::fast::RandomState>::default();
        let runs = numbers.chunk_by(|a, b| a == b);
        let codes = runs.flat_map(|run| std::iter::repeat_n(distinct.insert_full(run[0] as i64).0 as u32, run.len()));
        let codes = codes.collect();
        let kinds = distinct.into_iter().map(|number| ParticleKind::new([(NameField::Label, label(number))], origin));
        Self { origin, kinds: kinds.collect(), codes }
    }

    /// How many particles there are of each kind.
    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.kinds.len()];
        self.codes.iter().for_each(|&code| counts[code as usize] += 1);
        counts
    }
}
