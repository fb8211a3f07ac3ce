//! JPEG, WebP, posters, and the settings in a PNG.

use std::fs;

use raylume::Scene;
use raylume::output::Difference;

use super::QUICK;
use crate::cli::{Desk, assert_one_error};

#[test]
fn webp_is_lossless_and_jpeg_is_close() {
    let desk = Desk::new();
    let render = |options: &str, name: &str| {
        desk.run(&format!("render ball.toml --backend cpu --size 201x150 {options} -o {name}"));
        desk.picture(name).into_rgba8()
    };
    assert!(render("", "a.webp") == render("", "a.png"));
    assert!(render("--transparent", "b.webp") == render("--transparent", "b.png"));
    assert!(Difference::between(&render("", "a.JPG"), &render("", "a.png")).mean < 1.0);
    assert_eq!(image::guess_format(&desk.read("a.JPG")).unwrap(), image::ImageFormat::Jpeg);
    assert_one_error(&desk.attempt("render ball.toml --transparent -o c.jpeg"), &["no alpha", ".png"]);
    assert_one_error(&desk.attempt("render ball.toml --size 16384x2 -o c.webp"), &["16383", ".png"]);
}

#[test]
fn a_poster_is_never_whole_in_memory() {
    let desk = Desk::new();
    desk.put("sky.toml", "render.samples = 1");
    for backend in ["cpu", "gpu"] {
        let peak =
            |rows| desk.peak_memory(&format!("render sky.toml --backend {backend} --size 16384x{rows} -o a.png"));
        let low = peak(256);
        let tall = peak(1024);
        // As 8-bit pixels, the further rows would take 36 MiB.
        assert!(tall < low + 24.0 && tall < 1024.0, "{backend}: {low} MiB, then {tall}");
    }
}

#[test]
fn a_png_gives_its_scene_back() {
    let desk = Desk::new();
    desk.run(&format!("render --preset showcase {QUICK} --set lights.0.intensity=0.3 -o figure.png"));
    desk.run("init again.toml --from figure.png");
    desk.run("render again.toml --backend cpu -o again.png");
    assert!(desk.read("again.png") == desk.read("figure.png"));
    desk.run("init wide.toml --from figure.png --size 90x10");
    assert_eq!(Scene::load(desk.path("wide.toml")).unwrap().render.width, 90);
}

#[test]
fn a_png_opens_wherever_a_scene_does() {
    let desk = Desk::new();
    desk.script("mkdir paper; mv water.xyz paper");
    desk.run(&format!("render paper/water.xyz {QUICK} --set models.0.radius=0.4 -o paper/figure.png"));
    desk.run("render paper/figure.png --backend cpu -o again.png");
    assert!(desk.read("again.png") == desk.read("paper/figure.png"));
    assert_eq!(desk.json("info paper/figure.png --json")["atoms"], 3);
    assert_eq!(desk.json("bench paper/figure.png --backend cpu --repeat 1 --json")["scenes"][0]["width"], 64);
    desk.run("probe paper/figure.png --from 0,0,5");
    assert_eq!(
        Scene::load(desk.path("paper/figure.png")).unwrap().models[0].source.path().unwrap(),
        desk.path("paper/water.xyz")
    );

    assert_one_error(&desk.attempt("render paper/figure.png -o paper/figure.png"), &["also uses it"]);
    assert_one_error(&desk.attempt("info again.png"), &["water.xyz", "put that beside it"]);
    assert_eq!(desk.json("info again.png --json --set models.0.file=paper/water.xyz")["atoms"], 3);
}

#[test]
fn a_png_tells_files_of_one_name_apart() {
    let desk = Desk::new();
    desk.script("mkdir -p secret/before secret/after; mv water.xyz secret/before");
    desk.put("secret/after/water.xyz", "1\n\nO 3 0 0\n");
    desk.put("secret/both.toml", "[[models]]\nfile = 'before/water.xyz'\n[[models]]\nfile = 'after/water.xyz'");
    desk.run(&format!("render secret/both.toml {QUICK} -o secret/figure.png"));
    assert!(!String::from_utf8_lossy(&desk.read("secret/figure.png")).contains("secret"));
    desk.run("render secret/figure.png --backend cpu -o again.png");
    assert!(desk.read("again.png") == desk.read("secret/figure.png"));
}

#[test]
fn a_png_names_files_but_no_folders_and_keeps_no_comments() {
    let desk = Desk::new();
    desk.script("mkdir secret out; mv water.xyz secret");
    desk.put("scene.toml", &format!("# secret\n[[models]]\nfile = {:?}", desk.path("secret/water.xyz")));
    for source in ["scene.toml", "secret/water.xyz"] {
        desk.run(&format!("render {source} {QUICK} -o figure.png"));
        let bytes = String::from_utf8_lossy(&desk.read("figure.png")).into_owned();
        assert!(bytes.contains("file = \"water.xyz\"") && !bytes.contains("secret"));
    }
    let lost = desk.attempt("init out/lost.toml --from figure.png");
    assert!(lost.status.success() && String::from_utf8_lossy(&lost.stderr).contains("needs out/water.xyz"));
    fs::rename(desk.path("secret/water.xyz"), desk.path("water.xyz")).unwrap();
    desk.run("init out/found.toml --from figure.png");
    desk.run("render out/found.toml --backend cpu -o again.png");
    assert!(desk.read("again.png") == desk.read("figure.png"));
}

#[test]
fn a_png_without_a_scene_says_why() {
    let desk = Desk::new();
    desk.run("render water.xyz --backend cpu --size 8x8 --no-metadata -o bare.png");
    assert!(!String::from_utf8_lossy(&desk.read("bare.png")).contains("water"));
    assert_one_error(&desk.attempt("init a.toml --from bare.png"), &["bare.png", "--no-metadata"]);
    desk.put("text.png", "no picture");
    assert_one_error(&desk.attempt("init a.toml --from text.png"), &["text.png", "PNG"]);

    let most = 2_000;
    for count in [most, most + 1] {
        let spheres: String = (0..count).map(|x| format!("[[spheres]]\ncenter = [{x}, 0, 0]\nradius = 1\n")).collect();
        desk.put("many.toml", &spheres);
        desk.run(&format!("render many.toml {QUICK} -o {count}.png"));
    }
    desk.run(&format!("init a.toml --from {most}.png"));
    assert_eq!(Scene::load(desk.path("a.toml")).unwrap().objects.len(), most);
    assert_one_error(&desk.attempt(&format!("init b.toml --from {}.png", most + 1)), &["too large"]);
}
