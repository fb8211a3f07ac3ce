// The reference work of scenes/description.py, on one packet of rays at a time.
//
// The ground is intersected here, outside Embree, and never by shadow rays: the lights are above it.
#pragma once

#include "embree_geometry.h"

constexpr float FAR = 1e30f;

// One material in each lane. As a table, it lets a permutation look up a whole packet's materials.
struct Materials {
  Vector color;
  Float diffuse, specular, shininess, reflectivity, ior, transparency;

  static Materials table(const std::vector<Material>& list) {
    if (list.size() > LANES) fail("scene", "has more materials than a packet has lanes");
    Materials table = {};
    for (size_t i = 0; i < list.size(); i++) {
      const Material& material = list[i];
      table.color.x[i] = material.color[0];
      table.color.y[i] = material.color[1];
      table.color.z[i] = material.color[2];
      table.diffuse[i] = material.diffuse;
      table.specular[i] = material.specular;
      table.shininess[i] = material.shininess;
      table.reflectivity[i] = material.reflectivity;
      table.ior[i] = material.ior;
      table.transparency[i] = material.transparency;
    }
    return table;
  }
};

struct Surface {
  Vector point;
  // Turned to face a ray that is inside glass.
  Vector normal;
  // Where shadow, AO and reflected rays start.
  Vector start;
  Uint material;
  Mask inside;
};

template <bool HAS_MESH>
class Tracer {
 public:
  Sampler sampler;
  uint64_t rays = 0;

  // With `coherent`, camera rays and their shadow rays carry Embree's hint of that name.
  Tracer(const Scene& scene, const Geometry& geometry, bool coherent)
      : scene(scene), geometry(geometry), materials(Materials::table(scene.materials)), coherent(coherent) {}

  // `level` is 1 for camera rays.
  __attribute__((noinline, flatten)) Vector trace(Mask lanes, const Vector& origin, const Vector& direction,
                                                  int level) {
    auto hint = coherent && level == 1 ? RTC_RAY_QUERY_FLAG_COHERENT : RTC_RAY_QUERY_FLAG_INCOHERENT;
    Surface surface;
    lanes = find_surface(lanes, origin, direction, hint, surface);
    if (!any(lanes)) return splat(scene.background);

    Vector albedo = {look_up(materials.color.x, surface.material), look_up(materials.color.y, surface.material),
                     look_up(materials.color.z, surface.material)};
    Vector color = albedo * ambient(lanes, surface);
    for (const Light& light : scene.lights) add_light(color, lanes, surface, albedo, direction, light, hint);
    if (level < scene.depth) add_bounces(color, lanes, surface, direction, level);
    return select(lanes, color, splat(scene.background));
  }

 private:
  const Scene& scene;
  const Geometry geometry;
  const Materials materials;
  const bool coherent;

  // Returns the lanes that hit anything.
  Mask find_surface(Mask lanes, Vector origin, Vector direction, RTCRayQueryFlags hint, Surface& surface) {
    rays += count(lanes);
    Float to_ground = (scene.ground_z - origin.z) / direction.z, half_size = splat(scene.ground_half_size);
    Mask on_ground = lanes & positive(to_ground) & less(abs(origin.x + direction.x * to_ground), half_size) &
                     less(abs(origin.y + direction.y * to_ground), half_size);
    EmbreeRayHits packet;
    Mask on_object = geometry.closest(lanes, origin, direction, select(on_ground, to_ground, splat(FAR)), hint, packet);
    if (!any(on_object | on_ground)) return Mask{};

    surface.point = origin + direction * lanes_of(packet.ray.tfar);
    surface.point.z = select(on_object, surface.point.z, splat(scene.ground_z));
    surface.normal = {splat(0), splat(0), splat(1)};
    surface.material = Uint{} + uint32_t(scene.ground_material);
    if constexpr (HAS_MESH) {
      surface.start = surface.point + surface.normal * scene.ray_offset;
      surface.inside = Mask{};
      if (any(on_object)) describe_triangles(on_object, packet, surface);
    } else {
      if (any(on_object)) describe_spheres(on_object, lanes_of<Uint>(packet.hit.primID), surface);
      Float transparency = look_up(materials.transparency, surface.material);
      surface.inside = positive(dot(surface.normal, direction)) & positive(transparency);
      surface.normal = surface.normal * select(surface.inside, splat(-1), splat(1));
      surface.start = surface.point + surface.normal * scene.ray_offset;
    }
    return on_object | on_ground;
  }

  void describe_spheres(Mask lanes, Uint primitive, Surface& surface) const {
    auto [x, y, z, radius] = gather_rows(scene.spheres.data(), primitive * 4);
    Vector centre = {x, y, z};
    surface.normal = select(lanes, unit(surface.point - centre), surface.normal);
    surface.point = select(lanes, centre + surface.normal * radius, surface.point);
    surface.material = select(lanes, gather(scene.sphere_materials.data(), primitive), surface.material);
  }

  void describe_triangles(Mask lanes, EmbreeRayHits& packet, Surface& surface) const {
    auto corners = gather_rows(scene.mesh.triangles.data(), lanes_of<Uint>(packet.hit.primID) * 3);
    auto normal_at = [&](int corner) {
      auto row = gather_rows(scene.mesh.normals.data(), (Uint)corners[corner] * 3);
      return Vector{row[0], row[1], row[2]};
    };
    Float u = lanes_of(packet.hit.u), v = lanes_of(packet.hit.v);
    Vector normal = unit(normal_at(0) * (1.f - u - v) + normal_at(1) * u + normal_at(2) * v);
    surface.normal = select(lanes, normal, surface.normal);
    surface.start = surface.point + surface.normal * scene.ray_offset;
    surface.material = select(lanes, Uint{} + scene.mesh.header.material, surface.material);
  }

  Float ambient(Mask lanes, const Surface& surface) {
    Float strength = (1.f - look_up(materials.transparency, surface.material)) * scene.ambient;
    int samples = scene.ao_samples;
    if (samples == 0) return strength;
    rays += samples * count(lanes);
    auto [u, v] = basis(surface.normal);
    Float open = splat(0);
    for (int i = 0; i < samples; i++) {
      auto [x, y] = sampler.on_disk(i);
      Vector direction = u * x + v * y + surface.normal * safe_sqrt(1.f - x * x - y * y);
      open += only(geometry.unblocked(lanes, surface.start, direction, splat(FAR), RTC_RAY_QUERY_FLAG_INCOHERENT),
                   splat(1));
    }
    return strength * (open / float(samples));
  }

  // The share of a light's disk, which is at `to_light` from `start`, that each lane sees.
  Float visibility(Mask lanes, Vector start, Vector to_light, Vector axis, float radius, RTCRayQueryFlags hint) {
    int samples = scene.shadow_samples;
    rays += samples * count(lanes);
    if (samples == 1) return only(geometry.unblocked(lanes, start, to_light, splat(1), hint), splat(1));
    auto [u, v] = basis(axis);
    u = u * radius, v = v * radius;
    Float seen = splat(0), share = splat(1.f / samples);
    for (int i = 0; i < samples; i++) {
      auto [x, y] = sampler.on_disk(i);
      seen += only(geometry.unblocked(lanes, start, to_light + u * x + v * y, splat(1), hint), share);
    }
    return seen;
  }

  void add_light(Vector& color, Mask lanes, const Surface& surface, Vector albedo, Vector direction, const Light& light,
                 RTCRayQueryFlags hint) {
    Vector to_light = splat(light.position) - surface.start, axis = unit(to_light);
    Float facing = dot(surface.normal, axis);
    Mask lit = lanes & ~surface.inside & positive(facing);
    if (!any(lit)) return;
    Float seen = visibility(lit, surface.start, to_light, axis, light.radius, hint);
    Float specular = look_up(materials.specular, surface.material), highlight = splat(0);
    if (any(lit & positive(specular * seen))) {
      Float alignment = max(dot(surface.normal, unit(axis - direction)), splat(0));
      highlight = scaled_power(specular, alignment, to_uint(look_up(materials.shininess, surface.material)));
    }
    Vector diffuse = albedo * (look_up(materials.diffuse, surface.material) * facing);
    color = color + (diffuse + Vector{highlight, highlight, highlight}) * splat(light.color) * seen;
  }

  void add_bounces(Vector& color, Mask lanes, const Surface& surface, Vector direction, int level) {
    Float cos_in = -dot(surface.normal, direction);
    Float reflectance = look_up(materials.reflectivity, surface.material);
    Float ior = look_up(materials.ior, surface.material);
    if (Mask dielectric = lanes & positive(ior); any(dielectric)) {
      Float eta = select(surface.inside, ior, 1.f / ior);
      Float cos_out_squared = 1.f - eta * eta * (1.f - cos_in * cos_in), cos_out = safe_sqrt(cos_out_squared);
      Float across = (eta * cos_in - cos_out) / (eta * cos_in + cos_out);
      Float parallel = (cos_in - eta * cos_out) / (cos_in + eta * cos_out);
      reflectance = select(dielectric, .5f * (across * across + parallel * parallel), reflectance);
      Float transparency = look_up(materials.transparency, surface.material);
      if (Mask passing = dielectric & positive(transparency) & positive(cos_out_squared); any(passing)) {
        Vector bent = unit(direction * eta + surface.normal * (eta * cos_in - cos_out));
        Vector beyond = trace(passing, surface.point - surface.normal * scene.ray_offset, bent, level + 1);
        color = select(passing, color + beyond * (transparency * (1.f - reflectance)), color);
      }
    }
    if (Mask mirrors = lanes & positive(reflectance); any(mirrors)) {
      Vector mirrored = trace(mirrors, surface.start, direction + surface.normal * (2.f * cos_in), level + 1);
      color = select(mirrors, color + mirrored * reflectance, color);
    }
  }
};
