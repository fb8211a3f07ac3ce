//! Projections, lenses, anti-aliasing and automatic framing.

use raylume::Shape;

use super::jumble::Jumble;
use super::*;

/// The first and last column, and the first and last row, that are not black.
fn extent(film: &Film) -> [u32; 4] {
    let lit = colors(film).filter(|(.., color)| *color != Vec3::ZERO);
    lit.fold([u32::MAX, 0, u32::MAX, 0], |[left, right, top, bottom], (x, y, _)| {
        [left.min(x), right.max(x), top.min(y), bottom.max(y)]
    })
}

/// A thin card at z = 0 that spans x from 1 to 3 and y from 0 to 1.
fn card(size: [u32; 2]) -> Scene {
    let mut scene = stage(size, [0.0, 0.0, 4.0], [0.0; 3], "");
    scene.add(Shape::cuboid([2.0, 0.5, 0.0], [2.0, 1.0, 1e-4]), glow(Vec3::ONE));
    scene
}

#[test]
fn the_field_of_view_is_vertical_and_right_handed() {
    // 90° at distance 4 is 8 units, so 5 pixels a unit.
    let mut scene = card([60, 40]);
    scene.camera.fov = 90.0;
    on_both(&scene, |film| assert_eq!(extent(film), [35, 44, 15, 19]));
}

#[test]
fn an_orthographic_view_ignores_distance() {
    for distance in [1.0, 1e3] {
        let mut scene = card([80, 40]);
        (scene.camera.position, scene.camera.ortho_height) = (Some(DVec3::Z * distance), Some(4.0));
        on_both(&scene, |film| assert_eq!(extent(film), [50, 69, 10, 19]));
    }
}

#[test]
fn samples_cover_a_pixel_evenly() {
    // The card fills 1/4 by 1/2 of this pixel, which stratified samples find exactly.
    let mut scene = card([1, 1]);
    scene.camera = Camera { ortho_height: Some(1.0), ..Camera::looking_at([0.75, 0.0, 4.0], [0.75, 0.0, 0.0]) };
    (scene.render.samples, scene.render.transparent, scene.sky) = (16, true, Sky::uniform(Color::GREEN));
    on_both(&scene, |film| assert_eq!(film.pixels(), [[0.125; 4]]));
}

#[test]
fn a_lens_blurs_what_is_out_of_focus() {
    // Focused twice as far as the ball, the rays that meet it leave the lens within ρ² = 100 / 399.
    let mut scene = one_ray([0.0, 0.0, 10.0], "");
    scene.add(Shape::sphere([0.0, 0.0, 5.0], 0.25), glow(Vec3::ONE));
    (scene.camera.fov, scene.camera.aperture, scene.render.samples) = (1e-3, 1.0, 256);
    assert_near(&scene, [100.0 / 399.0; 3], 1.0 / 256.0);
    scene.camera.focus_distance = Some(5.0);
    assert_gray(&scene, 1.0);
}

#[test]
fn a_camera_may_look_along_up() {
    for height in [5.0, -5.0] {
        let mut scene = stage([21, 21], [0.0, height, 0.0], [0.0; 3], "");
        scene.add(Shape::sphere([0.0; 3], 1.0), glow(Vec3::ONE));
        on_both(&scene, |film| assert_eq!(extent(film), [5, 15, 5, 15]));
    }
}

#[test]
fn automatic_framing_fills_the_picture_to_its_margin() {
    for (seed, [width, height], orthographic) in [(1, [200, 100], false), (2, [100, 200], false), (3, [200, 100], true)]
    {
        let (mut scene, mut jumble) = (stage([width, height], DVec3::Z, DVec3::ZERO, ""), Jumble::new(seed));
        scene.camera = Camera { margin: 0.2, direction: Some(jumble.vector()), ..Camera::default() };
        for _ in 0..8 {
            scene.add(jumble.shape(0, 1.0), glow(Vec3::ONE));
        }
        scene.camera.ortho_height = orthographic.then_some(8.0);
        on_both(&scene, |film| {
            let [left, right, top, bottom] = extent(film);
            let (across, down) = ([left, width - 1 - right], [top, height - 1 - bottom]);
            if orthographic {
                assert!(across[0].abs_diff(across[1]) <= 1 && down[0].abs_diff(down[1]) <= 1, "{across:?} {down:?}");
                return;
            }
            let spare =
                [across.map(|gap| gap as i32 - width as i32 / 10), down.map(|gap| gap as i32 - height as i32 / 10)];
            assert!(spare.as_flattened().iter().all(|&gap| gap >= 0), "{spare:?}");
            assert!(spare.iter().any(|gaps| gaps.iter().all(|&gap| gap <= 1)), "{spare:?}");
        });
    }
}

/// Red, green and blue walls at depths 2, 4 and 6.
fn walls() -> Scene {
    let mut scene = stage([21, 21], [0.0; 3], DVec3::NEG_Z, "");
    for (depth, color) in [(2.0, Vec3::X), (4.0, Vec3::Y), (6.0, Vec3::Z)] {
        scene.add(Shape::plane(DVec3::NEG_Z * depth, DVec3::Z), glow(color));
    }
    scene
}

#[test]
fn clipping_planes_are_flat_in_pictures_picks_and_the_inspector() {
    let cases = [
        (None, 2.01, Vec3::X),
        (Some(1.99), 9.0, Vec3::X),
        (Some(2.01), 4.01, Vec3::Y),
        (Some(2.01), 3.99, Vec3::ZERO),
    ];
    for (near, far, expected) in cases {
        for (ortho_height, aperture) in [(None, 0.0), (None, 0.3), (Some(5.0), 0.0)] {
            let mut scene = walls();
            scene.camera = Camera { near, far: Some(far), fov: 100.0, ortho_height, aperture, ..scene.camera };
            assert_color(&scene, expected);
            let packed = pack(&scene);
            assert_eq!(rgb(&packed.inspect(0, 0, 0).sample), expected);
            let depth = packed.pick(&[packed.view().ray(0.5, 0.5)])[0].map_or(0.0, |hit| -hit.point.z);
            assert!((depth as f32 - expected.dot(Vec3::new(2.0, 4.0, 6.0))).abs() < 1e-4, "{depth}");
        }
    }
}

#[test]
fn a_mirror_shows_what_is_clipped() {
    let mut scene = one_ray([0.0, 0.0, 4.0], "");
    scene.add(Shape::plane([0.0; 3], DVec3::Z), Material { reflectivity: 1.0, tint: 0.0, ..glow(Vec3::ZERO) });
    scene.add(Shape::sphere([0.0, 0.0, 3.0], 0.5), glow(Vec3::Y));
    (scene.camera.near, scene.camera.far) = (Some(2.0), Some(4.5));
    assert_color(&scene, Vec3::Y);
}

#[test]
fn a_crowd_that_the_near_plane_cuts_shows_what_single_rays_find() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut scene = stage([64, 64], [0.0, 0.0, 12.0], [0.0; 3], "");
    for _ in 0..3000 {
        let center = DVec3::from_array([(); 3].map(|()| random.f64() * 8.0 - 4.0));
        scene.add(Shape::sphere(center, 0.2), glow(Vec3::new(random.f32(), random.f32(), 1.0)));
    }
    (scene.camera.near, scene.camera.far) = (Some(10.0), Some(14.0));
    assert_backends_agree("clipped-crowd", &scene);
    let packed = pack(&scene);
    let film = render(Backend::Cpu, &scene);
    assert!(colors(&film).all(|(x, y, color)| color == rgb(&packed.inspect(x, y, 0).sample)));
}
