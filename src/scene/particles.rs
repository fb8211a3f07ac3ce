//! How a model's particles are chosen, drawn and annotated.

use std::collections::BTreeMap;

use glam::DVec3;

use super::{Isosurface, MaterialRef, RepresentationOptions, limits};
use crate::data::particles::limits::CUTOFFS;
use crate::error::{Invalid, check};
use crate::math::Color;

/// How a model's particles are drawn. Lengths are in the data's units, and what is left out is fitted to the data.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParticleOptions {
    /// Counts from 0, or back from the last, which is -1.
    pub frame: i32,
    /// The atoms that are shown, in VMD's language.
    pub select: Option<String>,
    /// The shapes that stand for particles.
    pub style: ParticleStyle,
    /// One radius for all.
    pub radius: Option<f64>,
    /// A column of radii, or one that sizes the particles across `radius_range`.
    pub radius_by: Option<String>,
    /// The values of `radius_by` that get a quarter of the radius, and all of it.
    pub radius_range: Option<[f64; 2]>,
    /// Multiplies every particle's radius.
    pub radius_scale: f64,
    /// Which of its radii an element has as a sphere.
    pub element_radii: ElementRadii,
    /// The radius of a bond's rod.
    pub bond_radius: Option<f64>,
    /// The vector that arrows show, such as `velocity`.
    pub vectors: Option<String>,
    /// The length of an arrow whose vector is 1 long.
    pub vector_scale: Option<f64>,
    /// The radius of the sphere that a surface keeps out, by default water's.
    pub probe_radius: Option<f64>,
    /// Particles nearer than this are bonded, and count towards `coordination`. By default their elements decide.
    pub cutoff: Option<f64>,
    /// The longest bond between two types or elements, by a key such as `Ti-O`. With any, there are no other bonds.
    pub cutoffs: BTreeMap<String, f64>,
    /// Draws double, triple and aromatic bonds as such.
    pub bond_orders: bool,
    /// Draws the hydrogen bonds among the shown atoms that have an end in this selection.
    pub hydrogen_bonds: Switch<String>,
    /// Text on each atom or residue: `atoms`, `residues`, or a template such as `{resname}{resid}`.
    pub labels: Option<String>,
    /// The height of that text, as a fraction of the image's height.
    pub label_size: f64,
    /// One colour for all.
    pub color: Option<Color>,
    /// The column that colours the particles, by default their type.
    pub color_by: Option<String>,
    /// Colours for a column of numbers.
    pub color_map: ColorMap,
    /// The values at the two ends of the colour map.
    pub color_range: Option<[f64; 2]>,
    /// Labels that the legend lists even in a frame that lacks them.
    pub color_labels: Vec<String>,
    /// By default there is one if there is a `color_by`.
    pub legend: Option<Switch<Legend>>,
    /// A particle is shown if it passes them all.
    pub filters: Vec<Filter>,
    /// Each removes the particles on one side of a plane.
    pub slices: Vec<Slice>,
    /// Draws the cell's edges.
    pub cell: bool,
    /// Along which edges the cell repeats, by default as the file says.
    pub periodic: Option<[bool; 3]>,
    /// Joins the molecules that the cell's faces cut.
    pub whole: bool,
    /// Fits each frame to the first, on the atoms of this selection.
    pub align: Switch<String>,
    /// Moves each particle to its image inside the cell.
    pub wrap: bool,
    /// Copies along each edge of the cell.
    pub replicate: [u32; 3],
    /// Repeats what lies on a face of the cell on the opposite face, and completes molecules.
    pub boundary: bool,
    /// The biological assembly to build, by its number or name in the file.
    pub assembly: Option<String>,
    /// Dark lines around silhouettes.
    pub outline: Switch<Outline>,
    /// A bar of known length, in the bottom right corner.
    pub scale_bar: Switch<ScaleBar>,
    /// Draws a tripod of the file's axes.
    pub axes: bool,
    /// Text for the top left corner. `{frame}`, `{timestep}` and the like stand for the frame's facts.
    pub label: Option<String>,
    /// Choices for single types, by type name or element symbol.
    pub types: BTreeMap<String, TypeOptions>,
    /// Representations of parts of the model. With a `select` or a `style`, the keys above describe one more.
    pub show: Vec<RepresentationOptions>,
    /// How its volume is drawn, if it has one. By default, at a level that suits the data.
    pub isosurfaces: Option<Vec<Isosurface>>,
}

impl Default for ParticleOptions {
    fn default() -> Self {
        Self {
            frame: 0,
            select: None,
            style: ParticleStyle::Auto,
            radius: None,
            radius_by: None,
            radius_range: None,
            radius_scale: 1.0,
            element_radii: ElementRadii::Auto,
            bond_radius: None,
            vectors: None,
            vector_scale: None,
            probe_radius: None,
            cutoff: None,
            cutoffs: BTreeMap::new(),
            bond_orders: true,
            hydrogen_bonds: Switch::Off,
            labels: None,
            label_size: 0.026,
            color: None,
            color_by: None,
            color_map: ColorMap::Viridis,
            color_range: None,
            color_labels: Vec::new(),
            legend: None,
            filters: Vec::new(),
            slices: Vec::new(),
            cell: false,
            periodic: None,
            whole: true,
            align: Switch::Off,
            wrap: false,
            replicate: [1; 3],
            boundary: false,
            assembly: None,
            outline: Switch::Off,
            scale_bar: Switch::Off,
            axes: false,
            label: None,
            types: BTreeMap::new(),
            show: Vec::new(),
            isosurfaces: None,
        }
    }
}

impl ParticleOptions {
    /// The legend, if one is drawn.
    pub(crate) fn shown_legend(&self) -> Option<Legend> {
        match &self.legend {
            Some(Switch::On(legend)) => Some(legend.clone()),
            Some(Switch::Off) => None,
            None => self.color_by.is_some().then(Legend::default),
        }
    }

    pub(super) fn validate(&self) -> Result<(), Invalid> {
        let lengths = [("radius", self.radius), ("bond_radius", self.bond_radius), ("cutoff", self.cutoff)];
        lengths.into_iter().try_for_each(|(key, length)| positive_if_given(key, length))?;
        positive_if_given("probe_radius", self.probe_radius)?;
        positive_if_given("vector_scale", self.vector_scale)?;
        check::positive("radius_scale", self.radius_scale)?;
        check::within("label_size", self.label_size, 0.001..=0.2)?;
        check::require(self.cutoffs.len() <= CUTOFFS, "cutoffs", &format!("may have at most {CUTOFFS} pairs"))?;
        self.cutoffs
            .iter()
            .try_for_each(|(pair, &length)| validate_cutoff(pair, length).map_err(|it| it.under("cutoffs")))?;
        for (key, range) in [("radius_range", self.radius_range), ("color_range", self.color_range)] {
            let is_valid = range.is_none_or(|[from, to]| (to - from).is_finite() && from != to);
            check::require(is_valid, key, "must be two different, finite numbers")?;
        }
        self.color.map_or(Ok(()), |color| color.validate("color"))?;
        let has_one_rule = self.color.is_none() || self.color_by.is_none();
        check::require(has_one_rule, "color", "gives one colour to all, so it cannot go with `color_by`; remove one")?;
        self.replicate.into_iter().try_for_each(|copies| check::within("replicate", copies, 1..=100_000))?;
        if let Some(Switch::On(legend)) = &self.legend {
            check::within("size", legend.size, 0.001..=0.2).map_err(|error| error.under("legend"))?;
        }
        if let Switch::On(bar) = &self.scale_bar {
            positive_if_given("length", bar.length).map_err(|error| error.under("scale_bar"))?;
        }
        if let Switch::On(outline) = &self.outline {
            outline.validate().map_err(|error| error.under("outline"))?;
        }
        each("filters", self.filters.iter().enumerate(), Filter::validate)?;
        each("slices", self.slices.iter().enumerate(), Slice::validate)?;
        each("types", &self.types, TypeOptions::validate)?;
        let too_many = format!("has more than {} entries", limits::REPRESENTATIONS);
        check::require(self.show.len() <= limits::REPRESENTATIONS, "show", &too_many)?;
        let isosurfaces = self.isosurfaces.as_deref().unwrap_or_default();
        check::require(isosurfaces.len() <= limits::REPRESENTATIONS, "isosurfaces", &too_many)?;
        each("isosurfaces", isosurfaces.iter().enumerate(), Isosurface::validate)?;
        each("show", self.show.iter().enumerate(), |own| validate_opacity(own.opacity))?;
        (0..self.show.len()).try_for_each(|index| {
            self.of_representation(Some(index)).validate().map_err(|error| error.under(index).under("show"))
        })
    }
}

pub(super) fn validate_opacity(opacity: Option<f32>) -> Result<(), Invalid> {
    opacity.map_or(Ok(()), |opacity| check::within("opacity", opacity, 0.0..=1.0))
}

fn validate_cutoff(pair: &str, length: f64) -> Result<(), Invalid> {
    let is_pair = pair.trim().trim_matches('-').contains('-') && pair.matches('-').count() <= 4;
    check::require(is_pair, pair, "must name two types or elements, as \"Ti-O\" does")?;
    check::positive(pair, length)
}

fn positive_if_given(key: &str, value: Option<f64>) -> Result<(), Invalid> {
    value.map_or(Ok(()), |value| check::positive(key, value))
}

fn each<'a, T: 'a>(
    key: &str,
    items: impl IntoIterator<Item = (impl std::fmt::Display, &'a T)>,
    validate: fn(&T) -> Result<(), Invalid>,
) -> Result<(), Invalid> {
    items.into_iter().try_for_each(|(name, item)| validate(item).map_err(|error| error.under(name).under(key)))
}

/// Defines an enum whose values a scene file spells by name.
macro_rules! named {
    ($(#[$doc:meta])* $type:ident { $($(#[$about:meta])* $value:ident = $name:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $type { $($(#[$about])* $value,)+ }

        impl $type {
            /// Every choice.
            pub const ALL: [Self; [$($name),+].len()] = [$(Self::$value),+];

            /// As a scene file spells it.
            pub fn name(self) -> &'static str {
                match self { $(Self::$value => $name,)+ }
            }
        }
    };
}
pub(super) use named;

named! {
    /// The shapes that stand for particles.
    #[non_exhaustive]
    ParticleStyle {
        /// What suits the data: a cartoon for a protein, balls and sticks for a small molecule, or spheres.
        Auto = "auto",
        /// One sphere each, filling space.
        Spheres = "spheres",
        /// Small spheres, joined by bonds.
        BallAndStick = "ball-and-stick",
        /// Bonds with round ends.
        Sticks = "sticks",
        /// Each particle in the shape that its file gives it, such as an ellipsoid.
        Shapes = "shapes",
        /// An arrow for a vector of each particle.
        Arrows = "arrows",
        /// The solvent-excluded surface.
        Surface = "surface",
        /// Ribbons for helices, arrows for strands, and nucleic acids with their bases.
        Cartoon = "cartoon",
        /// A tube along each chain.
        Trace = "trace",
        /// Coordination polyhedra around cations, with balls for the atoms.
        Polyhedra = "polyhedra",
    }
}

named! {
    /// The scale of the elements' radii.
    ElementRadii {
        /// Covalent where a tenth of the atoms or more are metals or metalloids, else van der Waals.
        Auto = "auto",
        /// Bonded atoms touch.
        Covalent = "covalent",
        /// Molecules touch.
        VanDerWaals = "van-der-waals",
    }
}

named! {
    /// Colours for a range of numbers.
    #[non_exhaustive]
    ColorMap {
        /// Violet, through green, to yellow.
        Viridis = "viridis",
        /// Blue, through red, to yellow.
        Plasma = "plasma",
        /// Black, through red, to pale yellow.
        Inferno = "inferno",
        /// Black, through purple, to cream.
        Magma = "magma",
        /// Blue to yellow, alike with and without colour blindness.
        Cividis = "cividis",
        /// A smooth rainbow.
        Turbo = "turbo",
        /// Blue, through white, to red: for values on both sides of a middle.
        Coolwarm = "coolwarm",
        /// Violet, through pale yellow, to red.
        Spectral = "spectral",
        /// White to black.
        Greys = "greys",
    }
}

/// Something that a scene file turns off with `false`, and on with `true` or its settings.
#[derive(Clone, Debug, PartialEq)]
pub enum Switch<T> {
    /// Not drawn.
    Off,
    /// Drawn so.
    On(T),
}

/// The colour bar, or the list of colours, beside the picture's subject.
#[derive(Clone, Debug, PartialEq)]
pub struct Legend {
    /// By default the column's name.
    pub title: Option<String>,
    /// The height of its text, as a fraction of the image's height. The label and the axes follow it.
    pub size: f64,
    /// Where in the picture it is.
    pub place: LegendPlace,
}

impl Default for Legend {
    fn default() -> Self {
        Self { title: None, size: 0.03, place: LegendPlace::Right }
    }
}

named! {
    /// Where a legend is. Framing leaves that side of the picture free.
    #[non_exhaustive]
    LegendPlace {
        /// Halfway up the right side.
        Right = "right",
        /// Halfway up the left side.
        Left = "left",
        /// In that corner.
        TopRight = "top-right",
        /// In that corner, below the label.
        TopLeft = "top-left",
        /// In that corner, above the scale bar.
        BottomRight = "bottom-right",
        /// In that corner, above the axes.
        BottomLeft = "bottom-left",
    }
}

/// A bar of known length. In perspective it holds at the depth of the camera's target.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ScaleBar {
    /// In the data's units; by default a round length that suits the view.
    pub length: Option<f64>,
    /// The name of those units. Atoms are measured in ångström by default.
    pub unit: Option<String>,
}

/// Lines where a particle stands clear of what is behind it.
#[derive(Clone, Debug, PartialEq)]
pub struct Outline {
    /// As a fraction of the image's height.
    pub width: f64,
    /// The lines' colour.
    pub color: Color,
    /// The least step in depth that gets a line, by default twice a particle's radius.
    pub depth: Option<f64>,
}

impl Default for Outline {
    fn default() -> Self {
        Self { width: 0.002, color: Color::new(0.01, 0.01, 0.01), depth: None }
    }
}

impl Outline {
    fn validate(&self) -> Result<(), Invalid> {
        check::within("width", self.width, 0.0001..=0.02)?;
        self.color.validate("color")?;
        positive_if_given("depth", self.depth)
    }
}

/// Keeps the particles whose value in a column meets every condition that is given.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    /// One of the data's own, or `x`, `y`, `z`, `type`, `element`, or a computed one such as `structure`.
    pub column: String,
    /// The least value kept.
    pub min: Option<f64>,
    /// The greatest value kept.
    pub max: Option<f64>,
    /// If there are any, the only values kept.
    pub only: Vec<String>,
    /// Values left out.
    pub not: Vec<String>,
}

impl Filter {
    fn validate(&self) -> Result<(), Invalid> {
        let is_ordered = self.min.unwrap_or(f64::NEG_INFINITY) <= self.max.unwrap_or(f64::INFINITY);
        check::require(is_ordered, "min", "must be a number no greater than `max`")
    }
}

/// Removes the particles whose centres lie on the side of a plane that its normal points to.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Slice {
    /// A point in the plane, in the data's coordinates.
    pub point: DVec3,
    /// Points to what is removed.
    pub normal: DVec3,
}

impl Slice {
    pub(crate) fn keeps(&self, position: DVec3) -> bool {
        (position - self.point).dot(self.normal) <= 0.0
    }

    fn validate(&self) -> Result<(), Invalid> {
        check::point("point", self.point)?;
        check::direction("normal", self.normal)
    }
}

/// Choices for one type of particle.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TypeOptions {
    /// What the legend calls it. An element's symbol also gives it that element's colour, size and bonds.
    pub name: Option<String>,
    /// Replaces the element's colour.
    pub color: Option<Color>,
    /// Replaces any other radius.
    pub radius: Option<f64>,
    /// Replaces the model's material.
    pub material: Option<MaterialRef>,
    /// Leaves the type out.
    pub hide: bool,
}

impl TypeOptions {
    fn validate(&self) -> Result<(), Invalid> {
        self.color.map_or(Ok(()), |color| color.validate("color"))?;
        positive_if_given("radius", self.radius)
    }
}
