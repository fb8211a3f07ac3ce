// Interpolates a mesh's vertex attributes at a hit, and looks up its textures there.

// A material's textures.
const BASE_COLOR = 0u;
const METALLIC_ROUGHNESS = 1u;
const NORMAL = 2u;
const OCCLUSION = 3u;
const EMISSIVE = 4u;
const TRANSMISSION = 5u;
const SPECULAR = 6u;
const SPECULAR_COLOR = 7u;
const CLEARCOAT = 8u;
const CLEARCOAT_ROUGHNESS = 9u;
const CLEARCOAT_NORMAL = 10u;
const SHEEN_COLOR = 11u;
const SHEEN_ROUGHNESS = 12u;
const ANISOTROPY = 13u;
const IRIDESCENCE = 14u;
const IRIDESCENCE_THICKNESS = 15u;
const DIFFUSE_TRANSMISSION = 16u;
const DIFFUSE_TRANSMISSION_COLOR = 17u;
const ALL_TEXTURES = (1u << 18u) - 1u;

struct MeshPoint {
    instance: Instance,
    appearance: GpuAppearance,
    triangle: u32,
    vertices: vec3u,
    barycentrics: vec3f,
    // How the last two barycentrics change across the ray's width, where that is known.
    footprint: mat2x2f,
    has_footprint: bool,
}

fn mesh_point(primitive: u32, triangle_hit: TriangleHit) -> MeshPoint {
    let last_two = triangle_hit.barycentrics;
    let barycentrics = vec3(1.0 - (last_two.x + last_two.y), last_two);
    let instance = instance_of(primitive);
    let vertices = vertices_of(triangle_hit.triangle);
    let appearance = appearances[info_of(primitive).appearance];
    return MeshPoint(instance, appearance, triangle_hit.triangle, vertices, barycentrics, mat2x2f(), false);
}

// The attribute whose rows start at `first`.
fn at_corners(point: MeshPoint, first: u32) -> mat3x4f {
    let rows = point.vertices + first;
    return mat3x4f(float_row(rows.x), float_row(rows.y), float_row(rows.z));
}

fn interpolate(point: MeshPoint, first: u32) -> vec4f {
    return at_corners(point, first) * point.barycentrics;
}

// `wanted` has a bit for each texture that the caller needs.
fn params_at(point: MeshPoint, wanted: u32) -> PbrParams {
    let material = point.appearance.material;
    var params = untextured_params(material, point.appearance.color);
    params.coverage = material.alpha;
    if has(material.flags, OWN) {
        if point.instance.colors != ABSENT {
            let color = interpolate(point, point.instance.colors);
            params.color *= color.rgb;
            params.coverage *= color.a;
        }
        if HAS_TEXTURES && point.instance.textures != ABSENT {
            apply_textures(&params, point, wanted);
        }
    }
    if !(HAS_CUTOUTS && has(material.flags, BLEND)) {
        let cut_away = HAS_CUTOUTS && has(material.flags, MASK) && params.coverage < material.alpha_cutoff;
        params.coverage = f32(!cut_away) * opacity_of(material);
    }
    return params;
}

// One row holds a bit for each texture that the mesh has, the normal scale, the occlusion strength and the coat's
// normal scale. Those textures follow it.
fn apply_textures(params: ptr<function, PbrParams>, point: MeshPoint, wanted: u32) {
    let present = mesh_rows[point.instance.textures].x;
    let strengths = float_row(point.instance.textures).yzw;
    var uvs = mat3x4f();
    if point.instance.uvs != ABSENT {
        uvs = at_corners(point, point.instance.uvs);
    }
    let gradients = mat2x4f(uvs[1] - uvs[0], uvs[2] - uvs[0]) * point.footprint;
    let in_textures = TexturePoint(uvs * point.barycentrics, gradients, point.has_footprint);
    for (var left = present & wanted; left != 0u; left &= left - 1u) {
        let slot = firstTrailingBit(left);
        let row = point.instance.textures + 1u + countOneBits(present & ((1u << slot) - 1u)) * TEXTURE_ROWS;
        let texel = sample_texture(row, in_textures);
        switch slot {
            case BASE_COLOR: {
                (*params).color *= texel.rgb;
                (*params).coverage *= texel.a;
            }
            case METALLIC_ROUGHNESS: {
                (*params).roughness *= texel.g;
                (*params).metallic *= texel.b;
            }
            case NORMAL: {
                (*params).tangent_space_normal = (texel.xyz * 2.0 - 1.0) * vec3(strengths.xx, 1.0);
            }
            case OCCLUSION: {
                (*params).occlusion += strengths.y * (texel.r - 1.0);
            }
            case EMISSIVE: {
                (*params).emission *= texel.rgb;
            }
            case TRANSMISSION: {
                (*params).transparency *= texel.r;
            }
            case SPECULAR: {
                (*params).specular *= texel.a;
            }
            default: {
                if HAS_LAYERS {
                    texture_layers(params, slot, texel, strengths.z);
                }
            }
        }
    }
}

fn texture_layers(params: ptr<function, PbrParams>, slot: u32, texel: vec4f, normal_scale: f32) {
    var layers = (*params).layers;
    layers.specular_color *= select(vec3(1.0), texel.rgb, slot == SPECULAR_COLOR);
    layers.sheen *= select(vec3(1.0), texel.rgb, slot == SHEEN_COLOR);
    layers.diffuse_transmission_color *= select(vec3(1.0), texel.rgb, slot == DIFFUSE_TRANSMISSION_COLOR);
    layers.clearcoat *= select(1.0, texel.r, slot == CLEARCOAT);
    layers.clearcoat_roughness *= select(1.0, texel.g, slot == CLEARCOAT_ROUGHNESS);
    layers.sheen_roughness *= select(1.0, texel.a, slot == SHEEN_ROUGHNESS);
    layers.iridescence *= select(1.0, texel.r, slot == IRIDESCENCE);
    layers.diffuse_transmission *= select(1.0, texel.a, slot == DIFFUSE_TRANSMISSION);
    let centered = texel.xyz * 2.0 - 1.0;
    if slot == IRIDESCENCE_THICKNESS {
        layers.iridescence_thickness = mix(layers.least_iridescence_thickness, layers.iridescence_thickness, texel.g);
    } else if slot == CLEARCOAT_NORMAL {
        (*params).clearcoat_normal = centered * vec3(normal_scale, normal_scale, 1.0);
    } else if slot == ANISOTROPY {
        let turn = (*params).tangent.xy;
        (*params).tangent = vec3(turn * centered.x + vec2(-turn.y, turn.x) * centered.y, 0.0);
        layers.anisotropy *= texel.b;
    }
    (*params).layers = layers;
}

// The material's parameters, filtered over the footprint of a ray of this width.
fn filtered_params(point: MeshPoint, direction: vec3f, width: f32) -> PbrParams {
    var widened = point;
    widened.footprint = footprint(corners_of(point.triangle), point.instance, direction, width);
    widened.has_footprint = true;
    var params = params_at(widened, ALL_TEXTURES);
    // Coverage comes from the full image, as it does in traversal, so that cut-outs neither thin nor thicken.
    if !(HAS_CUTOUTS && has(point.appearance.material.flags, BLEND)) {
        params.coverage = opacity_of(point.appearance.material);
    } else if HAS_TEXTURES {
        params.coverage = params_at(point, 1u << BASE_COLOR).coverage;
    }
    return params;
}
