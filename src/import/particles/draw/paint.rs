//! Which swatch each particle takes, what colour each swatch has, and the key that explains them.

use indexmap::IndexSet;
use rayon::prelude::*;

use super::palette;
use super::selection::Selection;
use crate::import::Swatch;
use crate::import::particles::column::{View, share_of};
use crate::import::particles::limits::TYPES;
use crate::import::particles::subject::Subject;
use crate::scene::{Color, ColorMap, Invalid, Material, ParticleOptions};

/// Steps along a colour map. One more is for missing values.
const LEVELS: usize = 256;

/// What a model's colours mean.
#[derive(Clone, Debug, PartialEq)]
pub enum ColorKey {
    /// A colour map, and the values at its two ends.
    Scale(ColorMap, [f64; 2]),
    /// Each label that is shown, with its colour.
    Labels(Vec<(String, Color)>),
}

/// How particles share swatches. It holds no colours, so that those can change while the shapes stay.
#[derive(Debug)]
pub enum Paint {
    Scale([f64; 2]),
    Labels { names: Vec<String>, is_shown: Vec<bool> },
}

/// Whether each type has one swatch.
pub fn is_by_type(options: &ParticleOptions) -> bool {
    options.color_by.as_ref().is_none_or(|name| ["type", "element"].iter().any(|it| name.eq_ignore_ascii_case(it)))
}

/// The file's column that colours, or none for the types, if any of its labels takes the next colour in order.
pub fn colored_in_order(subject: &Subject) -> Option<Option<&str>> {
    let (frame, name) = (subject.frame(), subject.options.color_by.as_deref().unwrap_or_default());
    let is_text = |label: &String| label.parse::<u32>().is_err();
    if is_by_type(&subject.options) {
        let is_plain = |(label, element): (_, &Option<_>)| {
            is_text(label) && (element.is_none() || name.eq_ignore_ascii_case("type"))
        };
        return frame.types.names.iter().zip(&subject.elements).any(is_plain).then_some(None);
    }
    let column = frame.columns.iter().find(|column| column.name.eq_ignore_ascii_case(name))?;
    matches!(column.values.view(), View::Labels { names, .. } if names.iter().any(is_text))
        .then_some(Some(&column.name))
}

/// Types with a material of their own each need a further set of swatches.
fn with_material(subject: &Subject) -> Vec<usize> {
    let needs_a_set = |code: &usize| subject.type_options[*code].material.is_some() && !is_by_type(&subject.options);
    (0..subject.type_options.len()).filter(needs_a_set).collect()
}

impl Paint {
    /// Returns each sphere's swatch too.
    pub fn new(subject: &Subject, selection: &Selection) -> Result<(Self, Vec<u32>), Invalid> {
        let name = subject.options.color_by.as_deref().unwrap_or("type");
        let types = &subject.frame().types;
        let column = match subject.column("color_by", name)? {
            View::Labels { names, .. } if names.len() > TYPES => {
                return Err(Invalid::new("color_by", format!("names a column of more than {TYPES} different labels")));
            }
            View::Labels { names, codes } if std::ptr::eq(codes, &types.codes[..]) => View::Labels { names, codes },
            _ if is_by_type(&subject.options) => View::Labels { names: &types.names, codes: &types.codes },
            column => column,
        };
        let instances = selection.instances(subject);
        let (paint, mut swatches): (_, Vec<u32>) = if let View::Labels { names, codes } = column {
            let swatches: Vec<u32> = instances.map(|instance| codes[instance.particle]).collect();
            (Self::Labels { names: names.to_vec(), is_shown: occurring(&swatches, names.len()) }, swatches)
        } else {
            let range = subject.options.color_range.unwrap_or_else(|| selection.range(subject, column));
            let level = |share: f64| if share.is_nan() { LEVELS } else { (share * (LEVELS - 1) as f64 + 0.5) as usize };
            (Self::Scale(range), instances.map(|it| level(share_of(it.value(column), range)) as u32).collect())
        };
        let with_material = with_material(subject);
        if !with_material.is_empty() {
            swatches.par_iter_mut().zip(selection.instances(subject)).for_each(|(swatch, instance)| {
                let set = with_material.binary_search(&(types.codes[instance.particle] as usize));
                *swatch += set.map_or(0, |set| (set + 1) * paint.colors_in_a_set()) as u32;
            });
        }
        Ok((paint, swatches))
    }

    fn colors_in_a_set(&self) -> usize {
        if let Self::Labels { names, .. } = self { names.len() } else { LEVELS + 1 }
    }

    /// The cell's edges take the last one.
    pub fn cell_swatch(&self, subject: &Subject) -> u32 {
        ((with_material(subject).len() + 1) * self.colors_in_a_set()) as u32
    }

    pub fn swatches(&self, subject: &Subject) -> Vec<Swatch> {
        let (colors, by_type) = (self.colors(subject), is_by_type(&subject.options));
        let material = |code: usize| subject.type_options[code].material.clone();
        let mut swatches: Vec<_> = (colors.iter().enumerate())
            .map(|(code, &color)| Swatch { color, material: by_type.then(|| material(code)).flatten() })
            .collect();
        for code in with_material(subject) {
            swatches.extend(colors.iter().map(|&color| Swatch { color, material: material(code) }));
        }
        if subject.options.cell {
            // Lines read best flat, whatever the particles are made of.
            let color = Color::new(0.06, 0.06, 0.07);
            let ink = Material { color, ambient: 0.8, diffuse: 0.3, specular: 0.0, ..Material::default() };
            swatches.push(Swatch { color, material: Some(ink.into()) });
        }
        swatches
    }

    fn colors(&self, subject: &Subject) -> Vec<Color> {
        let Self::Labels { names, .. } = self else {
            let level = |level: usize| subject.options.color_map.color(level as f64 / (LEVELS - 1) as f64);
            return (0..LEVELS).map(level).chain([palette::MISSING]).collect();
        };
        let column = subject.options.color_by.as_deref().unwrap_or_default();
        let by_type = is_by_type(&subject.options);
        // Asking for types is asking to tell them apart, where several are one element.
        let tells_apart = column.eq_ignore_ascii_case("type");
        let order: IndexSet<&String> = subject.first_labels.iter().chain(names).collect();
        let color = |(code, name): (usize, &String)| {
            let customary = if by_type {
                let is_repeat = |element| tells_apart && subject.elements[..code].contains(&Some(element));
                let element = subject.elements[code].filter(|&element| !is_repeat(element));
                subject.type_options[code].color.or(element.map(|element| element.color()))
            } else {
                palette::of_structure(name)
            };
            customary.unwrap_or_else(|| palette::of_label(name, order.get_index_of(name).unwrap_or(code)))
        };
        names.iter().enumerate().map(color).collect()
    }

    pub fn key(&self, subject: &Subject) -> ColorKey {
        let (names, is_shown) = match self {
            Self::Scale(range) => return ColorKey::Scale(subject.options.color_map, *range),
            Self::Labels { names, is_shown } => (names, is_shown),
        };
        let own_name =
            |code: usize| subject.type_options.get(code)?.name.as_ref().filter(|_| is_by_type(&subject.options));
        let mut entries = indexmap::IndexMap::new();
        for (code, color) in self.colors(subject).into_iter().enumerate().filter(|(code, _)| is_shown[*code]) {
            entries.entry(own_name(code).unwrap_or(&names[code]).clone()).or_insert(color);
        }
        ColorKey::Labels(entries.into_iter().collect())
    }
}

fn occurring(codes: &[u32], count: usize) -> Vec<bool> {
    let mut occurs = vec![false; count];
    codes.iter().for_each(|&code| occurs[code as usize] = true);
    occurs
}
