// Reads the binary scenes of scenes/to_drivers.py: a Header, then Scene's arrays in order, then perhaps a Mesh.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

struct Header {
  float width, height, depth, shadow_samples, ao_samples;
  float light_count, point_light_count, material_count, sphere_count;
  float eye[3], forward[3], right[3], up[3], target[3], background[3];
  float fov_y, ambient, ray_offset, ground_z, ground_half_size, ground_material;
};

struct Light {
  float position[3], color[3], radius;
};

struct Material {
  float color[3], diffuse, specular, shininess, reflectivity, ior, transparency;
};

struct Sphere {
  float x, y, z, radius;
};

struct Mesh {
  struct {
    uint32_t vertex_count, triangle_count, material;
  } header = {};
  // Three numbers to a row, and one spare at the end, so that any row can be loaded as 16 bytes.
  std::vector<float> positions, normals;
  std::vector<uint32_t> triangles;
};

struct Scene : Header {
  std::vector<Light> lights;
  // The same lights for renderers that have no disks.
  std::vector<Light> point_lights;
  std::vector<Material> materials;
  std::vector<Sphere> spheres;
  std::vector<uint32_t> sphere_materials;
  Mesh mesh;

  bool has_mesh() const { return mesh.header.triangle_count > 0; }
};

[[noreturn]] inline void fail(const char* subject, const char* reason) {
  fprintf(stderr, "%s: %s\n", subject, reason);
  exit(1);
}

inline Scene read_scene(const char* path) {
  Scene scene;
  FILE* file = fopen(path, "rb");
  if (!file || fread(static_cast<Header*>(&scene), sizeof(Header), 1, file) != 1) fail(path, "cannot be read");
  auto read = [&](auto& array, size_t count, size_t spare = 0) {
    array.resize(count + spare);
    if (fread(array.data(), sizeof array[0], count, file) != count) fail(path, "ends early");
  };
  read(scene.lights, scene.light_count);
  read(scene.point_lights, scene.point_light_count);
  read(scene.materials, scene.material_count);
  read(scene.spheres, scene.sphere_count);
  read(scene.sphere_materials, scene.sphere_count);
  Mesh& mesh = scene.mesh;
  if (fread(&mesh.header, sizeof mesh.header, 1, file) == 1) {
    read(mesh.positions, 3 * mesh.header.vertex_count, 1);
    read(mesh.normals, 3 * mesh.header.vertex_count, 1);
    read(mesh.triangles, 3 * mesh.header.triangle_count, 1);
  }
  fclose(file);
  return scene;
}
