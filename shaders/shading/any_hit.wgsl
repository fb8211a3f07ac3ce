// What ray queries need to know of a material: whether a hit is cut away, and how much light crosses it.
//
// These play the part of any-hit shaders, and are the only part of `shading` that `accel` calls.

// The transmittance of a transparent primitive: the product of `T · C · (1 − F)` over the surfaces that the ray
// crosses.
fn glass_transmittance(primitive: u32, ray: Ray, span: Span, crosses: vec2<bool>) -> vec3f {
    let appearance = appearances[info_of(primitive).appearance];
    if HAS_CATCHER && has(appearance.material.flags, CATCHER) {
        return vec3(1.0);
    }
    var color = appearance.color;
    if has_pattern(primitive) {
        color = pattern_color(primitive, ray.direction * span.near + ray.origin, ray.direction, 0.0);
    }
    color = surface_tint(appearance.material, color);
    let eta = 1.0 / appearance.material.ior;
    let passed = color * (appearance.material.transparency * select(1.0, 1.0 - appearance.material.metallic, HAS_PBR));
    let cosines = min(vec2(span.near_cos, span.far_cos), vec2(1.0));
    let material = appearance.material;
    let near = passed * ((1.0 - fresnel(cosines.x, eta).reflectance) * layers_transmittance(material, cosines.x));
    let far = passed * ((1.0 - fresnel(cosines.y, eta).reflectance) * layers_transmittance(material, cosines.y));
    return select(vec3(1.0), near, crosses.x) * select(vec3(1.0), far, crosses.y);
}

// The share of a mesh's surface that alpha leaves at a hit.
fn coverage(primitive: u32, triangle_hit: TriangleHit) -> f32 {
    return params_at(mesh_point(primitive, triangle_hit), 1u << BASE_COLOR).coverage;
}

// The transmittance of a mesh's surface at a hit. `direction` is in the mesh's space.
fn mesh_transmittance(primitive: u32, triangle_hit: TriangleHit, direction: vec3f) -> vec3f {
    let point = mesh_point(primitive, triangle_hit);
    let material = point.appearance.material;
    if HAS_CATCHER && has(material.flags, CATCHER) {
        return vec3(1.0);
    }
    let is_clear = HAS_GLASS && material.transparency > 0.0 && (has(material.flags, UNBENDING) || !glass_blocks);
    let of_clearness = select(0u, (1u << METALLIC_ROUGHNESS) | (1u << TRANSMISSION) | (1u << SPECULAR), is_clear);
    let params = params_at(point, (1u << BASE_COLOR) | of_clearness);
    var clear = vec3(0.0);
    if is_clear {
        let cosine = cos_to_smooth_normal(point, unit(direction));
        var reflectance = fresnel(cosine, 1.0 / material.ior).reflectance;
        if glass_blocks && material.ior != 1.0 {
            // This is a thin wall, and must pass just what its BSDF does.
            reflectance = mix(schlick(cosine), 1.0, material.reflectivity) * params.specular;
        }
        let share = params.transparency * (1.0 - params.metallic) * (1.0 - reflectance);
        clear = surface_tint(material, params.color) * (share * layers_transmittance(material, cosine));
    }
    return clear * params.coverage + (1.0 - params.coverage);
}
