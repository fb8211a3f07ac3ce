//! Which particles are shown, and where: wrapping, copies, hidden types, filters and slices.

use glam::{DMat3, DVec3, UVec3};
use rayon::prelude::*;

use super::styled::StyledFrame;
use crate::data::particles::limits::PARTICLES;
use crate::data::particles::{ColumnView, finite_range};
use crate::error::{Error, Invalid, check};
use crate::io::memory;
use crate::scene::Filter;

/// One particle in one copy of the cell.
#[derive(Clone, Copy, Debug)]
pub struct ParticleInstance {
    pub particle: usize,
    pub position: DVec3,
}

impl ParticleInstance {
    /// Its value in a column. A label counts as its place among the column's labels.
    #[inline]
    pub fn value(self, column: ColumnView<'_>) -> f64 {
        match column {
            ColumnView::Axis(axis) => self.position[axis],
            ColumnView::Numbers(numbers) => numbers[self.particle],
            ColumnView::Labels { codes, .. } => codes[self.particle].into(),
        }
    }
}

/// The instances that are shown. They are numbered copy after copy, and within a copy in the file's order.
#[derive(Debug)]
pub struct ParticleSelection {
    particles: usize,
    pub copies: UVec3,
    edges: DMat3,
    wrapped: Option<Vec<DVec3>>,
    /// The numbers of those shown, unless all are.
    shown: Option<Vec<u32>>,
    /// The spheres, in order, that are outside the automatic view.
    pub strays: Vec<u32>,
}

type Predicate<'a> = Box<dyn Fn(ParticleInstance) -> bool + Sync + 'a>;

impl ParticleSelection {
    pub fn new(styled: &StyledFrame, warnings: &mut Vec<String>) -> Result<Self, Error> {
        let options = &styled.options;
        let positions = &styled.particles().positions;
        let copies = UVec3::from(options.replicate);
        for (key, is_used) in [("cell", options.cell), ("wrap", options.wrap), ("replicate", copies != UVec3::ONE)] {
            check::require(!is_used || styled.cell.is_some(), key, "needs a cell, and the file gives none")?;
        }
        let total = copies.as_dvec3().element_product() * positions.len().max(1) as f64;
        let too_many = format!("makes {total} particles, and the limit is {PARTICLES}");
        check::require(total <= PARTICLES as f64, "replicate", &too_many)?;

        let wrap = styled.cell.filter(|_| options.wrap).map(|cell| cell.wrapper());
        memory::claim(wrap.map_or(0, |_| size_of_val(&positions[..])), "the wrapped particles")?;
        let mut selection = Self {
            particles: positions.len(),
            copies,
            edges: styled.cell.map_or(DMat3::ZERO, |cell| cell.edges),
            wrapped: wrap.map(|wrap| positions.par_iter().map(|&position| wrap(position)).collect()),
            shown: None,
            strays: Vec::new(),
        };
        let predicates = predicates(styled, warnings)?;
        if !predicates.is_empty() {
            // The threads' lists are copied into one.
            memory::claim(2 * selection.len() * size_of::<u32>(), format_args!("{total} particles"))?;
            let passes = |&number: &u32| {
                let instance = selection.numbered(styled, number as usize);
                predicates.iter().all(|predicate| predicate(instance))
            };
            selection.shown = Some((0..selection.len() as u32).into_par_iter().filter(passes).collect());
        }
        Ok(selection)
    }

    pub fn len(&self) -> usize {
        self.shown.as_ref().map_or(self.particles * self.copies.element_product() as usize, Vec::len)
    }

    /// The number of the instance that a sphere stands for.
    #[inline]
    pub fn number(&self, sphere: usize) -> usize {
        self.shown.as_ref().map_or(sphere, |shown| shown[sphere] as usize)
    }

    /// The sphere that stands for a particle in one copy, if it is shown.
    pub fn sphere(&self, particle: u32, copy: UVec3) -> Option<u32> {
        let number = (copy.x + self.copies.x * (copy.y + self.copies.y * copy.z)) * self.particles as u32 + particle;
        self.shown.as_ref().map_or(Some(number), |shown| shown.binary_search(&number).ok().map(|place| place as u32))
    }

    /// The steps along the cell's edges to the copy with this index.
    pub fn copy(&self, index: usize) -> UVec3 {
        let index = index as u32;
        let copies = self.copies;
        UVec3::new(index % copies.x, index / copies.x % copies.y, index / copies.x / copies.y)
    }

    /// The instance with this number, whether or not it is shown.
    #[inline]
    pub fn numbered(&self, styled: &StyledFrame, number: usize) -> ParticleInstance {
        let positions = self.wrapped.as_ref().unwrap_or(&styled.particles().positions);
        if number < self.particles {
            return ParticleInstance { particle: number, position: positions[number] };
        }
        let copy = self.copy(number / self.particles);
        let particle = number % self.particles;
        ParticleInstance { particle, position: positions[particle] + self.edges * copy.as_dvec3() }
    }

    /// One for each sphere.
    pub fn instances<'a>(
        &'a self,
        styled: &'a StyledFrame,
    ) -> impl IndexedParallelIterator<Item = ParticleInstance> + 'a {
        (0..self.len()).into_par_iter().with_min_len(4096).map(|sphere| self.numbered(styled, self.number(sphere)))
    }

    /// The least and greatest value that is shown of a column, the strays' apart.
    pub fn range(&self, styled: &StyledFrame, column: ColumnView<'_>) -> [f64; 2] {
        let value = |(sphere, instance): (usize, ParticleInstance)| {
            if self.strays.binary_search(&(sphere as u32)).is_ok() { f64::NAN } else { instance.value(column) }
        };
        finite_range(self.instances(styled).enumerate().map(value)).unwrap_or([0.0, 1.0])
    }
}

fn predicates<'a>(styled: &'a StyledFrame, warnings: &mut Vec<String>) -> Result<Vec<Predicate<'a>>, Error> {
    let mut predicates: Vec<Predicate<'a>> = Vec::new();
    let types = &styled.frame.types;
    let mut is_hidden = Vec::from_iter(styled.type_options.iter().map(|own| own.hide));
    let mut sites = Vec::from_iter(styled.frame.virtual_types.iter().map(|&code| code as usize));
    sites.retain(|&code| !is_hidden[code] && styled.type_options[code].radius.is_none());
    sites.iter().for_each(|&code| is_hidden[code] = true);
    let names = Vec::from_iter(sites.iter().map(|&code| types.names[code].escape_debug().to_string()));
    if !names.is_empty() {
        let key = if let [name] = &names[..] { name } else { "NAME" };
        warnings.push(format!("the virtual sites {} are not drawn; `types.{key}.radius` shows them", names.join(", ")));
    }
    if is_hidden.contains(&true) {
        predicates.push(Box::new(move |instance| !is_hidden[types.codes[instance.particle] as usize]));
    }
    if let Some(text) = &styled.options.select {
        let is_selected = styled.select("select", text, warnings)?;
        predicates.push(Box::new(move |instance| is_selected[instance.particle]));
    }
    for slice in &styled.options.slices {
        predicates.push(Box::new(|instance| (instance.position - slice.point).dot(slice.normal) <= 0.0));
    }
    for (index, filter) in styled.options.filters.iter().enumerate() {
        let locate = |error: Invalid| Error::from(error.under(index).under("filters"));
        let column = styled.column("column", &filter.column).map_err(|error| match error {
            Error::Invalid(error) => locate(error),
            other => other,
        })?;
        predicates.push(filter_predicate(column, filter, warnings).map_err(locate)?);
    }
    Ok(predicates)
}

fn filter_predicate<'a>(
    column: ColumnView<'a>,
    filter: &'a Filter,
    warnings: &mut Vec<String>,
) -> Result<Predicate<'a>, Invalid> {
    let is_within = |value: f64| filter.min.is_none_or(|min| value >= min) && filter.max.is_none_or(|max| value <= max);
    let ColumnView::Labels { names, codes } = column else {
        let numbers = |key: &str, words: &[String]| -> Result<Vec<f64>, Invalid> {
            let refuse = |word| Invalid::new(key, format!("must list numbers for this column, not {word:?}"));
            words.iter().map(|word| word.parse().map_err(|_| refuse(word))).collect()
        };
        let only = numbers("only", &filter.only)?;
        let not = numbers("not", &filter.not)?;
        return Ok(Box::new(move |instance| {
            let value = instance.value(column);
            is_within(value) && (only.is_empty() || only.contains(&value)) && !not.contains(&value)
        }));
    };

    let numbers: Vec<f64> = names.iter().map(|name| name.parse().unwrap_or(f64::NAN)).collect();
    if (filter.min.is_some() || filter.max.is_some()) && numbers.iter().any(|number| number.is_nan()) {
        return Err(Invalid::new(
            "column",
            "holds names and not numbers, so use `only` or `not` and no `min` or `max`",
        ));
    }
    let mut passes: Vec<bool> = numbers.into_iter().map(is_within).collect();
    for (words, keeps) in [(&filter.only, true), (&filter.not, false)] {
        let mut is_listed = vec![false; names.len()];
        for word in words {
            // Chains a and A differ, so letter case is passed over only where nothing matches exactly.
            let is_exact = names.contains(word);
            let matches = |name: &String| if is_exact { name == word } else { name.eq_ignore_ascii_case(word) };
            is_listed.iter_mut().zip(names).for_each(|(is_listed, name)| *is_listed |= matches(name));
            if !names.iter().any(matches) {
                warnings.push(absent(&filter.column, word, names));
            }
        }
        passes
            .iter_mut()
            .zip(is_listed)
            .for_each(|(passes, is_listed)| *passes &= words.is_empty() || is_listed == keeps);
    }
    Ok(Box::new(move |instance| passes[codes[instance.particle] as usize]))
}

/// The warning for a label that no particle has. It is no error, since a scene may serve many frames and files.
pub fn absent(column: &str, word: &str, names: &[String]) -> String {
    let more = if names.len() > 12 { ", ..." } else { "" };
    let listed = names[..names.len().min(12)].join(", ");
    format!("no particle has the {column} {word:?}; there are {}{more}", listed.escape_debug())
}
