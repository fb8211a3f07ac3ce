//! Meshes, textures, PBR materials and sky maps, made in code.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use raylume::assets::{LoadedModel, ModelData};
use raylume::glam::{Affine2, DAffine3, DQuat, Vec2};
use raylume::import::mesh::{
    AlphaMode, Filter, Image, Mesh, MeshInstance, MeshMaterial, MeshModel, Texture, Textures, Volume, Wrap,
};

use super::*;

/// A unit ball with every attribute.
fn ball(rings: u32, material: u32) -> Mesh {
    let mut mesh = Mesh { material, ..Mesh::default() };
    for (x, y) in (0..=rings).flat_map(|y| (0..=rings).map(move |x| (x, y))) {
        let uv = Vec2::new(x as f32, y as f32) / rings as f32;
        let ((sin, cos), (level, up)) = ((uv.x * TAU).sin_cos(), (uv.y * PI).sin_cos());
        mesh.positions.push(Vec3::new(sin * level, up, cos * level));
        mesh.tangents.push(Vec4::new(cos, 0.0, -sin, 1.0));
        mesh.colors.push(Vec4::new(1.0, 1.0 - uv.y / 2.0, 0.9, 1.0));
        mesh.uvs[0].push(uv);
        mesh.uvs[1].push(uv * 3.0 - 1.0);
        if x < rings && y < rings {
            let (above, below) = (y * (rings + 1) + x, (y + 1) * (rings + 1) + x);
            mesh.triangles.extend([[above, below, below + 1], [above, below + 1, above + 1]]);
        }
    }
    Mesh { normals: mesh.positions.clone(), ..mesh }
}

fn noise(seed: u64, width: u32, height: u32, least: [u8; 4], most: [u8; 4]) -> Image {
    let mut random = fastrand::Rng::with_seed(seed);
    let texels = (0..width * height).map(|_| std::array::from_fn(|channel| random.u8(least[channel]..=most[channel])));
    Image { width, height, texels: texels.collect() }
}

fn texture(image: u32, uv_set: u32, wrap: [Wrap; 2], filter: Filter) -> Option<Texture> {
    let image_from_uv = Affine2::from_scale_angle_translation(Vec2::new(1.5, 1.1), 0.3, Vec2::new(0.1, -0.2));
    Some(Texture { image, uv_set, image_from_uv, wrap, filter })
}

/// One of each kind.
fn materials() -> Vec<MeshMaterial> {
    let plain = MeshMaterial { base_color: Vec4::new(0.9, 0.8, 0.7, 1.0), ..MeshMaterial::default() };
    let base_color = texture(0, 0, [Wrap::Repeat, Wrap::Mirror], Filter::Linear);
    let painted = MeshMaterial { textures: Textures { base_color, ..Textures::default() }, ..plain.clone() };
    let textures = Textures {
        base_color: texture(1, 1, [Wrap::Clamp, Wrap::Repeat], Filter::Nearest),
        metallic_roughness: texture(1, 0, [Wrap::Mirror, Wrap::Clamp], Filter::Linear),
        normal: texture(2, 1, [Wrap::Repeat; 2], Filter::Linear),
        occlusion: base_color,
        emissive: base_color,
        transmission: base_color,
    };
    let volume = Some(Volume { attenuation_color: Vec3::new(0.9, 0.5, 0.2).into(), attenuation_distance: Some(1.0) });
    vec![
        MeshMaterial { textures, metallic: 1.0, transmission: 0.3, emission: Vec3::splat(0.1).into(), ..plain.clone() },
        MeshMaterial { alpha_mode: AlphaMode::Mask { cutoff: 0.5 }, ..painted.clone() },
        MeshMaterial { alpha_mode: AlphaMode::Blend, double_sided: false, ..painted.clone() },
        MeshMaterial { unlit: true, ..painted },
        MeshMaterial { transmission: 1.0, roughness: 0.1, volume, ..plain.clone() },
        MeshMaterial { transmission: 0.9, roughness: 0.4, ..plain.clone() },
        MeshMaterial { metallic: 1.0, roughness: 0.0, ..plain.clone() },
        plain,
    ]
}

/// A ball of each material, in two rows, and as many again behind them, mirrored and squashed.
fn gallery() -> MeshModel {
    let materials = materials();
    let mesh = |(material, index): (&MeshMaterial, u32)| {
        let mesh = ball(8 + index, index);
        if material.textures.normal.is_some() { mesh } else { Mesh { tangents: Vec::new(), ..mesh } }
    };
    let mut meshes: Vec<_> = materials.iter().zip(0..).map(mesh).collect();
    (meshes[7].normals, meshes[7].colors) = (Vec::new(), Vec::new());
    let instance = |index: u32| {
        let place = DVec3::new(f64::from(index % 4) * 2.3 - 3.45, 1.1, 3.0 - f64::from(index / 4) * 2.5);
        let scale = if index < 8 { DVec3::ONE } else { DVec3::new(-1.0, 0.7, 0.9) };
        let turn = DQuat::from_rotation_x(f64::from(index) * 0.4);
        MeshInstance { mesh: index % 8, file_from_mesh: DAffine3::from_scale_rotation_translation(scale, turn, place) }
    };
    MeshModel {
        meshes,
        instances: (0..16).map(instance).collect(),
        materials,
        images: vec![
            noise(1, 7, 5, [0; 4], [255; 4]),
            noise(2, 3, 9, [60; 4], [255; 4]),
            noise(3, 6, 6, [100, 100, 240, 255], [156, 156, 255, 255]),
        ],
        up: DVec3::Y,
        bounds: [DVec3::new(-5.0, 0.0, -6.0), DVec3::new(5.0, 3.0, 4.0)],
        ..MeshModel::default()
    }
}

/// A scene of `model` with the rest in `text`.
pub fn staged(model: MeshModel, text: &str) -> (Scene, Assets) {
    let mut scene = stage([96, 64], [2.0, 8.0, 10.0], DVec3::ZERO, text);
    let mut assets = Assets::load(&scene).unwrap();
    scene.models = Scene::from_toml("models = [{ file = 'made.glb' }]").unwrap().models;
    assets.models = vec![LoadedModel { source: ModelData::Meshes(Arc::new(model)), ..LoadedModel::default() }];
    (scene, assets)
}

pub fn staged_gallery(text: &str) -> (Scene, Assets) {
    staged(gallery(), text)
}

#[track_caller]
fn film(backend: Backend, packed: &PackedScene) -> Film {
    with_renderer(backend, |renderer| renderer.film(packed)).unwrap()
}

#[track_caller]
fn assert_twins(name: &str, scene: &Scene, packed: &PackedScene) {
    let [cpu, gpu] = BACKENDS.map(|backend| film(backend, packed));
    assert!(colors(&cpu).any(|(_, _, color)| color.max_element() > 0.2), "{name} is dark");
    assert_agree(name, scene, &cpu, &gpu);
}

const LIGHTS: &str = "lights = [{ position = [5, 9, 4], radius = 1 }, { position = [-3, 3, -9], radius = 0 }]";
const CATCHER: &str = "planes = [{ point = [0, 0, 0], normal = [0, 1, 0], material = { kind = 'shadow' } }]";
const SHAPES: &str =
    "spheres = [{ center = [5.5, 1, 1], radius = 1, material = { kind = 'pbr', transparency = 0.8, ior = 1.5 } }]
    boxes = [{ center = [-6, 1, 1], size = [1, 2, 3], material = 'chrome' }]";

#[test]
fn every_kind_of_mesh_material_agrees_among_other_shapes() {
    let (scene, assets) = staged_gallery(&format!("{LIGHTS}\n{WHITE_FLOOR}\n{SHAPES}\nsky.light = 1"));
    assert_twins("gallery", &scene, &PackedScene::new(&scene, &assets).unwrap());
}

#[test]
fn a_sky_map_and_a_catcher_agree_and_follow_edits() {
    let text = format!("{LIGHTS}\n{CATCHER}\nsky.map = 'studio'\nrender = {{ ao_samples = 4, transparent = true }}");
    let (mut scene, assets) = staged_gallery(&text);
    let mut packed = PackedScene::new(&scene, &assets).unwrap();
    assert_twins("studio", &scene, &packed);
    (scene.models[0].translate, scene.sky.rotation) = (DVec3::new(1.0, 0.5, -1.0), 70.0);
    packed.update(&scene, &assets).unwrap();
    assert_twins("studio-moved", &scene, &packed);
    // The tree over the scene grows, and the meshes' trees move to a larger buffer.
    for x in -20..20 {
        scene.add(raylume::Shape::sphere([f64::from(x) / 3.0, 0.2, 5.0], 0.15), "matte");
    }
    packed.update(&scene, &assets).unwrap();
    assert_twins("studio-crowded", &scene, &packed);
}

#[test]
fn a_phong_material_may_replace_a_meshs_own() {
    let (mut scene, assets) = staged_gallery(&format!("{LIGHTS}\nsky.color = [0.3, 0.4, 0.5]"));
    scene.models[0].material = Some("water".into());
    assert_twins("water", &scene, &PackedScene::new(&scene, &assets).unwrap());
}

fn with_many_sky_rays(floor: &str, ao_samples: u32) -> (Scene, PackedScene) {
    let (mut scene, assets) = staged_gallery(&format!("{LIGHTS}\n{floor}\nsky.map = 'studio'"));
    (scene.render.width, scene.render.height) = (24, 16);
    (scene.render.ao_samples, scene.render.max_depth) = (ao_samples, 8);
    let packed = PackedScene::new(&scene, &assets).unwrap();
    (scene, packed)
}

/// It is a ratio, which passes cannot simply share out.
#[test]
fn a_maps_light_survives_a_sample_that_takes_many_passes() {
    let (scene, packed) = with_many_sky_rays(WHITE_FLOOR, 150);
    assert_twins("split-sky", &scene, &packed);
}

/// In one pass, this many rays would be more than software Vulkan allows.
#[test]
fn a_catcher_with_many_rays_gives_the_right_picture() {
    for ao_samples in [64, 150] {
        let (scene, packed) = with_many_sky_rays(CATCHER, ao_samples);
        assert_twins("busy-catcher", &scene, &packed);
    }
}

#[test]
fn no_ray_leaves_a_closed_mesh() {
    let mut mesh = ball(40, 0);
    // The seam and the poles are welded, so that it is closed.
    let weld = |vertex: u32| if vertex < 41 { 0 } else { (vertex - vertex % 41 / 40 * 40).min(40 * 41) };
    (mesh.triangles, mesh.tangents) = (mesh.triangles.iter().map(|corners| corners.map(weld)).collect(), Vec::new());
    let model = MeshModel {
        meshes: vec![mesh],
        instances: vec![MeshInstance { mesh: 0, file_from_mesh: DAffine3::IDENTITY }],
        materials: vec![MeshMaterial { base_color: Vec4::W, unlit: true, ..MeshMaterial::default() }],
        ..gallery()
    };
    let (mut scene, assets) = staged(model, "sky.color = 'white'");
    (scene.render.width, scene.render.height) = (201, 201);
    for target in [DVec3::Z, DVec3::Y, DVec3::ONE] {
        scene.camera = Camera::looking_at(DVec3::ZERO, target);
        for backend in BACKENDS {
            let film = film(backend, &PackedScene::new(&scene, &assets).unwrap());
            assert!(colors(&film).all(|(_, _, color)| color == Vec3::ZERO), "towards {target} on the {backend}");
        }
    }
}

#[test]
fn of_faces_that_coincide_in_one_mesh_the_earlier_shows() {
    // A tilted white sheet under a grid of small black ones, and the same in the other order.
    let tilt = |x: f32, y: f32| Vec3::new(x, 0.3 * x + 0.2 * y, y);
    let small = (0..400).map(|index| (Vec2::new((index % 20) as f32, (index / 20) as f32) * 2.0 - 20.0, 2.0, 0.0));
    let sheets: Vec<_> = std::iter::once((Vec2::splat(-20.0), 40.0, 1.0)).chain(small).collect();
    for (sheets, expected) in [(sheets.clone(), 1.0), (sheets.into_iter().rev().collect(), 0.0)] {
        let mut mesh = Mesh::default();
        for (corner, side, shade) in sheets {
            let first = mesh.positions.len() as u32;
            let steps = [Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X].map(|step| corner + step * side);
            mesh.positions.extend(steps.map(|place| tilt(place.x, place.y)));
            mesh.colors.extend([Vec3::splat(shade).extend(1.0); 4]);
            mesh.triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
        }
        let model = MeshModel {
            meshes: vec![mesh],
            instances: vec![MeshInstance { mesh: 0, file_from_mesh: DAffine3::IDENTITY }],
            materials: vec![MeshMaterial { base_color: Vec4::ONE, unlit: true, ..MeshMaterial::default() }],
            ..gallery()
        };
        let (mut scene, assets) = staged(model, "sky.color = 'red'");
        scene.camera.fov = 20.0;
        for backend in BACKENDS {
            for (x, y, color) in colors(&film(backend, &PackedScene::new(&scene, &assets).unwrap())) {
                assert!(color.abs_diff_eq(Vec3::splat(expected), 1e-5), "{color} at {x}, {y} on the {backend}");
            }
        }
    }
}
