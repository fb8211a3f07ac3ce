//! The choices that make a figure of a bare particle file.

use glam::{DMat3, DVec3};

use super::Particles;
use super::draw::{Paint, sizes};
use super::subject::rounded;
use crate::scene::{Color, ParticleOptions, ParticleStyle, Scene};

/// The way a three-quarter view from above looks, with Z up. No row of a cubic lattice runs along it.
const VIEW: DVec3 = DVec3::new(-0.53, 0.75, -0.4);

impl Particles {
    pub(in crate::import) fn dress(&self, scene: &mut Scene) {
        let scale = scene.models.first().map_or(1.0, |model| model.scale);
        let turn = scene.models.first().map_or(DMat3::IDENTITY, |model| model.scene_from_file().matrix3);
        scene.camera.up = DVec3::Z;
        scene.camera.direction = Some(direction(self.flat_side().map(|normal| (turn * normal).normalize())));
        // A long lens keeps a cell's edges near parallel, and still gives depth.
        scene.camera.fov = 20.0;
        scene.sky.background = Some(Color::WHITE);
        (scene.sky.top, scene.sky.bottom) = (Color::new(0.9, 0.92, 0.95), Color::new(0.35, 0.35, 0.37));
        scene.render.shadow_samples = 1;
        scene.render.ao_samples = 2;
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
        if !subject.is_atomic() {
            if has_bonds || subject.computed().any(|(name, _)| name == "coordination") {
                options.cutoff.get_or_insert_with(|| subject.cutoff_by_spacing());
            }
            if drawing.style != ParticleStyle::Sticks {
                options.radius_by = sizes::radius_column(subject, drawing.style).map(String::from);
                options.radius.get_or_insert_with(|| sizes::radius_by_spacing(subject, drawing.style));
            }
        }
        options
    }

    /// The normal of the plane that the spheres lie near, if they do.
    fn flat_side(&self) -> Option<DVec3> {
        let spheres = &self.drawing.shapes.spheres;
        let sample = spheres.iter().step_by((spheres.len() / 20_000) | 1).map(|sphere| sphere.truncate().as_dvec3());
        let mean = sample.clone().sum::<DVec3>() / sample.len() as f64;
        let outer = |offset: DVec3| DMat3::from_cols(offset * offset.x, offset * offset.y, offset * offset.z);
        let spread: DMat3 = sample.map(|center| outer(center - mean)).sum();
        let total = spread.x_axis.x + spread.y_axis.y + spread.z_axis.z;
        let spread = spread / total + DMat3::IDENTITY * 1e-6;
        // Inverse iteration ends at the direction of least spread.
        let inverse = spread.inverse();
        let normal = (0..32).try_fold(VIEW, |normal, _| (inverse * normal).try_normalize())?;
        let least = normal.dot(spread * normal);
        // The product of the other two spreads is about the lesser of them, as all three add up to 1.
        (least < 0.2 * spread.determinant() / least).then_some(normal)
    }
}

/// A sheet, or a flat molecule, is seen from nearer its normal.
fn direction(flat_side: Option<DVec3>) -> DVec3 {
    let lean = flat_side.map_or(DVec3::ZERO, |normal| normal * normal.dot(VIEW).signum() * 0.7);
    ((VIEW + lean).normalize() * 100.0).round() / 100.0
}
