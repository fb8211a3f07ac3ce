//! Developing, image files and comparison.

use std::io::{self, Read};
use std::path::Path;
use std::{fs, thread};

use raylume::job::RenderJob;
use raylume::output::{Band, Developer, Difference, ImageEncoder, ImageFile, ImageFormat, VideoEncoder};
use raylume::render::BackendChoice;
use raylume::scene::Opened;
use raylume::sequence::{Motion, Sequence};
use raylume::{Error, Renderer, RendererOptions, Scene};

type Sink<'a> = dyn FnMut(Band<'_>) -> Result<(), Error> + 'a;

fn develop(settings: &str, pixel: [f32; 4]) -> [u8; 4] {
    let mut out = [[0; 4]];
    Developer::new(&Scene::from_toml(settings).unwrap()).develop(&[pixel], &mut out);
    out[0]
}

/// Streams `pixels` in bands of seven rows.
fn stream(scene: &Scene, pixels: &[[f32; 4]], sink: &mut Sink<'_>) -> Result<(), Error> {
    let width = scene.render.width;
    let mut bands = (0..).step_by(7).zip(pixels.chunks(7 * width as usize));
    bands.try_for_each(|(top, pixels)| sink(Band { top, width, pixels }))
}

fn write(path: &Path, scene: &Scene, pixels: &[[f32; 4]]) -> Result<(), Error> {
    ImageFile::create(path)?.write(scene, |sink| stream(scene, pixels, sink))
}

fn noise(width: u32, height: u32, settings: &str) -> (Scene, Vec<[f32; 4]>) {
    let scene = Scene::from_toml(&format!("[render]\nwidth = {width}\nheight = {height}\n{settings}")).unwrap();
    let mut rng = fastrand::Rng::with_seed(1);
    (scene, (0..width * height).map(|_| [rng.f32() * 2.0, rng.f32(), rng.f32(), rng.f32()]).collect())
}

#[test]
fn linear_one_half_is_188() {
    assert_eq!(develop("", [0.5, 0.0, 7.0, 1.0]), [188, 0, 255, 255]);
    assert_eq!(develop("render.exposure = 2", [0.125, 0.0, 0.25, 1.0]), [188, 0, 255, 255]);
}

#[test]
fn the_neutral_tone_map_keeps_mid_tones_and_compresses_highlights() {
    let neutral = "render.tonemap = 'neutral'";
    // 0.04 is taken off. Below 0.08, x becomes 6.25 x².
    assert_eq!(develop(neutral, [0.54, 0.54, 0.54, 1.0]), [188, 188, 188, 255]);
    assert_eq!(develop(neutral, [0.04, 0.04, 0.04, 1.0]), develop("", [0.01, 0.01, 0.01, 1.0]));
    // A peak of 2 becomes 1 − 0.24² / 1.48 = 0.9611, and 0.1348 of it goes into the other channels.
    assert_eq!(develop(neutral, [2.0, 0.0, 0.0, 1.0]), develop("", [0.9611, 0.1296, 0.1296, 1.0]));
}

#[test]
fn transparent_edges_keep_the_objects_colour() {
    let transparent = "render.transparent = true\nsky = { color = 'blue', background = 'green' }";
    assert_eq!(develop(transparent, [0.125, 0.0, 0.0, 0.25]), [188, 0, 0, 64]);
    assert_eq!(develop(transparent, [0.0; 4]), [0; 4]);
}

#[test]
fn a_highlight_on_clear_glass_raises_alpha() {
    assert_eq!(develop("render.transparent = true", [0.8, 0.4, 0.0, 0.1]), [255, 188, 0, 204]);
    assert_eq!(develop("render.transparent = true", [3.0, 0.5, 0.0, 0.0]), [255, 188, 0, 255]);
}

#[test]
fn the_background_is_untouched_by_exposure_and_tone_map() {
    let settings = "render = { exposure = -3, tonemap = 'neutral' }\nsky.background = '#ff8040'";
    assert_eq!(develop(settings, [0.0; 4]), [255, 128, 64, 255]);
    assert_eq!(develop("sky.background = 'white'", [0.25, 0.0, 0.75, 0.5]), develop("", [0.75, 0.5, 1.25, 1.0]));
}

#[test]
fn png_holds_the_developed_pixels_at_any_width() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.PNG");
    for (width, height, transparent) in
        [(1, 1, false), (63, 9, true), (65, 15, false), (1001, 80, true), (20_001, 8, false)]
    {
        let (scene, pixels) = noise(width, height, &format!("transparent = {transparent}"));
        write(&path, &scene, &pixels).unwrap();
        let image = image::open(&path).unwrap();
        assert_eq!((image.width(), image.height(), image.color().has_alpha()), (width, height, transparent));
        let mut expected = vec![[0; 4]; pixels.len()];
        Developer::new(&scene).develop(&pixels, &mut expected);
        assert!(image.into_rgba8().into_raw() == expected.into_flattened());
    }
}

#[test]
fn exr_gets_exposure_only() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.exr");
    for (width, height) in [(1, 1), (63, 32), (65, 300)] {
        let (scene, pixels) = noise(width, height, "exposure = 1\ntonemap = 'neutral'\ntransparent = true");
        write(&path, &scene, &pixels).unwrap();
        let expected: Vec<_> = pixels.iter().flat_map(|[r, g, b, a]| [r * 2.0, g * 2.0, b * 2.0, *a]).collect();
        assert!(image::open(&path).unwrap().into_rgba32f().into_raw() == expected);
    }
}

#[test]
fn a_png_is_the_same_bytes_whatever_the_bands_and_threads() {
    let folder = tempfile::tempdir().unwrap();
    let (scene, pixels) = noise(300, 500, "");
    let [banded, whole] = ["banded.png", "whole.png"].map(|name| folder.path().join(name));
    write(&banded, &scene, &pixels).unwrap();
    let at_once =
        || ImageFile::create(&whole)?.write(&scene, |sink| sink(Band { top: 0, width: 300, pixels: &pixels }));
    rayon::ThreadPoolBuilder::new().num_threads(5).build().unwrap().install(at_once).unwrap();
    assert!(fs::read(banded).unwrap() == fs::read(whole).unwrap());
}

#[test]
fn the_empty_rows_of_an_exr_take_little_room() {
    let folder = tempfile::tempdir().unwrap();
    let (scene, mut pixels) = noise(200, 40, "");
    let path = folder.path().join("out.exr");
    pixels[1010..7000].fill([0.0; 4]);
    write(&path, &scene, &pixels).unwrap();
    assert!(image::open(&path).unwrap().into_rgba32f().into_raw() == pixels.as_flattened());
    assert!(fs::metadata(path).unwrap().len() < size_of_val(&pixels[..]) as u64 / 3);
}

#[test]
fn a_failed_render_leaves_the_earlier_file_and_nothing_else() {
    let (scene, pixels) = noise(8, 20, "");
    for name in ["out.png", "out.exr"] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(name);
        fs::write(&path, "earlier").unwrap();
        let cancelled = ImageFile::create(&path).unwrap().write(&scene, |sink| {
            sink(Band { top: 0, width: 8, pixels: &pixels[..80] })?;
            assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
            Err::<(), _>(Error::Cancelled)
        });
        assert!(matches!(cancelled, Err(Error::Cancelled)));
        assert!(write(&path, &scene, &pixels[..112]).is_err());
        assert!(write(&path, &scene, &pixels.repeat(2)).is_err());
        assert_eq!(fs::read_to_string(&path).unwrap(), "earlier");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}

#[test]
fn any_writer_gets_the_bytes_of_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let (scene, mut pixels) = noise(150, 200, "");
    pixels[1000..7000].fill([0.0; 4]);
    let film = Renderer::new(&RendererOptions::default()).unwrap().render(&scene).unwrap();
    for name in ["out.png", "out.exr", "out.JPG", "out.webp"] {
        let path = folder.path().join(name);
        let format = ImageFormat::of_path(&path).unwrap();
        let render = |sink: &mut Sink<'_>| stream(&scene, &pixels, sink);
        ImageFile::create(&path).unwrap().carrying(&scene).write(&scene, render).unwrap();
        // A pipe cannot seek, and takes only a part of a large write.
        let (mut reader, writer) = io::pipe().unwrap();
        let mut piped = Vec::new();
        thread::scope(|scope| {
            scope.spawn(|| reader.read_to_end(&mut piped).unwrap());
            ImageEncoder::new(format).carrying(&scene).write(writer, &scene, render).unwrap();
        });
        assert!(piped == fs::read(&path).unwrap(), "{name}");

        let mut bytes = Vec::new();
        film.encode(format, &mut bytes, &scene).unwrap();
        film.save(&path, &scene).unwrap();
        assert!(bytes == fs::read(&path).unwrap(), "{name}");
        for room in [10, bytes.len() - 1] {
            let full = film.encode(format, &mut bytes[..room], &scene);
            assert!(matches!(full, Err(Error::Encode(_))), "{name}: {full:?}");
        }
    }
}

#[test]
fn a_png_reaches_its_writer_while_the_render_goes_on() {
    let (scene, pixels) = noise(500, 600, "");
    let file = tempfile::tempfile().unwrap();
    let render = |sink: &mut Sink<'_>| {
        sink(Band { top: 0, width: 500, pixels: &pixels[..250_000] })?;
        assert!(file.metadata().unwrap().len() > 250_000);
        sink(Band { top: 500, width: 500, pixels: &pixels[250_000..] })
    };
    ImageEncoder::new(ImageFormat::Png).write(&file, &scene, render).unwrap();
}

#[test]
fn any_writer_gets_the_bytes_of_a_video_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.mp4");
    let motion = Motion { trajectory: false, turntable: Some(3.try_into().unwrap()) };
    let mut job = RenderJob::new(&path);
    job.turntable = motion.turntable;
    job.fps = 24.0;
    job.renderer.backend = BackendChoice::Cpu;
    let mut renderer = Renderer::new(&job.renderer).unwrap();
    let text = "render = { width = 32, height = 16 }\n[[boxes]]\nsize = [1, 2, 3]";
    let opened = Opened::new(Scene::from_toml(text).unwrap()).unwrap();
    job.run(|| Ok(opened.clone()), |_| {}).unwrap();

    let mut encoder = VideoEncoder::mp4(&opened.scene, 24.0).unwrap();
    let mut sequence = Sequence::new(opened.scene, opened.assets, motion, 2).unwrap();
    for number in 0..3 {
        let packed = sequence.frame(number).unwrap().packed;
        let mut go_on = |_| std::ops::ControlFlow::Continue(());
        renderer.stream(&packed, 0..packed.samples(), &mut go_on, &mut |band| encoder.write(band)).unwrap();
    }
    let mut bytes = Vec::new();
    encoder.finish(&mut bytes).unwrap();
    assert!(bytes[4..].starts_with(b"ftyp") && bytes == fs::read(path).unwrap());
}

#[test]
fn a_bad_place_is_refused_at_once() {
    let folder = tempfile::tempdir().unwrap();
    for (name, cure) in
        [("missing/out.png", "create it first"), ("", "is a folder"), ("out.bmp", ".png, .exr, .jpg, .webp or .tif")]
    {
        let error = ImageFile::create(folder.path().join(name)).unwrap_err().to_string();
        assert!(error.contains(cure), "{error}");
    }
}

#[cfg(unix)]
#[test]
fn links_devices_and_permissions_are_kept() {
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let [usual, real, link, pipe] = ["usual", "real", "link", "pipe"].map(|name| folder.path().join(name));
    let save = |path: &Path, text: &str| Scene::from_toml(text).unwrap().save(path, Some(text)).unwrap();
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    fs::write(&usual, "").unwrap();
    symlink("real", &link).unwrap();
    save(&link, "# first\n");
    assert_eq!(mode(&real), mode(&usual));

    fs::set_permissions(&real, fs::Permissions::from_mode(0o600)).unwrap();
    let second = save(&link, "[camera]\nfov = 30\n");
    assert!(link.is_symlink());
    assert_eq!((fs::read_to_string(&real).unwrap(), mode(&real)), (second, 0o600));

    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    thread::scope(|scope| {
        let writer = scope.spawn(|| save(&pipe, "[camera]\nfov = 20\n"));
        assert_eq!(fs::read_to_string(&pipe).unwrap(), writer.join().unwrap());
    });
    assert!(fs::metadata(&pipe).unwrap().file_type().is_fifo());
}

#[test]
fn comparison_allows_a_few_edge_pixels_and_fails_on_a_wrong_picture() {
    let grey = vec![100; 4000];
    let changed = |pixels: usize, channels: &[usize], by: u8| {
        let mut picture = grey.clone();
        picture.chunks_mut(4).take(pixels).for_each(|pixel| channels.iter().for_each(|&channel| pixel[channel] += by));
        Difference::between(&grey, &picture)
    };
    let same = changed(0, &[], 0);
    assert_eq!((same.close_share, same.mean, same.largest), (1.0, 0.0, 0));
    assert!(changed(5, &[0], 100).agrees() && changed(100, &[0, 1, 2], 2).agrees());
    assert!(!changed(6, &[0], 3).agrees(), "too many pixels are off");
    assert!(!changed(6, &[3], 3).agrees(), "alpha counts");
    assert!(!changed(250, &[0, 1, 2], 1).agrees(), "a faint shift over much of the picture");
    assert!(!Difference::between(&grey, &grey[4..]).agrees());
}
