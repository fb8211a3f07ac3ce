//! Building lights and materials in code.

use raylume::glam::DVec3;
use raylume::scene::{Falloff, LightKind, Lights, limits};
use raylume::{Color, Light, Material, Scene};

#[test]
fn lights_are_added_counted_removed_and_reset() {
    let mut lights = Lights::default();
    assert!(lights.follow_camera());
    let ambient = Light::ambient(Color::COOL, 0.2).unwrap();
    assert_eq!((lights.add(Light::default()), lights.add(ambient), lights.count()), (Ok(0), Ok(1), 2));
    assert_eq!((lights.remove(0), lights.remove(1)), (Some(Light::default()), None));
    assert_eq!(lights.as_slice(), [ambient]);
    lights.reset();
    let light = lights.as_slice()[0];
    assert_eq!((lights.count(), light.position(), light.radius()), (1, Some(DVec3::new(2.0, 2.0, -1.0)), Some(0.5)));
    assert_eq!((light.color(), light.intensity()), (Color::WHITE, 1.0));
    assert!(Lights::list(vec![light; limits::LIGHTS]).unwrap().add(light).is_err());
}

#[test]
fn constructors_agree_with_the_scene_files_defaults() {
    let built = [
        Light::point(Light::DEFAULT_POSITION, Color::WHITE, 1.0),
        Light::spot(Light::DEFAULT_POSITION, DVec3::NEG_Y, Color::WHITE, 1.0),
        Light::directional(DVec3::NEG_Y, Color::WHITE, 1.0),
        Light::ambient(Color::WHITE, 1.0),
    ];
    let text = "lights = [{}, { type = 'spot' }, { type = 'directional' }, { type = 'ambient' }]";
    assert_eq!(Scene::from_toml(text).unwrap().lights.as_slice(), built.map(Result::unwrap));
    assert_eq!(Falloff::default().coefficients(), [1.0, 0.0, 0.0]);
    assert_eq!(Falloff { attenuation: None, range: Some(5.0) }.coefficients(), [1.0, 0.0, 1.0]);
}

#[test]
fn setters_change_a_light_or_refuse_and_leave_it() {
    let mut light = Light::default();
    light.set_position([1.0, 2.0, 3.0]).unwrap();
    light.set_radius(0.0).unwrap();
    light.set_color(Color::RED).unwrap();
    light.set_intensity(2.0).unwrap();
    let kind = LightKind::Point { position: DVec3::new(1.0, 2.0, 3.0), radius: 0.0, falloff: Falloff::default() };
    assert!(light.set_position([f64::NAN; 3]).is_err());
    assert!(light.set_radius(-1.0).is_err());
    assert!(light.set_color(Color::new(-1.0, 0.0, 0.0)).is_err());
    assert!(light.set_intensity(f32::INFINITY).is_err());
    assert_eq!((light.kind(), light.color(), light.intensity()), (kind, Color::RED, 2.0));
    assert!(Light::ambient(Color::WHITE, 1.0).unwrap().set_radius(1.0).is_err());
}

#[test]
fn an_invalid_light_cannot_be_built() {
    assert!(Light::directional([0.0; 3], Color::WHITE, 1.0).is_err());
    assert!(Light::point([0.0; 3], Color::WHITE, -1.0).is_err());
    let spot = |inner_angle, outer_angle, range| {
        let falloff = Falloff { attenuation: None, range };
        let kind = LightKind::Spot {
            position: DVec3::ZERO,
            radius: 0.0,
            falloff,
            direction: DVec3::X,
            inner_angle,
            outer_angle,
        };
        Light::new(kind, Color::WHITE, 1.0)
    };
    assert!(spot(360.0, 360.0, Some(1.0)).is_ok());
    assert!(spot(50.0, 40.0, None).is_err() && spot(0.0, 361.0, None).is_err() && spot(0.0, 9.0, Some(0.0)).is_err());
}

#[test]
fn material_presets_have_their_documented_values() {
    let table = [
        ("matte", [0.1, 8.0, 0.0, 0.0, 1.0, 0.0], [0.9, 0.2, 0.15]),
        ("plastic", [0.4, 32.0, 0.1, 0.0, 1.0, 0.0], [0.9, 0.2, 0.15]),
        ("glossy", [0.6, 64.0, 0.3, 0.0, 1.0, 0.0], [0.9, 0.2, 0.15]),
        ("metal", [0.9, 128.0, 0.7, 0.0, 1.0, 0.0], [0.9, 0.2, 0.15]),
        ("chrome", [1.0, 256.0, 0.95, 0.0, 1.0, 0.0], [0.95; 3]),
        ("gold", [0.9, 128.0, 0.9, 0.0, 1.0, 1.0], [1.0, 0.77, 0.34]),
        ("copper", [0.9, 128.0, 0.9, 0.0, 1.0, 1.0], [0.95, 0.64, 0.54]),
        ("glass", [1.0, 256.0, 0.0, 0.95, 1.5, 0.0], [1.0; 3]),
        ("diamond", [1.0, 512.0, 0.0, 0.95, 2.4, 0.0], [1.0; 3]),
        ("water", [0.8, 128.0, 0.0, 0.9, 1.33, 0.0], [0.8, 0.9, 1.0]),
    ];
    for (name, values, color) in table {
        let m = Material::preset(name).unwrap();
        assert_eq!([m.specular, m.shininess, m.reflectivity, m.transparency, m.ior, m.tint], values, "{name}");
        assert_eq!((m.color.to_array(), m.ambient, m.diffuse), (color, 0.1, 0.7), "{name}");
    }
    assert_eq!(Material::glass(Color::GREEN), Material { color: Color::GREEN, ..Material::preset("glass").unwrap() });
}
