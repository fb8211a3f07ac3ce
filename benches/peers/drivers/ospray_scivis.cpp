// OSPRay's scivis renderer on a scene of spheres. It has no reflection, refraction or area lights.
//
// usage: ospray_scivis SCENE.bin OUT.ppm THREADS
#include <ospray/ospray_util.h>

#include <cmath>
#include <cstring>
#include <string>

#include "results.h"

// OSPRay reads arrays in place, so they must outlive the frame.
void share(OSPObject object, const char* name, const void* items, OSPDataType type, size_t count, size_t stride = 0) {
  ospSetObject(object, name, ospNewSharedData1DStride(items, type, count, stride));
}

void set_vector(OSPObject object, const char* name, const float (&vector)[3], float scale = 1) {
  ospSetVec3f(object, name, vector[0] * scale, vector[1] * scale, vector[2] * scale);
}

template <class Object>
Object committed(Object object) {
  ospCommit(object);
  return object;
}

std::vector<OSPMaterial> new_materials(const Scene& scene) {
  std::vector<OSPMaterial> materials;
  for (const Material& wanted : scene.materials) {
    OSPMaterial material = ospNewMaterial("obj");
    set_vector(material, "kd", wanted.color, wanted.diffuse + wanted.reflectivity * .5f);
    // Its highlight is normalised Phong.
    float exponent = wanted.shininess / 4, specular = wanted.specular * 2 / (exponent + 2);
    ospSetVec3f(material, "ks", specular, specular, specular);
    ospSetFloat(material, "ns", exponent);
    ospSetFloat(material, "d", 1 - .9f * wanted.transparency);
    materials.push_back(committed(material));
  }
  return materials;
}

std::vector<OSPLight> new_lights(const Scene& scene) {
  std::vector<OSPLight> lights;
  for (const Light& wanted : scene.point_lights) {
    OSPLight light = ospNewLight("sphere");
    set_vector(light, "position", wanted.position);
    set_vector(light, "color", wanted.color);
    // Falloff cannot be turned off, so the strength is matched at the camera's target.
    auto [x, y, z] = wanted.position;
    float distance = std::hypot(x - scene.target[0], y - scene.target[1], z - scene.target[2]);
    ospSetFloat(light, "intensity", M_PI * distance * distance);
    lights.push_back(committed(light));
  }
  OSPLight ambient = ospNewLight("ambient");
  ospSetFloat(ambient, "intensity", scene.ambient);
  ospSetBool(ambient, "visible", false);
  lights.push_back(committed(ambient));
  return lights;
}

OSPGeometricModel new_spheres(const Scene& scene) {
  OSPGeometry spheres = ospNewGeometry("sphere");
  share(spheres, "sphere.position", &scene.spheres[0].x, OSP_VEC3F, scene.spheres.size(), sizeof(Sphere));
  share(spheres, "sphere.radius", &scene.spheres[0].radius, OSP_FLOAT, scene.spheres.size(), sizeof(Sphere));
  OSPGeometricModel model = ospNewGeometricModel(committed(spheres));
  share(model, "material", scene.sphere_materials.data(), OSP_UINT, scene.sphere_materials.size());
  return committed(model);
}

OSPGeometricModel new_ground(const Scene& scene) {
  const float half = scene.ground_half_size, z = scene.ground_z;
  static const float corners[4][3] = {{-half, -half, z}, {half, -half, z}, {half, half, z}, {-half, half, z}};
  static const uint32_t quad[] = {0, 1, 2, 3};
  OSPGeometry square = ospNewGeometry("mesh");
  share(square, "vertex.position", corners, OSP_VEC3F, 4);
  share(square, "index", quad, OSP_VEC4UI, 1);
  OSPGeometricModel model = ospNewGeometricModel(committed(square));
  ospSetUInt(model, "material", scene.ground_material);
  return committed(model);
}

OSPWorld new_world(const std::vector<OSPGeometricModel>& models, const std::vector<OSPLight>& lights) {
  OSPGroup group = ospNewGroup();
  share(group, "geometry", models.data(), OSP_GEOMETRIC_MODEL, models.size());
  OSPWorld world = ospNewWorld();
  ospSetObjectAsData(world, "instance", OSP_INSTANCE, committed(ospNewInstance(committed(group))));
  share(world, "light", lights.data(), OSP_LIGHT, lights.size());
  return committed(world);
}

OSPCamera new_camera(const Scene& scene) {
  OSPCamera camera = ospNewCamera("perspective");
  set_vector(camera, "position", scene.eye);
  set_vector(camera, "direction", scene.forward);
  set_vector(camera, "up", scene.up);
  ospSetFloat(camera, "fovy", scene.fov_y);
  ospSetFloat(camera, "aspect", scene.width / scene.height);
  return committed(camera);
}

OSPRenderer new_renderer(const Scene& scene, const std::vector<OSPMaterial>& materials) {
  OSPRenderer renderer = ospNewRenderer("scivis");
  share(renderer, "material", materials.data(), OSP_MATERIAL, materials.size());
  ospSetBool(renderer, "shadows", true);
  ospSetInt(renderer, "aoSamples", scene.ao_samples);
  ospSetInt(renderer, "pixelSamples", 1);
  ospSetUInt(renderer, "pixelFilter", OSP_PIXELFILTER_POINT);
  set_vector(renderer, "backgroundColor", scene.background);
  return committed(renderer);
}

std::vector<uint8_t> top_down_rgb(const uint8_t* rgba, int width, int height) {
  std::vector<uint8_t> rgb(width * height * 3);
  for (int y = 0; y < height; y++) {
    for (int x = 0; x < width; x++) memcpy(&rgb[(y * width + x) * 3], rgba + ((height - 1 - y) * width + x) * 4, 3);
  }
  return rgb;
}

int main(int argc, char** argv) {
  if (argc != 4) fail("usage", "ospray_scivis SCENE.bin OUT.ppm THREADS");
  const Scene scene = read_scene(argv[1]);
  const std::string threads = std::string("--osp:num-threads=") + argv[3];
  const char* options[] = {"", threads.c_str(), "--osp:warn-as-error", "--osp:error-output=cerr",
                           "--osp:log-output=cerr"};
  int option_count = std::size(options);
  if (ospInit(&option_count, options) != OSP_NO_ERROR) fail("OSPRay", "did not start");
  const auto materials = new_materials(scene);
  const auto lights = new_lights(scene);

  Stopwatch building;
  std::vector<OSPGeometricModel> models = {new_spheres(scene)};
  if (scene.ground_half_size > 0) models.push_back(new_ground(scene));
  OSPWorld world = new_world(models, lights);
  building.report("build");

  const int width = scene.width, height = scene.height;
  OSPCamera camera = new_camera(scene);
  OSPRenderer renderer = new_renderer(scene, materials);
  OSPFrameBuffer frame = committed(ospNewFrameBuffer(width, height, OSP_FB_RGBA8, OSP_FB_COLOR));
  Stopwatch rendering;
  ospRenderFrameBlocking(frame, renderer, camera, world);
  auto* rgba = static_cast<const uint8_t*>(ospMapFrameBuffer(frame, OSP_FB_COLOR));
  rendering.report("render");

  write_ppm(argv[2], width, height, top_down_rgb(rgba, width, height));
  // Tearing OSPRay down would only add to its time.
  fflush(stdout);
  _Exit(0);
}
