//! A material's `texture`, on each kind of shape and as a file that the scene names.

use std::path::Path;

use raylume::glam::{DVec3, Vec3};
use raylume::render::Backend;
use raylume::scene::Source;
use raylume::{Assets, PackedScene, Scene};

use super::{cpu_film, mean};
use crate::cli::{Desk, assert_one_error};
use crate::kernel::{assert_backends_agree, colors, on_both, render, stage};

/// Shows its texture as it is.
const PAINT: &str = "[materials.paint]\ntexture = 'quarters.png'\nambient = 1\n";

/// The image is red and green above, and blue and white below.
fn desk() -> Desk {
    let desk = Desk::new();
    let quarter = |x: u32, y: u32| [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255; 3]][(x / 16 + y / 16 * 2) as usize];
    image::RgbImage::from_fn(32, 32, |x, y| image::Rgb(quarter(x, y))).save(desk.path("quarters.png")).unwrap();
    let corners = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\n";
    desk.put("bare.obj", &format!("{corners}f 1 2 3 4\n"));
    desk.put("mapped.obj", &format!("{corners}vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n"));
    desk
}

/// Seen along −Z, through a window two units tall.
fn scene(desk: &Desk, size: u32, text: &str) -> Scene {
    let text = ["quarters.png", "bare.obj", "mapped.obj"]
        .iter()
        .fold(text.to_owned(), |text, name| text.replace(name, desk.path(name).to_str().unwrap()));
    let mut scene = stage([size; 2], DVec3::Z * 5.0, DVec3::ZERO, &text);
    scene.camera.ortho_height = Some(2.0);
    scene
}

const SHAPES: [(&str, f32); 7] = [
    ("[[spheres]]\nradius = 1", 1.0),
    ("[[boxes]]\nsize = [2, 2, 1]", 1.0),
    ("[[cylinders]]\nfrom = [0, -1, 0]\nto = [0, 1, 0]\nradius = 1", 1.0),
    ("[[cylinders]]\nfrom = [0, 0, -1]\nto = [0, 0, 1]\nradius = 1", 1.0),
    ("[[planes]]\npoint = [-1, -1, 0]\nnormal = [0, 0, 1]", 2.0),
    ("[[triangles]]\nvertices = [[-1, -1, 0], [4, -1, 0], [-1, 4, 0]]", 2.0),
    ("[[models]]\nfile = 'mapped.obj'", 1.0),
];

#[test]
fn the_image_hangs_upright_on_every_shape() {
    let desk = desk();
    for (shape, scale) in SHAPES {
        let scene = scene(&desk, 18, &format!("{PAINT}texture_scale = {scale}\n{shape}\nmaterial = 'paint'"));
        let film = render(Backend::Cpu, &scene);
        let found = colors(&film).filter(|(x, y, _)| x % 9 == 4 && y % 9 == 4).map(|(.., color)| color.round());
        assert_eq!(Vec::from_iter(found), [Vec3::X, Vec3::Y, Vec3::Z, Vec3::ONE], "{shape}");
    }
}

#[test]
fn both_back_ends_map_and_filter_alike() {
    let desk = desk();
    let text = format!(
        "{PAINT}texture_scale = 0.3\n\
        [[spheres]]\ncenter = [-3, 1, 0]\nradius = 1\nmaterial = 'paint'\n\
        [[boxes]]\ncenter = [0, 1, 0]\nsize = [2, 1, 1]\nrotate = [20, 30, 40]\nmaterial = 'paint'\n\
        [[cylinders]]\nfrom = [3, 0.5, -1]\nto = [2, 1.5, 1]\nradius = 0.7\nmaterial = 'paint'\n\
        [[planes]]\nmaterial = 'paint'\n\
        [[models]]\nfile = 'bare.obj'\nrotate = [10, 20, 30]\nscale = 0.8\ntranslate = [-1.5, 3, 0]\nmaterial = 'paint'\n\
        [[models]]\nfile = 'mapped.obj'\nrotate = [40, 0, 0]\ntranslate = [1.5, 3, 0]\nmaterial = 'paint'"
    );
    let mut scene = scene(&desk, 96, &text);
    scene.camera = raylume::Camera::looking_at([0.3, 3.0, 11.0], [0.0, 1.5, 0.0]);
    assert_backends_agree("shape-textures", &scene);
}

#[test]
fn a_fine_texture_shows_its_mean_times_the_colour() {
    let desk = desk();
    for shape in SHAPES.iter().map(|(shape, _)| *shape).chain(["[[models]]\nfile = 'bare.obj'"]) {
        let text = format!("{PAINT}color = [1, 0.5, 0]\ntexture_scale = 0.003\n{shape}\nmaterial = 'paint'");
        let mut scene = scene(&desk, 8, &text);
        scene.camera.ortho_height = Some(1.0);
        let is_even = |film: &_| colors(film).all(|(.., color)| color.abs_diff_eq(Vec3::new(0.5, 0.25, 0.0), 0.01));
        assert!(is_even(&render(Backend::Cpu, &scene)), "{shape}");
    }
}

#[test]
fn a_changed_image_is_read_again() {
    let desk = desk();
    let scene = scene(&desk, 2, &format!("{PAINT}[[planes]]\nnormal = [0, 0, 1]\nmaterial = 'paint'"));
    let mut assets = Assets::load(&scene).unwrap();
    let mut packed = PackedScene::new(&scene, &assets).unwrap();
    assert_eq!(Vec::from_iter(assets.paths()), [&desk.path("quarters.png")]);
    on_both(&scene, |film| assert!(mean(film).abs_diff_eq(Vec3::splat(0.5), 0.01)));

    image::RgbImage::from_pixel(1, 1, image::Rgb([0, 255, 0])).save(desk.path("quarters.png")).unwrap();
    assets.update(&scene).unwrap();
    packed.update(&scene, &assets).unwrap();
    assert!(mean(&cpu_film(&packed)).abs_diff_eq(Vec3::Y, 1e-5));
    on_both(&scene, |film| assert!(mean(film).abs_diff_eq(Vec3::Y, 1e-5)));
}

#[test]
fn its_path_starts_from_the_scene_file_and_is_confined() {
    let desk = desk();
    std::fs::create_dir(desk.path("inner")).unwrap();
    let material = "material = { texture = '../quarters.png' }";
    for text in [
        "[materials.paint]\ntexture = '../quarters.png'".to_owned(),
        format!("[[boxes]]\nsize = [1, 1, 1]\n[[spheres]]\nradius = 1\n[[spheres]]\nradius = 2\n{material}"),
        format!("[[models]]\nfile = 'water.xyz'\n{material}"),
        format!("[[models]]\nfile = 'water.xyz'\ntypes.O.{material}"),
        format!("[[models]]\nfile = 'water.xyz'\n[[models.show]]\n{material}"),
    ] {
        desk.put("inner/water.xyz", "1\n\nO 0 0 0\n");
        desk.put("inner/scene.toml", &text);
        let place = format!("scene.toml:{}:", text.lines().count());
        assert_one_error(&desk.attempt("info inner/scene.toml --asset-root none"), &[&place, "outside"]);

        let opened = Source::File(desk.path("inner/scene.toml")).open(&[]).unwrap();
        assert!(opened.assets.paths().any(|path| path.file_name() == Path::new("quarters.png").file_name()));
        opened.scene.save(desk.path("moved.toml"), None).unwrap();
        assert!(String::from_utf8(desk.read("moved.toml")).unwrap().contains("texture = \"quarters.png\""));
        std::fs::remove_file(desk.path("moved.toml")).unwrap();
    }
}

#[test]
fn a_missing_or_broken_image_is_an_error() {
    let desk = desk();
    desk.put("broken.png", "no picture");
    for (name, cause) in [("gone.png", "cannot read the file"), ("broken.png", "cannot be decoded")] {
        desk.put("scene.toml", &format!("materials.paint.texture = '{name}'"));
        assert_one_error(&desk.attempt("info scene.toml"), &[name, cause]);
    }
}
