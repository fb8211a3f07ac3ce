//! Environment maps.

use std::f32::consts::{PI, TAU};
use std::io::Cursor;

use image::{ImageFormat, Rgb32FImage};
use raylume::Error;
use raylume::data::SkyMap;
use raylume::glam::{Vec2, Vec3};

fn encode(width: u32, channels: &[f32], format: ImageFormat) -> Vec<u8> {
    let image = Rgb32FImage::from_raw(width, channels.len() as u32 / 3 / width, channels.to_vec()).unwrap();
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn read(bytes: impl AsRef<[u8]>) -> Result<SkyMap, Error> {
    SkyMap::read(Cursor::new(bytes))
}

/// The integral over all directions of a map's red channel times `weight`.
fn integral(map: &SkyMap, weight: impl Fn(Vec3) -> f32) -> f32 {
    let size = Vec2::new(map.width() as f32, map.height() as f32);
    let term = |(texel, index): (&Vec3, u32)| {
        let direction =
            SkyMap::direction((Vec2::new((index % map.width()) as f32, (index / map.width()) as f32) + 0.5) / size);
        f64::from(texel.x * weight(direction) * direction.with_y(0.0).length())
    };
    map.texels().iter().zip(0..).map(term).sum::<f64>() as f32 * TAU * PI / size.element_product()
}

#[test]
fn both_formats_give_linear_radiance() {
    for format in [ImageFormat::Hdr, ImageFormat::OpenExr] {
        let map = read(encode(2, &[0.5, 0.25, 1.0, 4096.0, 1024.0, 0.0], format)).unwrap();
        assert_eq!((map.width(), map.height()), (2, 1));
        assert_eq!(map.texels(), [Vec3::new(0.5, 0.25, 1.0), Vec3::new(4096.0, 1024.0, 0.0)]);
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
        assert!(read(bytes.into_inner()).unwrap().texels() == Vec::from_iter((0..128 * 64).map(expected)));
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

/// Two texels, (1, 0.5, 0.25) and a quarter of that, under further lines of a header.
fn radiance(lines: &str, resolution: &str) -> Result<SkyMap, Error> {
    read([format!("#?RADIANCE\n{lines}\n\n{resolution}\n").as_bytes(), &[128, 64, 32, 129, 128, 64, 32, 127]].concat())
}

#[track_caller]
fn assert_first_texel(map: Result<SkyMap, Error>, expected: [f32; 3]) {
    let texel = map.unwrap().texels()[0];
    assert!(texel.abs_diff_eq(expected.into(), 1e-3), "{texel}");
}

#[test]
fn a_radiance_header_is_applied() {
    for (lines, expected) in [
        ("EXPOSURE=4", [0.25, 0.125, 0.0625]),
        ("EXPOSURE= 8.0e0\r\npfilt -e -1\nEXPOSURE=0.5\nCOLORCORR=1 0.5 0.25", [0.25; 3]),
        ("in.hdr:\n\tEXPOSURE=4\nEXPOSURE=0\nPRIMARIES=0 0 0 0 0 0 0 0", [1.0, 0.5, 0.25]),
        // Rec. 2020, by the matrix of ITU-R BT.2407.
        ("PRIMARIES= 0.708 0.292 0.170 0.797 0.131 0.046 0.3127 0.3290", [1.3485, 0.4398, 0.2112]),
        // By the matrix of IEC 61966-2-1.
        ("FORMAT=32-bit_rle_xyze\nEXPOSURE=0.00558659", [2.3476, 0.0, 0.2179]),
    ] {
        assert_first_texel(radiance(lines, "-Y 1 +X 2"), expected);
    }
    assert_first_texel(radiance("#", "+Y 1 +X 2"), [1.0, 0.5, 0.25]);
    assert_first_texel(radiance("#", "-Y 1 -X 2"), [0.25, 0.125, 0.0625]);
    assert!(radiance("EXPOSURE=1,5", "-Y 1 +X 2").unwrap_err().to_string().contains("\"EXPOSURE=1,5\""));
}

fn exr_with(edit: impl Fn(&mut exr::prelude::ImageAttributes)) -> Result<SkyMap, Error> {
    use exr::prelude::{Image, SpecificChannels, WritableImage};
    let mut image = Image::from_channels((2, 1), SpecificChannels::rgb(|_| (0.6f32, 0.3f32, 0.1f32)));
    edit(&mut image.attributes);
    let mut bytes = Cursor::new(Vec::new());
    image.write().to_buffered(&mut bytes).unwrap();
    read(bytes.into_inner())
}

#[test]
fn an_exr_is_converted_from_its_colour_space() {
    use exr::meta::attribute::{AttributeValue, Chromaticities};
    let with = |points: [(f32, f32); 4]| {
        let [red, green, blue, white] = points.map(Into::into);
        exr_with(|attributes| attributes.chromaticities = Some(Chromaticities { red, green, blue, white }))
    };
    let from_aces = [1.134, 0.236, 0.062];
    assert_first_texel(with([(0.7347, 0.2653), (0.0, 1.0), (0.0001, -0.077), (0.32168, 0.33767)]), from_aces);
    let srgb = with([(0.64, 0.33), (0.3, 0.6), (0.15, 0.06), (0.3127, 0.329)]);
    assert_eq!(srgb.unwrap().texels()[0], Vec3::new(0.6, 0.3, 0.1));
    let name = AttributeValue::Text("lin_ap0_scene".into());
    assert_first_texel(exr_with(|it| drop(it.other.insert("colorInteropID".into(), name.clone()))), from_aces);
}

#[test]
fn a_small_file_cannot_claim_a_large_map() {
    let window = exr_with(|attributes| attributes.display_window.size = (16_384, 8_192).into());
    for map in [window, radiance("#", "-Y 8192 +X 16384")] {
        assert!(map.unwrap_err().to_string().contains("it claims 134217728 texels, which is far more than"));
    }
}

#[test]
fn values_that_are_not_light_are_cleaned() {
    let map = read(encode(2, &[-1.0, f32::NAN, f32::INFINITY, 7.0, 1.0, f32::NEG_INFINITY], ImageFormat::OpenExr));
    assert_eq!(map.unwrap().texels(), [Vec3::new(0.0, 0.0, 7.0), Vec3::new(7.0, 1.0, 0.0)]);
}

#[test]
fn files_that_are_not_sky_maps_are_refused() {
    let header = |size: &str| format!("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n{size}\n");
    for (file, words) in [
        ("P6 1 1 255 abc".to_owned(), "must be a Radiance HDR or OpenEXR file"),
        (header("-Y 10000 +X 20000"), "is 20000x10000, and the limit is"),
        (header("-Y 64 +X 64"), "is 64x64, but must be an equirectangular image"),
        (header("-Y 64 +X 128"), "cannot be decoded"),
    ] {
        assert!(matches!(read(file), Err(Error::Data { message, .. }) if message.contains(words)), "{words}");
    }
}

#[test]
fn damaged_maps_never_panic() {
    let mut random = fastrand::Rng::with_seed(5);
    for format in [ImageFormat::Hdr, ImageFormat::OpenExr] {
        let sound = encode(8, &Vec::from_iter((0..96u8).map(f32::from)), format);
        for map in (0..500).filter_map(|_| read(crate::mesh::mutation::damage(&sound, &mut random)).ok()) {
            assert!(map.texels().iter().all(|texel| texel.is_finite() && texel.min_element() >= 0.0));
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
    assert!(studio.texels().iter().all(|texel| texel.x > 0.0 && *texel == Vec3::splat(texel.x)));
    assert!((integral(&studio, |_| 0.25 / PI) - 1.0).abs() < 1e-3);
    let lit = |normal: Vec3| integral(&studio, |direction| direction.dot(normal).max(0.0) / PI);
    let [top, front, right, left, back, bottom] = [Vec3::Y, Vec3::Z, Vec3::X, -Vec3::X, -Vec3::Z, -Vec3::Y].map(lit);
    assert!(top > front && front > 1.2 * right && right > bottom, "{top} {front} {right} {bottom}");
    assert!(left.min(back).min(right) > 0.7 && bottom > 0.4 && top < 1.8, "{left} {back} {right} {bottom} {top}");
}
