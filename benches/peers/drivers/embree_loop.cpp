// A hand-tuned Whitted ray tracer over Embree's packet queries.
//
// usage: embree_loop SCENE.bin OUT.ppm THREADS native|user packet|coherent
#include <atomic>
#include <cstring>
#include <string>
#include <thread>

#include "results.h"
#include "whitted.h"

// A packet is 4x4 or 4x2 pixels. The tile's side divides 1920 and 1080.
constexpr int PACKET_WIDTH = 4, PACKET_HEIGHT = LANES / PACKET_WIDTH, TILE = 24;

inline void store_packet(Vector color, uint8_t* corner, int stride) {
  auto byte = [](Float a) { return to_uint(min(max(a, splat(0)), splat(1)) * 255.f); };
  Uint rows = shuffle_bytes(byte(color.x) | byte(color.y) << 8 | byte(color.z) << 16,
                            _mm_setr_epi8(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, -1, -1, -1, -1));
  for (int row = 0; row < PACKET_HEIGHT; row++) {
    memcpy(corner + row * stride, reinterpret_cast<uint32_t*>(&rows) + row * PACKET_WIDTH, 3 * PACKET_WIDTH);
  }
}

template <bool HAS_MESH>
void render_tile(const Scene& scene, Tracer<HAS_MESH>& tracer, uint32_t left, uint32_t top, uint8_t* rgb) {
  const uint32_t width = scene.width;
  const float step_x = 2.f / scene.width, step_y = 2.f / scene.height;
  Uint lane = {};
  for (int i = 0; i < LANES; i++) lane[i] = i;
  for (uint32_t y = top; y < top + TILE; y += PACKET_HEIGHT) {
    for (uint32_t x = left; x < left + TILE; x += PACKET_WIDTH) {
      Uint column = x + lane % PACKET_WIDTH, row = y + lane / PACKET_WIDTH;
      tracer.sampler.seed(row * width + column);
      Float u = (to_float(column) + .5f) * step_x - 1.f, v = 1.f - (to_float(row) + .5f) * step_y;
      Vector direction = unit(splat(scene.forward) + splat(scene.right) * u + splat(scene.up) * v);
      store_packet(tracer.trace(~Mask{}, splat(scene.eye), direction, 1), rgb + (y * width + x) * 3, width * 3);
    }
  }
}

// Returns the number of rays.
template <bool HAS_MESH>
uint64_t render(const Scene& scene, const Geometry& geometry, bool coherent, int threads, uint8_t* rgb) {
  const int across = scene.width / TILE, tiles = across * int(scene.height / TILE);
  std::atomic<int> next_tile{0};
  std::atomic<uint64_t> rays{0};
  auto work = [&] {
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
    Tracer<HAS_MESH> tracer(scene, geometry, coherent);
    for (int tile = next_tile++; tile < tiles; tile = next_tile++) {
      render_tile(scene, tracer, tile % across * TILE, tile / across * TILE, rgb);
    }
    rays += tracer.rays;
  };
  std::vector<std::thread> others;
  for (int i = 1; i < threads; i++) others.emplace_back(work);
  work();
  for (std::thread& other : others) other.join();
  return rays;
}

int main(int argc, char** argv) {
  if (argc != 6) fail("usage", "embree_loop SCENE.bin OUT.ppm THREADS native|user packet|coherent");
  const Scene scene = read_scene(argv[1]);
  const std::string threads = argv[3];
  const bool user = !strcmp(argv[4], "user"), coherent = !strcmp(argv[5], "coherent");
  const auto primitives = scene.has_mesh() ? Primitives::Triangles
                          : user           ? Primitives::UserSpheres
                                           : Primitives::Spheres;
  RTCDevice device = rtcNewDevice(("threads=" + threads + "," + EMBREE_ISA).c_str());
  if (!device) fail("Embree", rtcGetErrorString(rtcGetDeviceError(nullptr)));

  Stopwatch building;
  const Geometry geometry(device, scene, primitives);
  building.report("build");
  if (RTCError error = rtcGetDeviceError(device)) fail("Embree", rtcGetErrorString(error));

  std::vector<uint8_t> rgb(size_t(scene.width) * size_t(scene.height) * 3);
  Stopwatch rendering;
  uint64_t rays =
      (scene.has_mesh() ? render<true> : render<false>)(scene, geometry, coherent, stoi(threads), rgb.data());
  rendering.report("render");
  printf("@rays=%lu\n", rays);
  write_ppm(argv[2], scene.width, scene.height, rgb);
}
