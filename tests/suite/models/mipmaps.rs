//! Textures that are finer than the pixels are averaged, and those that are not stay sharp.

use std::io::Cursor;

use raylume::glam::{DVec3, Vec3};
use raylume::scene::Sky;
use raylume::{Camera, Color, Film, Material, Scene, Shape};

use super::{Shelf, ball, card, mean, unlit};
use crate::kernel::{assert_backends_agree, assert_near, colors, on_both};
use crate::mesh::builder::Gltf;

/// An unlit card with an image of this size.
fn picture([width, height]: [u32; 2], texel: impl Fn(u32, u32) -> [u8; 4]) -> Gltf {
    let mut material = unlit([1.0; 4]);
    material["pbrMetallicRoughness"]["baseColorTexture"]["index"] = 0.into();
    let mut png = Cursor::new(Vec::new());
    let image = image::RgbaImage::from_fn(width, height, |x, y| image::Rgba(texel(x, y)));
    image.write_to(&mut png, image::ImageFormat::Png).unwrap();
    let mut gltf = card(material);
    gltf.texture(png.get_ref());
    gltf
}

/// Black and white by turns.
fn stripe(number: u32) -> [u8; 4] {
    if number.is_multiple_of(2) { [0, 0, 0, 255] } else { [255; 4] }
}

/// Its squares are two texels wide.
fn checker(size: [u32; 2]) -> Gltf {
    picture(size, |x, y| stripe(x / 2 + y / 2))
}

fn contrast(film: &Film) -> f32 {
    let reds = || colors(film).map(|(_, _, color)| color.x);
    reds().fold(0.0, f32::max) - reds().fold(1.0, f32::min)
}

fn mirror() -> Material {
    Material { color: Color::BLACK, specular: 0.0, reflectivity: 1.0, tint: 0.0, ..Material::default() }
}

fn glass() -> Material {
    Material { color: Color::WHITE, specular: 0.0, transparency: 1.0, ior: 1.5, ..Material::default() }
}

#[test]
fn a_fine_checker_is_an_even_half_in_linear_light() {
    let shelf = Shelf::new();
    for size in [[256, 256], [301, 199]] {
        let mut scene = shelf.scene(&checker(size), [13, 13]);
        scene.camera.ortho_height = Some(1.7);
        assert_near(&scene, [0.5; 3], 0.01);
        scene.camera = Camera { fov: 10.0, ..Camera::looking_at([2.0, 1.0, 5.0], DVec3::ZERO) };
        assert_near(&scene, [0.5; 3], 0.01);
    }
}

#[test]
fn a_checker_just_finer_than_the_pixels_leaves_little_moire() {
    let shelf = Shelf::new();
    let mut scene = shelf.scene(&checker([256, 256]), [32, 32]);
    scene.camera.ortho_height = Some(2.6 * 32.0 / 128.0);
    scene.render.samples = 16;
    assert_near(&scene, [0.5; 3], 0.04);
}

#[test]
fn texels_as_large_as_pixels_stay_sharp() {
    let shelf = Shelf::new();
    let scene = shelf.scene(&picture([16, 16], |x, y| stripe(x + y)), [16, 16]);
    on_both(&scene, |film| {
        colors(film).for_each(|(x, y, color)| assert!((color.x - ((x + y) % 2) as f32).abs() < 1e-4, "{color}"));
    });
}

#[test]
fn many_samples_keep_the_edges_in_a_large_image_sharp() {
    let shelf = Shelf::new();
    let mut scene = shelf.scene(&picture([256, 256], |x, _| stripe(x / 32)), [16, 16]);
    scene.render.samples = 16;
    on_both(&scene, |film| {
        colors(film).for_each(|(x, _, color)| assert!((color.x - (x / 2 % 2) as f32).abs() < 0.08, "{color}"));
    });
}

#[test]
fn a_slanted_or_squashed_card_is_averaged_only_along_its_short_side() {
    let shelf = Shelf::new();
    // Red stripes a pixel wide run up the card, and green ones cross it.
    let mut gltf = picture([64, 512], |x, y| [stripe(x / 4)[0], stripe(y / 2)[0], 0, 255]);
    let mut slanted = shelf.scene(&gltf, [16, 2]);
    slanted.models[0].rotate.x = 65.0;
    gltf.json["nodes"][0]["scale"] = [1.0, 0.42, 1.0].as_slice().into();
    for mut scene in [slanted, shelf.scene(&gltf, [16, 2])] {
        scene.camera.ortho_height = Some(0.25);
        on_both(&scene, |film| {
            assert!(contrast(film) > 0.45, "{}", contrast(film));
            colors(film).for_each(|(_, _, color)| assert!((color.y - 0.5).abs() < 0.02, "{color}"));
        });
    }
}

#[test]
fn a_cone_goes_on_through_mirrors_and_glass() {
    let shelf = Shelf::new();
    let mut scene = shelf.scene(&checker([256, 256]), [9, 9]);
    // Most of the way lies before the mirror.
    scene.camera = Camera { fov: 2.0, ..Camera::looking_at([30.0, 0.0, 1.2], [0.0, 0.0, 1.2]) };
    scene.add(Shape::plane([0.0, 0.0, 1.2], [1.0, 0.0, -1.0]), mirror());
    assert_near(&scene, [0.5; 3], 0.01);

    scene.objects.clear();
    scene.camera = Camera { fov: 2.0, ..Camera::looking_at([0.0, 0.0, 30.0], DVec3::ZERO) };
    scene.add(Shape::plane([0.0, 0.0, 0.1], DVec3::Z), glass());
    assert_near(&scene, [0.48; 3], 0.01);
}

#[test]
fn a_mirror_ball_widens_a_cone() {
    let shelf = Shelf::new();
    // Seen directly, a texel would be larger than a pixel.
    let mut scene = shelf.scene(&checker([256, 256]), [9, 9]);
    scene.camera = Camera { ortho_height: Some(0.02), ..Camera::looking_at(DVec3::Z, DVec3::Z * 2.0) };
    let mut of_triangles = scene.clone();
    scene.add(Shape::Sphere { center: DVec3::Z * 2.1, radius: 0.1 }, mirror());
    let mut model = shelf.model(&ball(16, unlit([1.0; 4])));
    (model.scale, model.translate, model.material) = (0.1, DVec3::Z * 2.1, Some(mirror().into()));
    of_triangles.models.push(model);
    for scene in [scene, of_triangles] {
        assert_near(&scene, [0.5; 3], 0.01);
    }
}

#[test]
fn a_lens_shows_detail_that_is_too_fine_without_it() {
    let shelf = Shelf::new();
    let mut scene = shelf.scene(&checker([256, 256]), [9, 9]);
    scene.camera.ortho_height = Some(0.4);
    assert_near(&scene, [0.5; 3], 0.01);
    // The ball's focus is one and a half radii from its centre, a little behind the card.
    scene.add(Shape::Sphere { center: DVec3::Z * 1.3, radius: 1.0 }, glass());
    on_both(&scene, |film| assert!(contrast(film) > 0.7, "{}", contrast(film)));
}

#[test]
fn fine_cut_outs_keep_their_coverage_and_their_colour() {
    let shelf = Shelf::new();
    for mode in ["MASK", "BLEND"] {
        // A quarter is red. The rest is clear, and its green must not show.
        let mut gltf = picture([512, 512], |x, _| if x % 16 < 4 { [255, 0, 0, 255] } else { [0, 255, 0, 0] });
        gltf.json["materials"][0]["alphaMode"] = mode.into();
        let mut scene = shelf.scene(&gltf, [11, 11]);
        scene.sky = Sky::uniform([0.0, 0.0, 1.0].into());
        scene.render.samples = 32;
        on_both(&scene, |film| assert!(mean(film).abs_diff_eq(Vec3::new(0.25, 0.0, 0.75), 0.02), "{}", mean(film)));
    }
}

#[test]
fn back_ends_agree_on_a_floor_that_runs_to_the_horizon() {
    let shelf = Shelf::new();
    let mut gltf = picture([75, 64], |x, y| (x * 74 + y).wrapping_pow(5).wrapping_mul(0x9e37_79b9).to_be_bytes());
    gltf.attribute("TEXCOORD_0", &[[0.0, 40.0], [40.0, 40.0], [40.0, 0.0], [0.0, 0.0]]);
    let mut scene: Scene = shelf.scene(&gltf, [96, 64]);
    (scene.models[0].scale, scene.models[0].rotate.x) = (30.0, -90.0);
    scene.camera = Camera::looking_at([1.0, 1.0, 4.0], [0.0, 0.4, 0.0]);
    scene.add(Shape::Sphere { center: DVec3::new(-0.7, 0.5, 0.0), radius: 0.5 }, mirror());
    scene.add(Shape::Sphere { center: DVec3::new(0.7, 0.5, 0.0), radius: 0.5 }, glass());
    assert_backends_agree("mipmaps", &scene);
}
