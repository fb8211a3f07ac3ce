//! Meshes, textures, PBR materials and sky maps, made in code.

use std::f32::consts::{PI, TAU};

use raylume::data::{AlphaMode, Image, Mesh, MeshMaterial, MeshModel, Texture, TextureFilter, Volume, Wrap};
use raylume::glam::{Affine2, DAffine3, DQuat, Vec2};
use raylume::scene::Model;

use super::*;

/// A unit ball with every attribute.
fn ball(rings: u32) -> Mesh {
    let grid = Vec::from_iter((0..=rings).flat_map(|y| (0..=rings).map(move |x| (x, y))));
    let uvs = Vec::from_iter(grid.iter().map(|&(x, y)| Vec2::new(x as f32, y as f32) / rings as f32));
    let positions = uvs.iter().map(|uv| {
        let (sin, cos) = (uv.x * TAU).sin_cos();
        let (level, up) = (uv.y * PI).sin_cos();
        Vec3::new(sin * level, up, cos * level)
    });
    let triangles = grid.iter().filter(|&&(x, y)| x < rings && y < rings).flat_map(|(x, y)| {
        let above = y * (rings + 1) + x;
        let below = above + rings + 1;
        [[above, below, below + 1], [above, below + 1, above + 1]]
    });
    let tangents = uvs.iter().map(|uv| Vec4::new((uv.x * TAU).cos(), 0.0, -(uv.x * TAU).sin(), 1.0));
    let colors = uvs.iter().map(|uv| Vec4::new(1.0, 1.0 - uv.y / 2.0, 0.9, 1.0));
    let mesh = Mesh::new(positions.clone(), triangles).unwrap().with_normals(positions).unwrap();
    let mesh = mesh.with_tangents(tangents).unwrap().with_colors(colors).unwrap();
    mesh.with_uvs(1, uvs.iter().map(|uv| uv * 3.0 - 1.0)).unwrap().with_uvs(0, uvs).unwrap()
}

fn noise(seed: u64, width: u32, height: u32, least: [u8; 4], most: [u8; 4]) -> Image {
    let mut random = fastrand::Rng::with_seed(seed);
    let texels = (0..width * height).map(|_| std::array::from_fn(|channel| random.u8(least[channel]..=most[channel])));
    Image::new(width, height, texels.collect()).unwrap()
}

fn texture(image: u32, uv_set: u32, wrap: [Wrap; 2], filter: TextureFilter) -> Option<Texture> {
    let mut texture = Texture::new(image);
    texture.uv_set = uv_set;
    texture.image_from_uv = Affine2::from_scale_angle_translation(Vec2::new(1.5, 1.1), 0.3, Vec2::new(0.1, -0.2));
    texture.wrap = wrap;
    texture.filter = filter;
    Some(texture)
}

/// One of each kind.
fn materials() -> [MeshMaterial; 8] {
    let pbr = |metallic, roughness, transparency| {
        MeshMaterial::from(Material {
            transparency,
            ..Material::pbr(Vec3::new(0.9, 0.8, 0.7).into(), metallic, roughness)
        })
    };
    let plain = pbr(0.0, 0.5, 0.0);
    let base_color = texture(0, 0, [Wrap::Repeat, Wrap::Mirror], TextureFilter::Linear);

    let mut all_textures = pbr(1.0, 0.5, 0.3);
    all_textures.base.emission = Vec3::splat(0.1).into();
    let textures = &mut all_textures.textures;
    textures.base_color = texture(1, 1, [Wrap::Clamp, Wrap::Repeat], TextureFilter::Nearest);
    textures.metallic_roughness = texture(1, 0, [Wrap::Mirror, Wrap::Clamp], TextureFilter::Linear);
    textures.normal = texture(2, 1, [Wrap::Repeat; 2], TextureFilter::Linear);
    [textures.occlusion, textures.emissive, textures.transmission] = [base_color; 3];

    let mut painted = plain.clone();
    painted.textures.base_color = base_color;
    let [mut masked, mut blended, mut unlit] = std::array::from_fn(|_| painted.clone());
    masked.alpha_mode = AlphaMode::Mask { cutoff: 0.5 };
    blended.alpha_mode = AlphaMode::Blend;
    blended.double_sided = false;
    unlit.unlit = true;

    let mut solid = pbr(0.0, 0.1, 1.0);
    solid.volume = Some(Volume { attenuation_color: Vec3::new(0.9, 0.5, 0.2).into(), attenuation_distance: Some(1.0) });
    [all_textures, masked, blended, unlit, solid, pbr(0.0, 0.4, 0.9), pbr(1.0, 0.0, 0.0), plain]
}

/// A ball of each material, in two rows, and as many again behind them, mirrored and squashed.
fn gallery() -> MeshModel {
    let transform = |index: u32| {
        let place = DVec3::new(f64::from(index % 4) * 2.3 - 3.45, 1.1, 3.0 - f64::from(index / 4) * 2.5);
        let scale = if index < 8 { DVec3::ONE } else { DVec3::new(-1.0, 0.7, 0.9) };
        DAffine3::from_scale_rotation_translation(scale, DQuat::from_rotation_x(f64::from(index) * 0.4), place)
    };
    let mut model = MeshModel::builder();
    model.add_image(noise(1, 7, 5, [0; 4], [255; 4]));
    model.add_image(noise(2, 3, 9, [60; 4], [255; 4]));
    model.add_image(noise(3, 6, 6, [100, 100, 240, 255], [156, 156, 255, 255]));
    for material in materials() {
        let index = model.add_material(material).unwrap();
        let mut mesh = ball(8 + index);
        if index == 7 {
            mesh = Mesh::new(mesh.positions().to_vec(), mesh.triangles().to_vec()).unwrap();
        }
        model.add_instances(mesh, index, &[index, index + 8].map(transform)).unwrap();
    }
    model.build().unwrap()
}

/// One mesh that shows its `color` times its vertices' colours, whatever the light.
fn unlit(mesh: Mesh, color: Vec4) -> MeshModel {
    let mut material = MeshMaterial::default();
    material.set_base_color(color);
    material.unlit = true;
    let mut model = MeshModel::builder();
    let material = model.add_material(material).unwrap();
    model.add_mesh(mesh, material).unwrap();
    model.build().unwrap()
}

/// A scene of `model` with the rest in `text`.
pub fn staged(model: MeshModel, text: &str) -> (Scene, Assets) {
    let mut scene = stage([96, 64], [2.0, 8.0, 10.0], DVec3::ZERO, text);
    scene.models = vec![Model::new(model)];
    let assets = Assets::load(&scene).unwrap();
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
    let open = ball(40);
    // The seam and the poles are welded, so that it is closed.
    let weld = |vertex: u32| if vertex < 41 { 0 } else { (vertex - vertex % 41 / 40 * 40).min(40 * 41) };
    let closed = Mesh::new(open.positions().to_vec(), open.triangles().iter().map(|corners| corners.map(weld)));
    let model = unlit(closed.unwrap(), Vec4::W);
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
        let mut positions = Vec::new();
        let mut shades = Vec::new();
        let mut triangles = Vec::new();
        for (corner, side, shade) in sheets {
            let first = positions.len() as u32;
            let steps = [Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X].map(|step| corner + step * side);
            positions.extend(steps.map(|place| tilt(place.x, place.y)));
            shades.extend([Vec3::splat(shade).extend(1.0); 4]);
            triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
        }
        let model = unlit(Mesh::new(positions, triangles).unwrap().with_colors(shades).unwrap(), Vec4::ONE);
        let (mut scene, assets) = staged(model, "sky.color = 'red'");
        scene.camera.fov = 20.0;
        for backend in BACKENDS {
            for (x, y, color) in colors(&film(backend, &PackedScene::new(&scene, &assets).unwrap())) {
                assert!(color.abs_diff_eq(Vec3::splat(expected), 1e-5), "{color} at {x}, {y} on the {backend}");
            }
        }
    }
}
