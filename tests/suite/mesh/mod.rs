//! Mesh files, from bytes to plain data.

mod assets;
pub mod builder;
mod claims;
mod gltf_faults;
mod gltf_geometry;
mod gltf_looks;
mod long;
pub mod mutation;
mod obj;
mod ply;
mod stl;

use std::io::Cursor;

use raylume::assets::LoadedModel;
use raylume::data::MeshModel;
use raylume::glam::{DVec3, Vec3};
use raylume::scene::{AssetRoot, Model};
use raylume::storage::MemoryStorage;
use raylume::{Assets, Color, Error, Scene};

/// Reads a model that may name the `files` beside it. An error is given as its line and its message.
pub fn read(format: &str, bytes: impl AsRef<[u8]>, files: &[(&str, &[u8])]) -> Result<MeshModel, String> {
    let storage = MemoryStorage::default();
    storage.insert("model", bytes.as_ref());
    files.iter().for_each(|&(name, bytes)| storage.insert(name, bytes));
    let model = MeshModel::load(&storage.into(), "model".as_ref(), Some(format), &AssetRoot::ModelFolder);
    model.inspect(assert_sound).map_err(|error| match error {
        Error::Data { line: Some(line), message, .. } => format!("line {line}: {message}"),
        Error::Data { message, .. } | Error::Memory(message) => message,
        other => panic!("{other:?}"),
    })
}

/// The model with its points and lines as spheres and rods.
fn drawn(model: &MeshModel) -> LoadedModel {
    let scene = Scene { models: vec![Model::new(model.clone())], ..Scene::default() };
    Assets::load(&scene).unwrap().models()[0].clone()
}

/// An image one texel tall.
fn encode(texels: &[[u8; 4]], format: image::ImageFormat) -> Vec<u8> {
    let image = image::RgbaImage::from_raw(texels.len() as u32, 1, texels.as_flattened().to_vec()).unwrap();
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

pub fn png(texels: &[[u8; 4]]) -> Vec<u8> {
    encode(texels, image::ImageFormat::Png)
}

/// Every triangle, in the file's coordinates.
fn triangles(model: &MeshModel) -> Vec<[DVec3; 3]> {
    let placed = model.instances().flat_map(|(mesh, file_from_mesh)| {
        let place = move |vertex: u32| file_from_mesh.transform_point3(mesh.positions()[vertex as usize].as_dvec3());
        mesh.triangles().iter().map(move |triangle| triangle.map(place))
    });
    placed.collect()
}

/// Each triangle's area, negative where it faces away from +Z.
fn areas(model: &MeshModel) -> Vec<f64> {
    triangles(model).iter().map(|[a, b, c]| (b - a).cross(c - a).z / 2.0).collect()
}

/// The sRGB colour of each triangle's first vertex, then of each point.
fn shown_colors(model: &MeshModel) -> Vec<[u8; 3]> {
    let of_triangles = model.meshes().iter().flat_map(|mesh| {
        let base = model.materials()[mesh.material() as usize].base_color();
        let tint = move |first: u32| mesh.colors().get(first as usize).map_or(base, |color| base * color);
        mesh.triangles().iter().map(move |triangle| Color::from(tint(triangle[0]).truncate()))
    });
    let drawn = drawn(model);
    let of_points = drawn.shapes.sphere_swatches.iter().map(|&swatch| drawn.swatches[swatch as usize].color);
    of_triangles.chain(of_points).map(|color| color.to_srgb8()).collect()
}

#[track_caller]
fn assert_says(model: &MeshModel, words: &str) {
    assert!(model.warnings().len() == 1 && model.warnings()[0].contains(words), "{:?}", model.warnings());
}

#[track_caller]
fn assert_bounds(model: &MeshModel, least: [f64; 3], greatest: [f64; 3]) {
    let close =
        model.bounds().min.abs_diff_eq(least.into(), 1e-6) && model.bounds().max.abs_diff_eq(greatest.into(), 1e-6);
    assert!(close, "{:?}", model.bounds());
}

#[track_caller]
fn assert_fails(result: Result<MeshModel, String>, words: &str) {
    let message = result.map(drop).expect_err(words);
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}

/// Checks what the documentation of `MeshModel` promises.
pub fn assert_sound(model: &MeshModel) {
    assert!(model.bounds().min.is_finite() && model.bounds().max.is_finite());
    assert!(model.instances().all(|(_, file_from_mesh)| file_from_mesh.inverse().is_finite()));
    for mesh in model.meshes() {
        let (count, material) = (mesh.positions().len(), &model.materials()[mesh.material() as usize]);
        let mut is_used = vec![false; count];
        mesh.triangles().as_flattened().iter().for_each(|&vertex| is_used[vertex as usize] = true);
        assert!(count > 0 && !is_used.contains(&false));
        let lengths = [
            mesh.normals().len(),
            mesh.tangents().len(),
            mesh.colors().len(),
            mesh.uvs()[0].len(),
            mesh.uvs()[1].len(),
        ];
        assert!(lengths.iter().all(|&length| length == 0 || length == count));
        assert!(
            mesh.positions().iter().all(|it| it.is_finite()) && mesh.uvs().iter().flatten().all(|it| it.is_finite())
        );
        assert!(mesh.normals().iter().all(|normal| normal.is_normalized()));
        assert!(mesh.tangents().iter().all(|tangent| tangent.truncate().is_normalized() && tangent.w.abs() == 1.0));
        assert!(mesh.colors().iter().chain([&material.base_color()]).all(|color| *color == color.saturate()));
        let has_normal_map = material.textures.normal.is_some() || material.textures.clearcoat_normal.is_some();
        let has_grain = material.base.anisotropy > 0.0;
        assert!(if mesh.tangents().is_empty() { !has_normal_map } else { has_normal_map || has_grain });
        assert!(
            [material.base.metallic, material.base.roughness, material.base.transparency]
                .iter()
                .all(|it| (0.0..=1.0).contains(it))
        );
        assert!(Vec3::from(material.base.emission).is_finite() && material.base.ior >= 1.0);
        for texture in material.textures.slots().into_iter().flatten() {
            let image = &model.images()[texture.image as usize];
            assert_eq!(image.texels().len(), (image.width() * image.height()) as usize);
            assert!(mesh.uvs()[texture.uv_set as usize].len() == count && texture.image_from_uv.is_finite());
        }
    }
    if model.point_count() + model.line_count() == 0 {
        return;
    }
    let LoadedModel { shapes, swatches: colors, .. } = drawn(model);
    assert!(shapes.spheres.iter().all(|sphere| sphere.is_finite() && sphere.w > 0.0));
    assert!(shapes.rods.iter().all(|rod| rod.from != rod.to && rod.radius > 0.0));
    let mut swatches = shapes.sphere_swatches.iter().chain(shapes.rods.iter().map(|rod| &rod.swatch));
    assert!(swatches.all(|&swatch| Vec3::from(colors[swatch as usize].color).is_finite()));
}
