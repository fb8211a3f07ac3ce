// Generates camera rays: a pinhole, thin-lens or orthographic camera, with clipping planes.

fn camera_ray(pixel: vec2u, rng: Sampler) -> Ray {
    var within = vec2(0.5);
    if uniforms.jitter != 0u {
        within = sample_2d(rng, PIXEL_DIMENSION);
    }
    let size = vec2f(vec2(uniforms.width, uniforms.height));
    let position = (vec2f(pixel) - size * 0.5 + within) * uniforms.pixel_size;

    var ray = Ray(uniforms.eye, uniforms.forward);
    if uniforms.orthographic != 0u {
        ray.origin += in_picture_plane(position);
    } else {
        ray.direction += in_picture_plane(position);
    }
    if uniforms.aperture > 0.0 {
        var points = disk(rng, LENS_DIMENSION, 0u, 1u);
        let lens = in_picture_plane(next_point(&points)) * uniforms.aperture;
        ray.origin += lens;
        ray.direction -= lens / uniforms.focus_distance;
    }
    if HAS_CLIPPING {
        // The direction still advances one unit along the camera's axis.
        ray.origin += ray.direction * uniforms.near;
    }
    return Ray(ray.origin, unit(ray.direction));
}

fn is_beyond_far_plane(ray: Ray, distance: f32) -> bool {
    return HAS_CLIPPING && dot(ray.direction * distance + ray.origin - uniforms.eye, uniforms.forward) > uniforms.far;
}

fn in_picture_plane(position: vec2f) -> vec3f {
    return position.x * uniforms.right + position.y * uniforms.down;
}
