//! The colours of a column's labels, and the legend's entries, such that they hold from frame to frame.

use indexmap::{IndexMap, IndexSet};

use super::coloring::is_by_type;
use super::palette;
use super::styled::StyledFrame;
use crate::data::particles::natural_order;
use crate::math::Color;
use crate::scene::TypeOptions;

pub struct LabelColors<'a> {
    styled: &'a StyledFrame,
    /// The frame's labels. With types, a label's index is its type's.
    names: &'a [String],
    /// The model's `color_labels`, unless they are of some other column.
    listed: &'a [String],
    /// Text labels take colours in this order.
    order: IndexSet<&'a String>,
}

impl<'a> LabelColors<'a> {
    pub fn new(styled: &'a StyledFrame, names: &'a [String]) -> Self {
        let own = IndexSet::<_>::from_iter(names);
        let listed = &styled.options.color_labels[..];
        let is_of_this_column = names.is_empty() || listed.iter().any(|label| own.contains(label));
        let listed = if is_of_this_column { listed } else { &[] };
        let first = if styled.options.frame == 0 { names } else { &styled.first_labels };
        Self { styled, names, listed, order: first.iter().chain(listed).chain(names).collect() }
    }

    pub fn color_of_code(&self, code: usize) -> Color {
        let StyledFrame { options, elements, type_options, .. } = self.styled;
        if !is_by_type(options) {
            return self.color_of_label(&self.names[code]);
        }
        // A user who colours by type wants to tell types apart, even where several are one element.
        let tells_apart = options.color_by.as_ref().is_some_and(|column| column.eq_ignore_ascii_case("type"));
        let is_repeat = |element| tells_apart && elements[..code].contains(&Some(element));
        let customary = elements[code].filter(|&element| !is_repeat(element)).map(|element| element.color());
        type_options[code].color.or(customary).unwrap_or_else(|| self.color_of_label(&self.names[code]))
    }

    fn color_of_label(&self, label: &String) -> Color {
        let customary = palette::of_structure(label).filter(|_| !is_by_type(&self.styled.options));
        customary.unwrap_or_else(|| palette::of_label(label, self.order.get_index_of(label).unwrap_or(0)))
    }

    /// The legend's text and colour for each label that is shown or listed.
    pub fn entries(&self, is_shown: &[bool]) -> Vec<(String, Color)> {
        let by_type = is_by_type(&self.styled.options);
        let listed = IndexSet::<_>::from_iter(self.listed);
        let own = IndexSet::<_>::from_iter(self.names);
        let mut rows = Vec::new();
        for (code, label) in self.names.iter().enumerate() {
            if is_shown[code] || listed.contains(label) {
                let options = self.styled.type_options.get(code).filter(|_| by_type);
                rows.push(LegendRow { label, options, color: self.color_of_code(code) });
            }
        }
        for &label in listed.difference(&own) {
            let options = self.styled.options.types.get(label).filter(|_| by_type);
            let color = options.and_then(|own| own.color).unwrap_or_else(|| self.color_of_label(label));
            rows.push(LegendRow { label, options, color });
        }
        if !listed.is_subset(&own) {
            rows.sort_by(|a, b| natural_order(a.label, b.label));
        }
        let mut entries = IndexMap::new();
        for row in rows.into_iter().filter(|row| !row.options.is_some_and(|own| own.hide)) {
            let text = row.options.and_then(|own| own.name.as_ref()).unwrap_or(row.label);
            entries.entry(text.clone()).or_insert(row.color);
        }
        entries.into_iter().collect()
    }
}

struct LegendRow<'a> {
    label: &'a String,
    /// If the label is a type.
    options: Option<&'a TypeOptions>,
    color: Color,
}
