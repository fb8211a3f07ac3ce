//! Meshes, images and sky maps that a program supplies: they are checked, and drawn as files of the same data are.

use std::sync::Arc;

use raylume::data::{AlphaMode, Image, Mesh, MeshMaterial, MeshModel, Texture, Volume};
use raylume::glam::{Affine2, DAffine3};
use raylume::output::{Band, ImageFile};
use raylume::pack::Part;
use raylume::scene::{ModelSource, Opened};
use raylume::sequence::{Motion, Sequence};
use raylume::{Assets, Camera, Color, Error, Material, PackedScene};

use super::*;
use crate::mesh::png;

const CORNERS: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

fn triangle() -> Mesh {
    Mesh::new(CORNERS, [[0, 1, 2]]).unwrap()
}

fn automatic(model: Model, keys: &[&str]) -> Opened {
    let keys = ["render.width=48", "render.height=32", "render.samples=1"].iter().chain(keys);
    Opened::automatic(model, &Vec::from_iter(keys.map(|key| key.parse().unwrap()))).unwrap()
}

fn packed(opened: &Opened) -> PackedScene {
    PackedScene::new(&opened.scene, &opened.assets).unwrap()
}

#[test]
fn a_textured_mesh_gives_the_same_pixels_from_memory_and_from_a_file() {
    let texels = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]];
    let (points, triangles) = ball_mesh(8);
    let uvs = Vec::from_iter(points.iter().map(|point| [point.x, point.y]));

    let mut gltf = ball(8, json!({}));
    gltf.attribute("TEXCOORD_0", &uvs);
    let texture = gltf.texture(&png(&texels));
    let pbr = json!({ "metallicFactor": 0.25, "roughnessFactor": 0.5, "baseColorTexture": { "index": texture } });
    gltf.material(json!({ "doubleSided": true, "pbrMetallicRoughness": pbr }));

    let mut model = MeshModel::builder();
    let mut material = MeshMaterial::from(Material::pbr(Color::WHITE, 0.25, 0.5));
    material.textures.base_color = Some(Texture::new(model.add_image(Image::new(3, 1, texels.to_vec()).unwrap())));
    let material = model.add_material(material).unwrap();
    let mesh = Mesh::new(points.clone(), triangles).unwrap().with_normals(points).unwrap().with_uvs(0, uvs).unwrap();
    model.add_mesh(mesh, material).unwrap();
    let in_memory = Model::new(model.build().unwrap());

    let shelf = Shelf::new();
    let models = [in_memory, shelf.model(&gltf)];
    let mut seen = Vec::new();
    for keys in [&[][..], &["models.0.material=gold"], &["models.0.rotate=30,0,0", "models.0.scale=2"]] {
        let [memory, file] = models.clone().map(|model| automatic(model, keys));
        assert_eq!(memory.scene.camera, file.scene.camera);
        let picture = cpu_film(&packed(&memory));
        assert!(picture == cpu_film(&packed(&file)) && !seen.contains(&picture), "{keys:?}");
        seen.push(picture);
    }

    let [memory, file] = models.map(|model| automatic(model, &[]));
    let hit = packed(&memory).cast([0.1, 0.1, 5.0], DVec3::NEG_Z).unwrap();
    assert_eq!(hit.part, Part::ModelMesh { model: 0, instance: 0 });
    let [memory, file] = [memory, file].map(|Opened { scene, assets, .. }| {
        let motion = Motion { turntable: 4.try_into().ok(), ..Motion::default() };
        cpu_film(&Sequence::new(scene, assets, motion, u32::MAX).unwrap().frame(1).unwrap().packed)
    });
    assert!(memory == file && memory != seen[0]);
}

#[test]
fn a_bare_mesh_and_a_point_cloud_look_as_their_files_do() {
    let shelf = Shelf::new();
    let mut cloud = MeshModel::builder();
    for x in [0.0, 1.0, 3.0] {
        cloud.add_point([x, x * x, 0.0], Color::new(1.0, 0.0, 0.0)).unwrap();
    }
    // The last vertex is unused, so it must not widen the view.
    let corners = [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [0.0, 1.0, 0.0], [90.0, 0.0, 0.0]];
    let cases: [(ModelSource, &str, &[&str]); 2] = [
        (Mesh::new(corners, [[0, 1, 2]]).unwrap().into(), "v -1 -1 0\nv 1 -1 0\nv 0 1 0\ns off\nf 1 2 3\n", &[]),
        (cloud.build().unwrap().into(), "v 0 0 0 1 0 0\nv 1 1 0 1 0 0\nv 3 9 0 1 0 0\n", &["models.0.radius=0.5"]),
    ];
    for (data, text, keys) in cases {
        let path = shelf.fresh("obj");
        fs::write(&path, text).unwrap();
        let [memory, file] = [data, path.into()].map(|source| cpu_film(&packed(&automatic(Model::new(source), keys))));
        assert!(memory == file, "{text}");
    }
}

#[test]
fn a_sky_map_gives_the_same_pixels_from_memory_and_from_a_file() {
    let radiance = |direction: Vec3| direction.abs() * 2.0;
    let [width, height] = SKY_SIZE;
    let texels = (0..width * height).map(|index| radiance(texel_direction(index % width, index / width)));
    let shelf = Shelf::new();
    let skies = [Sky::mapped(SkyMap::new(width, height, texels).unwrap().into()), shelf.sky(radiance)];
    let [memory, file] = skies.map(|sky| {
        let scene = Scene { sky, ..shelf.scene(&ball(8, chalk()), [16, 16]) };
        let changed = scene.with_overrides(&["sky.rotation=40".parse().unwrap()]).unwrap();
        assert_eq!(changed.sky.map, scene.sky.map);
        cpu_film(&crate::kernel::pack(&changed))
    });
    assert!(memory == file && mean(&memory).min_element() > 0.1);
}

#[test]
fn an_edit_keeps_the_geometry_of_data_in_memory_until_the_data_is_replaced() {
    let mut scene = Scene { models: vec![Model::new(triangle())], ..Scene::default() };
    let mut assets = Assets::load(&scene).unwrap();
    let first = PackedScene::new(&scene, &assets).unwrap();
    scene.camera.fov = 10.0;
    assets.update(&scene).unwrap();
    assert!(first.with(&scene, &assets).unwrap().shares_geometry_with(&first));
    scene.models[0].source = triangle().into();
    assets.update(&scene).unwrap();
    assert!(!first.with(&scene, &assets).unwrap().shares_geometry_with(&first));
}

#[test]
fn data_in_memory_is_never_saved_as_something_else() {
    let shelf = Shelf::new();
    let sky = Sky::mapped(SkySource::Map(Arc::new(SkyMap::new(2, 1, [Vec3::ONE; 2]).unwrap())));
    let with_mesh = Scene { models: vec![Model::new(triangle())], ..Scene::default() };
    for (mut scene, key) in [(with_mesh, "models.0.file"), (Scene { sky, ..Scene::default() }, "sky.map")] {
        let path = shelf.fresh("toml");
        let message = scene.save(&path, None).unwrap_err().to_string();
        assert!(message.contains(key) && message.contains("in memory") && !path.exists(), "{message}");
        let message = Scene::from_toml(&scene.to_toml()).unwrap_err().to_string();
        assert!(message.contains(key) && message.contains("in memory"), "{message}");

        scene.render.width = 4;
        scene.render.height = 4;
        let picture = shelf.fresh("png");
        let film = cpu_film(&crate::kernel::pack(&scene));
        let band = Band { top: 0, width: 4, pixels: film.pixels() };
        ImageFile::create(&picture).unwrap().carrying(&scene).write(&scene, |sink| sink(band)).unwrap();
        let message = Scene::load(&picture).unwrap_err().to_string();
        assert!(message.contains("carries no scene") && message.contains("in memory"), "{message}");
    }
}

#[track_caller]
fn assert_refused<T>(result: Result<T, Error>, words: &str) {
    let error = result.map(drop).expect_err(words);
    let is_of_its_kind = matches!(error, Error::InvalidData(_) | Error::Invalid(_));
    assert!(is_of_its_kind && error.to_string().contains(words), "{error:?} lacks {words:?}");
}

#[test]
fn bad_meshes_images_and_sky_maps_are_refused() {
    assert_refused(Mesh::new(CORNERS, [[0, 1, 3]]), "there is no vertex 3: there are 3,");
    assert_refused(Mesh::new(CORNERS, []), "there are no triangles, lines or points");
    for bad in [f32::NAN, f32::INFINITY, 1e20] {
        assert_refused(Mesh::new([[0.0, bad, 0.0]], [[0; 3]]), "coordinates must be finite");
    }
    assert_refused(triangle().with_normals([Vec3::Z; 2]), "there are 2 normals, and there must be 3");
    assert_refused(triangle().with_normals([Vec3::Z, Vec3::NAN, Vec3::Z]), "normal 1 must be finite");
    assert_refused(triangle().with_tangents([[f32::INFINITY; 4]; 3]), "tangent 0 must be finite");
    assert_refused(triangle().with_uvs(2, [Vec2::ZERO; 3]), "no set of texture coordinates 2");
    assert_refused(triangle().with_uvs(0, [Vec2::NAN; 3]), "must be finite");
    assert_refused(triangle().with_colors([[255.0; 4]; 3]), "colour 0 must be from 0 to 1");
    assert_refused(triangle().with_colors([[f32::NAN; 4]; 3]), "colour 0 must be from 0 to 1");

    assert_refused(Image::new(0, 1, Vec::new()), "the size 0x1");
    assert_refused(Image::new(Image::MAX_SIDE + 1, 1, Vec::new()), "from 1 to 16384");
    assert_refused(Image::new(2, 2, vec![[0; 4]; 3]), "there are 3 texels, and there must be 4");
    for [width, height] in [[0, 0], [1, 0], [1, 1]] {
        assert_refused(SkyMap::new(width, height, [Vec3::ONE]), "twice as wide");
    }
    assert_refused(SkyMap::new(1 << 20, 1 << 19, [Vec3::ONE]), "at most 16384x8192");
    assert_refused(SkyMap::new(2, 1, [Vec3::ONE]), "there are 1 texels");
    for bad in [Vec3::NAN, Vec3::NEG_ONE, Vec3::INFINITY] {
        assert_refused(SkyMap::new(2, 1, [Vec3::ONE, bad]), "texel 1 must be");
    }
}

#[test]
fn a_bad_part_of_a_model_is_refused_and_adds_nothing() {
    let mut model = MeshModel::builder();
    let mut textured = MeshMaterial::default();
    textured.textures.normal = Some(Texture::new(0));
    assert_refused(model.add_material(textured.clone()), "there is no image 0");
    model.add_image(Image::new(1, 1, vec![[128; 4]]).unwrap());
    type Edit = fn(&mut MeshMaterial);
    let faults: [(Edit, &str); 8] = [
        (|it| it.base = Material::gold(), "must be PBR"),
        (|it| it.base.roughness = f32::NAN, "roughness"),
        (|it| it.alpha = 2.0, "alpha"),
        (|it| it.alpha_mode = AlphaMode::Mask { cutoff: f32::NAN }, "cutoff"),
        (|it| it.normal_scale = f32::INFINITY, "normal_scale"),
        (
            |it| it.volume = Some(Volume { attenuation_color: Color::WHITE, attenuation_distance: Some(0.0) }),
            "distance",
        ),
        (|it| it.textures.normal.as_mut().unwrap().uv_set = 2, "no set of texture coordinates 2"),
        (|it| it.textures.normal.as_mut().unwrap().image_from_uv = Affine2::NAN, "image_from_uv"),
    ];
    for (spoil, words) in faults {
        let mut material = textured.clone();
        spoil(&mut material);
        assert_refused(model.add_material(material), words);
    }
    assert_refused(model.add_mesh(triangle(), 0), "there is no material 0");
    let material = model.add_material(textured).unwrap();
    assert_refused(model.add_mesh(triangle(), material), "texture coordinates of set 0, and the mesh has none");
    let mapped = triangle().with_uvs(0, CORNERS.map(|[x, y, _]| [x, y])).unwrap();
    for transform in [DAffine3::ZERO, DAffine3::NAN] {
        assert_refused(model.add_instances(mapped.clone(), material, &[transform]), "transform 0 must be");
    }
    assert_refused(model.add_point(DVec3::NAN, Color::WHITE), "must be finite");
    assert_refused(model.add_line([DVec3::ZERO, DVec3::X], Vec3::NAN.into()), "color");
    assert_refused(model.add_camera(Camera::default()), "position");
    assert_refused(model.set_up_axis(DVec3::ZERO), "up");
    assert_refused(model.clone().build(), "there are no triangles, lines or points");

    let mut far_away = model.clone();
    far_away.add_instances(mapped.clone(), material, &[DAffine3::from_translation(DVec3::X * 1e20)]).unwrap();
    assert_refused(far_away.build(), "coordinates must be finite");
    model.add_mesh(mapped, material).unwrap();
    crate::mesh::assert_sound(&model.build().unwrap());
}

#[test]
fn degenerate_meshes_render() {
    for scale in [0.0, 1e-30, 1.0, 1e14] {
        for triangles in [[[0, 1, 2]; 2], [[0, 0, 0], [1, 1, 2]]] {
            let mesh = Mesh::new(CORNERS.map(|corner| Vec3::from(corner) * scale), triangles).unwrap();
            let mesh = mesh.with_normals([Vec3::ZERO, Vec3::MAX, Vec3::X]).unwrap();
            let film = cpu_film(&packed(&automatic(Model::new(mesh), &[])));
            assert!(mean(&film).is_finite(), "{scale} {triangles:?}");
        }
    }
}
