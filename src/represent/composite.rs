//! Joins the shapes of all of a model's representations into one list of spheres, one of rods and one of meshes.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};
use rayon::prelude::*;

use super::{DrawnMesh, ModelShapes, Rod, Swatch};
use crate::data::mesh::{BATCH, limits};
use crate::data::{Mesh, MeshMaterial, MeshModel, MeshModelBuilder};
use crate::error::{Error, check};
use crate::io::memory;
use crate::math::Color;

/// The shapes of one representation. Clones share them, and are equal.
#[derive(Clone, Debug)]
pub(crate) struct SharedShapes {
    pub shapes: Arc<ModelShapes>,
    pub meshes: Arc<[DrawnMesh]>,
}

impl PartialEq for SharedShapes {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shapes, &other.shapes)
    }
}

impl SharedShapes {
    pub fn new(shapes: ModelShapes, mut meshes: Vec<DrawnMesh>) -> Self {
        for mesh in &mut meshes {
            mesh.placements.retain(|placement| placement.transform.inverse().is_finite());
        }
        meshes.retain(|mesh| !mesh.triangles.is_empty() && !mesh.placements.is_empty());
        Self { shapes: Arc::new(shapes), meshes: meshes.into() }
    }

    pub fn instance_count(&self) -> usize {
        self.meshes.iter().map(|mesh| mesh.placements.len()).sum()
    }

    pub fn has_vertex_swatches(&self) -> bool {
        self.meshes.iter().any(|mesh| !mesh.swatches.is_empty())
    }
}

/// Shapes, and the swatches that they refer to. If vertices have swatches, the last swatch is for their meshes.
#[derive(Debug)]
pub(crate) struct Component {
    pub geometry: SharedShapes,
    pub swatches: Vec<Swatch>,
}

/// The meshes of a model's representations. Their instances take swatches, and not the meshes' own materials.
#[derive(Debug)]
pub(crate) struct SwatchedMeshes {
    pub model: Arc<MeshModel>,
    pub instance_swatches: Vec<u32>,
}

/// All that a model shows. Shapes and swatches are in the order of the components.
#[derive(Debug)]
pub(crate) struct Composite {
    pub components: Vec<Component>,
    pub shapes: Arc<ModelShapes>,
    pub meshes: Option<Arc<SwatchedMeshes>>,
}

impl Composite {
    /// Shares with `old` whatever is the same. There must be a component.
    pub fn new(components: Vec<Component>, old: Option<&Self>) -> Result<Self, Error> {
        let is_same = |old: &&Self, is_alike: fn(&Component, &Component) -> bool| {
            old.components.len() == components.len()
                && old.components.iter().zip(&components).all(|(old, new)| is_alike(old, new))
        };
        let old =
            old.filter(|old| is_same(old, |a, b| a.geometry == b.geometry && a.swatches.len() == b.swatches.len()));
        let shapes = match old {
            Some(old) => Arc::clone(&old.shapes),
            None => joined_shapes(&components)?,
        };
        let meshes = match old.filter(|old| is_same(old, have_same_vertex_colors)) {
            Some(old) => old.meshes.clone(),
            None => joined_meshes(&components)?.map(Arc::new),
        };
        Ok(Self { components, shapes, meshes })
    }

    pub fn swatches(&self) -> Vec<Swatch> {
        let components = self.components.iter().enumerate();
        let swatches =
            components.flat_map(|(index, component)| component.swatches.iter().map(move |swatch| (index, swatch)));
        swatches.map(|(representation, swatch)| Swatch { representation, ..swatch.clone() }).collect()
    }

    /// The component that has the shape with this `index`, and the shape's index there. `count` says what kind it is.
    pub fn locate(&self, mut index: usize, count: impl Fn(&SharedShapes) -> usize) -> Option<(usize, usize)> {
        for (place, component) in self.components.iter().enumerate() {
            let Some(beyond) = index.checked_sub(count(&component.geometry)) else { return Some((place, index)) };
            index = beyond;
        }
        None
    }
}

fn have_same_vertex_colors(a: &Component, b: &Component) -> bool {
    !a.geometry.has_vertex_swatches() || a.swatches.iter().zip(&b.swatches).all(|(a, b)| a.color == b.color)
}

/// Each component, with the index of its first swatch among all.
fn with_first_swatch(components: &[Component]) -> impl Iterator<Item = (&Component, u32)> {
    components.iter().scan(0, |next, component| {
        let first = *next;
        *next += component.swatches.len() as u32;
        Some((component, first))
    })
}

fn joined_shapes(components: &[Component]) -> Result<Arc<ModelShapes>, Error> {
    let all = || components.iter().map(|component| &component.geometry.shapes);
    let is_filled = |shapes: &&Arc<ModelShapes>| !shapes.spheres.is_empty() || !shapes.rods.is_empty();
    if !all().skip(1).any(|shapes| is_filled(&shapes)) {
        return Ok(all().next().cloned().unwrap_or_default());
    }
    let bytes = |shapes: &Arc<ModelShapes>| {
        size_of_val(&shapes.spheres[..]) + size_of_val(&shapes.sphere_swatches[..]) + size_of_val(&shapes.rods[..])
    };
    memory::claim(all().map(bytes).sum(), "the representations")?;
    let origin = all().find(is_filled).map_or(DVec3::ZERO, |shapes| shapes.origin);
    let mut joined = ModelShapes { origin, ..ModelShapes::default() };
    for (component, first_swatch) in with_first_swatch(components) {
        let own = &component.geometry.shapes;
        let shift = (own.origin - origin).as_vec3();
        joined.strays.spheres.extend(own.strays.spheres.iter().map(|sphere| sphere + joined.spheres.len() as u32));
        joined.strays.rods.extend(own.strays.rods.iter().map(|rod| rod + joined.rods.len() as u32));
        joined.spheres.extend(own.spheres.iter().map(|sphere| sphere + shift.extend(0.0)));
        joined.sphere_swatches.extend(own.sphere_swatches.iter().map(|swatch| swatch + first_swatch));
        joined.rods.extend(own.rods.iter().map(|rod| Rod {
            from: rod.from + shift,
            to: rod.to + shift,
            radius: rod.radius,
            swatch: rod.swatch + first_swatch,
        }));
    }
    Ok(Arc::new(joined))
}

fn joined_meshes(components: &[Component]) -> Result<Option<SwatchedMeshes>, Error> {
    let all = || components.iter().flat_map(|component| component.geometry.meshes.iter());
    if all().next().is_none() {
        return Ok(None);
    }
    let triangles: usize = all().map(|mesh| mesh.triangles.len()).sum();
    let instances: usize = all().map(|mesh| mesh.placements.len()).sum();
    for (count, limit, what) in [(triangles, limits::TRIANGLES, "triangles"), (instances, limits::INSTANCES, "meshes")]
    {
        let reason = format!("makes {count} {what}, and the limit is {limit}; select fewer particles");
        check::require(count <= limit, "style", &reason)?;
    }
    let vertices: usize = all().map(|mesh| mesh.positions.len()).sum();
    memory::claim(triangles * 12 + vertices * 40 + instances * 108, format_args!("{triangles} triangles"))?;

    let mut builder = MeshModelBuilder::new(DVec3::Z);
    builder.model.materials.push(MeshMaterial::default());
    let mut instance_swatches = Vec::with_capacity(instances);
    for (Component { geometry, swatches }, first_swatch) in with_first_swatch(components) {
        let file_from_origin = DAffine3::from_translation(geometry.shapes.origin);
        for drawn in geometry.meshes.iter() {
            let transforms =
                drawn.placements.iter().map(|placement| file_from_origin * placement.transform.as_daffine3());
            builder.push_mesh(colored(drawn, swatches), transforms);
            let shared = (!drawn.swatches.is_empty()).then(|| swatches.len() as u32 - 1);
            instance_swatches.extend(drawn.placements.iter().map(|it| first_swatch + shared.unwrap_or(it.swatch)));
        }
    }
    Ok(Some(SwatchedMeshes { model: Arc::new(builder.build_as_it_is()), instance_swatches }))
}

fn colored(drawn: &DrawnMesh, swatches: &[Swatch]) -> Mesh {
    let color =
        |&swatch: &u32| Vec3::from(swatches.get(swatch as usize).map_or(Color::WHITE, |it| it.color)).extend(1.0);
    Mesh {
        positions: drawn.positions.clone(),
        triangles: drawn.triangles.clone(),
        normals: drawn.normals.clone(),
        colors: drawn.swatches.par_iter().with_min_len(BATCH).map(color).collect(),
        ..Mesh::EMPTY
    }
}
