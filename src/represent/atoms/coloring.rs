//! Which swatch each particle takes, what colour each swatch has, and the key that explains them.

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use rayon::prelude::*;

use super::label_colors::LabelColors;
use super::palette;
use super::selection::ParticleSelection;
use super::styled::StyledFrame;
use crate::data::particles::limits::TYPES;
use crate::data::particles::{ColumnView, fraction_of};
use crate::error::{Error, Invalid};
use crate::io::memory;
use crate::math::Color;
use crate::represent::Swatch;
use crate::scene::{ColorMap, Material, ParticleOptions, TypeOptions};

/// Steps along a colour map. One more is for missing values.
const LEVELS: usize = 256;
/// The groups that columns of ids are named after.
const GROUPS: [&str; 9] = ["mol", "molid", "molecule", "cluster", "grain", "body", "fragment", "chain", "chunk"];

/// What a model's colours mean.
#[derive(Clone, Debug, PartialEq)]
pub enum ColorKey {
    /// A colour map, and the values at its two ends.
    Scale(ColorMap, [f64; 2]),
    /// Each label that is shown, or that `color_labels` lists, with its colour.
    Labels(Vec<(String, Color)>),
}

/// How particles share swatches. It holds no colours, so that those can change while the shapes stay.
#[derive(Debug)]
pub enum ParticleColoring {
    Scale([f64; 2]),
    Labels {
        names: Vec<String>,
        is_shown: Vec<bool>,
    },
    /// The distinct colours that the file gives its particles, in sRGB.
    Own(Vec<[u8; 3]>),
}

/// Whether each type has one swatch.
pub fn is_by_type(options: &ParticleOptions) -> bool {
    options.color_by.as_ref().is_none_or(|name| ["type", "element"].iter().any(|it| name.eq_ignore_ascii_case(it)))
}

/// The particles' own colours, unless the options choose others.
fn own_colors(styled: &StyledFrame) -> Option<&[[u8; 3]]> {
    let is_chosen = styled.options.color_by.is_some() || styled.type_options.iter().any(|own| own.color.is_some());
    styled.particles().colors.as_deref().filter(|_| !is_chosen)
}

fn has_a_swatch_for_each_type(styled: &StyledFrame) -> bool {
    is_by_type(&styled.options) && own_colors(styled).is_none()
}

/// Whether some label's colour depends on its place among the labels. If so, it gives the column that colours, which
/// is none for the types.
pub fn colored_in_order(styled: &StyledFrame) -> Option<Option<&str>> {
    let frame = &styled.frame;
    let name = styled.options.color_by.as_deref().unwrap_or_default();
    let is_text = |label: &String| label.parse::<u32>().is_err();
    if is_by_type(&styled.options) {
        let is_plain = |(label, element): (_, &Option<_>)| {
            is_text(label) && (element.is_none() || name.eq_ignore_ascii_case("type"))
        };
        let is_absent = |label: &&String| !frame.types.names.contains(label);
        let has_absent = styled.options.color_labels.iter().filter(is_absent).any(is_text);
        return (has_absent || frame.types.names.iter().zip(&styled.elements).any(is_plain)).then_some(None);
    }
    let column = frame.particles.columns.iter().find(|column| column.name.eq_ignore_ascii_case(name))?;
    matches!(column.values.view(), ColumnView::Labels { names, .. } if names.iter().chain(&styled.options.color_labels).any(is_text))
        .then_some(Some(&column.name))
}

/// Whether `color_by` names a column that only tells groups apart, such as `mol`, `molecule-id` or `c_cluster`.
pub fn is_by_id(options: &ParticleOptions) -> bool {
    let name = options.color_by.as_deref().unwrap_or_default().to_lowercase();
    let mut words =
        name.split(|letter: char| !letter.is_alphabetic()).filter(|word| !matches!(*word, "" | "c" | "f" | "i" | "id"));
    words.next().is_some_and(|word| GROUPS.contains(&word)) && words.next().is_none()
}

/// The ids in the column that colours, unless a range or a colour map asks for a scale.
fn as_ids<'a>(options: &ParticleOptions, column: ColumnView<'a>) -> Option<&'a [f64]> {
    let ColumnView::Numbers(numbers) = column else { return None };
    let is_scale = options.color_range.is_some() || options.color_map != ParticleOptions::default().color_map;
    (is_by_id(options) && !is_scale && numbers.iter().all(|number| number.fract() == 0.0)).then_some(numbers)
}

/// Types with a material of their own each need a further set of swatches.
fn with_material(styled: &StyledFrame) -> Vec<usize> {
    let by_type = has_a_swatch_for_each_type(styled);
    let needs_a_set = |code: &usize| styled.type_options[*code].material.is_some() && !by_type;
    (0..styled.type_options.len()).filter(needs_a_set).collect()
}

impl ParticleColoring {
    /// Returns the colouring, and each sphere's swatch.
    pub fn new(styled: &StyledFrame, selection: &ParticleSelection) -> Result<(Self, Vec<u32>), Error> {
        let name = styled.options.color_by.as_deref().unwrap_or("type");
        let types = &styled.frame.types;
        let column = match styled.column("color_by", name)? {
            ColumnView::Labels { names, .. } if names.len() > TYPES => {
                return Err(
                    Invalid::new("color_by", format!("names a column of more than {TYPES} different labels")).into()
                );
            }
            ColumnView::Labels { names, codes } if std::ptr::eq(codes, &types.codes[..]) => {
                ColumnView::Labels { names, codes }
            }
            _ if is_by_type(&styled.options) => ColumnView::Labels { names: &types.names, codes: &types.codes },
            column => column,
        };
        let instances = selection.instances(styled);
        let (coloring, mut swatches): (_, Vec<u32>) = if let Some(colors) = own_colors(styled) {
            let mut distinct = IndexSet::<_, RandomState>::default();
            let places = Vec::from_iter(colors.iter().map(|&color| distinct.insert_full(color).0 as u32));
            let sets = with_material(styled).len() + 1;
            memory::claim(distinct.len() * sets * size_of::<Swatch>(), "the particles' colours")?;
            (Self::Own(distinct.into_iter().collect()), instances.map(|instance| places[instance.particle]).collect())
        } else if let ColumnView::Labels { names, codes } = column {
            let swatches: Vec<u32> = instances.map(|instance| codes[instance.particle]).collect();
            (Self::Labels { names: names.to_vec(), is_shown: occurring(&swatches, names.len()) }, swatches)
        } else if let Some(ids) = as_ids(&styled.options, column) {
            Self::of_ids(instances.map(|instance| ids[instance.particle] as i64).collect())
        } else {
            let range = styled
                .options
                .color_range
                .unwrap_or_else(|| styled.options.color_map.range_for(selection.range(styled, column)));
            let level = |fraction: f64| {
                if fraction.is_nan() { LEVELS } else { (fraction * (LEVELS - 1) as f64 + 0.5) as usize }
            };
            (Self::Scale(range), instances.map(|it| level(fraction_of(it.value(column), range)) as u32).collect())
        };
        let with_material = with_material(styled);
        if !with_material.is_empty() {
            swatches.par_iter_mut().zip(selection.instances(styled)).for_each(|(swatch, instance)| {
                let set = with_material.binary_search(&(types.codes[instance.particle] as usize));
                *swatch += set.map_or(0, |set| (set + 1) * coloring.colors_in_a_set()) as u32;
            });
        }
        Ok((coloring, swatches))
    }

    /// A few ids are labels, which a legend lists. Many take turns through the same colours.
    fn of_ids(ids: Vec<i64>) -> (Self, Vec<u32>) {
        let mut distinct = IndexSet::<_, RandomState>::default();
        if ids.iter().any(|&id| distinct.insert(id) && distinct.len() > LEVELS) {
            let colors = (0..LEVELS).map(|id| palette::of_label(&id.to_string(), 0).to_srgb8()).collect();
            return (Self::Own(colors), ids.iter().map(|id| id.rem_euclid(LEVELS as i64) as u32).collect());
        }
        distinct.sort_unstable();
        let swatches = ids.iter().filter_map(|id| distinct.get_index_of(id)).map(|place| place as u32).collect();
        let names = Vec::from_iter(distinct.iter().map(i64::to_string));
        (Self::Labels { is_shown: vec![true; names.len()], names }, swatches)
    }

    fn colors_in_a_set(&self) -> usize {
        match self {
            Self::Scale(_) => LEVELS + 1,
            Self::Labels { names, .. } => names.len(),
            Self::Own(colors) => colors.len(),
        }
    }

    /// The swatch of the cell's edges, which comes after all the particles'.
    pub fn cell_swatch(&self, styled: &StyledFrame) -> u32 {
        ((with_material(styled).len() + 1) * self.colors_in_a_set()) as u32
    }

    /// With `has_edges`, the last is the ink for those.
    pub fn swatches(&self, styled: &StyledFrame, has_edges: bool) -> Vec<Swatch> {
        let colors = self.colors(styled);
        let by_type = has_a_swatch_for_each_type(styled);
        let material = |code: usize| styled.type_options[code].material.clone();
        let mut swatches: Vec<_> = (colors.iter().enumerate())
            .map(|(code, &color)| Swatch::new(color, by_type.then(|| material(code)).flatten()))
            .collect();
        for code in with_material(styled) {
            swatches.extend(colors.iter().map(|&color| Swatch::new(color, material(code))));
        }
        if has_edges {
            // Lines read best flat, whatever the particles are made of.
            let color = Color::new(0.06, 0.06, 0.07);
            let ink = Material { color, ambient: 0.8, diffuse: 0.3, specular: 0.0, ..Material::default() };
            swatches.push(Swatch::new(color, Some(ink.into())));
        }
        swatches
    }

    fn colors(&self, styled: &StyledFrame) -> Vec<Color> {
        match self {
            Self::Scale(_) => {
                let level = |level: usize| styled.options.color_map.color(level as f64 / (LEVELS - 1) as f64);
                (0..LEVELS).map(level).chain([palette::MISSING]).collect()
            }
            Self::Labels { names, .. } => {
                let label_colors = LabelColors::new(styled, names);
                (0..names.len()).map(|code| label_colors.color_of_code(code)).collect()
            }
            Self::Own(colors) => colors.iter().map(|&color| Color::from_srgb8(color)).collect(),
        }
    }

    pub fn key(&self, styled: &StyledFrame) -> ColorKey {
        match self {
            Self::Scale(range) => ColorKey::Scale(styled.options.color_map, *range),
            Self::Labels { names, is_shown } => ColorKey::Labels(LabelColors::new(styled, names).entries(is_shown)),
            Self::Own(_) => ColorKey::Labels(Vec::new()),
        }
    }

    /// The labels that are shown. A type that has its element's colour comes with options that give it that colour.
    pub fn shown_labels(&self, styled: &StyledFrame) -> Vec<(String, Option<TypeOptions>)> {
        let Self::Labels { names, is_shown } = self else { return Vec::new() };
        let label_colors = LabelColors::new(styled, names);
        let pinned = |code: usize| {
            let color = Some(label_colors.color_of_code(code));
            let has_element = is_by_type(&styled.options) && styled.elements[code].is_some();
            has_element.then(|| TypeOptions { color, ..styled.type_options[code].clone() })
        };
        (0..names.len()).filter(|&code| is_shown[code]).map(|code| (names[code].clone(), pinned(code))).collect()
    }
}

fn occurring(codes: &[u32], count: usize) -> Vec<bool> {
    let mut occurs = vec![false; count];
    codes.iter().for_each(|&code| occurs[code as usize] = true);
    occurs
}
