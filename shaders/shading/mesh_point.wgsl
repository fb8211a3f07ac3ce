// The surface at one point of a mesh.

// A mirrored ray leaves a triangle at no less than this sine, however the normal leans.
const LEAST_RISE = 0.01f;

// A material's textures.
const BASE_COLOR = 0u;
const METALLIC_ROUGHNESS = 1u;
const NORMAL = 2u;
const OCCLUSION = 3u;
const EMISSIVE = 4u;
const TRANSMISSION = 5u;
const ALL_TEXTURES = 63u;

const UNBUMPED = vec3f(0.0, 0.0, 1.0);

struct MeshPoint {
    instance: Instance,
    appearance: GpuAppearance,
    triangle: u32,
    vertices: vec3u,
    weights: vec3f,
    // How the last two weights change across the ray's width, where that is known.
    footprint: mat2x2f,
    has_footprint: bool,
}

// What varies over a PBR surface.
struct Finish {
    color: vec3f,
    // The share of the surface that is there.
    coverage: f32,
    emission: vec3f,
    metallic: f32,
    roughness: f32,
    transparency: f32,
    occlusion: f32,
    // The normal texture's normal, along the tangent, the bitangent and the smooth normal.
    bump: vec3f,
}

fn plain_finish(material: PackedMaterial, color: vec3f) -> Finish {
    let transparency = material.transparency;
    return Finish(color, 1.0, material.emission, material.metallic, material.roughness, transparency, 1.0, UNBUMPED);
}

fn mesh_point(primitive: u32, piercing: Piercing) -> MeshPoint {
    let weights = vec3(1.0 - (piercing.weights.x + piercing.weights.y), piercing.weights);
    let instance = instance_of(primitive);
    let vertices = vertices_of(piercing.triangle);
    return MeshPoint(instance, appearances[info_of(primitive).appearance], piercing.triangle, vertices, weights, mat2x2f(), false);
}

// The attribute whose rows start at `first`.
fn at_corners(point: MeshPoint, first: u32) -> mat3x4f {
    let rows = point.vertices + first;
    return mat3x4f(float_row(rows.x), float_row(rows.y), float_row(rows.z));
}

fn blend(point: MeshPoint, first: u32) -> vec4f {
    return at_corners(point, first) * point.weights;
}

// `wanted` has a bit for each texture that the caller needs.
fn finish_at(point: MeshPoint, wanted: u32) -> Finish {
    let material = point.appearance.material;
    var finish = plain_finish(material, point.appearance.color);
    finish.coverage = material.alpha;
    if HAS_PBR && has(material.flags, OWN) {
        if point.instance.colors != ABSENT {
            let color = blend(point, point.instance.colors);
            finish.color *= color.rgb;
            finish.coverage *= color.a;
        }
        if HAS_TEXTURES && point.instance.textures != ABSENT {
            apply_textures(&finish, point, wanted);
        }
    }
    if !(HAS_CUTOUTS && has(material.flags, BLEND)) {
        let cut_away = HAS_CUTOUTS && has(material.flags, MASK) && finish.coverage < material.alpha_cutoff;
        finish.coverage = f32(!cut_away);
    }
    return finish;
}

// One row holds a bit for each texture that the mesh has, the normal scale and the occlusion strength.
// Those textures follow it.
fn apply_textures(finish: ptr<function, Finish>, point: MeshPoint, wanted: u32) {
    let present = mesh_rows[point.instance.textures].x;
    let strengths = float_row(point.instance.textures).yz;
    var uvs = mat3x4f();
    if point.instance.uvs != ABSENT {
        uvs = at_corners(point, point.instance.uvs);
    }
    let gradients = mat2x4f(uvs[1] - uvs[0], uvs[2] - uvs[0]) * point.footprint;
    let in_textures = TexturePoint(uvs * point.weights, gradients, point.has_footprint);
    for (var left = present & wanted; left != 0u; left &= left - 1u) {
        let slot = firstTrailingBit(left);
        let row = point.instance.textures + 1u + countOneBits(present & ((1u << slot) - 1u)) * TEXTURE_ROWS;
        let texel = sample_texture(row, in_textures);
        switch slot {
            case BASE_COLOR: {
                (*finish).color *= texel.rgb;
                (*finish).coverage *= texel.a;
            }
            case METALLIC_ROUGHNESS: {
                (*finish).roughness *= texel.g;
                (*finish).metallic *= texel.b;
            }
            case NORMAL: {
                (*finish).bump = (texel.xyz * 2.0 - 1.0) * vec3(strengths.xx, 1.0);
            }
            case OCCLUSION: {
                (*finish).occlusion += strengths.y * (texel.r - 1.0);
            }
            case EMISSIVE: {
                (*finish).emission *= texel.rgb;
            }
            default: {
                (*finish).transparency *= texel.r;
            }
        }
    }
}

// What a shadow ray keeps as it crosses here. `direction` is in the mesh's space.
fn passes(point: MeshPoint, direction: vec3f) -> vec3f {
    let material = point.appearance.material;
    if HAS_CATCHER && has(material.flags, CATCHER) {
        return vec3(1.0);
    }
    let is_clear = HAS_GLASS && material.transparency > 0.0;
    let of_clearness = select(0u, (1u << METALLIC_ROUGHNESS) | (1u << TRANSMISSION), is_clear);
    let finish = finish_at(point, (1u << BASE_COLOR) | of_clearness);
    var clear = vec3(0.0);
    if is_clear {
        let reflectance = fresnel(smooth_cos(point, unit(direction)), 1.0 / material.ior).reflectance;
        clear = finish.color * (finish.transparency * (1.0 - finish.metallic) * (1.0 - reflectance));
    }
    return clear * finish.coverage + (1.0 - finish.coverage);
}

// The cosine between the smooth normal and a direction in the mesh's space.
fn smooth_cos(point: MeshPoint, direction: vec3f) -> f32 {
    var normal = plane_of(point.triangle).xyz;
    if point.instance.normals != ABSENT {
        normal = unit_or(blend(point, point.instance.normals).xyz, normal);
    }
    return min(abs(dot(normal, direction)), 1.0);
}

// Moves a blend of a triangle's corners to within rounding of the ray's own point. The blend is the better in a small
// triangle, since it is never outside. In a long one it is far from exact.
fn onto_ray(blended: vec3f, ray: Ray, distance: f32) -> vec3f {
    let on_ray = ray.direction * distance + ray.origin;
    let error = (abs(ray.origin) + distance) * SPAWN_OFFSET;
    return clamp(blended, on_ray - error, on_ray + error);
}

// What a ray of this width sees where the walk has found a surface.
fn seen_finish(point: MeshPoint, direction: vec3f, width: f32) -> Finish {
    var widened = point;
    widened.footprint = footprint(corners_of(point.triangle), point.instance, direction, width);
    widened.has_footprint = true;
    var finish = finish_at(widened, ALL_TEXTURES);
    // Coverage comes from the full image, as it does in the walk, so that cut-outs neither thin nor thicken.
    if !(HAS_CUTOUTS && has(point.appearance.material.flags, BLEND)) {
        finish.coverage = 1.0;
    } else if HAS_TEXTURES {
        finish.coverage = finish_at(point, 1u << BASE_COLOR).coverage;
    }
    return finish;
}

fn mesh_surface(ray: Ray, cone: RayCone, hit: Hit) -> Surface {
    let point = mesh_point(hit.primitive, hit.piercing);
    let instance = point.instance;
    let finish = seen_finish(point, ray.direction, cone.width);

    let corners = corners_of(point.triangle);
    let local = corners[0] + (corners[1] - corners[0]) * point.weights.y + (corners[2] - corners[0]) * point.weights.z;
    let near_point = vec4(onto_ray(vec4(local, 1.0) * instance.packed_from_mesh, ray, hit.distance), 1.0);

    // The height is measured just as the next ray's test will measure it. Its error is bounded axis by axis, and
    // projected on the normal (pbrt-v4, section 6.8).
    let plane = plane_of(point.triangle);
    let to_mesh = instance.mesh_from_packed;
    let gradient = normal_to_packed(instance, plane.xyz);
    let outward = unit_or(gradient, -ray.direction);
    let packed_per_own = finite_recip(dot(gradient, outward));
    let height = (dot(near_point * to_mesh, plane.xyz) - plane.w) * packed_per_own;
    let place = near_point.xyz - outward * height;
    let sizes = abs(near_point) * mat3x4f(abs(to_mesh[0]), abs(to_mesh[1]), abs(to_mesh[2]));
    let magnitude = dot(sizes, abs(plane.xyz)) * packed_per_own;

    let entering = dot(outward, ray.direction) < 0.0;
    let flat = select(-outward, outward, entering);
    let clearance = flat * (max(hit.magnitude, magnitude) * SPAWN_OFFSET);
    let material = point.appearance.material;
    var surface = Surface(place, flat, flat, entering, clearance, place + clearance, finish, material, cone, 0.0);
    if instance.normals == ABSENT {
        return surface;
    }

    // Some files' normals disagree with their winding, so the side is taken from the triangle.
    let normals = at_corners(point, instance.normals);
    surface.curvature = triangle_curvature(corners, normals, instance, ray.direction);
    let to_second = (normals[1] - normals[0]).xyz;
    let to_third = (normals[2] - normals[0]).xyz;
    let turn = to_second * point.weights.y + to_third * point.weights.z;
    let blended = normals[0].xyz + turn;
    let even = unit_or(normal_to_packed(instance, blended), flat);
    let side = sign_of(dot(even, flat));
    surface.smooth_normal = even * side;
    // Shadow rays start above each corner's tangent plane, which hides the facets at the terminator (Hanika 2021).
    // Only how the normals differ counts, so a flat triangle has no bulge, however large it is.
    let lifts = vec3(
        dot(corners[0] - local, -turn),
        dot(corners[1] - local, to_second - turn),
        dot(corners[2] - local, to_third - turn),
    );
    let bulge = (normals * (max(lifts * side, vec3(0.0)) * point.weights)).xyz * side;
    surface.shadow_origin += vec4(bulge, 0.0) * instance.packed_from_mesh;

    var normal = even;
    if HAS_TEXTURES && instance.tangents != ABSENT && has(point.appearance.material.flags, OWN) {
        normal = unit_or(bumped(point, blended, even, finish.bump), even);
    }
    surface.normal = keep_mirror_above(normal * side, flat, ray.direction);
    return surface;
}

fn normal_to_packed(instance: Instance, normal: vec3f) -> vec3f {
    return (instance.mesh_from_packed * normal).xyz;
}

// The normal texture's normal in packed space. The smooth normal is `blended` in the mesh's space, and `even` there.
fn bumped(point: MeshPoint, blended: vec3f, even: vec3f, bump: vec3f) -> vec3f {
    let tangent = blend(point, point.instance.tangents);
    let along = vec4(tangent.xyz, 0.0) * point.instance.packed_from_mesh;
    let across = vec4(cross(blended, tangent.xyz) * sign_of(tangent.w), 0.0) * point.instance.packed_from_mesh;
    return mat3x3f(unit_or(along, vec3(0.0)), unit_or(across, vec3(0.0)), even) * bump;
}

// Scales by the largest coordinate first, so that a tiny triangle's normal does not underflow.
fn unit_or(vector: vec3f, otherwise: vec3f) -> vec3f {
    let largest = max_element(abs(vector));
    return select(otherwise, unit(vector / max(largest, 1e-36)), largest > 1e-36);
}

// Turns `normal` just enough that a ray mirrored in it leaves the triangle (Keller et al. 2017, A.3).
fn keep_mirror_above(normal: vec3f, flat: vec3f, direction: vec3f) -> vec3f {
    let mirrored = reflect(direction, normal);
    let rise = dot(mirrored, flat);
    if rise >= LEAST_RISE && dot(normal, direction) < 0.0 {
        return normal;
    }
    return unit_or(unit_or(mirrored + flat * max(LEAST_RISE - rise, 0.0), flat) - direction, flat);
}
