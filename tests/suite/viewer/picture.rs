//! Working in the picture: the camera, picking, handles, the ray inspector and the probe.

use egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, vec2};
use egui_kittest::kittest::{NodeT, Queryable};
use raylume::Scene;
use raylume::glam::DVec3;
use raylume::scene::{LightKind, Preset, Source};
use raylume::viewer::{Launch, Selection, measure};

use super::{SCENE, User, on};

const CRATE: DVec3 = DVec3::new(2.0, 0.5, 0.0);

#[test]
fn the_mouse_orbits_pans_and_zooms_and_none_of_it_is_an_edit() {
    let mut user = User::new();
    let pose = |user: &User| (user.scene().camera.position.unwrap(), user.scene().camera.target.unwrap());
    let (eye, target) = pose(&user);
    user.orbit();
    let (turned, _) = pose(&user);
    assert!(turned.x < -1.0 && (turned.distance(target) - eye.distance(target)).abs() < 1e-2);

    let from = user.place_of(target);
    let by = vec2(40.0, -30.0);
    user.stroke(PointerButton::Secondary, &[from, from + by / 2.0, from + by]);
    assert!(user.place_of(target).distance(from + by) < 0.5, "the scene follows the pointer");

    user.harness.event(Event::MouseWheel {
        unit: MouseWheelUnit::Line,
        delta: vec2(0.0, 3.0),
        phase: egui::TouchPhase::Move,
        source: egui::MouseWheelSource::Wheel,
        modifiers: Modifiers::NONE,
    });
    user.harness.run_steps(4);
    assert!(pose(&user).0.distance(pose(&user).1) < eye.distance(target) * 0.9);
    assert!(!user.is_edited());
    user.assert_shows(user.scene());
    user.key(Key::Home);
    assert_eq!(pose(&user), (eye, target));
}

#[test]
fn undo_moves_the_camera_only_for_an_edit_to_it() {
    let mut user = User::new();
    user.click("red");
    user.orbit();
    let orbited = user.scene().camera;
    user.click("Camera");
    user.set("Position Y", "5");
    (0..2).for_each(|_| user.ctrl(Key::Z));
    assert_eq!(user.scene(), Scene { camera: orbited, ..Scene::from_toml(SCENE).unwrap() });
}

#[test]
fn a_click_selects_what_is_under_it_at_any_scale_factor() {
    let mut user = User::new();
    for scale in [1.0, 1.5, 2.0] {
        user.harness.set_pixels_per_point(scale).run_steps(2);
        user.harness.set_size(vec2(760.0, 500.0));
        assert_eq!(user.rest().size[0], (user.studio().picture().unwrap().1.width() * scale).round() as u32);
        let things = [
            ([2.45, 0.95, 0.5], Some(Selection::Object(1))),
            ([2.6, 0.2, 0.5], Some(Selection::Object(2))),
            ([-1.95, 1.0, 0.0], Some(Selection::Object(0))),
            ([-2.0, 3.5, 1.0], Some(Selection::Light(0))),
            ([2.0, 3.5, 0.0], None),
        ];
        for (point, expected) in things {
            user.click_at(point);
            assert_eq!(user.studio().selection(), expected, "{point:?} at a scale of {scale}");
            user.key(Key::Escape);
        }
    }
}

#[test]
fn handles_move_an_object_as_one_step() {
    let mut user = User::new();
    user.click_at(CRATE);
    let middle = user.place_of(CRATE);
    user.drag(middle + vec2(0.0, -50.0), [25.0, -40.0]);
    let raised = user.scene().objects[1].shape.center();
    assert!(raised.x == CRATE.x && raised.z == CRATE.z && raised.y > 1.0, "{raised}");

    let middle = user.place_of(raised);
    user.drag(middle, [-60.0, 10.0]);
    let moved = user.scene().objects[1].shape.center();
    assert!(user.place_of(moved).distance(middle + vec2(-60.0, 10.0)) < 1.0);
    assert_eq!(user.scene().camera, Scene::from_toml(SCENE).unwrap().camera);
    user.ctrl(Key::Z);
    assert_eq!(user.scene().objects[1].shape.center(), raised);
    user.ctrl(Key::Z);
    assert!(user.scene().objects[1].shape.center() == CRATE && !user.is_edited());
}

#[test]
fn a_lights_marker_moves_it_and_a_spots_knob_aims_it() {
    let mut user = User::new();
    let marker = user.place_of(user.light(0).position().unwrap());
    user.drag(marker, [50.0, 10.0]);
    let position = user.light(0).position().unwrap();
    assert!(user.place_of(position).distance(marker + vec2(50.0, 10.0)) < 1.0);

    user.click("Spot");
    let direction = |user: &User| match user.light(0).kind() {
        LightKind::Spot { direction, .. } => direction,
        other => panic!("{other:?}"),
    };
    let lit = user.rest().stage.packed.cast(position, direction(&user)).unwrap().point;
    let knob = user.place_of(lit);
    let face = CRATE + DVec3::Z / 2.0;
    let by = user.place_of(face) - knob;
    user.drag(knob, by.into());
    assert!(direction(&user).angle_between(face - position) < 0.01);
}

#[test]
fn an_area_lights_corner_resizes_it() {
    let text = "render.samples = 1\ncamera.position = [0, 0, 10]\n\
        lights = [{ type = 'area', position = [0, 0, 0], direction = [0, 0, -1], size = [2, 2] }]";
    let mut user = User::with("scene.toml", text);
    user.click_at(DVec3::ZERO);
    let corner = user.place_of(DVec3::new(1.0, 1.0, 0.0));
    let by = user.place_of(DVec3::new(2.0, 1.5, 0.0)) - corner;
    user.drag(corner, by.into());
    let LightKind::Area { position, size: [width, height], .. } = user.light(0).kind() else { panic!() };
    assert!(position == DVec3::ZERO && (width - 4.0).abs() < 0.1 && (height - 3.0).abs() < 0.1, "{width} × {height}");
}

#[test]
fn automatic_framing_holds_still_while_an_object_moves() {
    let mut user = User::with("scene.toml", "[render]\nsamples = 1\n[[spheres]]\nradius = 1\n");
    let eye = user.rest().stage.packed.view().eye;
    user.click_at(DVec3::ZERO);
    let middle = user.place_of(DVec3::ZERO);
    user.drag(middle, [50.0, 0.0]);
    assert!(user.is_edited() && user.rest().stage.packed.view().eye == eye);
}

#[test]
fn no_size_of_window_breaks_a_tool_or_loses_an_edit() {
    let mut user = User::new();
    user.click("red");
    let edited = user.scene();
    for tool in [Key::I, Key::P, Key::F1, Key::Escape, Key::V] {
        user.key(tool);
        for size in [[1.0, 1.0], [0.0, 0.0], [380.0, 70.0], [30.0, 900.0], [40_000.0, 120.0]] {
            user.harness.set_size(size.into());
            user.until("the viewer to rest", |user| user.studio().is_at_rest());
        }
    }
    user.harness.set_size(vec2(700.0, 500.0));
    user.assert_shows(edited);
}

/// The labels of the form `0.123 0.456 0.789`, in order.
fn amounts(user: &User) -> Vec<DVec3> {
    let parse =
        |text: String| <[f64; 3]>::try_from(Vec::from_iter(text.split(' ').filter_map(|it| it.parse().ok()))).ok();
    let labels = user.harness.query_all_by_role(egui::Role::Label).filter_map(|node| node.accesskit_node().value());
    labels.filter(|text| !text.contains(char::is_alphabetic)).filter_map(parse).map(DVec3::from).collect()
}

#[test]
fn the_inspectors_parts_add_up_to_the_pixel() {
    let mut user = User::new();
    user.resize([1300.0, 700.0]);
    user.click("Inspect rays");
    user.click_at([-1.4, 1.3, 0.85]);
    let frame = user.rest();
    let [x, y] = frame.stage.packed.view().project(DVec3::new(-1.4, 1.3, 0.85)).unwrap().map(|at| at as u32);
    let [r, g, b, _] = frame.pixels()[(y * frame.size[0] + x) as usize];
    assert!(user.sees(&format!("Pixel {x}, {y}")) && user.sees(&format!("#{r:02x}{g:02x}{b:02x}")));
    assert!(user.sees("→ ball") && user.sees("Refracted ray") && user.sees(" 0% occluded") && user.sees("transmitted"));

    // Two lights, ambient light and the environment make the radiance; then come the terms of the first ray.
    let amounts = amounts(&user);
    for column in [&amounts[..5], &amounts[5..]] {
        let (total, parts) = column.split_last().unwrap();
        assert!(total.x > 0.05 && parts.iter().sum::<DVec3>().abs_diff_eq(*total, 0.003), "{column:?}");
    }
    user.orbit();
    user.rest();
    assert_eq!(self::amounts(&user), amounts, "the rays stay as the camera moves");
    user.click("Solo");
    user.rest();
    assert!(user.sees("Light 2 is off"), "the rays follow the scene");
}

#[test]
fn one_switch_traces_paths_and_the_inspector_shows_each_bounce() {
    let room = "camera = { position = [0, 0, 0.5], target = [0, 0, 0] }
        render = { width = 64, height = 40, samples = 4 }
        lights = []
        spheres = [{ center = [0, 0, 0], radius = 2, material = { color = [0.6, 0.6, 0.6], diffuse = 1, specular = 0, emission = [0.1, 0.1, 0.1] } }]";
    let mut user = User::with("room.toml", room);
    user.resize([1300.0, 700.0]);
    user.clicks(&["Render", "Path", "Inspect rays"]);
    assert_eq!(user.scene().render.integrator, raylume::scene::Integrator::Path);
    user.click_at([0.0, 0.0, -2.0]);
    user.rest();
    let amounts = amounts(&user);
    for column in [&amounts[..6], &amounts[6..]] {
        let (total, parts) = column.split_last().unwrap();
        assert!(total.x > 0.1 && parts.iter().sum::<DVec3>().abs_diff_eq(*total, 0.003), "{column:?}");
    }
    user.harness.query_all_by_label_contains("2 Reflected").next().unwrap().click();
    user.harness.run_steps(4);
    assert!(user.sees("diffuse") && user.sees("per sr") && user.sees("60%"));
}

#[test]
fn the_probe_follows_the_pointer_and_a_click_cycles_its_reach() {
    let mut user = User::new();
    let rest = |user: &mut User| (0..4).for_each(|_| user.until("the probe", |user| user.studio().is_at_rest()));
    user.click("Probe");
    user.set("Cut height", "0.5");
    let plan = user.harness.get_by_label("Plan").rect();
    // The plan's middle is at x = 0.25, just clear of the ball.
    user.harness.hover_at(plan.center());
    rest(&mut user);
    assert!(user.sees("Closest hit: ball at 0.38") && user.sees("of 360 rays hit within 5.32"));
    user.stroke(PointerButton::Primary, &[plan.center()]);
    rest(&mut user);
    assert!(user.sees("rays hit within 2.66") && user.sees("brightness 0.86"));
}

#[test]
fn edits_build_no_bvh_and_a_whole_picture_asks_for_nothing() {
    let source = Source::Preset(Preset::named("three").unwrap());
    let overrides = ["width=96", "height=54", "samples=2"];
    let overrides = Vec::from(overrides.map(|key| format!("render.{key}").parse().unwrap()));
    let opened = source.open(&overrides).unwrap();
    let options = on(raylume::render::BackendChoice::Cpu);
    let figures = measure(Launch { source, overrides, opened, options }, std::time::Instant::now()).unwrap();
    assert_eq!((figures.rebuilds, figures.idle_redraws), (0, 0));
}
