//! The choices that make a figure of a bare model of particles.

use glam::{DMat3, DVec3};

use super::materials;
use crate::assets::{ParticleModel, StyledRepresentation};
use crate::math::{Bearing, Color};
use crate::represent::atoms::{ParticleColoring, radii, rounded};
use crate::represent::{SharedShapes, styles};
use crate::scene::{ParticleOptions, ParticleStyle, Scene};

/// The three-quarter view, then others to try. Each is turned so that no row of a cubic lattice runs along it.
const VIEWS: [Bearing; 5] = [
    Bearing::THREE_QUARTER.turned(3.0, 1.0),
    Bearing::new(58.0, 23.0),
    Bearing::new(-35.0, 23.0),
    Bearing::new(-58.0, 23.0),
    Bearing::new(28.0, 42.0),
];
/// How much more of the data another view must show to be preferred.
const WORTHWHILE_GAIN: f64 = 1.12;
/// A volume with no atoms is occluded over this share of its surface's diagonal.
const MAP_AO_SHARE: f64 = 0.15;
/// So many triangles of an isosurface cost about as much as one atom.
const TRIANGLES_PER_ATOM: usize = 20;
/// In atoms.
const SMALL_PROTEIN: usize = 2_000;

impl ParticleModel {
    /// Gives `scene` the camera, sky and sampling that suit these particles, which are its first model.
    pub(super) fn set_up(&self, scene: &mut Scene) {
        let scale = scene.models.first().map_or(1.0, |model| model.scale);
        let rotation = scene.models.first().map_or(DMat3::IDENTITY, |model| model.scene_from_file().matrix3);
        scene.camera.up = DVec3::Z;
        let cut = self.styled.options.slices.first().map(|slice| (rotation * slice.normal).normalize());
        scene.camera.direction = Some(direction(rotation * self.covariance() * rotation.transpose(), cut));
        // A long lens keeps a cell's edges near parallel, and still gives depth.
        scene.camera.fov = 20.0;
        scene.sky.background = Some(Color::WHITE);
        scene.sky.top = Color::new(0.9, 0.92, 0.95);
        scene.sky.bottom = Color::new(0.35, 0.35, 0.37);
        // Noise shows most on large spheres. Those are few, so that more rays cost little.
        let (shadow_samples, ao_samples) = match self.shown_count() {
            0..2_000 => (6, 8),
            2_000..30_000 => (2, 4),
            _ => (1, 2),
        };
        scene.render.shadow_samples = shadow_samples;
        scene.render.ao_samples = ao_samples;
        // A ray costs more among triangles. A small protein casts few shadows, which is where noise shows.
        if styles::follows_chains(self.representations[0].built.style) {
            if self.shown_count() < SMALL_PROTEIN {
                scene.render.samples = 8;
            }
            scene.render.shadow_samples = 1;
            scene.render.ao_samples = 2;
        }
        let ao_radii = if self.representations[0].built.style == ParticleStyle::Spheres { 6.0 } else { 8.0 };
        scene.render.ao_distance = Some(rounded(ao_radii * self.typical_radius() * scale));
        if let Some(meshes) = self.composite.meshes.as_ref().filter(|_| self.atoms() == 0) {
            scene.render.ao_distance = Some(rounded(MAP_AO_SHARE * meshes.model.bounds.diagonal() * scale));
        }
        let usual = scene.camera.clone();
        // A solute that is shown without its solvent would be a speck in its cell.
        let is_solute = scene.models.first().is_some_and(|it| it.particles.show.len() < self.styled.options.show.len());
        if !is_solute {
            materials::set_up(&self.styled, self.representations[0].built.style, rotation, scene);
        }
        let model = scene.models.first().filter(|_| scene.camera == usual);
        if let Some(view) =
            model.and_then(|model| self.molecule_view(&model.particles).or_else(|| self.macromolecule_view()))
        {
            view.aim(&mut scene.camera, rotation);
        }
    }

    /// The model's options with every choice that was fitted to this frame written out, so that it holds for others.
    pub fn frozen_options(&self) -> ParticleOptions {
        let mut options = self.styled.options.clone();
        for representation in self.representations.iter().filter(|_| self.atoms() > 0 || self.isosurfaces.is_empty()) {
            options.edit_representation(representation.entry, |own| representation.freeze(own));
        }
        if !self.isosurfaces.is_empty() {
            options.isosurfaces = Some(self.isosurfaces.iter().map(|surface| surface.options.clone()).collect());
        }
        options
    }

    /// The atoms that are shown, with isosurfaces counted as the atoms that would cost as much.
    fn shown_count(&self) -> usize {
        let meshes = self.isosurfaces.iter().flat_map(|surface| surface.geometry.meshes.iter());
        let triangles: usize = meshes.map(|mesh| mesh.triangles.len()).sum();
        self.representations.iter().map(|it| it.placed_count()).sum::<usize>() + triangles / TRIANGLES_PER_ATOM
    }

    /// The covariance of the shown atoms' centres, up to a factor.
    fn covariance(&self) -> DMat3 {
        let shown: usize = self.representations.iter().map(|it| it.placed_count()).sum();
        let sample = self.representations.iter().flat_map(|representation| {
            let atoms = (0..representation.placed_count()).step_by((shown / 20_000) | 1);
            let strays = &representation.built.selection.strays;
            atoms
                .filter(|&atom| strays.binary_search(&(atom as u32)).is_err())
                .map(|atom| representation.placed(atom).position)
        });
        let mut sample = Vec::from_iter(sample);
        if sample.is_empty() {
            for SharedShapes { shapes, meshes } in self.isosurfaces.iter().map(|surface| &surface.geometry) {
                let vertices =
                    meshes.iter().flat_map(|it| it.positions.iter().step_by(it.positions.len() / 20_000 + 1));
                sample.extend(vertices.map(|vertex| shapes.origin + vertex.as_dvec3()));
            }
        }
        let mean = sample.iter().sum::<DVec3>() / sample.len() as f64;
        let outer = |offset: DVec3| DMat3::from_cols(offset * offset.x, offset * offset.y, offset * offset.z);
        sample.iter().map(|center| outer(center - mean)).sum()
    }
}

impl StyledRepresentation {
    /// Writes the choices that were fitted to this frame into the representation's `options`.
    pub fn freeze(&self, options: &mut ParticleOptions) {
        let Self { styled, built: representation, .. } = self;
        options.style = representation.style;
        if styles::follows_chains(representation.style) {
            options.color_by.clone_from(&styled.options.color_by);
            options.color_map = styled.options.color_map;
            options.legend.clone_from(&styled.options.legend);
        }
        let is_a_range = |[from, to]: &[f64; 2]| from != to;
        options.radius_range = representation.radius_range.filter(is_a_range);
        if let ParticleColoring::Scale(range) = representation.coloring {
            options.color_range = Some(range).filter(is_a_range);
        }
        if representation.style == ParticleStyle::Arrows {
            options.vector_scale = styles::arrows::scale(styled);
            options.radius = Some(styles::arrows::radius(styled));
            return;
        }
        let has_bonds = styles::has_bonds(representation.style);
        if has_bonds {
            options.bond_radius = Some(radii::bond_radius(styled, representation.style));
        }
        if styled.is_atomic() {
            if radii::fills_space(representation.style) {
                options.element_radii = representation.element_radii;
            }
        } else {
            // A cutoff would replace the bonds that follow chains.
            let uses_cutoff = has_bonds || styled.computed().any(|(name, _)| name == "coordination");
            if uses_cutoff && !representation.follows_molecules {
                options.cutoff.get_or_insert_with(|| styled.cutoff_by_spacing());
            }
            if representation.style != ParticleStyle::Sticks {
                options.radius_by = radii::radius_column(styled, representation.style).map(String::from);
                options.radius.get_or_insert_with(|| radii::radius_by_spacing(styled, representation.style));
            }
        }
    }
}

/// The view that shows a long sample across the picture, and a flat one from nearer its face. It looks into a `cut`.
fn direction(covariance: DMat3, cut: Option<DVec3>) -> DVec3 {
    let look = |bearing: Bearing| -bearing.direction([DVec3::X, DVec3::Z, DVec3::NEG_Y]);
    // A line has no area from anywhere, so everything is made a little thick.
    let covariance = covariance + DMat3::IDENTITY * 0.01 * covariance.diagonal().element_sum();
    let area = |forward: DVec3| {
        let (right, up) = forward.any_orthonormal_pair();
        (right.dot(covariance * right) * up.dot(covariance * up) - right.dot(covariance * up).powi(2)).sqrt()
    };
    let better = |best: DVec3, other: DVec3| if area(other) > area(best) * WORTHWHILE_GAIN { other } else { best };
    let usual = VIEWS.map(look);
    let others = [DVec3::new(-1.0, -1.0, 1.0), DVec3::new(1.0, 1.0, -1.0)].map(|flip| usual.map(|view| view * flip));
    let faces_cut = |view: &DVec3| cut.is_none_or(|normal| view.dot(normal) < -0.5);
    let best = usual.into_iter().filter(faces_cut).reduce(better);
    let best = best.or_else(|| others.into_iter().flatten().find(faces_cut)).unwrap_or(usual[0]);
    (best * 100.0).round() / 100.0
}
