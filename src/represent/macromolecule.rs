//! The automatic style of a protein, a nucleic acid, or a molecule in a box of solvent. It is a list of representations.

use indexmap::IndexMap;

use super::atoms::StyledFrame;
use super::{assembly, styles};
use crate::analysis::polymers::{CHAIN_NUMBER, CHAIN_POSITION, Monomer, Polymers, TraceKind};
use crate::analysis::{ResidueClass, ResidueColumns};
use crate::data::particles::SECONDARY_STRUCTURE;
use crate::error::Error;
use crate::scene::{ColorMap, ElementRadii, ParticleOptions, ParticleStyle, RepresentationOptions, Switch};

/// A cartoon needs so many residues in a row. Fewer are a small molecule.
const MIN_CHAIN: usize = 6;
/// Up to so many amino acids, a cartoon alone says too little, and side chains are shown too.
const MAX_WITH_SIDE_CHAINS: usize = 32;
/// From so many residues on, ribbons are too fine to be made out, and a surface shows more.
const MIN_FOR_SURFACE: usize = 10_000;
/// A molecule of which there are more copies is a part of the surroundings, unless it is bound.
const MAX_COPIES: usize = 24;
/// A small solute has at least so many molecules of water around it, and a lipid at least so many.
const MIN_WATERS: usize = 100;
const MIN_WATERS_PER_LIPID: usize = 2;
/// Past so many atoms, a solute fills space.
const MAX_FOR_STICKS: usize = 1000;
/// In ångström.
const BOUND: &str = "within 3.5 of";
const LIGAND_BOND_RADIUS: f64 = 0.26;
const ION_RADIUS: f64 = 1.1;
/// The ends of the rainbow are too dark for a ribbon, so the range is wider than a chain.
const RAINBOW_RANGE: [f64; 2] = [-0.12, 1.12];
/// A colouring by one of these is about single atoms.
const ATOM_COLUMNS: [&str; 5] = ["type", "element", "name", "coordination", "structure"];

const POLYMER: &str = "protein or nucleic";

/// What a model shows in place of its automatic style.
pub struct Plan {
    pub options: ParticleOptions,
    /// Says what is hidden.
    pub remark: Option<String>,
}

/// Whether the options leave the choice of representations open. Keys that speak of single atoms ask for atoms.
pub fn is_open(options: &ParticleOptions) -> bool {
    let is_sized = options.radius.is_some()
        || options.radius_by.is_some()
        || options.radius_scale != 1.0
        || options.element_radii != ElementRadii::Auto;
    let colors_atoms =
        options.color_by.as_ref().is_some_and(|name| ATOM_COLUMNS.iter().any(|it| name.eq_ignore_ascii_case(it)));
    options.style == ParticleStyle::Auto
        && options.show.is_empty()
        && options.filters.is_empty()
        && options.types.is_empty()
        && options.cutoffs.is_empty()
        && options.labels.is_none()
        && options.hydrogen_bonds == Switch::Off
        && !(is_sized || colors_atoms)
}

/// The residues of one class and name, among those that are selected.
#[derive(Default)]
struct Kind {
    residues: Vec<usize>,
    is_hidden: bool,
}

/// What the selection holds.
struct Contents<'a> {
    styled: &'a StyledFrame,
    /// Those whose trace is selected.
    monomers: Vec<Monomer>,
    has_cartoon: bool,
    kinds: IndexMap<(ResidueClass, &'a str), Kind>,
}

/// None where one representation of all the atoms serves.
pub fn plan(styled: &StyledFrame) -> Result<Option<Plan>, Error> {
    let particles = styled.particles();
    let has_molecules =
        particles.column("residue").is_some() || particles.column("mol").is_some() && styled.is_atomic();
    if !is_open(&styled.options) || !has_molecules {
        return Ok(None);
    }
    let mut contents = Contents::new(styled)?;
    if styled.options.select.is_none() {
        contents.hide_surroundings()?;
    }
    if !contents.has_cartoon && contents.kinds.values().all(|kind| !kind.is_hidden) {
        return Ok(None);
    }
    let options = ParticleOptions { select: None, show: contents.representations(), ..styled.options.clone() };
    Ok(Some(Plan { options, remark: contents.remark() }))
}

impl<'a> Contents<'a> {
    fn new(styled: &'a StyledFrame) -> Result<Self, Error> {
        let selected = styled.options.select.as_ref().map(|text| styled.select("select", text, &mut Vec::new()));
        let selected = selected.transpose()?;
        let is_selected = |atom: u32| selected.as_ref().is_none_or(|selected| selected[atom as usize]);
        let residues = styled.frame.residues();
        let names = ResidueColumns::new(&styled.frame).residue;
        let mut kinds = IndexMap::<_, Kind>::new();
        for (residue, (atoms, &class)) in residues.groups.iter().zip(&residues.classes).enumerate() {
            let name = names.filter(|_| !class.is_polymer()).map(|it| &*it.names[it.codes[atoms[0] as usize] as usize]);
            if atoms.iter().copied().any(is_selected) {
                kinds.entry((class, name.unwrap_or_default())).or_default().residues.push(residue);
            }
        }

        // A selection of scattered residues, or of Cα alone, is one of atoms.
        let Polymers { mut monomers, chains } = Polymers::new(&styled.frame);
        let has_backbone =
            |monomer: &Monomer| is_selected(monomer.trace) && monomer.peptide.is_none_or(|it| is_selected(it.carbon));
        let runs = chains.iter().flat_map(|chain| monomers[chain.clone()].split(|it| !has_backbone(it)));
        let in_long_runs: usize = runs.map(<[_]>::len).filter(|&length| length >= MIN_CHAIN).sum();
        monomers.retain(|monomer| is_selected(monomer.trace));
        Ok(Self { styled, has_cartoon: 2 * in_long_runs > monomers.len(), monomers, kinds })
    }

    fn of_class(&self, class: ResidueClass) -> impl Iterator<Item = (&'a str, &Kind)> {
        self.kinds.iter().filter(move |((own, _), _)| *own == class).map(|((_, name), kind)| (*name, kind))
    }

    fn count(&self, class: ResidueClass) -> usize {
        self.of_class(class).map(|(_, kind)| kind.residues.len()).sum()
    }

    fn has_polymer(&self) -> bool {
        self.kinds.keys().any(|(class, _)| class.is_polymer())
    }

    fn atoms_of<'k>(&self, kind: &'k Kind) -> impl Iterator<Item = usize> + use<'a, 'k> {
        let groups = &self.styled.frame.residues().groups;
        kind.residues.iter().flat_map(|&residue| groups.members(residue)).map(|&atom| atom as usize)
    }

    /// Hides water, a membrane around a protein, and the ions and small molecules that are not bound to the solute.
    fn hide_surroundings(&mut self) -> Result<(), Error> {
        use ResidueClass::{Ion, Lipid, Other, Water};
        let [waters, lipids, ions, others] = [Water, Lipid, Ion, Other].map(|class| self.count(class));
        let has_polymer = self.has_polymer();
        let is_carbon = |atom| self.styled.frame.element(atom).is_some_and(|element| element.symbol() == "C");
        let is_organic = self.of_class(Other).all(|(_, kind)| self.atoms_of(kind).any(is_carbon));
        let is_solvated = waters >= MIN_WATERS
            && match (has_polymer, lipids) {
                (true, _) => !self.styled.frame.residues().has_unsolvated_polymer(),
                (false, 0) => (1..=MAX_COPIES).contains(&others) && is_organic && 10 * ions < waters,
                (false, _) => waters >= MIN_WATERS_PER_LIPID * lipids,
            };
        if !is_solvated && !self.has_cartoon {
            return Ok(());
        }
        let is_in_doubt = |(class, name): (ResidueClass, &str), kind: &Kind| {
            let is_numerous = kind.residues.len() > MAX_COPIES;
            !name.contains('\'') && (class == Ion && is_solvated || matches!(class, Ion | Other) && is_numerous)
        };
        let needs_contacts = has_polymer && self.kinds.iter().any(|(&key, kind)| is_in_doubt(key, kind));
        let contacts = format!("{BOUND} ({POLYMER})");
        let is_bound = needs_contacts.then(|| self.styled.select("style", &contacts, &mut Vec::new())).transpose()?;
        let groups = &self.styled.frame.residues().groups;
        let touches = |residue: &&usize| {
            is_bound.as_ref().is_some_and(|is_bound| groups.members(**residue).iter().any(|&it| is_bound[it as usize]))
        };
        for (&key, kind) in &mut self.kinds {
            kind.is_hidden = match key.0 {
                Water => true,
                Lipid => has_polymer && lipids > MAX_COPIES,
                _ => is_in_doubt(key, kind) && 2 * kind.residues.iter().filter(touches).count() < kind.residues.len(),
            };
        }
        Ok(())
    }

    /// The selection of what is shown of a class, if anything is. `keyword` selects the whole class.
    fn shown(&self, class: ResidueClass, keyword: &str) -> Option<String> {
        self.of_class(class).find(|(_, kind)| !kind.is_hidden)?;
        let hidden = self.of_class(class).filter(|(_, kind)| kind.is_hidden);
        let hidden = String::from_iter(hidden.map(|(name, _)| format!(" '{name}'")));
        Some(if hidden.is_empty() { keyword.to_owned() } else { format!("{keyword} and not resname{hidden}") })
    }

    fn representations(&self) -> Vec<RepresentationOptions> {
        use ParticleStyle::{BallAndStick, Spheres, Sticks};
        let given = &self.styled.options;
        let within_selection = |part: &str| match &given.select {
            Some(select) => format!("({select}) and ({part})"),
            None => part.to_owned(),
        };
        let entry = |part: &str, style| RepresentationOptions::new(within_selection(part), style);
        let [ligands, ions, lipids, water] = [
            (ResidueClass::Other, "ligand"),
            (ResidueClass::Ion, "ion"),
            (ResidueClass::Lipid, "lipid"),
            (ResidueClass::Water, "water"),
        ]
        .map(|(class, keyword)| self.shown(class, keyword));
        if !self.has_cartoon {
            let parts = [self.has_polymer().then(|| POLYMER.to_owned()), ligands, ions, lipids];
            let atoms: usize = self.kinds.values().filter(|it| !it.is_hidden).map(|it| self.atoms_of(it).count()).sum();
            let style = if atoms <= MAX_FOR_STICKS { BallAndStick } else { Spheres };
            return vec![entry(&Vec::from_iter(parts.into_iter().flatten()).join(" or "), style)];
        }

        let mut chains = entry(POLYMER, self.style_of_chains());
        if let Some(colors) = ChainColors::new(self.styled) {
            chains.color_by = Some(colors.color_by.to_owned());
            chains.color_map = colors.color_map;
            chains.color_range = colors.color_range;
            chains.legend = given.legend.is_none().then_some(Switch::Off);
        }
        // The model's colouring and its legend are for the chains.
        let detail = |part: &str, style| RepresentationOptions {
            color_by: given.color_by.is_some().then(|| "element".to_owned()),
            legend: (given.color_by.is_some() || given.legend.is_some()).then_some(Switch::Off),
            ..entry(part, style)
        };
        let bond_radius = given.bond_radius.is_none().then_some(LIGAND_BOND_RADIUS);
        let mut all = Vec::new();
        all.extend(self.side_chains().map(|part| match self.monomers[0].kind {
            TraceKind::Bead => RepresentationOptions {
                select: Some(within_selection(part)),
                style: Some(BallAndStick),
                legend: Some(Switch::Off),
                ..chains.clone()
            },
            _ => detail(part, Sticks),
        }));
        all.extend(
            ligands
                .into_iter()
                .chain(lipids)
                .map(|part| RepresentationOptions { bond_radius, ..detail(&part, Sticks) }),
        );
        all.extend(ions.map(|part| RepresentationOptions { radius: Some(ION_RADIUS), ..detail(&part, Spheres) }));
        all.extend(water.map(|part| detail(&part, BallAndStick)));
        all.insert(0, chains);
        all
    }

    fn style_of_chains(&self) -> ParticleStyle {
        let groups = &self.styled.frame.residues().groups;
        let has_atoms =
            self.monomers.iter().any(|it| it.kind != TraceKind::Bead && groups.members(it.residue).len() > 3);
        let has_structure = self.styled.particles().column(SECONDARY_STRUCTURE).is_some();
        let copies = assembly::copies(self.styled)
            * self.styled.options.replicate.iter().map(|&it| it as usize).product::<usize>();
        match has_atoms {
            true if self.monomers.len().saturating_mul(copies) >= MIN_FOR_SURFACE => ParticleStyle::Surface,
            false if !has_structure => ParticleStyle::Trace,
            _ => ParticleStyle::Cartoon,
        }
    }

    /// The selection of a short peptide's side chains, with the atoms that they stand on.
    fn side_chains(&self) -> Option<&'static str> {
        let groups = &self.styled.frame.residues().groups;
        let has_side_chain = |monomer: &Monomer| match monomer.kind {
            TraceKind::AlphaCarbon => groups.members(monomer.residue).len() > 4,
            TraceKind::Bead => groups.members(monomer.residue).len() > 1,
            TraceKind::Nucleotide => false,
        };
        let is_peptide = self.monomers.len() <= MAX_WITH_SIDE_CHAINS && self.monomers.iter().any(has_side_chain);
        is_peptide.then(|| match self.monomers[0].kind {
            TraceKind::Bead => "protein",
            _ => "protein and not hydrogen and (sidechain or name CA or resname PRO and name N)",
        })
    }

    fn remark(&self) -> Option<String> {
        let nouns = [
            (ResidueClass::Water, "water"),
            (ResidueClass::Lipid, "lipid"),
            (ResidueClass::Ion, "ion"),
            (ResidueClass::Other, "other molecule"),
        ];
        let phrase = |(class, noun)| {
            let count: usize =
                self.of_class(class).filter(|(_, it)| it.is_hidden).map(|(_, it)| it.residues.len()).sum();
            (count > 0).then(|| format!("{count} {noun}{}", if count == 1 { "" } else { "s" }))
        };
        let hidden = Vec::from_iter(nouns.into_iter().filter_map(phrase)).join(", ");
        (!hidden.is_empty()).then(|| format!("hiding {hidden}; the selection \"all\" shows everything"))
    }
}

/// The warning for a model that is one cartoon or trace of all its atoms, some of which are in no chain.
pub fn left_out(styled: &StyledFrame) -> Option<String> {
    let ParticleOptions { style, select, show, .. } = &styled.options;
    if !styles::follows_chains(*style) || select.is_some() || !show.is_empty() {
        return None;
    }
    let residues = styled.frame.residues();
    let atoms = styled.particles().positions.len();
    let count = (0..atoms).filter(|&atom| !residues.class_of(atom).is_polymer()).count();
    let cure = "the style \"auto\" adds ligands and ions";
    (1..atoms)
        .contains(&count)
        .then(|| format!("a {} leaves out the {count} atoms that are in no chain; {cure}", style.name()))
}

/// The colours of chains that no key colours: one for each chain, or for a single chain, a rainbow along it.
pub struct ChainColors {
    color_by: &'static str,
    color_map: Option<ColorMap>,
    color_range: Option<[f64; 2]>,
}

impl ChainColors {
    pub fn new(styled: &StyledFrame) -> Option<Self> {
        let options = &styled.options;
        if options.color.is_some() || options.color_by.is_some() || options.types.values().any(|it| it.color.is_some())
        {
            return None;
        }
        let polymers = Polymers::new(&styled.frame);
        let selected = options.select.as_ref().and_then(|text| styled.select("select", text, &mut Vec::new()).ok());
        let is_selected = |monomer: &&Monomer| selected.as_ref().is_none_or(|it| it[monomer.trace as usize]);
        let firsts =
            polymers.chains.iter().filter_map(|chain| polymers.monomers[chain.clone()].iter().find(is_selected));
        let firsts = Vec::from_iter(firsts.map(|monomer| monomer.trace as usize));
        let names = styled.particles().column("chain").map(|column| &column.values);
        let is_named = names.is_some_and(|names| firsts.iter().any(|&it| names.number(it) != names.number(firsts[0])));
        let by_chain = |color_by| Self { color_by, color_map: None, color_range: None };
        Some(match firsts.len() {
            0 => return None,
            1 => Self {
                color_by: CHAIN_POSITION,
                color_map: (options.color_map == ParticleOptions::default().color_map).then_some(ColorMap::Turbo),
                color_range: options.color_range.is_none().then_some(RAINBOW_RANGE),
            },
            _ => by_chain(if is_named { "chain" } else { CHAIN_NUMBER }),
        })
    }

    pub fn apply_to(self, options: &mut ParticleOptions) {
        options.color_by = Some(self.color_by.to_owned());
        options.color_map = self.color_map.unwrap_or(options.color_map);
        options.color_range = self.color_range.or(options.color_range);
        options.legend.get_or_insert(Switch::Off);
    }
}
