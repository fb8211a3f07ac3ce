//! A frame as a model's options see it: its types, its cell, and every column by name.

use std::cell::LazyCell;
use std::sync::{Arc, OnceLock};

use glam::DVec3;

use super::Cell;
use super::analysis::{self, Reach, SearchError, Species};
use super::column::{Values, View};
use super::element::Element;
use super::frame::{Frame, bounds};
use super::limits::{BONDS, NEIGHBORS};
use super::read::Want;
use crate::error::{Error, Invalid, check};
use crate::scene::{ParticleOptions, TypeOptions};

pub(super) const AXES: [&str; 3] = ["x", "y", "z"];
pub(super) const COMPUTED: [&str; 2] = ["coordination", "structure"];

/// In spacings: past the first shell of a warm crystal, or both of bcc's, and short of fcc's second.
const DEFAULT_CUTOFF: f64 = 1.3;
/// No two atoms are this near in ångström, so such a file is in some other unit.
const LEAST_ATOMIC_SPACING: f64 = 0.6;

/// A frame that has been read, and what depends on it alone.
#[derive(Debug)]
pub(super) struct Snapshot {
    pub frame: Frame,
    pub want: Want,
    pub bounds: [DVec3; 2],
    spacing: OnceLock<f64>,
}

impl Snapshot {
    pub fn new(frame: Frame, want: Want) -> Self {
        Self { bounds: bounds(&frame.positions), frame, want, spacing: OnceLock::new() }
    }

    /// Virtual sites do not count, since they lie almost on their atoms.
    pub fn spacing(&self) -> f64 {
        let Frame { positions, types, virtual_types, .. } = &self.frame;
        *self.spacing.get_or_init(|| {
            if virtual_types.is_empty() {
                return analysis::spacing(positions);
            }
            let real = positions.iter().zip(&types.codes).filter(|(_, code)| !virtual_types.contains(code));
            analysis::spacing(&Vec::from_iter(real.map(|(position, _)| *position)))
        })
    }
}

/// What is worked out when first used.
#[derive(Debug, Default)]
struct Computed {
    reach: OnceLock<Reach>,
    coordination: OnceLock<Values>,
    structure: OnceLock<Values>,
}

#[derive(Debug)]
pub(super) struct Subject {
    pub snapshot: Arc<Snapshot>,
    pub options: ParticleOptions,
    pub cell: Option<Cell>,
    /// This and the next two have one entry for each type.
    pub elements: Vec<Option<Element>>,
    pub type_options: Vec<TypeOptions>,
    /// The element's symbol, or failing that the type's name.
    symbols: Vec<String>,
    computed: Arc<Computed>,
    /// The labels that had the first colours in the file's first frame, and so keep them.
    pub first_labels: Vec<String>,
}

impl Subject {
    pub fn new(snapshot: Arc<Snapshot>, options: &ParticleOptions, old: Option<&Self>) -> Self {
        let frame = &snapshot.frame;
        let cell = frame.cell.map(|cell| Cell { periodic: options.periodic.unwrap_or(cell.periodic), ..cell });
        let (mut elements, mut type_options, mut symbols) = (Vec::new(), Vec::new(), Vec::new());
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
            let is_same_frame = Arc::ptr_eq(&old.snapshot, &snapshot);
            is_same_frame && (old.cell, old.options.cutoff, &old.elements) == (cell, options.cutoff, &elements)
        });
        let computed = old.map(|old| Arc::clone(&old.computed)).unwrap_or_default();
        Self {
            snapshot,
            options: options.clone(),
            cell,
            elements,
            type_options,
            symbols,
            computed,
            first_labels: Vec::new(),
        }
    }

    pub fn frame(&self) -> &Frame {
        &self.snapshot.frame
    }

    /// The element of a type, if lengths are such that its size applies.
    pub fn sized_element(&self, code: usize) -> Option<Element> {
        self.elements[code].filter(|_| self.frame().is_in_angstrom || self.snapshot.spacing() >= LEAST_ATOMIC_SPACING)
    }

    /// Whether any type is sized by its element.
    pub fn is_atomic(&self) -> bool {
        (0..self.elements.len()).any(|code| self.sized_element(code).is_some())
    }

    pub fn cutoff_by_spacing(&self) -> f64 {
        rounded(DEFAULT_CUTOFF * self.snapshot.spacing())
    }

    pub fn is_virtual_type(&self, code: usize) -> bool {
        self.frame().virtual_types.contains(&(code as u32))
    }

    pub fn is_virtual(&self, particle: usize) -> bool {
        self.is_virtual_type(self.frame().types.codes[particle] as usize)
    }

    /// What decides each type's bonds.
    pub fn species(&self) -> Vec<Species> {
        let by_spacing = LazyCell::new(|| self.cutoff_by_spacing());
        let of_type = |code| match (self.options.cutoff, self.sized_element(code)) {
            _ if self.is_virtual_type(code) => Species::Virtual,
            (None, Some(element)) => Species::Atom(element),
            (cutoff, _) => Species::Plain { cutoff: cutoff.unwrap_or_else(|| *by_spacing) },
        };
        (0..self.elements.len()).map(of_type).collect()
    }

    /// It takes in every particle, so that hiding some changes no bond between the others.
    pub fn reach(&self) -> Result<&Reach, SearchError> {
        let frame = self.frame();
        once(&self.computed.reach, || Reach::new(&frame.positions, self.cell, &frame.types.codes, &self.species()))
    }

    /// Every column that can be asked for.
    pub fn column_names(&self) -> Vec<&str> {
        let in_file = self.frame().column_names.iter().map(String::as_str);
        let element = self.elements.iter().any(Option::is_some).then_some("element");
        let always = AXES.into_iter().chain(["type"]).chain(element);
        let names: indexmap::IndexSet<&str> = always.chain(in_file).chain(COMPUTED).collect();
        names.into_iter().collect()
    }

    /// The computed columns that have been worked out.
    pub fn computed(&self) -> impl Iterator<Item = (&'static str, View<'_>)> {
        let columns = COMPUTED.into_iter().zip([&self.computed.coordination, &self.computed.structure]);
        columns.filter_map(|(name, values)| Some((name, values.get()?.view())))
    }

    /// The column that the scene's `key` names. The file's own columns hide computed ones.
    pub fn column(&self, key: &str, name: &str) -> Result<View<'_>, Error> {
        let frame = self.frame();
        let lower = name.to_lowercase();
        let exact = frame.columns.iter().find(|column| column.name == name);
        let in_file = exact.or_else(|| frame.columns.iter().find(|column| column.name.to_lowercase() == lower));
        let (positions, codes) = (&frame.positions, &frame.types.codes);
        let axis = AXES.iter().position(|axis| *axis == lower).filter(|_| name == lower || exact.is_none());
        Ok(match (axis, in_file, lower.as_str()) {
            (Some(axis), _, _) => View::Axis(axis),
            (_, Some(column), _) => column.values.view(),
            (_, _, "type") => View::Labels { names: &frame.types.names, codes },
            (_, _, "element") => View::Labels { names: &self.symbols, codes },
            (_, _, "coordination") => {
                let count = || analysis::coordination(positions, self.cell, self.reach()?).map(Values::Numbers);
                once(&self.computed.coordination, count).map_err(|error| blame(key, error))?.view()
            }
            (_, _, "structure") => {
                let classify =
                    || analysis::structure(positions, self.cell, self.snapshot.spacing()).map(Values::Labels);
                once(&self.computed.structure, classify).map_err(|error| blame(key, error))?.view()
            }
            _ => return Err(self.no_such_column(key, name).into()),
        })
    }

    fn no_such_column(&self, key: &str, name: &str) -> Invalid {
        let names = self.column_names();
        let guess = check::likely(name, names.iter().copied()).map(|best| format!("did you mean {best:?}? "));
        let listed = names[..names.len().min(40)].join(", ");
        let (guess, listed) = (guess.unwrap_or_default(), listed.escape_debug());
        Invalid::new(key, format!("names no column: {name:?}; {guess}(there are {listed})"))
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
pub(super) fn blame(key: &str, error: SearchError) -> Error {
    if let SearchError::Memory(error) = error {
        return Error::Memory(*error);
    }
    let limit = format!("{NEIGHBORS} neighbours or {BONDS} bonds");
    let cure = "lower `cutoff`, or look for particles that coincide or a cell that is too small";
    Invalid::new(key, format!("needs each particle's neighbours, and one is past the limit of {limit}; {cure}")).into()
}

/// To three digits, as a person would write it in a scene.
pub(super) fn rounded(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}
