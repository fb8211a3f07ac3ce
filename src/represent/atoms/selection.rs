//! Which particles are shown, and where: wrapping, copies, images, hidden types, filters and slices.

use std::sync::Arc;

use glam::{DMat3, DVec3, IVec3, UVec3};
use rayon::prelude::*;

use super::styled::StyledFrame;
use crate::data::particles::limits::PARTICLES;
use crate::data::particles::{ColumnView, finite_range};
use crate::error::{Error, Invalid, check};
use crate::io::memory;
use crate::represent::assembly;
use crate::represent::crystal::boundary;
use crate::scene::{Filter, ParticleStyle};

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

/// A particle that is shown outside the block of copies, so many cells away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PeriodicImage {
    pub particle: u32,
    pub shift: [i32; 3],
}

/// The instances that are shown. They are numbered copy after copy, and within a copy in the file's order. The images
/// come last.
#[derive(Debug)]
pub struct ParticleSelection {
    particles: usize,
    pub copies: UVec3,
    edges: DMat3,
    wrapped: Option<Arc<Vec<DVec3>>>,
    /// In order.
    images: Vec<PeriodicImage>,
    /// The numbers of those shown, unless all are.
    shown: Option<Vec<u32>>,
    /// The spheres, in order, that are outside the automatic view.
    pub strays: Vec<u32>,
}

type Predicate<'a> = Box<dyn Fn(ParticleInstance) -> bool + Sync + 'a>;

impl ParticleSelection {
    pub fn new(styled: &StyledFrame, style: ParticleStyle, warnings: &mut Vec<String>) -> Result<Self, Error> {
        let options = &styled.options;
        let positions = &styled.particles().positions;
        let copies = UVec3::from(options.replicate);
        let periodic_keys =
            [("wrap", options.wrap), ("replicate", copies != UVec3::ONE), ("boundary", options.boundary)];
        for (key, is_used) in [("cell", options.cell)].into_iter().chain(periodic_keys) {
            check::require(!is_used || styled.cell.is_some(), key, "needs a cell, and the file gives none")?;
        }
        for (key, is_used) in periodic_keys {
            check::require(!is_used || options.assembly.is_none(), key, "cannot be used with `assembly`")?;
        }
        let total = copies.as_dvec3().element_product() * positions.len().max(1) as f64;
        let too_many = format!("makes {total} particles, and the limit is {PARTICLES}");
        check::require(total <= PARTICLES as f64, "replicate", &too_many)?;

        let mut selection = Self {
            particles: positions.len(),
            copies,
            edges: styled.cell.map_or(DMat3::ZERO, |cell| cell.edges),
            wrapped: None,
            images: Vec::new(),
            shown: None,
            strays: Vec::new(),
        };
        if let Some(cell) = styled.cell.filter(|_| options.boundary) {
            let filled = boundary::fill(styled, cell, copies)?;
            selection.wrapped = Some(Arc::new(filled.positions));
            selection.images = filled.images;
        } else if let Some(wrap) = styled.cell.filter(|_| options.wrap).map(|cell| cell.wrapper()) {
            memory::claim(size_of_val(&positions[..]), "the wrapped particles")?;
            selection.wrapped = Some(Arc::new(positions.par_iter().map(|&position| wrap(position)).collect()));
        }
        let predicates = predicates(styled, warnings)?;
        selection.keep(styled, &predicates)?;
        if style == ParticleStyle::Polyhedra && styled.cell.is_some() && options.assembly.is_none() {
            selection.add_corners(styled)?;
            selection.keep(styled, &predicates)?;
        }
        Ok(selection)
    }

    /// Shows the instances that pass every predicate.
    fn keep(&mut self, styled: &StyledFrame, predicates: &[Predicate<'_>]) -> Result<(), Error> {
        let total = self.in_copies() + self.images.len();
        if !predicates.is_empty() {
            // The threads' lists are copied into one.
            memory::claim(2 * total * size_of::<u32>(), format_args!("{total} particles"))?;
            let passes = |&number: &u32| {
                let instance = self.numbered(styled, number as usize);
                predicates.iter().all(|predicate| predicate(instance))
            };
            self.shown = Some((0..total as u32).into_par_iter().filter(passes).collect());
        }
        Ok(())
    }

    /// Adds images for the corners of polyhedra that reach through a periodic face.
    fn add_corners(&mut self, styled: &StyledFrame) -> Result<(), Error> {
        let shown = || (0..self.len()).map(|atom| self.numbered(styled, self.number(atom)));
        let polyhedra = styled.polyhedra(shown().map(|instance| instance.particle))?;
        let fractional_from_cartesian = self.edges.inverse();
        let mut images = self.images.clone();
        for center in shown() {
            for bond in polyhedra.corners(center.particle).into_iter().flatten() {
                let away = center.position + bond.offset - self.numbered(styled, bond.to as usize).position;
                let shift = (fractional_from_cartesian * away).round().as_ivec3();
                memory::reserve(&mut images, 1, "the polyhedra")?;
                images
                    .extend((!self.is_copy(shift)).then_some(PeriodicImage { particle: bond.to, shift: shift.into() }));
            }
        }
        images.sort_unstable();
        images.dedup();
        self.images = images;
        Ok(())
    }

    /// The selection of only these of its `atoms`, which are in order.
    pub fn subset(&self, atoms: &[u32]) -> Self {
        let shown = Some(atoms.iter().map(|&atom| self.number(atom as usize) as u32).collect());
        Self { wrapped: self.wrapped.clone(), images: self.images.clone(), shown, strays: Vec::new(), ..*self }
    }

    pub fn len(&self) -> usize {
        self.shown.as_ref().map_or(self.in_copies() + self.images.len(), Vec::len)
    }

    /// The number of instances before the images.
    fn in_copies(&self) -> usize {
        self.particles * self.copies.element_product() as usize
    }

    fn is_copy(&self, shift: IVec3) -> bool {
        shift.cmpge(IVec3::ZERO).all() && shift.cmplt(self.copies.as_ivec3()).all()
    }

    /// The number of the instance that a sphere stands for.
    #[inline]
    pub fn number(&self, sphere: usize) -> usize {
        self.shown.as_ref().map_or(sphere, |shown| shown[sphere] as usize)
    }

    /// The sphere that stands for a particle so many cells away, if it is shown.
    pub fn sphere(&self, particle: u32, shift: IVec3) -> Option<u32> {
        let number = if self.is_copy(shift) {
            let copy = shift.as_uvec3();
            (copy.x + self.copies.x * (copy.y + self.copies.y * copy.z)) * self.particles as u32 + particle
        } else {
            (self.in_copies() + self.images.binary_search(&PeriodicImage { particle, shift: shift.into() }).ok()?)
                as u32
        };
        self.shown.as_ref().map_or(Some(number), |shown| shown.binary_search(&number).ok().map(|place| place as u32))
    }

    /// The steps along the cell's edges to each of a particle's instances, whether or not it is shown.
    pub fn shifts(&self, particle: u32) -> impl Iterator<Item = IVec3> {
        let images = &self.images[self.images.partition_point(|image| image.particle < particle)..];
        let images = images.iter().take_while(move |image| image.particle == particle).map(|image| image.shift.into());
        (0..self.copies.element_product() as usize).map(|index| self.copy(index)).chain(images)
    }

    /// The steps along the cell's edges to the copy with this index.
    pub fn copy(&self, index: usize) -> IVec3 {
        let index = index as u32;
        let copies = self.copies;
        UVec3::new(index % copies.x, index / copies.x % copies.y, index / copies.x / copies.y).as_ivec3()
    }

    /// The instance with this number, whether or not it is shown.
    #[inline]
    pub fn numbered(&self, styled: &StyledFrame, number: usize) -> ParticleInstance {
        let positions = self.wrapped.as_deref().unwrap_or(&styled.particles().positions);
        if number < self.particles {
            return ParticleInstance { particle: number, position: positions[number] };
        }
        let (particle, shift) = match number.checked_sub(self.in_copies()).map(|index| self.images[index]) {
            Some(image) => (image.particle as usize, image.shift.into()),
            None => (number % self.particles, self.copy(number / self.particles)),
        };
        ParticleInstance { particle, position: positions[particle] + self.edges * shift.as_dvec3() }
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
    if let Some(chosen) = assembly::chosen(styled)? {
        let is_member = assembly::members(styled, chosen);
        predicates.push(Box::new(move |instance| is_member(instance.particle)));
    }
    // An assembly is sliced copy by copy.
    for slice in styled.options.slices.iter().filter(|_| styled.options.assembly.is_none()) {
        predicates.push(Box::new(|instance| slice.keeps(instance.position)));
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
