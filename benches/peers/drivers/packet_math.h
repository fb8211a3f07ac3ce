// Arithmetic on packets of any width.
#pragma once

#include <array>

#include "simd.h"

inline bool any(Mask lanes) { return bits(lanes) != 0; }
inline int count(Mask lanes) { return __builtin_popcount(bits(lanes)); }
inline Mask positive(Float a) { return less(splat(0), a); }
inline Float abs(Float a) { return (Float)((Uint)a & 0x7FFFFFFFu); }
inline Float safe_sqrt(Float a) { return sqrt(max(a, splat(0))); }
inline Uint select(Mask lanes, Uint a, Uint b) { return (Uint)select(lanes, (Float)a, (Float)b); }

// `base` to a whole power below 512, times `factor`.
inline Float scaled_power(Float factor, Float base, Uint exponent) {
  for (int bit = 0; bit < 9; bit++, base *= base) factor = select(has_bit(exponent, bit), factor * base, factor);
  return factor;
}

// The four numbers from each lane's index on, as columns. Loading rows and transposing them beats four gathers.
inline std::array<Float, 4> gather_rows(const void* table, Uint index) {
  auto rows = [&](int k) { return load_groups(static_cast<const float*>(table), index, k); };
  Float a = rows(0), b = rows(1), c = rows(2), d = rows(3);
  Float low_ac = interleave_low(a, c), low_bd = interleave_low(b, d);
  Float high_ac = interleave_high(a, c), high_bd = interleave_high(b, d);
  return {interleave_low(low_ac, low_bd), interleave_high(low_ac, low_bd), interleave_low(high_ac, high_bd),
          interleave_high(high_ac, high_bd)};
}

struct Vector {
  Float x, y, z;
};

inline Vector splat(const float (&a)[3]) { return {splat(a[0]), splat(a[1]), splat(a[2])}; }
inline Vector operator+(Vector a, Vector b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vector operator-(Vector a, Vector b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vector operator*(Vector a, Vector b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
inline Vector operator*(Vector a, Float k) { return {a.x * k, a.y * k, a.z * k}; }
inline Vector operator*(Vector a, float k) { return a * splat(k); }
inline Float dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline Float length(Vector a) { return sqrt(dot(a, a)); }
inline Vector unit(Vector a) { return a * (1.f / length(a)); }
inline Vector select(Mask lanes, Vector a, Vector b) {
  return {select(lanes, a.x, b.x), select(lanes, a.y, b.y), select(lanes, a.z, b.z)};
}

// Two unit vectors at right angles to `n` (Duff et al., "Building an Orthonormal Basis, Revisited").
inline std::array<Vector, 2> basis(Vector n) {
  Float sign = select(less(n.z, splat(0)), splat(-1), splat(1));
  Float a = -1.f / (sign + n.z), b = n.x * n.y * a;
  return {Vector{1.f + sign * n.x * n.x * a, sign * b, -sign * n.x}, Vector{b, sign + n.y * n.y * a, -n.y}};
}

// One stream of random numbers for each lane.
class Sampler {
  Uint state = {};

  Float next() {
    state = state * 747796405u + 2891336453u;
    return to_float((state ^ (state >> 15)) >> 8) * 0x1p-24f;
  }

 public:
  void seed(Uint pixel) {
    Uint hash = pixel * 0x9E3779B1u;
    hash = (hash ^ (hash >> 16)) * 0x85EBCA6Bu;
    state = hash ^ (hash >> 13);
  }

  // A jittered point in one cell of a 4x4 polar grid on the unit disk.
  std::array<Float, 2> on_disk(int cell) {
    Float radius = sqrt((next() + float(cell >> 2)) * .25f);
    Float angle = next() * 1.5707963f, square = angle * angle;
    Float sine = angle * (1.f + square * (-.16605f + square * .00761f));
    Float cosine = 1.f + square * (-.4967f + square * .03705f);
    if (cell & 2) radius = -radius;
    return {radius * (cell & 1 ? -sine : cosine), radius * (cell & 1 ? cosine : sine)};
  }
};
