// What a driver leaves behind: figures on stdout as `@name=value`, and a picture.
#pragma once

#include <chrono>

#include "scene_file.h"

class Stopwatch {
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();

 public:
  void report(const char* name) const {
    printf("@%s=%.5f\n", name, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
};

inline void write_ppm(const char* path, int width, int height, const std::vector<uint8_t>& rgb) {
  FILE* file = fopen(path, "wb");
  if (!file) fail(path, "cannot be written");
  fprintf(file, "P6\n%d %d\n255\n", width, height);
  fwrite(rgb.data(), 1, rgb.size(), file);
  fclose(file);
}
