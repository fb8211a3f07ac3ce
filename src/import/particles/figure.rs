//! The choices that make a figure of a bare particle file.

use glam::{DMat3, DVec3};

use super::Particles;
use super::analysis::Species;
use super::draw::{Paint, sizes};
use super::subject::rounded;
use crate::math::Color;
use crate::scene::{ParticleOptions, ParticleStyle, Scene, TypeOptions};

/// Three-quarter views, as degrees to the right of the front and above it, the usual one first. No row of a cubic
/// lattice runs along any of them.
const VIEWS: [(f64, f64); 5] = [(35.0, 23.0), (58.0, 23.0), (-35.0, 23.0), (-58.0, 23.0), (28.0, 42.0)];
/// How much more of the data another view must show to be preferred.
const WORTHWHILE_GAIN: f64 = 1.12;

impl Particles {
    pub(crate) fn dress(&self, scene: &mut Scene) {
        let scale = scene.models.first().map_or(1.0, |model| model.scale);
        let turn = scene.models.first().map_or(DMat3::IDENTITY, |model| model.scene_from_file().matrix3);
        scene.camera.up = DVec3::Z;
        let cut = self.subject.options.slices.first().map(|slice| (turn * slice.normal).normalize());
        scene.camera.direction = Some(direction(turn * self.spread() * turn.transpose(), cut));
        // A long lens keeps a cell's edges near parallel, and still gives depth.
        scene.camera.fov = 20.0;
        scene.sky.background = Some(Color::WHITE);
        (scene.sky.top, scene.sky.bottom) = (Color::new(0.9, 0.92, 0.95), Color::new(0.35, 0.35, 0.37));
        // Noise shows on large, smooth spheres; where there are such, there are few, and rays are cheap.
        (scene.render.shadow_samples, scene.render.ao_samples) = match self.drawing.shapes.spheres.len() {
            0..2_000 => (6, 8),
            2_000..30_000 => (2, 4),
            _ => (1, 2),
        };
        let reach = if self.drawing.style == ParticleStyle::Spheres { 6.0 } else { 8.0 };
        scene.render.ao_distance = Some(rounded(reach * self.typical_radius() * scale));
    }

    /// The model's options with every choice that was fitted to this frame written out, so that it holds for others.
    pub fn settled_options(&self) -> ParticleOptions {
        let (subject, drawing) = (&self.subject, &self.drawing);
        let mut options = ParticleOptions { style: drawing.style, ..subject.options.clone() };
        let is_a_range = |[from, to]: &[f64; 2]| from != to;
        options.radius_range = drawing.radius_range.filter(is_a_range);
        if let Paint::Scale(range) = drawing.paint {
            options.color_range = Some(range).filter(is_a_range);
        }
        let has_bonds = drawing.style != ParticleStyle::Spheres;
        if has_bonds {
            options.bond_radius = Some(sizes::bond_radius(subject, drawing.style));
        }
        if subject.is_atomic() {
            if drawing.style == ParticleStyle::Spheres {
                options.element_radii = drawing.element_radii;
            }
        } else {
            // A cutoff would replace the bonds that follow chains.
            let uses_cutoff = has_bonds || subject.computed().any(|(name, _)| name == "coordination");
            if uses_cutoff && !drawing.follows_molecules {
                options.cutoff.get_or_insert_with(|| subject.cutoff_by_spacing());
            }
            if drawing.style != ParticleStyle::Sticks {
                options.radius_by = sizes::radius_column(subject, drawing.style).map(String::from);
                options.radius.get_or_insert_with(|| sizes::radius_by_spacing(subject, drawing.style));
            }
        }
        options
    }

    /// The one distance within which particles are bonded, unless that depends on their elements.
    pub fn cutoff(&self) -> Option<f64> {
        let mut real = self.subject.species().into_iter().filter(|&species| species != Species::Virtual);
        let first = real.next()?;
        real.all(|species| species == first).then(|| first.cutoff())
    }

    /// A cutoff that takes in the nearest neighbours of most particles.
    #[cfg(feature = "viewer")]
    pub(crate) fn cutoff_by_spacing(&self) -> f64 {
        self.subject.cutoff_by_spacing()
    }

    /// The labels that colour the particles shown. A type that has its element's colour comes with the options that
    /// keep that colour in a frame that lacks the type.
    pub(crate) fn shown_labels(&self) -> Vec<(String, Option<TypeOptions>)> {
        self.drawing.paint.shown_labels(&self.subject)
    }

    /// The covariance of the spheres' centres, up to a factor.
    fn spread(&self) -> DMat3 {
        let shapes = &self.drawing.shapes;
        let sample = (0..shapes.spheres.len()).step_by((shapes.spheres.len() / 20_000) | 1);
        let sample = sample.filter(|&sphere| !shapes.strays.has_sphere(sphere));
        let sample = sample.map(|sphere| shapes.spheres[sphere].truncate().as_dvec3());
        let mean = sample.clone().sum::<DVec3>() / sample.clone().count() as f64;
        let outer = |offset: DVec3| DMat3::from_cols(offset * offset.x, offset * offset.y, offset * offset.z);
        sample.map(|center| outer(center - mean)).sum()
    }
}

/// The view that shows a long sample across the picture, and a flat one from nearer its face. It looks into a `cut`.
fn direction(spread: DMat3, cut: Option<DVec3>) -> DVec3 {
    let look = |(turn, rise): (f64, f64)| {
        let (turn, rise) = (turn.to_radians(), rise.to_radians());
        DVec3::new(-turn.sin() * rise.cos(), turn.cos() * rise.cos(), -rise.sin())
    };
    // A line has no area from anywhere, so everything is made a little thick.
    let spread = spread + DMat3::IDENTITY * 0.01 * spread.diagonal().element_sum();
    let area = |forward: DVec3| {
        let (right, up) = forward.any_orthonormal_pair();
        (right.dot(spread * right) * up.dot(spread * up) - right.dot(spread * up).powi(2)).sqrt()
    };
    let better = |best: DVec3, other: DVec3| if area(other) > area(best) * WORTHWHILE_GAIN { other } else { best };
    let usual = VIEWS.map(look);
    let others = [DVec3::new(-1.0, -1.0, 1.0), DVec3::new(1.0, 1.0, -1.0)].map(|flip| usual.map(|view| view * flip));
    let faces_cut = |view: &DVec3| cut.is_none_or(|normal| view.dot(normal) < -0.5);
    let best = usual.into_iter().filter(faces_cut).reduce(better);
    let best = best.or_else(|| others.into_iter().flatten().find(faces_cut)).unwrap_or(usual[0]);
    (best * 100.0).round() / 100.0
}
