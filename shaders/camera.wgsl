// From a pixel to a ray.

fn camera_ray(pixel: vec2u, draw: Sampler) -> Ray {
    var within = vec2(0.5);
    if frame.jitter != 0u {
        within = square(draw, PIXEL_DIMENSION);
    }
    let place = (vec2f(pixel) - vec2f(vec2(frame.width, frame.height)) * 0.5 + within) * frame.pixel_size;

    var ray = Ray(frame.eye, frame.forward);
    if frame.orthographic != 0u {
        ray.origin += in_picture_plane(place);
    } else {
        ray.direction += in_picture_plane(place);
    }
    if frame.aperture > 0.0 {
        var points = disk(draw, LENS_DIMENSION, 0u, 1u);
        let lens = in_picture_plane(next_point(&points)) * frame.aperture;
        ray.origin += lens;
        ray.direction -= lens / frame.focus_distance;
    }
    if HAS_CLIPPING {
        // The direction still advances one unit along the camera's axis.
        ray.origin += ray.direction * frame.near;
    }
    return Ray(ray.origin, unit(ray.direction));
}

fn is_beyond_far_plane(ray: Ray, distance: f32) -> bool {
    return HAS_CLIPPING && dot(ray.direction * distance + ray.origin - frame.eye, frame.forward) > frame.far;
}

fn in_picture_plane(place: vec2f) -> vec3f {
    return place.x * frame.right + place.y * frame.down;
}
