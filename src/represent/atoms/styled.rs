//! A frame with a model's options applied: its types, its cell, and every column by name.

use std::cell::LazyCell;
use std::sync::{Arc, OnceLock};

use super::pair_cutoffs;
use crate::analysis::bonds::{self, BondCutoffs, BondRule, PeriodicBonds};
use crate::analysis::lattice::{Polyhedra, SharedSites};
use crate::analysis::polymers::{CHAIN_NUMBER, CHAIN_POSITION, POLYMER_COLUMNS, Polymers};
use crate::analysis::selection::{self, Selectable};
use crate::analysis::structure::{self, Sample};
use crate::analysis::{SearchError, TypedFrame};
use crate::data::particles::limits::{BONDS, NEIGHBORS};
use crate::data::particles::{
    AXES, BondCoverage, BondList, Cell, ColumnValues, ColumnView, Element, Particles, SECONDARY_STRUCTURE,
    SecondaryStructure, bounds,
};
use crate::error::{Error, Invalid, check};
use crate::math::Aabb;
use crate::scene::{ParticleOptions, TypeOptions};

/// The columns that are computed when a key names them.
pub(crate) const COMPUTED: [&str; 8] = [
    "coordination",
    "structure",
    "diamond",
    "centrosymmetry",
    "centrosymmetry_bcc",
    SECONDARY_STRUCTURE,
    CHAIN_NUMBER,
    CHAIN_POSITION,
];

/// In spacings: past the first shell of a warm crystal, or both of bcc's, and short of fcc's second.
const DEFAULT_CUTOFF: f64 = 1.3;
/// No two atoms are this near in ångström, so such a file is in some other unit.
const MIN_ATOMIC_SPACING: f64 = 0.6;

/// Each is computed when it is first used.
#[derive(Debug, Default)]
struct ComputedColumns {
    bond_cutoffs: OnceLock<BondCutoffs>,
    standard_bonds: OnceLock<Option<BondList>>,
    periodic_bonds: OnceLock<PeriodicBonds>,
    /// Each monomer's secondary structure in most of the frames around this one.
    usual_structure: OnceLock<Arc<[SecondaryStructure]>>,
    /// In the order of [`COMPUTED`].
    columns: [OnceLock<ColumnValues>; COMPUTED.len()],
}

/// A frame and the options of the model that shows it.
#[derive(Debug)]
pub(crate) struct StyledFrame {
    pub frame: Arc<TypedFrame>,
    pub options: ParticleOptions,
    /// The frame's cell, with the options' `periodic` applied.
    pub cell: Option<Cell>,
    /// This and the next two have one entry for each type.
    pub elements: Vec<Option<Element>>,
    pub type_options: Vec<TypeOptions>,
    /// The element's symbol, or failing that the type's name.
    symbols: Vec<String>,
    computed: Arc<ComputedColumns>,
    /// The labels that had the first colours in the file's first frame, and so keep them.
    pub first_labels: Vec<String>,
}

impl StyledFrame {
    /// Takes over the columns that `old` has computed, if they still hold.
    pub fn new(frame: Arc<TypedFrame>, options: &ParticleOptions, old: Option<&Self>) -> Self {
        let cell =
            frame.particles.cell.map(|cell| Cell { periodic: options.periodic.unwrap_or(cell.periodic), ..cell });
        let mut elements = Vec::new();
        let mut type_options = Vec::new();
        let mut symbols = Vec::new();
        for (name, &element) in frame.types.names.iter().zip(&frame.elements) {
            let like = |name: &str| options.types.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|it| it.1);
            let own = options.types.get(name).or_else(|| like(name)).or_else(|| like(element?.symbol()));
            let own = own.cloned().unwrap_or_default();
            let element = own.name.as_ref().and_then(|name| Element::from_symbol(name.as_bytes())).or(element);
            symbols.push(element.map_or(name.as_str(), |element| element.symbol()).to_owned());
            elements.push(element);
            type_options.push(own);
        }
        let old = old.filter(|old| {
            let is_same_frame = Arc::ptr_eq(&old.frame, &frame);
            let has_same_cutoffs = old.options.cutoff == options.cutoff && old.options.cutoffs == options.cutoffs;
            is_same_frame && old.cell == cell && has_same_cutoffs && old.elements == elements
        });
        let computed = old.map(|old| Arc::clone(&old.computed)).unwrap_or_default();
        Self {
            frame,
            options: options.clone(),
            cell,
            elements,
            type_options,
            symbols,
            computed,
            first_labels: Vec::new(),
        }
    }

    pub fn particles(&self) -> &Particles {
        &self.frame.particles
    }

    /// Lets `edit` turn the frame as a whole, or take particles to their periodic images. It is given the model's cell.
    pub fn move_particles(&mut self, edit: impl FnOnce(&mut Particles, Option<Cell>)) {
        let frame = Arc::make_mut(&mut self.frame);
        edit(&mut frame.particles, self.cell);
        frame.bounds = bounds(&frame.particles.positions);
        self.cell = frame.particles.cell.zip(self.cell).map(|(moved, own)| Cell { periodic: own.periodic, ..moved });
    }

    /// The element of a type, if lengths are such that its size applies.
    pub fn sized_element(&self, code: usize) -> Option<Element> {
        self.elements[code].filter(|_| self.particles().is_in_angstrom || self.frame.spacing() >= MIN_ATOMIC_SPACING)
    }

    /// Whether any type is sized by its element.
    pub fn is_atomic(&self) -> bool {
        (0..self.elements.len()).any(|code| self.sized_element(code).is_some())
    }

    pub fn cutoff_by_spacing(&self) -> f64 {
        rounded(DEFAULT_CUTOFF * self.frame.spacing())
    }

    /// The listed bonds, if there are no others.
    pub fn complete_bonds(&self) -> Option<&[[u32; 2]]> {
        let list = self.particles().bonds.as_ref().filter(|_| self.options.cutoffs.is_empty())?;
        (list.coverage == BondCoverage::Complete).then_some(&list.pairs)
    }

    /// The bonds that standard residues have by their names, unless a list or `cutoffs` replaces them.
    pub fn standard_bonds(&self) -> Result<Option<&BondList>, SearchError> {
        let has_names = self.particles().column("residue").is_some();
        if !has_names || self.complete_bonds().is_some() || !self.options.cutoffs.is_empty() || !self.is_atomic() {
            return Ok(None);
        }
        once(&self.computed.standard_bonds, || bonds::standard_bonds(&self.frame, self.cell)).map(Option::as_ref)
    }

    /// Whether the frame is a chemist's drawing, which has bonds and no depth.
    pub fn is_drawing(&self) -> bool {
        let Aabb { min, max } = self.frame.stored_bounds;
        min.z == 0.0 && max.z == 0.0 && self.cell.is_none() && self.complete_bonds().is_some_and(|it| !it.is_empty())
    }

    /// What decides each type's bonds.
    pub fn bond_rules(&self) -> Vec<BondRule> {
        let by_spacing = LazyCell::new(|| self.cutoff_by_spacing());
        let of_type = |code| match (self.options.cutoff, self.sized_element(code)) {
            _ if self.frame.virtual_types.contains(&(code as u32)) => BondRule::Virtual,
            (None, Some(element)) => BondRule::Atom(element),
            (cutoff, _) => BondRule::Plain { cutoff: cutoff.unwrap_or_else(|| *by_spacing) },
        };
        (0..self.elements.len()).map(of_type).collect()
    }

    /// The cutoffs are found from every particle, so that hiding some changes no bond between the others.
    pub fn bond_cutoffs(&self) -> Result<&BondCutoffs, SearchError> {
        let positions = &self.particles().positions;
        let types = &self.frame.types.codes;
        once(&self.computed.bond_cutoffs, || match self.options.cutoffs.is_empty() {
            true => BondCutoffs::new(positions, self.cell, types, &self.bond_rules()),
            false => Ok(pair_cutoffs::bond_cutoffs(self)),
        })
    }

    /// Each particle's bonds by distance, through periodic faces too. `key` is the scene's that needs them.
    pub fn periodic_bonds(&self, key: &str) -> Result<&PeriodicBonds, Error> {
        let find = || PeriodicBonds::new(&self.particles().positions, self.cell, self.bond_cutoffs()?);
        once(&self.computed.periodic_bonds, find).map_err(|error| search_error(key, error))
    }

    /// The coordination polyhedra around the `shown` particles.
    pub fn polyhedra(&self, shown: impl Iterator<Item = usize>) -> Result<Polyhedra<'_>, Error> {
        let sites = SharedSites::new(self.particles());
        let bonds = self.periodic_bonds("style")?;
        Ok(Polyhedra::new(
            &self.frame.types.codes,
            &self.elements,
            bonds,
            sites,
            shown,
            !self.options.cutoffs.is_empty(),
        ))
    }

    /// Every column that can be asked for.
    pub fn column_names(&self) -> Vec<&str> {
        let in_file = self.particles().column_names.iter().map(String::as_str);
        let element = self.elements.iter().any(Option::is_some).then_some("element");
        let always = AXES.into_iter().chain(["type"]).chain(element);
        let has_residues = in_file.clone().any(|name| name == "residue");
        let computed = COMPUTED.into_iter().filter(|name| has_residues || !POLYMER_COLUMNS.contains(name));
        let names: indexmap::IndexSet<&str> = always.chain(in_file).chain(computed).collect();
        names.into_iter().collect()
    }

    /// The computed columns that have been worked out.
    pub fn computed(&self) -> impl Iterator<Item = (&'static str, ColumnView<'_>)> {
        let columns = COMPUTED.into_iter().zip(&self.computed.columns);
        columns.filter_map(|(name, values)| Some((name, values.get()?.view())))
    }

    /// The column that the scene's `key` names. The file's own columns hide computed ones.
    pub fn column(&self, key: &str, name: &str) -> Result<ColumnView<'_>, Error> {
        let lower = name.to_lowercase();
        let in_file = self.particles().column(name);
        let codes = &self.frame.types.codes;
        let is_exact = in_file.is_some_and(|column| column.name == name);
        let axis = AXES.iter().position(|axis| *axis == lower).filter(|_| name == lower || !is_exact);
        Ok(match (axis, in_file, lower.as_str()) {
            (Some(axis), _, _) => ColumnView::Axis(axis),
            (_, Some(column), _) => column.values.view(),
            (_, _, "type") => ColumnView::Labels { names: &self.frame.types.names, codes },
            (_, _, "element") => ColumnView::Labels { names: &self.symbols, codes },
            _ => {
                let place = COMPUTED.iter().position(|known| *known == lower);
                let slot = &self.computed.columns[place.ok_or_else(|| self.no_such_column(key, name))?];
                once(slot, || self.compute(&lower)).map_err(|error| search_error(key, error))?.view()
            }
        })
    }

    /// Makes `secondary_structure` keep to that of the frames around this one. It must not have been computed yet.
    pub fn hold_structure(&self, usual: Arc<[SecondaryStructure]>) {
        self.computed.usual_structure.get_or_init(|| usual);
    }

    /// One of [`COMPUTED`].
    fn compute(&self, name: &str) -> Result<ColumnValues, SearchError> {
        let positions = &self.particles().positions;
        let sample = || Sample { positions, cell: self.cell, spacing: self.frame.spacing() };
        match name {
            "coordination" => {
                bonds::coordination(positions, self.cell, self.bond_cutoffs()?).map(ColumnValues::Numbers)
            }
            "diamond" => structure::diamond(sample()).map(ColumnValues::Labels),
            "centrosymmetry" => structure::centrosymmetry(sample(), 12).map(ColumnValues::Numbers),
            "centrosymmetry_bcc" => structure::centrosymmetry(sample(), 8).map(ColumnValues::Numbers),
            _ if POLYMER_COLUMNS.contains(&name) => {
                let usual = self.computed.usual_structure.get().map(|usual| &usual[..]);
                Ok(Polymers::new(&self.frame).column(name, &self.frame, usual)?)
            }
            _ => structure::structure(sample()).map(ColumnValues::Labels),
        }
    }

    /// Whether each particle is in the selection `text`, which is the value of the scene's `key`.
    pub fn select(&self, key: &str, text: &str, warnings: &mut Vec<String>) -> Result<Vec<bool>, Error> {
        selection::select(self, key, text, warnings)
    }

    fn no_such_column(&self, key: &str, name: &str) -> Invalid {
        let names = self.column_names();
        let guess = check::likely(name, names.iter().copied()).map(|best| format!("did you mean {best:?}? "));
        let listed = names[..names.len().min(40)].join(", ");
        let guess = guess.unwrap_or_default();
        let listed = listed.escape_debug();
        Invalid::new(key, format!("names no column: {name:?}; {guess}(there are {listed})"))
    }
}

impl Selectable for StyledFrame {
    fn frame(&self) -> &TypedFrame {
        &self.frame
    }

    fn cell(&self) -> Option<Cell> {
        self.cell
    }

    fn elements(&self) -> &[Option<Element>] {
        &self.elements
    }

    fn column_names(&self) -> Vec<&str> {
        self.column_names()
    }

    fn column(&self, key: &str, name: &str) -> Result<ColumnView<'_>, Error> {
        self.column(key, name)
    }
}

fn once<T>(slot: &OnceLock<T>, compute: impl FnOnce() -> Result<T, SearchError>) -> Result<&T, SearchError> {
    if let Some(value) = slot.get() {
        return Ok(value);
    }
    let value = compute()?;
    Ok(slot.get_or_init(|| value))
}

/// The error for a search that the scene's `key` asked for.
pub(crate) fn search_error(key: &str, error: SearchError) -> Error {
    if let SearchError::Memory(error) = error {
        return Error::from(*error);
    }
    let limit = format!("{NEIGHBORS} neighbours or {BONDS} bonds");
    let cure = "lower `cutoff`, or look for particles that coincide or a cell that is too small";
    Invalid::new(key, format!("needs each particle's neighbours, and one is past the limit of {limit}; {cure}")).into()
}

/// Rounds to three digits, as a person would write it in a scene.
pub(crate) fn rounded(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}
