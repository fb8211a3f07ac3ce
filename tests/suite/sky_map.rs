//! Environment maps.

use std::f32::consts::{PI, TAU};
use std::io::Cursor;

use image::{ImageFormat, Rgb32FImage};
use raylume::glam::{Vec2, Vec3};
use raylume::import::sky::{SkyError, SkyMap};

fn encode(width: u32, channels: &[f32], format: ImageFormat) -> Vec<u8> {
    let image = Rgb32FImage::from_raw(width, channels.len() as u32 / 3 / width, channels.to_vec()).unwrap();
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn read(bytes: impl AsRef<[u8]>) -> Result<SkyMap, SkyError> {
    SkyMap::read(Cursor::new(bytes))
}

/// The integral over all directions of a map's red channel times `weight`.
fn integral(map: &SkyMap, weight: impl Fn(Vec3) -> f32) -> f32 {
    let size = Vec2::new(map.width as f32, map.height as f32);
    let term = |(texel, index): (&Vec3, u32)| {
        let direction =
            SkyMap::direction((Vec2::new((index % map.width) as f32, (index / map.width) as f32) + 0.5) / size);
        f64::from(texel.x * weight(direction) * direction.with_y(0.0).length())
    };
    map.texels.iter().zip(0..).map(term).sum::<f64>() as f32 * TAU * PI / size.element_product()
}

#[test]
fn both_formats_give_linear_radiance() {
    for format in [ImageFormat::Hdr, ImageFormat::OpenExr] {
        let map = read(encode(2, &[0.5, 0.25, 1.0, 4096.0, 1024.0, 0.0], format)).unwrap();
        assert_eq!((map.width, map.height), (2, 1));
        assert_eq!(map.texels, [Vec3::new(0.5, 0.25, 1.0), Vec3::new(4096.0, 1024.0, 0.0)]);
    }
}

#[test]
fn an_exr_of_luminance_alone_is_grey_within_its_display_window() {
    use exr::prelude::{
        self as open_exr, AnyChannel, AnyChannels, Encoding, FlatSamples, IntegerBounds, WritableImage,
    };
    let values = FlatSamples::F16((0..140 * 60).map(|index| open_exr::f16::from_f32((index % 997) as f32)).collect());
    // In rows, and in tiles.
    for encoding in [Encoding::SMALL_LOSSLESS, Encoding::FAST_LOSSLESS] {
        let channels = AnyChannels::sort([AnyChannel::new("Y", values.clone())].into_iter().collect());
        let mut image = open_exr::Image::from_encoded_channels((140, 60), encoding, channels);
        image.attributes.display_window = IntegerBounds::new((3, -2), (128, 64));
        let mut bytes = Cursor::new(Vec::new());
        image.write().to_buffered(&mut bytes).unwrap();
        let expected = |index: i32| {
            let (x, y) = (index % 128 + 3, index / 128 - 2);
            Vec3::splat(if (0..60).contains(&y) { ((y * 140 + x) % 997) as f32 } else { 0.0 })
        };
        assert!(read(bytes.into_inner()).unwrap().texels == Vec::from_iter((0..128 * 64).map(expected)));
    }
}

#[test]
fn an_exr_with_chroma_is_not_taken_for_grey() {
    use exr::prelude::{self as open_exr, AnyChannel, AnyChannels, FlatSamples, WritableImage};
    let channels = ["Y", "RY", "BY"].map(|name| AnyChannel::new(name, FlatSamples::F32(vec![1.0; 2])));
    let mut bytes = Cursor::new(Vec::new());
    let image = open_exr::Image::from_channels((2, 1), AnyChannels::sort(channels.into_iter().collect()));
    image.write().to_buffered(&mut bytes).unwrap();
    assert!(read(bytes.into_inner()).unwrap_err().to_string().contains("without chroma"));
}

#[test]
fn a_radiance_file_may_be_signed_rgbe() {
    let usual = encode(2, &[0.5, 0.25, 1.0, 4096.0, 1024.0, 0.0], ImageFormat::Hdr);
    let other = [b"#?RGBE".as_slice(), usual.strip_prefix(b"#?RADIANCE").unwrap()].concat();
    assert_eq!(read(other).unwrap(), read(usual).unwrap());
}

#[test]
fn values_that_are_not_light_are_cleaned() {
    let map = read(encode(2, &[-1.0, f32::NAN, f32::INFINITY, 7.0, 1.0, f32::NEG_INFINITY], ImageFormat::OpenExr));
    assert_eq!(map.unwrap().texels, [Vec3::new(0.0, 0.0, 7.0), Vec3::new(7.0, 1.0, 0.0)]);
}

#[test]
fn files_that_are_not_sky_maps_are_refused() {
    let header = |size: &str| format!("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n{size}\n");
    assert!(matches!(read("P6 1 1 255 abc"), Err(SkyError::Format)));
    assert!(matches!(read(header("-Y 10000 +X 20000")), Err(SkyError::TooLarge(20_000, 10_000))));
    assert!(matches!(read(header("-Y 64 +X 64")), Err(SkyError::Shape(64, 64))));
    assert!(matches!(read(header("-Y 64 +X 128")), Err(SkyError::Malformed(_))));
}

#[test]
fn damaged_maps_never_panic() {
    let mut random = fastrand::Rng::with_seed(5);
    for format in [ImageFormat::Hdr, ImageFormat::OpenExr] {
        let sound = encode(8, &Vec::from_iter((0..96u8).map(f32::from)), format);
        for map in (0..500).filter_map(|_| read(crate::mesh::mutation::damage(&sound, &mut random)).ok()) {
            assert!(map.texels.iter().all(|texel| texel.is_finite() && texel.min_element() >= 0.0));
        }
    }
}

#[test]
fn the_image_faces_minus_z_with_x_to_the_right() {
    for (place, direction) in [([0.5, 0.5], Vec3::NEG_Z), ([0.75, 0.5], Vec3::X), ([0.3, 0.0], Vec3::Y)] {
        assert!(SkyMap::direction(place.into()).abs_diff_eq(direction, 1e-6));
    }
}

#[test]
fn the_studio_is_neutral_and_lights_every_side_but_not_alike() {
    let studio = SkyMap::studio();
    assert!(studio.texels.iter().all(|texel| texel.x > 0.0 && *texel == Vec3::splat(texel.x)));
    assert!((integral(&studio, |_| 0.25 / PI) - 1.0).abs() < 1e-3);
    let lit = |normal: Vec3| integral(&studio, |direction| direction.dot(normal).max(0.0) / PI);
    let [top, front, right, left, back, bottom] = [Vec3::Y, Vec3::Z, Vec3::X, -Vec3::X, -Vec3::Z, -Vec3::Y].map(lit);
    assert!(top > front && front > 1.2 * right && right > bottom, "{top} {front} {right} {bottom}");
    assert!(left.min(back).min(right) > 0.7 && bottom > 0.4 && top < 1.8, "{left} {back} {right} {bottom} {top}");
}
