//! Finishing a figure: shorthands, sizes in print, the legend's place, the scale bar, the floor and `auto = true`.

use raylume::glam::DVec3;
use raylume::scene::{Opened, Shape, Source};
use raylume::{Color, PackedScene, Scene};

use crate::cli::Desk;

/// Four atoms in a row along x, 30 Å from end to end.
const ROW: &str = "4\nLattice=\"40 0 0 0 9 0 0 0 9\" Properties=species:S:1:pos:R:3:energy:R:1\n\
                   Ar 0 0 0 1\nAr 10 0 0 2\nAr 20 0 0 3\nAr 30 0 0 4\n";
const QUICK: &str = "--samples 1 --backend cpu";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.put("row.xyz", ROW);
    desk
}

fn open(desk: &Desk, name: &str, keys: &[&str]) -> Opened {
    let overrides = Vec::from_iter(keys.iter().map(|key| key.parse().unwrap()));
    Source::File(desk.0.path().join(name)).open(&overrides).unwrap()
}

fn pack(opened: &Opened) -> PackedScene {
    PackedScene::new(&opened.scene, &opened.assets).unwrap()
}

/// The first and the last column, and the first and the last row, that annotations are drawn in.
fn annotated(packed: &PackedScene) -> [[usize; 2]; 2] {
    let [width, height] = packed.size().map(|side| side as usize);
    let mut pixels = vec![[0.0; 4]; width * height];
    packed.annotate(0, &mut pixels);
    let drawn = Vec::from_iter((0..pixels.len()).filter(|&index| pixels[index][3] > 0.0));
    let ends =
        |of: &dyn Fn(&usize) -> usize| [drawn.iter().map(of).min().unwrap(), drawn.iter().map(of).max().unwrap()];
    [ends(&|index| index % width), ends(&|index| index / width)]
}

#[test]
fn shorthands_set_their_keys() {
    let desk = desk();
    let flags = "--style Spheres --select energy>1 --color-by energy --cell --view -y --ortho --dpi 600 --size 85x60mm";
    desk.run(&format!("init --from row.xyz out.toml {flags}"));
    let Scene { camera, render, models, .. } = Scene::load(desk.0.path().join("out.toml")).unwrap();
    let options = &models[0].particles;
    assert_eq!((options.select.as_deref(), options.color_by.as_deref()), (Some("energy>1"), Some("energy")));
    assert!(options.cell && options.style.name() == "spheres" && camera.ortho_height.is_some());
    assert_eq!((camera.target.unwrap() - camera.position.unwrap()).normalize(), DVec3::Y);
    assert_eq!((render.width, render.height, render.dpi), (2008, 1417, Some(600.0)));
    for wrong in ["--view w", "--view 0,0,0", "--view 1,2", "--size 85mmx60", "--style ribbon"] {
        assert_eq!(desk.command(&format!("info row.xyz {wrong}")).output().unwrap().status.code(), Some(2), "{wrong}");
    }
}

#[test]
fn a_size_in_print_is_300_dpi_unless_told() {
    let render = Scene::from_toml("[render]\nwidth = '8.5 cm'\nheight = '2IN'").unwrap().render;
    assert_eq!((render.width, render.height, render.dpi), (1004, 600, Some(300.0)));
    for (wrong, cause) in [("width = '85 furlongs'", "\"85mm\""), ("width = '85mm'\ndpi = 0", "render.dpi")] {
        let error = Scene::from_toml(&format!("[render]\n{wrong}")).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn files_record_their_resolution_and_tiff_has_the_pixels_of_png() {
    let desk = desk();
    for options in ["", "--transparent"] {
        for name in ["out.png", "out.tif"] {
            desk.run(&format!("render ball.toml -o {name} --dpi 254 {options} {QUICK}"));
        }
        assert!(desk.picture("out.png") == desk.picture("out.tif"));
    }
    let png = png::Decoder::new(std::io::Cursor::new(desk.read("out.png"))).read_info().unwrap();
    assert_eq!(png.info().pixel_dims.map(|dims| [dims.xppu, dims.yppu]), Some([10_000; 2]));
    let mut tiff = tiff::decoder::Decoder::new(std::io::Cursor::new(desk.read("out.tif"))).unwrap();
    assert_eq!(tiff.get_tag(tiff::tags::Tag::XResolution).unwrap(), tiff::decoder::ifd::Value::Rational(254_000, 1000));
    desk.run(&format!("render ball.toml -o out.jpg --dpi 254 {QUICK}"));
    assert_eq!(desk.read("out.jpg")[13..18], [1, 0, 254, 0, 254]);
}

#[test]
fn css_names_are_colours_and_ours_keep_their_values() {
    let color = |name: &str| Scene::from_toml(&format!("sky.color = '{name}'")).map(|scene| scene.sky.top);
    assert_eq!(color("RebeccaPurple").unwrap(), Color::from_srgb8([0x66, 0x33, 0x99]));
    assert_eq!([color("red").unwrap(), color("black").unwrap()], [Color::RED, Color::BLACK]);
    assert!(["transparent", "rgb(1,2,3)", "#fff", ""].iter().all(|name| color(name).is_err()));
}

#[test]
fn framing_leaves_room_for_the_legend_wherever_it_is() {
    let desk = desk();
    for projection in ["camera.orthographic=true", "camera.orthographic=false"] {
        for place in ["right", "left", "top-left", "bottom-right"] {
            let legend = format!("models.0.legend.place={place}");
            let keys =
                ["models.0.color_by=energy", "models.0.radius=1", "camera.direction=[0,1,0]", &legend, projection];
            let packed = pack(&open(&desk, "row.xyz", &keys));
            let [[left, right], [top, bottom]] = annotated(&packed).map(|ends| ends.map(|end| end as f64));
            let [from, to] = [-1.0, 31.0].map(|x| packed.view().project(DVec3::X * x).unwrap()[0]);
            assert!(if place.ends_with("left") { right < from && to < 1280.0 } else { from > 0.0 && to < left });
            assert!(place.starts_with("top") == (top < 60.0) && place.starts_with("bottom") == (bottom > 660.0));
            assert!(to - from > 800.0, "{place}, {projection}: {from} to {to}");
        }
    }
}

#[test]
fn a_scale_bar_is_as_long_as_it_says() {
    let desk = desk();
    for (key, length) in [("true", 5.0), ("{length=12}", 12.0)] {
        let keys = [&*format!("models.0.scale_bar={key}"), "camera.direction=[0,1,0]", "camera.ortho_height=24"];
        let [[left, right], [_, bottom]] = annotated(&pack(&open(&desk, "row.xyz", &keys)));
        assert_eq!((right + 1 - left) as f64, length * 720.0 / 24.0);
        assert!(right > 1240 && bottom > 680);
    }
}

#[test]
fn the_floor_lies_just_below_the_subject_whichever_way_is_up() {
    let desk = desk();
    let floor = |opened: Opened| match opened.scene.objects[..].last().unwrap().shape {
        Shape::Plane { point, normal, .. } => (normal, point.dot(normal), opened.scene.objects.len()),
        shape => panic!("{shape:?}"),
    };
    let (up, level, _) = floor(open(&desk, "ball.toml", &["floor=true"]));
    assert!(up == DVec3::Y && (-1.01..-1.0).contains(&level));
    let (up, level, _) = floor(open(&desk, "row.xyz", &["floor=true", "models.0.radius=2", "camera.up=[1,0,0]"]));
    assert!(up == DVec3::X && (-2.1..-2.0).contains(&level));

    desk.put("fall.xyz", "1\n\nAr 0 0 0\n1\n\nAr 0 0 -7\n");
    desk.run("init --from fall.xyz fall.toml --set floor=true --set models.0.radius=1 --view y");
    let (_, level, count) = floor(open(&desk, "fall.toml", &[]));
    assert!(count == 1 && (-8.1..-8.0).contains(&level), "it is below every frame: {level}");
}

#[test]
fn auto_fills_in_only_what_the_scene_leaves_out() {
    let desk = desk();
    let text = "# Mine.\nauto = true\n[camera]\nfov = 45\n[render]\nao_samples = 0\n[[models]]\nfile = 'row.xyz'\n";
    desk.put("auto.toml", text);
    let bare = open(&desk, "row.xyz", &[]).scene;
    let Opened { scene, text, .. } = open(&desk, "auto.toml", &["sky.color=black"]);
    assert_eq!((scene.camera.fov, scene.render.ao_samples, scene.sky.top), (45.0, 0, Color::BLACK));
    assert_eq!((scene.camera.up, scene.sky.background), (bare.camera.up, Some(Color::WHITE)));
    assert_eq!((scene.render.shadow_floor, scene.render.ao_distance), (0.0, bare.render.ao_distance));
    assert_eq!(open(&desk, "auto.toml", &["auto=false"]).scene.sky.background, None);

    let saved = scene.save(desk.0.path().join("saved.toml"), text.as_deref()).unwrap();
    assert!(saved.contains("ao_samples = 0"), "{saved}");
    assert_eq!(open(&desk, "saved.toml", &[]).scene, scene);
    let in_code = Scene { auto: true, models: bare.models.clone(), ..Scene::default() };
    assert_eq!(Opened::new(in_code).unwrap().scene, bare);
}

#[test]
fn a_lens_can_focus_on_the_near_side() {
    let desk = desk();
    let picture = |keys: &str| {
        let lens = "--set camera.position=0,0,5 --set camera.aperture=0.5 --samples 4 --backend cpu";
        desk.run(&format!("render ball.toml -o out.png {lens} {keys}"));
        desk.picture("out.png")
    };
    assert!(picture("") == picture("--set camera.focus_distance=5"));
    let near = picture("--set camera.focus_near=true");
    assert!(near == picture("--set camera.focus_distance=4.24") && near != picture(""));
    assert!(open(&desk, "row.xyz", &[]).scene.camera.focus_near);
}
