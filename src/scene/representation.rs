//! The representations of a model of particles: which atoms each shows, in what style and in what colours.

use super::{ColorMap, ElementRadii, Legend, MaterialRef, ParticleOptions, ParticleStyle, Switch};
use crate::math::Color;

/// Defines [`RepresentationOptions`] from the keys that it shares with [`ParticleOptions`].
macro_rules! representation_keys {
    ($($(#[$about:meta])* $key:ident: $type:ty,)+) => {
        /// One entry of a model's `show`. Each key means what it does in [`ParticleOptions`].
        ///
        /// A key that is left out has its default. If the model has no `select` and no `style`, and so no
        /// representation of its own, it has the model's value.
        #[derive(Clone, Debug, Default, PartialEq)]
        #[non_exhaustive]
        pub struct RepresentationOptions {
            $($(#[$about])* pub $key: Option<$type>,)+
            /// From 0 to 1. It multiplies the material's.
            pub opacity: Option<f32>,
            /// Replaces the model's material.
            pub material: Option<MaterialRef>,
        }

        impl RepresentationOptions {
            /// Whether it gives the key of this name.
            pub(crate) fn has(&self, key: &str) -> bool {
                [$((stringify!($key), self.$key.is_some())),+].contains(&(key, true))
            }

            fn apply_to(&self, options: &mut ParticleOptions) {
                $(if let Some(value) = &self.$key {
                    options.$key = Clone::clone(value).into();
                })+
            }

            fn record_changes(&mut self, before: &ParticleOptions, after: &ParticleOptions) {
                $(if before.$key != after.$key {
                    self.$key = Clone::clone(&after.$key).into();
                })+
            }
        }

        impl ParticleOptions {
            fn copy_representation_keys(&mut self, from: &Self) {
                $(self.$key.clone_from(&from.$key);)+
            }
        }
    };
}

representation_keys! {
    /// The atoms that it shows, in VMD's language.
    select: String,
    /// The shapes that stand for them.
    style: ParticleStyle,
    /// One radius for all.
    radius: f64,
    /// A column of radii, or one that sizes the particles across `radius_range`.
    radius_by: String,
    /// The values of `radius_by` that get a quarter of the radius, and all of it.
    radius_range: [f64; 2],
    /// Multiplies every particle's radius.
    radius_scale: f64,
    /// Which of its radii an element has as a sphere.
    element_radii: ElementRadii,
    /// The radius of a bond's rod.
    bond_radius: f64,
    /// Draws double, triple and aromatic bonds as such.
    bond_orders: bool,
    /// Draws the hydrogen bonds among its atoms that have an end in this selection.
    hydrogen_bonds: Switch<String>,
    /// Text on each of its atoms or residues.
    labels: String,
    /// The height of that text, as a fraction of the image's height.
    label_size: f64,
    /// The vector that arrows show, such as `velocity`.
    vectors: String,
    /// The length of an arrow whose vector is 1 long.
    vector_scale: f64,
    /// The radius of the sphere that a surface keeps out.
    probe_radius: f64,
    /// One colour for all.
    color: Color,
    /// The column that colours the particles.
    color_by: String,
    /// Colours for a column of numbers.
    color_map: ColorMap,
    /// The values at the two ends of the colour map.
    color_range: [f64; 2],
    /// Labels that the legend lists even in a frame that lacks them.
    color_labels: Vec<String>,
    /// By default there is one if there is a `color_by`.
    legend: Switch<Legend>,
}

impl RepresentationOptions {
    /// Shows the atoms that `select` picks in a `style`.
    pub fn new(select: impl Into<String>, style: ParticleStyle) -> Self {
        Self { select: Some(select.into()), style: Some(style), ..Self::default() }
    }
}

/// Which of a model's representations: an index into its `show`, or none for the one that its own keys describe.
pub(crate) type ShowEntry = Option<usize>;

impl ParticleOptions {
    /// Whether the model's own keys describe a representation, as opposed to defaults for those in `show`.
    pub(crate) fn has_own_representation(&self) -> bool {
        self.show.is_empty() || self.select.is_some() || self.style != ParticleStyle::Auto
    }

    /// The representations that are drawn, in order. There is at least one.
    pub(crate) fn representations(&self) -> impl Iterator<Item = ShowEntry> + use<> {
        self.has_own_representation().then_some(None).into_iter().chain((0..self.show.len()).map(Some))
    }

    /// The options of a model that has this representation alone.
    pub(crate) fn of_representation(&self, entry: ShowEntry) -> Self {
        let mut options = self.clone();
        options.show.clear();
        let Some(own) = entry.and_then(|index| self.show.get(index)) else { return options };
        if self.has_own_representation() {
            options.copy_representation_keys(&Self::default());
        }
        // The model's ranges and labels belong to the model's columns.
        if own.color.is_some() || own.color_by.as_ref().is_some_and(|name| Some(name) != self.color_by.as_ref()) {
            options = Self { color: None, color_by: None, color_range: None, color_labels: Vec::new(), ..options };
        }
        if own.radius_by.as_ref().is_some_and(|name| Some(name) != self.radius_by.as_ref()) {
            options.radius_range = None;
        }
        own.apply_to(&mut options);
        options
    }

    /// Lets `edit` change one representation as if it were the model's only one. Each change goes where its key belongs.
    pub(crate) fn edit_representation(&mut self, entry: ShowEntry, edit: impl FnOnce(&mut Self)) {
        let Some(index) = entry.filter(|&index| index < self.show.len()) else { return edit(self) };
        let before = self.of_representation(entry);
        let mut after = before.clone();
        edit(&mut after);
        self.show[index].record_changes(&before, &after);
        after.copy_representation_keys(self);
        *self = Self { show: std::mem::take(&mut self.show), ..after };
    }
}
