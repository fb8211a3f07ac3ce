//! Scenes on which ray tracers are known to go wrong.

use raylume::render::GpuError;
use raylume::{Error, Light, Shape};

use super::jumble::Jumble;
use super::*;

#[test]
fn scale_and_place_change_nothing() {
    for (seed, count) in [(1, 5), (2, 40), (3, 40)] {
        let scene = Jumble::new(seed).scene(count);
        for backend in BACKENDS {
            let plain = render(backend, &scene);
            for (scale, shift) in [(1e-6, 0.0), (1e6, 0.0), (1.0, 1e6)] {
                let changed = render(backend, &Jumble::placed(seed, scale, DVec3::splat(shift)).scene(count));
                assert_agree(&format!("{backend}-{seed}-times-{scale}-plus-{shift}"), &scene, &plain, &changed);
            }
        }
    }
}

/// A white ball of radius 1 that fills 0.8 of the picture, lit from the eye.
fn headlit_ball(eye: DVec3, material: &str) -> Scene {
    let text = format!(
        "spheres = [{{ center = [0, 0, 0], radius = 1, material = {{ color = 'white', ambient = 0, {material} }} }}]"
    );
    let mut scene = stage([41, 41], eye, DVec3::ZERO, &text);
    scene.camera.fov = 2.0 * (1.25 / eye.length()).atan().to_degrees();
    scene.lights.add(Light::directional(-eye, Color::WHITE, 1.0).unwrap()).unwrap();
    scene
}

#[test]
fn a_far_sphere_has_no_rings() {
    on_both(&headlit_ball(DVec3::new(2.0, 3.0, 6.0) * 1e3, "diffuse = 1, specular = 0"), |film| {
        for (x, y, color) in colors(film) {
            let from_middle = (x as f32 - 20.0).hypot(y as f32 - 20.0) * 2.5 / 41.0;
            let expected = (1.0 - from_middle * from_middle).max(0.0);
            assert!((color.x * color.x - expected).abs() < 0.005, "{color}² is not {expected} at {x}, {y}");
        }
    });
}

#[test]
fn a_highlight_seen_head_on_has_no_specks() {
    for (eye, shininess) in [(DVec3::Z * 5.0, 0.5), (DVec3::new(1.0, 2.0, 3.0), 512.0)] {
        let mut scene =
            headlit_ball(eye, &format!("diffuse = 0, specular = 1, reflectivity = 0.5, shininess = {shininess}"));
        scene.camera.fov = 1e-3;
        assert_near(&scene, [1.0; 3], 5e-4);
    }
}

#[test]
fn no_shape_shadows_itself() {
    let mut jumble = Jumble::new(1);
    for distance in [3.0, 30.0, 3000.0] {
        // Each is seen at one end, far from its own centre.
        let (axis, side) = (jumble.vector().normalize(), jumble.vector());
        let slat = Shape::Box { center: DVec3::ZERO, size: DVec3::new(20.0, 0.02, 0.01), rotate: DVec3::Z * 30.0 };
        for (shape, spot) in [
            (Shape::cylinder(axis * -10.0, axis * 10.0, 0.01), axis * 9.99),
            (slat, DVec3::new(0.75f64.sqrt(), 0.5, 0.0) * 9.99),
            (Shape::triangle([axis * -10.0, axis * 10.0, side]), axis * 9.8),
            (Shape::sphere([0.0; 3], 0.02), DVec3::ZERO),
        ] {
            let eye = spot + jumble.vector().normalize() * distance;
            let mut scene = stage([32, 32], eye, spot, "lights = [{ type = 'ambient' }]\nrender.ao_samples = 4");
            scene.camera.fov = (0.05 / distance).to_degrees();
            // A convex shape sees nothing but sky, so it is as white as the sky.
            scene.sky = Sky::uniform(Color::WHITE);
            scene.add(shape, Material { ambient: 0.0, ..Material::matte(Color::WHITE) });
            println!("{shape:?} from {distance}");
            assert_gray(&scene, 1.0);
        }
    }
}

/// An orthographic view straight down on the origin, whose pixel centres are at multiples of 1/4.
fn plan_view(text: &str) -> Scene {
    let mut scene = stage([33, 33], [0.0, 100.0, 0.0], [0.0; 3], text);
    scene.camera.ortho_height = Some(33.0 / 4.0);
    scene
}

/// Software Vulkan would give up on a ray that visited every leaf.
#[test]
fn rays_along_the_axes_pass_down_a_crystal() {
    let mut scene = plan_view("");
    for index in 0..48 * 48 * 48 {
        let cell = DVec3::from([index % 48, index / 48 % 48, index / (48 * 48)].map(f64::from));
        scene.add(Shape::sphere(cell - 24.0, 0.3), glow(Vec3::X * cell.y as f32));
    }
    on_both(&scene, |film| {
        for (x, y, color) in colors(film) {
            let steps_off_lattice: u32 = [x, y].iter().map(|place| (place % 4).min(4 - place % 4)).sum();
            assert_eq!(color.x, if steps_off_lattice <= 1 { 47.0 } else { 0.0 }, "at {x}, {y}");
        }
    });
}

/// Ten by ten squares of two triangles each. `place` takes whole numbers from −5 to 5.
fn add_sheet(scene: &mut Scene, material: Material, place: impl Fn(f64, f64) -> DVec3) {
    for index in 0..100 {
        let (x, z) = (f64::from(index % 10 - 5), f64::from(index / 10 - 5));
        let [a, b, c, d] = [place(x, z), place(x, z + 1.0), place(x + 1.0, z + 1.0), place(x + 1.0, z)];
        scene.add(Shape::triangle([a, b, c]), material);
        scene.add(Shape::triangle([a, c, d]), material);
    }
}

#[test]
fn rays_on_edges_and_vertices_meet_a_flat_sheet_once() {
    let mut opaque = plan_view("");
    add_sheet(&mut opaque, glow(Vec3::ONE), |x, z| DVec3::new(x, 0.0, z));
    assert_gray(&opaque, 1.0);

    // The sheet is above the camera, so only shadow rays cross it.
    let mut veiled =
        plan_view(&format!("{WHITE_FLOOR}\nlights = [{{ type = 'directional' }}]\nrender.shadow_floor = 0"));
    let veil = Material { color: Color::WHITE, transparency: 0.5, ..Material::default() };
    add_sheet(&mut veiled, veil, |x, z| DVec3::new(x, 101.0, z));
    assert_gray(&veiled, 0.5);
}

#[test]
fn no_ray_slips_between_triangles() {
    let mut jumble = Jumble::new(1);
    for _ in 0..8 {
        // All the rays pass within rounding of one vertex of a bent sheet.
        let (vertex, eye) = (jumble.vector(), jumble.vector() * 3.0 + DVec3::Y * 9.0);
        let mut scene = stage([48, 48], eye, vertex, "");
        scene.camera.fov = 1e-4;
        add_sheet(&mut scene, glow(Vec3::ONE), |x, z| {
            vertex + DVec3::new(x + 0.3 * z, (x * z + x).sin() * 0.2, z) * 0.7
        });
        assert_gray(&scene, 1.0);
    }
}

#[test]
fn of_surfaces_that_coincide_the_earlier_wins() {
    let (turn, normal) = (DVec3::new(0.0, 0.0, 30.0), DVec3::new(-0.5, 0.75f64.sqrt(), 0.0));
    let along = normal.cross(DVec3::Z);
    let mut shapes = [
        Shape::plane([0.0; 3], normal),
        Shape::Box { center: -normal, size: DVec3::new(20.0, 2.0, 20.0), rotate: turn },
        Shape::cylinder(-normal * 3.0, DVec3::ZERO, 10.0),
        Shape::triangle([along * 30.0, DVec3::Z * 30.0 - along * 20.0, DVec3::Z * -30.0 - along * 20.0]),
    ];
    for _ in 0..shapes.len() {
        let mut scene = stage([32, 32], [-1.0, 4.0, 2.0], [0.0; 3], "lights = [{ type = 'directional' }]");
        scene.add(shapes[3], Material::glass(Color::RED));
        scene.add(shapes[0], Material { diffuse: 1.0, ambient: 0.0, specular: 0.0, ..Material::matte(Color::WHITE) });
        shapes[1..].iter().for_each(|&shape| _ = scene.add(shape, glow(Vec3::X)));
        assert_gray(&scene, normal.y as f32);
        shapes.rotate_left(1);
    }
}

#[test]
fn a_glass_box_on_a_floor_looks_as_if_it_were_sunk_into_it() {
    let with_box_from = |bottom: f64| {
        let text = format!("{WHITE_FLOOR}\nsky.color = 'cool'\nlights = [{{ position = [2, 5, 1] }}]");
        let mut scene = stage([64, 48], [2.0, 2.5, 3.0], [0.0, 0.3, 0.0], &text);
        let (center, size) = (DVec3::Y * (1.0 + bottom) / 2.0, DVec3::new(2.0, 1.0 - bottom, 2.0));
        scene.add(Shape::Box { center, size, rotate: DVec3::Y * 20.0 }, Material::glass(Color::WARM));
        scene.objects.reverse();
        scene
    };
    for backend in BACKENDS {
        let difference =
            largest_difference(&render(backend, &with_box_from(0.0)), &render(backend, &with_box_from(-0.5)));
        assert!(difference < 1e-3, "{difference} on the {backend}");
    }
}

#[test]
fn seventy_thousand_coincident_spheres_give_the_first_or_an_error() {
    let mut scene = stage([8, 8], [0.0, 0.0, 2.0], [0.0; 3], "");
    for index in 0..70_000 {
        scene.add(Shape::sphere([0.0; 3], 1.5), glow(if index == 0 { Vec3::Y } else { Vec3::X }));
    }
    for backend in BACKENDS {
        // The error comes without trying every sample.
        let software = backend == Backend::Gpu && !raylume::render::Adapter::all()[0].hardware;
        scene.render.samples = if software { 65_536 } else { 1 };
        match with_renderer(backend, |renderer| renderer.render(&scene)) {
            Ok(film) => assert!(colors(&film).all(|(.., color)| color == Vec3::Y)),
            Err(error @ Error::Gpu(GpuError::CutOff)) => assert!(error.to_string().contains("the CPU back end")),
            Err(error) => panic!("{error}"),
        }
    }
}

#[test]
fn a_sample_too_long_for_software_vulkan_is_split() {
    // Each of 128 rays crosses 1000 shells, and each shell takes a thousandth of what is left.
    let text =
        format!("{WHITE_FLOOR}\nlights = [{{ type = 'directional', angular_radius = 5 }}, {{ type = 'ambient' }}]");
    let mut scene = stage([3, 2], [0.0, 1.0, 1.0], [0.0; 3], &text);
    (scene.render.shadow_samples, scene.render.ao_samples, scene.render.shadow_floor) = (64, 64, 0.0);
    let veil = Material { color: Color::WHITE, transparency: 0.999, ..Material::default() };
    for index in 0..1000 {
        scene.add(Shape::sphere([0.0; 3], f64::from(10 + index)), veil);
    }
    assert_near(&scene, [2.0 * 0.999f32.powi(1000); 3], 1e-4);
}

#[test]
fn an_empty_scene_is_its_sky() {
    let mut scene = Scene { sky: Sky::uniform(Color::WARM), ..Scene::default() };
    (scene.render.width, scene.render.height) = (9, 5);
    assert_color(&scene, Color::WARM);
}

#[test]
fn any_size_has_each_pixel_in_its_place() {
    // The last is more than one of the GPU's bands.
    for [width, height] in [[1, 1], [1, 70], [63, 9], [65, 17], [1001, 3], [20_000, 110]] {
        let mut scene =
            stage([width, height], [0.0; 3], [0.0, 0.0, -1.0], "sky = { top = [1, 1, 1], bottom = [0, 0, 0] }");
        scene.camera.fov = 90.0;
        on_both(&scene, |film| {
            assert_eq!([film.width(), film.height()], [width, height]);
            for (x, y, color) in colors(film) {
                let toward =
                    Vec3::new(width as f32 - 1.0 - 2.0 * x as f32, height as f32 - 1.0 - 2.0 * y as f32, height as f32);
                assert!((color.x - (toward.normalize().y + 1.0) / 2.0).abs() < 1e-6, "{color} at {x}, {y} of {width}");
            }
        });
    }
}
