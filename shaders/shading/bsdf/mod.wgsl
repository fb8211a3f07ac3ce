// BSDFs: how a surface scatters light.
//
// glTF's material is a diffuse lobe, a microfacet lobe (`specular`) and `layers` over them. `scattering` joins those
// for an integrator that follows one ray, and `pbr` for one that follows two. `phong` is Blinn-Phong's material.
//
// A BSDF is made for one hit, so it already knows the direction to the eye. All directions are unit vectors in packed
// space that point away from the surface. The material's parameters stay in the `Surface`, since a copy would take
// registers. Callers that know the kind of material call its own `sample` and `pdf`, because drivers inline every call.

struct Bsdf {
    ray_direction: vec3f,
    diffuse_albedo: vec3f,
    // Only the one of the surface's own kind is set.
    phong: PhongBsdf,
    pbr: PbrBsdf,
}

// A reflected and a transmitted direction from the same (micro)facet. An integrator may follow both, or choose one.
struct BsdfSample {
    reflection: LobeSample,
    // The alpha of the lobe that reflected: 0 for a delta.
    reflection_alpha: f32,
    // Its weight is 0 on an opaque surface.
    transmission: LobeSample,
    // The share of the light that the facet lets through to the diffuse lobe.
    diffuse_share: f32,
}

// A direction whose weight, `f · |cos θ| / pdf`, is `color · scale`.
struct LobeSample {
    direction: vec3f,
    color: vec3f,
    scale: f32,
}

// `π · f · |cos θ|`, without perfect mirrors and smooth glass. The π is there because a light's colour is its
// irradiance over π. `cosine` is that of `direction` to the shading normal, and is negative for light from behind.
fn bsdf_eval(bsdf: Bsdf, surface: Surface, direction: vec3f, cosine: f32, extent: LightExtent) -> vec3f {
    if is_pbr(surface) {
        return pbr_eval(bsdf, surface, direction, cosine, extent);
    }
    return phong_eval(bsdf, surface, direction, cosine);
}

// The throughput of a path that had `before`, and goes on this way.
fn lobe_throughput(lobe: LobeSample, before: vec3f) -> vec3f {
    return before * lobe.color * lobe.scale;
}
