// A scene's spheres or triangles in Embree, and packet queries on them.
#pragma once

#include <cmath>

#include "packet_math.h"
#include "scene_file.h"

enum class Primitives {
  Spheres,      // Embree's own.
  UserSpheres,  // Embree's tree over our packet test, which is often several times faster.
  Triangles,    // Embree's own.
};

// Embree's packets are arrays with the size and alignment of our vectors.
template <class Lanes = Float, class Number>
inline Lanes& lanes_of(Number (&array)[LANES]) {
  return *reinterpret_cast<Lanes*>(array);
}

namespace user_spheres {

// Not passed as Embree's user pointer, which would cost every test one more dependent load.
inline const Sphere* spheres;

inline void bounds(const RTCBoundsFunctionArguments* query) {
  auto [x, y, z, radius] = spheres[query->primID];
  *query->bounds_o = {x - radius, y - radius, z - radius, 0, x + radius, y + radius, z + radius, 0};
}

// Calls `on_hit` with the lanes that meet the sphere and their distances. Directions are unit vectors.
template <class OnHit>
inline void test(const int* valid, EmbreeRays& rays, const Sphere& sphere, OnHit on_hit) {
  Vector direction = {lanes_of(rays.dir_x), lanes_of(rays.dir_y), lanes_of(rays.dir_z)};
  Vector centre = {sphere.x - lanes_of(rays.org_x), sphere.y - lanes_of(rays.org_y), sphere.z - lanes_of(rays.org_z)};
  Float along = dot(centre, direction);
  Vector aside = centre - direction * along;
  Float half_chord_squared = sphere.radius * sphere.radius - dot(aside, aside);
  Mask hit = from_embree(valid) & positive(half_chord_squared);
  if (!any(hit)) return;
  Float half_chord = safe_sqrt(half_chord_squared);
  Float distance = select(less(half_chord, along), along - half_chord, along + half_chord);
  hit &= positive(distance) & less(distance, lanes_of(rays.tfar));
  if (any(hit)) on_hit(hit, distance);
}

// Embree hands these two the caller's own packet.
inline void intersect(const RTCIntersectFunctionNArguments* query) {
  auto& packet = *reinterpret_cast<EmbreeRayHits*>(query->rayhit);
  test(query->valid, packet.ray, spheres[query->primID], [&](Mask hit, Float distance) {
    store(packet.ray.tfar, hit, distance);
    store(packet.hit.primID, hit, (Float)(Uint{} + query->primID));
  });
}

inline void occlude(const RTCOccludedFunctionNArguments* query) {
  auto& rays = *reinterpret_cast<EmbreeRays*>(query->ray);
  test(query->valid, rays, spheres[query->primID], [&](Mask hit, Float) { store(rays.tfar, hit, splat(-INFINITY)); });
}

}  // namespace user_spheres

inline RTCGeometry new_geometry(RTCDevice device, const Scene& scene, Primitives primitives) {
  if (primitives == Primitives::Triangles) {
    const Mesh& mesh = scene.mesh;
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, mesh.positions.data(), 0,
                               3 * sizeof(float), mesh.header.vertex_count);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, mesh.triangles.data(), 0,
                               3 * sizeof(uint32_t), mesh.header.triangle_count);
    return geometry;
  }
  if (primitives == Primitives::Spheres) {
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_SPHERE_POINT);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT4, scene.spheres.data(), 0,
                               sizeof(Sphere), scene.spheres.size());
    return geometry;
  }
  user_spheres::spheres = scene.spheres.data();
  RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_USER);
  rtcSetGeometryUserPrimitiveCount(geometry, scene.spheres.size());
  rtcSetGeometryBoundsFunction(geometry, user_spheres::bounds, nullptr);
  rtcSetGeometryIntersectFunction(geometry, user_spheres::intersect);
  rtcSetGeometryOccludedFunction(geometry, user_spheres::occlude);
  return geometry;
}

class Geometry {
  RTCScene tree;
  Primitives primitives;

  static void fill(EmbreeRays& rays, Vector origin, Vector direction, Float reach) {
    lanes_of(rays.org_x) = origin.x, lanes_of(rays.org_y) = origin.y, lanes_of(rays.org_z) = origin.z;
    lanes_of(rays.dir_x) = direction.x, lanes_of(rays.dir_y) = direction.y, lanes_of(rays.dir_z) = direction.z;
    lanes_of(rays.tnear) = lanes_of(rays.time) = lanes_of(rays.flags) = splat(0);
    lanes_of(rays.tfar) = reach;
    lanes_of<Uint>(rays.mask) = ~Uint{};
  }

 public:
  Geometry(RTCDevice device, const Scene& scene, Primitives primitives)
      : tree(rtcNewScene(device)), primitives(primitives) {
    RTCGeometry geometry = new_geometry(device, scene, primitives);
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(tree, geometry);
    rtcCommitScene(tree);
  }

  // Returns the lanes that hit something within `reach`, and describes the hits in `packet`.
  Mask closest(Mask lanes, Vector origin, Vector direction, Float reach, RTCRayQueryFlags hint,
               EmbreeRayHits& packet) const {
    fill(packet.ray, origin, direction, reach);
    lanes_of<Uint>(packet.hit.geomID) = ~Uint{};
    // Lanes that miss keep a primitive that is safe to look up.
    lanes_of<Uint>(packet.hit.primID) = Uint{};
    RTCIntersectArguments arguments;
    rtcInitIntersectArguments(&arguments);
    arguments.flags = hint;
    Uint valid = to_embree(lanes);
    embree_intersect(reinterpret_cast<int*>(&valid), tree, &packet, &arguments);
    return lanes & less(lanes_of(packet.ray.tfar), reach);
  }

  // Returns the lanes that hit nothing within `reach` times their direction.
  Mask unblocked(Mask lanes, Vector origin, Vector direction, Float reach, RTCRayQueryFlags hint) const {
    if (primitives == Primitives::UserSpheres) {
      Float scale = length(direction);
      direction = direction * (1.f / scale);
      reach *= scale;
    }
    EmbreeRays rays;
    fill(rays, origin, direction, reach);
    RTCOccludedArguments arguments;
    rtcInitOccludedArguments(&arguments);
    arguments.flags = hint;
    Uint valid = to_embree(lanes);
    embree_occluded(reinterpret_cast<int*>(&valid), tree, &rays, &arguments);
    return lanes & ~less(lanes_of(rays.tfar), splat(0));
  }
};
