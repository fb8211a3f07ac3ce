//! Finds what photons are aimed at, and which emitters send them.

use glam::{Vec3, Vec3A};

use super::emitters::Source;
use super::layout::Emitter;
use super::{cap_height, mean};
use crate::math::Aabb32;
use crate::pack::bvh::{self, BvhPrimitive};
use crate::pack::layout::{PackedMaterial, PrimitiveInfo, Sphere};
use crate::pack::{Geometry, MaterialTable};

/// More mirrors and glass than this are gathered into about as many clusters.
const CLUSTERS: usize = 16;
/// In steradians. Paths find a larger light by themselves often enough.
const SMALL_SOLID_ANGLE: f32 = 0.6;
/// More glowing pieces than this act together like a large light.
const MOST_GLOWING_SOURCES: usize = 64;
/// How many spheres there may be around the view, and how much wider each is than the last.
const VIEW_SPHERES: i32 = 9;
const VIEW_GROWTH: f32 = 2.0;
/// A clear coat reflects this much light or more.
const LEAST_SHARE: f32 = 0.05;

/// A sphere around surfaces that cast caustics.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub bounds: Sphere,
    /// About what share of the light that meets them goes on through a sharp lobe.
    pub share: f32,
    /// Whether it is a plane, which goes on beyond `bounds`.
    pub is_endless: bool,
}

pub fn is_small(solid_angle: f32) -> bool {
    solid_angle < SMALL_SOLID_ANGLE
}

pub fn find(geometry: &Geometry, table: &MaterialTable) -> Vec<Target> {
    if !table.has(PackedMaterial::CASTS_CAUSTICS) {
        return Vec::new();
    }
    let share_of = |info: &PrimitiveInfo| {
        let appearance = table.appearances[info.appearance as usize];
        let material = &table.materials[appearance.material as usize];
        let share = material.transparency + material.metallic * mean(appearance.color) + material.reflectivity;
        material.has(PackedMaterial::CASTS_CAUSTICS).then_some(share.clamp(LEAST_SHARE, 1.0))
    };

    let mut casters = Vec::new();
    for group in geometry.groups() {
        let primitives = group.balls[..group.len()].iter().zip(&group.infos);
        casters.extend(
            primitives.filter_map(|(&ball, info)| {
                Some(BvhPrimitive { sphere: bytemuck::cast(ball), payload: share_of(info)? })
            }),
        );
    }
    let leaf_size = casters.len().div_ceil(CLUSTERS);
    let nodes = bvh::build(&mut casters, leaf_size, |caster| {
        Aabb32::around(Vec3A::from_slice(&caster.sphere), Vec3A::splat(caster.sphere[3]))
    });
    let leaves = nodes.iter().filter(|node| node.is_leaf());
    let mut targets: Vec<_> =
        leaves.map(|leaf| cluster(&casters[leaf.first as usize..][..leaf.count as usize], leaf.bounds)).collect();

    // The light that a plane sends to the finite shapes passes their mirror image or themselves.
    let finite = geometry.bounds();
    let center = finite.map_or(Vec3::ZERO, |bounds| bounds.center().into());
    let reach = finite.map_or(0.0, |bounds| bounds.size().length() / 2.0);
    for (plane, info) in geometry.shapes.iter().zip(&geometry.others.infos).skip(geometry.others.len()) {
        let height = center.dot(plane.b) - plane.size_x;
        let bounds = Sphere { center: center - plane.b * height, radius: reach + height.abs() };
        targets.extend(share_of(info).map(|share| Target { bounds, share, is_endless: true }));
    }
    targets
}

fn cluster(casters: &[BvhPrimitive<f32>], bounds: Aabb32) -> Target {
    let center = Vec3::from(bounds.center());
    let reach = |caster: &BvhPrimitive<f32>| Vec3::from_slice(&caster.sphere).distance(center) + caster.sphere[3];
    Target {
        bounds: Sphere { center, radius: casters.iter().map(reach).fold(0.0, f32::max) },
        share: casters.iter().map(|caster| caster.payload).fold(0.0, f32::max),
        is_endless: false,
    }
}

/// Spheres around what the camera looks at, each wider than the last, up to the size of the largest target. Without
/// them the photons of a sea or a wide pane would be spread too thin to show a shadow.
pub fn around_view(view: Sphere, targets: &[Target]) -> impl Iterator<Item = Target> {
    (0..VIEW_SPHERES).map_while(move |step| {
        let radius = view.radius * VIEW_GROWTH.powi(step);
        let larger = targets.iter().filter(|target| target.is_endless || target.bounds.radius > 1.5 * radius);
        let share = larger.map(|target| target.share).reduce(f32::max)?;
        Some(Target { bounds: Sphere { radius, ..view }, share, is_endless: false })
    })
}

/// Flags the emitters that look small from some target, or whose bulb or reflector a target is.
pub fn mark_photon_sources(sources: &mut [Source], targets: &[Target]) {
    let glowing = sources.iter().filter(|source| !source.emitter.has(Emitter::OF_LIGHT)).count();
    for Source { emitter, .. } in sources {
        let is_plain = emitter.shape() != Emitter::TUBE && !emitter.has(Emitter::VARIES);
        let may_send = emitter.has(Emitter::OF_LIGHT) || is_plain && glowing <= MOST_GLOWING_SOURCES;
        let looks_small = |target: &Target| {
            // From within a target, its surfaces are about half its radius away.
            let distance = target.bounds.center.distance(emitter.origin).max(target.bounds.radius / 2.0);
            let ball = Sphere { center: Vec3::X * distance, radius: emitter.radius };
            let of_ball = std::f32::consts::TAU * cap_height(ball, Vec3::ZERO);
            is_small(if emitter.shape() == Emitter::SPHERE { of_ball } else { emitter.area / (distance * distance) })
        };
        // Paths would have to find the target by chance, and it is as small as its lamp.
        let holds_it = |target: &Target| {
            let Sphere { center, radius } = target.bounds;
            let own = emitter.bounding_sphere();
            !target.is_endless
                && target.share > 0.5
                && own.radius < radius
                && own.center.distance(center) < 2.0 * radius
        };
        if may_send && targets.iter().any(|target| looks_small(target) || holds_it(target)) {
            emitter.kind |= Emitter::SENDS_PHOTONS;
        }
    }
}
