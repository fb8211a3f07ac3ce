//! Each page's controls change what they say, and nothing else.

use egui::{Key, PointerButton, Role};
use egui_kittest::kittest::{NodeT, Queryable};
use raylume::glam::DVec3;
use raylume::output::Difference;
use raylume::render::Backend;
use raylume::scene::{LightKind, MaterialKind, MaterialRef, PatternKind, Preset, SkySource, Tonemap};
use raylume::viewer::Selection;
use raylume::{Color, Light, Material, Scene, Shape};

use super::{SCENE, User, rendered};

fn material(user: &User, object: usize) -> Material {
    let scene = user.scene();
    scene.material(scene.objects[object].material.as_ref().unwrap()).unwrap()
}

#[test]
fn looking_at_every_page_of_every_preset_edits_nothing() {
    for preset in Preset::ALL {
        let mut scene = Scene::from_toml(preset.text).unwrap();
        scene.render.width = 400;
        scene.render.height = 20;
        scene.render.samples = 1;
        let mut user = User::with("scene.toml", &scene.to_toml());
        (1..=scene.lights.count()).for_each(|number| user.click(&format!("Light {number}")));
        user.clicks(&["Camera", "Render", "Objects"]);
        user.click_at(scene.camera.target.unwrap_or_default());
        user.click("Material");
        assert!(!user.is_edited() && user.scene() == scene, "{}", preset.name);
    }
}

#[test]
fn a_lights_controls_set_it_and_take_values_beyond_their_sliders() {
    let mut user = User::new();
    user.clicks(&["Light 2", "warm"]);
    for (name, value) in
        [("Intensity", "350"), ("Position X", "-12.5"), ("Radius", "0.75"), ("Attenuation linear", "0.25")]
    {
        user.set(name, value);
    }
    user.click("Range");
    user.set("Range", "40");
    let light = user.light(1);
    assert_eq!((light.color(), light.intensity()), (Color::WARM, 3.5));
    let LightKind::Point { position, radius, falloff } = light.kind() else { panic!("{light:?}") };
    assert_eq!((position, radius), (DVec3::new(-12.5, 9.0, 12.0), 0.75));
    assert_eq!((falloff.coefficients(), falloff.range), ([1.0, 0.25, 0.0], Some(40.0)));
    assert_eq!(user.light(0), Scene::from_toml(SCENE).unwrap().lights.as_slice()[0]);
    user.assert_shows(user.scene());
}

#[test]
fn a_light_keeps_its_place_and_aim_through_its_types() {
    let mut user = User::new();
    user.click("Spot");
    user.set("Outer angle", "20");
    let LightKind::Spot { position, direction, inner_angle, outer_angle, .. } = user.light(0).kind() else { panic!() };
    assert_eq!((position, inner_angle, outer_angle), (DVec3::new(-2.0, 3.5, 1.0), 20.0, 20.0));
    assert!(direction.angle_between(DVec3::Y - position) < 2e-3);
    user.click("Directional");
    assert!(matches!(user.light(0).kind(), LightKind::Directional { direction: way, .. } if way == direction));
    user.set("Azimuth", "90");
    user.set("Elevation", "0");
    assert!(
        matches!(user.light(0).kind(), LightKind::Directional { direction, .. } if direction.distance(DVec3::NEG_X) < 3e-3)
    );
    user.click("Ambient");
    assert_eq!(user.light(0).kind(), LightKind::Ambient);
}

#[test]
fn lights_are_added_removed_and_reset() {
    let mut user = User::new();
    user.clicks(&["Add light", "Duplicate"]);
    assert_eq!((user.scene().lights.count(), user.studio().selection()), (4, Some(Selection::Light(3))));
    user.clicks(&["Light 1", "Remove"]);
    assert_eq!((user.scene().lights.count(), user.light(0).intensity()), (3, 0.3));
    user.clicks(&["Reset", "One default light"]);
    assert_eq!(user.scene().lights.as_slice(), [Light::default()]);
    user.click("Remove");
    assert!(user.sees("There are no lights"));
    user.clicks(&["Reset", "Lights that follow the camera"]);
    assert!(user.scene().lights.follow_camera());
}

#[test]
fn solo_and_mute_change_the_picture_and_not_the_scene() {
    let mut user = User::new();
    let without = |light| {
        let mut scene = Scene::from_toml(SCENE).unwrap();
        scene.lights.get_mut(light).unwrap().set_intensity(0.0).unwrap();
        scene
    };
    user.click("Solo");
    user.assert_shows(without(1));
    user.click("Mute");
    user.assert_shows(without(0));
    assert!(!user.is_edited() && user.sees("1 light muted"));
    user.ctrl(Key::S);
    user.assert_shows(Scene::load(user.path("scene.toml")).unwrap());
}

#[test]
fn editing_the_rig_fixes_it_where_it_stands() {
    let mut user = User::with("scene.toml", "[render]\nsamples = 1\n[[spheres]]\nradius = 1\n");
    user.orbit();
    let rig = user.rest().stage.packed.lights().to_vec();
    assert!(user.scene().lights.follow_camera());
    user.click("red");
    assert_eq!((user.light(0).kind(), user.light(0).color(), user.light(1)), (rig[0].kind(), Color::RED, rig[1]));
    user.ctrl(Key::Z);
    assert!(user.scene().lights.follow_camera());
}

#[test]
fn sliders_follow_the_scenes_size() {
    let range = |scene: &str| {
        let user = User::with("scene.toml", scene);
        let slider = user.harness.get_by_role_and_label(Role::Slider, "Position X").accesskit_node();
        [slider.min_numeric_value().unwrap(), slider.max_numeric_value().unwrap()]
    };
    assert_eq!(range(SCENE), [-5.0, 5.0]);
    assert_eq!(
        range("[render]\nsamples = 1\n[[lights]]\n[[spheres]]\ncenter = [1000, 0, 0]\nradius = 200"),
        [500.0, 1500.0]
    );
}

#[test]
fn a_drag_of_a_slider_is_one_step_and_builds_no_bvh() {
    let mut user = User::new();
    let before = user.rest();
    let rail = user.harness.get_by_role_and_label(Role::Slider, "Intensity").rect();
    user.stroke(PointerButton::Primary, &[rail.center(), rail.left_center(), rail.center(), rail.right_center()]);
    assert_eq!(user.light(0).intensity(), 2.0);
    assert!(user.rest().stage.packed.shares_geometry_with(&before.stage.packed));
    user.ctrl(Key::Z);
    assert!(user.light(0).intensity() == 1.0 && !user.is_edited());
    user.ctrl(Key::Y);
    assert!(user.light(0).intensity() == 2.0 && user.is_edited());
}

#[test]
fn a_value_that_a_scene_cannot_hold_is_refused_with_the_reason() {
    let mut user = User::new();
    for value in ["-1", "nan", "1e30", "wide"] {
        user.set("Radius", value);
        assert!(!user.is_edited(), "{value}");
    }
    user.set("Radius", "-1");
    assert!(user.sees("must be 0 or more"));
}

#[test]
fn the_material_page_edits_the_selected_object() {
    let mut user = User::new();
    user.clicks(&["Material", "crate", "Gold"]);
    assert_eq!(user.scene().objects[1].material, Some(MaterialRef::from("gold")));
    user.click("Matte");
    assert_eq!(material(&user, 1), Material::matte(Material::gold().color));
    for (button, ior) in
        [("Water 1.33", 1.33), ("Glass 1.5", 1.5), ("Crystal 2.0", 2.0), ("Diamond 2.4", 2.4), ("Air 1.0", 1.0)]
    {
        user.click(button);
        assert_eq!(material(&user, 1).ior, ior);
    }
    let names =
        ["Ambient", "Diffuse", "Specular", "Reflectivity", "Tint", "Transparency", "Color red", "Emission blue"];
    names.into_iter().zip(1..).for_each(|(name, tenths)| user.set(name, &format!("0.{tenths}")));
    let it = material(&user, 1);
    let values =
        [it.ambient, it.diffuse, it.specular, it.reflectivity, it.tint, it.transparency, it.color.r, it.emission.b];
    assert_eq!(values, [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8]);
    user.click("PBR");
    user.set("Metallic", "1");
    user.set("Roughness", "0.125");
    let it = material(&user, 1);
    assert_eq!((it.kind, it.metallic, it.roughness, it.color.r), (MaterialKind::Pbr, 1.0, 0.125, 0.7));
    user.ctrl(Key::S);
    assert_eq!(Scene::load(user.path("scene.toml")).unwrap(), user.scene());
}

#[test]
fn a_shared_material_changes_for_all_or_for_one() {
    let shared =
        SCENE.replace("size = [1, 1, 1]", "size = [1, 1, 1]\nmaterial = \"glass\"") + "[materials.glass]\nior = 1.2\n";
    let mut user = User::with("scene.toml", &shared);
    user.clicks(&["Material", "crate", "Crystal 2.0", "Change only this one", "Water 1.33"]);
    assert_eq!([material(&user, 0).ior, material(&user, 1).ior], [2.0, 1.33]);
}

#[test]
fn objects_are_added_edited_duplicated_and_deleted_and_all_is_undone() {
    let mut user = User::new();
    let before = user.scene();
    user.clicks(&["Objects", "Box", "Cylinder", "Plane", "Triangle", "Sphere"]);
    let tables = Vec::from_iter(user.scene().objects[3..].iter().map(|object| object.shape.table()));
    assert_eq!(tables, ["boxes", "cylinders", "planes", "triangles", "spheres"]);
    let low = user.scene().objects[7].shape.bounds().unwrap().min;
    assert_eq!(low.y, 0.0, "a new shape stands on the floor");
    user.set("Radius", "0.25");
    user.set("Center Y", "3");
    assert!(matches!(user.scene().objects[7].shape, Shape::Sphere { center, radius: 0.25 } if center.y == 3.0));
    user.clicks(&["crate", "Duplicate"]);
    assert_eq!(user.scene().objects[8].name.as_deref(), Some("crate copy"));
    user.clicks(&["ball", "Delete"]);
    assert_eq!((user.scene().objects.len(), user.studio().selection()), (8, None));
    (0..9).for_each(|_| user.ctrl(Key::Z));
    assert!(user.scene() == before && !user.is_edited());
}

#[test]
fn the_camera_page_places_and_frames() {
    let mut user = User::new();
    user.click("Camera");
    for (name, value) in [("Position X", "3"), ("Target Y", "0.5"), ("FOV", "30"), ("Aperture", "0.1")] {
        user.set(name, value);
    }
    let camera = user.scene().camera;
    assert_eq!(
        (camera.position.unwrap().x, camera.target.unwrap().y, camera.fov, camera.aperture),
        (3.0, 0.5, 30.0, 0.1)
    );
    user.clicks(&["Orthographic", "+Y"]);
    assert!(user.scene().camera.ortho_height.is_some() && user.rest().stage.packed.view().forward == DVec3::NEG_Y);
    user.clicks(&["Orthographic", "−X", "Objects", "crate", "Camera", "Frame selection"]);
    assert_eq!(user.scene().camera.target, Some(DVec3::new(2.0, 0.5, 0.0)));
    user.clicks(&["+Z", "Frame all"]);
    let picture = user.studio().picture().unwrap().1;
    let [left, right] = [[-2.0, 1.0, 0.0], [2.5, 0.0, 0.5]].map(|point| user.place_of(point));
    assert!(picture.contains(left) && picture.contains(right) && right.x - left.x > picture.width() * 0.9);

    user.click("Frame automatically");
    user.set("Margin", "0.25");
    user.set("Direction X", "1");
    let camera = user.scene().camera;
    assert_eq!((camera.position, camera.margin, camera.direction), (None, 0.25, Some(DVec3::new(1.0, 0.0, -1.0))));
}

#[test]
fn every_axis_view_shows_the_whole_of_a_long_model() {
    let ends = [DVec3::ZERO, DVec3::new(0.0, 2.0, 30.0)];
    let mut user = User::with("pair.xyz", "2\n\nAr 0 0 0\nAr 0 2 30\n");
    user.click("Camera");
    for _projection in 0..2 {
        for side in ["+Z", "+X", "+Y", "−Z", "−Y", "−X"] {
            user.click(side);
            for point in ends.into_iter().flat_map(|end| DVec3::AXES.map(|axis| [end - axis, end + axis])).flatten() {
                let place = user.place_of(point);
                assert!(user.studio().picture().unwrap().1.contains(place), "{point} is cut off from {side}");
            }
        }
        user.click("Orthographic");
    }
}

#[test]
fn the_render_page_sets_the_render_and_the_sky() {
    let mut user = User::new();
    user.clicks(&["Render", "25", "AO samples", "Grid", "Neutral"]);
    let values =
        [("Light radius", "0.3"), ("Shadow floor", "0.5"), ("Max depth", "3"), ("Samples", "1"), ("Exposure", "1.5")];
    values.into_iter().for_each(|(name, value)| user.set(name, value));
    user.set("Top blue", "0.9");
    user.set("Min weight", "0.01");
    user.set("Seed", "7");
    user.click("Soft shadows");
    let Scene { render, sky, objects, .. } = user.scene();
    assert_eq!((render.shadow_samples, render.ao_samples, render.max_depth, render.samples), (25, 4, 3, 1));
    assert_eq!(
        (render.shadow_floor, render.exposure, render.tonemap, render.soft_shadows),
        (0.5, 1.5, Tonemap::Neutral, false)
    );
    assert_eq!((render.min_weight, render.seed), (0.01, 7));
    assert_eq!((sky.top.b, user.light(0).radius(), user.light(1).radius()), (0.9, Some(0.3), Some(0.3)));
    assert!(
        matches!(objects[2].shape, Shape::Plane { pattern: Some(pattern), .. } if pattern.kind == PatternKind::Grid)
    );
    user.assert_shows(user.scene());

    user.click("Studio");
    user.set("Rotation", "90");
    assert_eq!((user.scene().sky.map, user.scene().sky.rotation), (Some(SkySource::Studio), 90.0));
    user.ctrl(Key::S);
    user.assert_shows(Scene::load(user.path("scene.toml")).unwrap());
}

#[test]
fn the_gpu_back_end_shows_the_same_picture() {
    let mut user = User::new();
    user.clicks(&["Render", "GPU"]);
    let frame = user.rest();
    assert!(frame.backend == Backend::Gpu && user.sees("GPU  ·") && user.sees("2/2 samples  ·  3 shapes, 2 lights"));
    assert!(Difference::between(frame.pixels().as_flattened(), &rendered(user.scene(), frame.size)).agrees());
    user.click_at([2.0, 0.5, 0.5]);
    assert_eq!(user.studio().selection(), Some(Selection::Object(1)));
}

#[test]
fn a_device_is_chosen_from_a_list() {
    let mut user = User::new();
    let adapter = &raylume::render::Adapter::all()[0];
    user.clicks(&["Render", "Auto", "Device", &format!("0: {adapter}")]);
    let frame = user.rest();
    assert_eq!((frame.backend, &frame.device), (Backend::Gpu, &adapter.name));
}

#[test]
fn help_lists_the_keys() {
    let mut user = User::new();
    user.key(Key::F1);
    assert!(user.sees("Keys and mouse") && user.sees("Ctrl+Z"));
    user.key(Key::Escape);
    assert!(!user.sees("Keys and mouse"));
}
