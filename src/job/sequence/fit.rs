//! Fixes a scene's automatic choices so that they suit all the frames of a sequence.

use std::sync::Arc;

use glam::{DQuat, DVec3};
use indexmap::IndexMap;

use super::extremes::Extremes;
use super::{show_frame, turn};
use crate::assets::{Assets, LoadedModel, ParticleModel, StyledRepresentation};
use crate::error::Error;
use crate::pack::PackedScene;
use crate::represent::ColorKey;
use crate::scene::{Camera, Model, ParticleOptions, Scene, ShowEntry, TypeOptions};

/// A turntable is framed from this many directions. Whatever sticks out between two of them fits in the default margin.
const SIDES: u32 = 16;
/// The frustum's planes are tried at these shares of their slope. A legend narrows the frustum, but by how much is known
/// only after the survey.
const SLOPES: [f64; 4] = [1.0, 0.8, 0.5, 0.0];

/// A scene with its automatic choices fixed.
pub(super) struct Fit {
    pub scene: Scene,
    /// Whether they depend on all of a trajectory's frames.
    pub is_surveyed: bool,
}

/// `lengths` holds each model's number of frames; those with more than one are played. `assets` is left at any frame.
pub(super) fn fit(given: &Scene, assets: &mut Assets, lengths: &[u32], turns: bool) -> Result<Fit, Error> {
    let mut scene = given.clone();
    if scene.camera.from_model.is_some() {
        scene.camera = assets.camera(given)?;
    }
    let is_framed = scene.camera.position.is_some();
    assets.freeze(&mut scene);
    let playing = assets.models.iter().zip(lengths).filter(|(_, length)| **length > 1);
    let mut playing = playing.filter_map(|(loaded, _)| loaded.particles()).flat_map(|it| &it.representations);
    let needs_survey =
        playing.any(|it| !is_framed || given.floor || has_automatic_range(it) || has_automatic_legend(it));
    let sides = (0..if turns { SIDES } else { 1 }).map(|side| turn(given, f64::from(side) / f64::from(SIDES)));
    let sides: Vec<_> = sides.collect();
    let envelope = if needs_survey { survey(given, &mut scene, assets, lengths, &sides)? } else { assets.clone() };
    envelope.lay_floor(&mut scene);
    scene.floor = false;
    if !is_framed {
        scene.camera = framing_camera(&scene, &envelope, &sides)?;
    }
    Ok(Fit { scene, is_surveyed: needs_survey })
}

/// The ranges that a frame's colours and radii were mapped across.
fn ranges(representation: &StyledRepresentation) -> [Option<[f64; 2]>; 2] {
    let color = if let ColorKey::Scale(_, range) = representation.color_key() { Some(range) } else { None };
    [color, representation.built.radius_range]
}

fn has_automatic_range(representation: &StyledRepresentation) -> bool {
    let options = &representation.styled.options;
    ranges(representation) != [options.color_range, options.radius_range]
}

/// Whether a legend lists whichever labels a frame happens to show.
fn has_automatic_legend(representation: &StyledRepresentation) -> bool {
    let options = &representation.styled.options;
    options.color_labels.is_empty()
        && options.shown_legend().is_some()
        && matches!(representation.color_key(), ColorKey::Labels(_))
}

/// What is known of one model's frames so far.
struct ModelSurvey {
    extremes: Extremes,
    /// Whether any frame so far has had a particle to show.
    has_shown: bool,
    /// Each representation's options. A range that an automatic style chose holds for every frame, as the user's does.
    chosen: IndexMap<ShowEntry, ParticleOptions>,
    frames: u32,
    representations: IndexMap<ShowEntry, RepresentationSurvey>,
}

#[derive(Default)]
struct RepresentationSurvey {
    ranges: [Option<[f64; 2]>; 2],
    /// In the order in which they first showed.
    labels: IndexMap<String, SeenLabel>,
}

struct SeenLabel {
    frames: u32,
    /// The options that keep a type's colour.
    pinned: Option<TypeOptions>,
}

/// Reads every frame and writes the ranges and labels into `scene`. Returns assets whose shapes span all the frames.
fn survey(
    given: &Scene,
    scene: &mut Scene,
    assets: &mut Assets,
    lengths: &[u32],
    sides: &[DQuat],
) -> Result<Assets, Error> {
    let lengths = assets.models.iter().zip(lengths).map(|(model, &length)| match model.particles() {
        Some(particles) if length > 1 => particles.frame_count_up_to(u32::MAX),
        _ => Ok(1),
    });
    let lengths = lengths.collect::<Result<Vec<_>, _>>()?;
    let directions = directions(scene, sides)?;
    let mut surveys = Vec::new();
    for index in (0..lengths.len()).filter(|&index| lengths[index] > 1) {
        let file_from_scene = scene.models[index].scene_from_file().matrix3.transpose();
        let extremes = Extremes::new(directions.iter().map(|&direction| file_from_scene * direction));
        let has_shown = !assets.models[index].particles().is_none_or(ParticleModel::is_blank);
        let first = assets.models[index].particles().into_iter().flat_map(|it| &it.representations);
        let chosen = first.map(|it| (it.entry, it.styled.options.clone())).collect();
        surveys.push((index, ModelSurvey { extremes, has_shown, chosen, frames: 0, representations: IndexMap::new() }));
    }
    let mut shown = scene.clone();
    for number in 0..lengths.iter().copied().max().unwrap_or(0) {
        for (index, found) in &surveys {
            let own = &given.models[*index].particles;
            let options = &mut shown.models[*index].particles;
            options.clone_from(if found.has_shown { &scene.models[*index].particles } else { own });
            for entry in options.representations() {
                let chosen = found.chosen.get(&entry).cloned();
                let ParticleOptions { color_range, radius_range, .. } =
                    chosen.unwrap_or_else(|| own.of_representation(entry));
                options
                    .edit_representation(entry, |it| (it.color_range, it.radius_range) = (color_range, radius_range));
            }
        }
        show_frame(&mut shown, &lengths, number);
        assets.update(&shown)?;
        surveys.iter_mut().for_each(|(index, found)| found.include(&assets.models[*index], &mut scene.models[*index]));
    }
    for (index, found) in &surveys {
        let options = &mut scene.models[*index].particles;
        for entry in options.representations() {
            let unseen = RepresentationSurvey::default();
            let seen = found.representations.get(&entry).unwrap_or(&unseen);
            options.edit_representation(entry, |own| seen.write_into(own, found.frames));
        }
    }
    // Framing makes room for the legend, so the legend must show its final range by then.
    assets.update(scene)?;
    let mut envelope = assets.clone();
    for (index, found) in &surveys {
        envelope.models[*index].shapes = Arc::new(found.extremes.shapes());
        envelope.models[*index].swatched_meshes = None;
    }
    Ok(envelope)
}

impl ModelSurvey {
    fn include(&mut self, loaded: &LoadedModel, model: &mut Model) {
        self.extremes.include(&loaded.shapes);
        loaded.drawn_meshes().into_iter().for_each(|meshes| self.extremes.include_meshes(meshes));
        self.frames += 1;
        let Some(particles) = loaded.particles().filter(|it| !it.is_blank()) else { return };
        // A simulation may begin with an empty box, which tells nothing of sizes.
        if !std::mem::replace(&mut self.has_shown, true) {
            model.particles = ParticleOptions { frame: model.particles.frame, ..particles.frozen_options() };
        }
        for representation in particles.representations.iter().filter(|it| it.shown_count() > 0) {
            self.representations.entry(representation.entry).or_default().include(representation);
        }
    }
}

impl RepresentationSurvey {
    fn include(&mut self, representation: &StyledRepresentation) {
        // A range that the scene gives may run backwards, but then every frame has that same one.
        let join = |a: [f64; 2], b: [f64; 2]| [a[0].min(b[0]), a[1].max(b[1])];
        for (all, range) in self.ranges.iter_mut().zip(ranges(representation)) {
            *all = all.iter().copied().chain(range).reduce(join);
        }
        let options = &representation.styled.options;
        if options.color_range.is_none() {
            self.ranges[0] = self.ranges[0].map(|range| options.color_map.range_for(range));
        }
        for (label, pinned) in representation.shown_labels() {
            self.labels.entry(label).or_insert(SeenLabel { frames: 0, pinned }).frames += 1;
        }
    }

    /// Writes down the ranges, the legend's entries, and the colours of labels that only some of the `frames` have.
    fn write_into(&self, options: &mut ParticleOptions, frames: u32) {
        [options.color_range, options.radius_range] = self.ranges.map(|range| range.filter(|[from, to]| from != to));
        let has_legend = options.shown_legend().is_some();
        let transient = || self.labels.iter().filter(|(_, seen)| seen.frames < frames);
        if options.color_labels.is_empty() && (has_legend || transient().any(|(_, seen)| seen.pinned.is_none())) {
            options.color_labels = self.labels.keys().cloned().collect();
        }
        if has_legend {
            options.types.extend(transient().filter_map(|(label, seen)| Some((label.clone(), seen.pinned.clone()?))));
        }
    }
}

/// The outward normals of the view frustum's planes, from each side. Framing moves those planes until they touch the shapes.
fn directions(scene: &Scene, sides: &[DQuat]) -> Result<Vec<DVec3>, Error> {
    let empty = Scene { camera: scene.camera.clone(), render: scene.render.clone(), ..Scene::default() };
    let view = PackedScene::new(&empty, &Assets::default())?.view().clone();
    let half_pixel = if view.is_orthographic() { 0.0 } else { view.pixel_size() / 2.0 * (1.0 - scene.camera.margin) };
    let edges = [(view.right, scene.render.width), (view.up, scene.render.height)];
    let normals = edges.into_iter().flat_map(|(axis, pixels)| {
        let back = view.forward * half_pixel * f64::from(pixels);
        SLOPES.into_iter().flat_map(move |share| [axis - back * share, -axis - back * share])
    });
    let normals: Vec<_> = normals.chain([view.forward, -view.forward, -scene.camera.up]).collect();
    Ok(sides.iter().flat_map(|&side| normals.iter().map(move |&normal| side * normal)).collect())
}

/// A fixed camera that has all of `envelope` in view from each of the `sides`.
fn framing_camera(scene: &Scene, envelope: &Assets, sides: &[DQuat]) -> Result<Camera, Error> {
    let mut packed = PackedScene::new(scene, envelope)?;
    let first = packed.view().clone();
    if sides.len() == 1 {
        return Ok(first.to_camera());
    }
    let middle = packed.bounds().map(|bounds| bounds.center());
    let target = scene.camera.target.or(middle).unwrap_or(first.target);
    let mut turned = scene.clone();
    let mut distance = 0f64;
    let mut ortho_height = None;
    for &side in sides {
        turned.camera = Camera { target: Some(target), direction: Some(side * first.forward), ..scene.camera.clone() };
        packed.update(&turned, envelope)?;
        distance = distance.max(packed.view().eye.distance(target));
        ortho_height = packed.view().to_camera().ortho_height.into_iter().chain(ortho_height).reduce(f64::max);
    }
    Ok(Camera {
        position: Some(target - first.forward * distance),
        target: Some(target),
        ortho_height,
        ..first.to_camera()
    })
}
