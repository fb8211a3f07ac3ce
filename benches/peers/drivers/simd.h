// All that differs between 16 lanes of AVX-512 and 8 lanes of AVX2. The compiler's -march chooses.
#pragma once

#include <embree4/rtcore.h>
#include <immintrin.h>

#include <cstdint>

#ifdef __AVX512F__

constexpr int LANES = 16;
constexpr char EMBREE_ISA[] = "frequency_level=simd512";
using Float = __m512;
using Uint = uint32_t __attribute__((vector_size(64)));
using Mask = __mmask16;
using EmbreeRays = RTCRay16;
using EmbreeRayHits = RTCRayHit16;
constexpr auto embree_intersect = rtcIntersect16;
constexpr auto embree_occluded = rtcOccluded16;

inline Float splat(float x) { return _mm512_set1_ps(x); }
inline Float min(Float a, Float b) { return _mm512_min_ps(a, b); }
inline Float max(Float a, Float b) { return _mm512_max_ps(a, b); }
inline Float sqrt(Float a) { return _mm512_sqrt_ps(a); }
inline Float to_float(Uint a) { return _mm512_cvtepi32_ps((__m512i)a); }
inline Uint to_uint(Float a) { return (Uint)_mm512_cvtps_epi32(a); }

inline Mask less(Float a, Float b) { return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ); }
inline Mask has_bit(Uint a, int bit) { return _mm512_test_epi32_mask((__m512i)a, _mm512_set1_epi32(1 << bit)); }
inline unsigned bits(Mask lanes) { return lanes; }
inline Uint to_embree(Mask lanes) { return (Uint)_mm512_movm_epi32(lanes); }
inline Mask from_embree(const int* valid) { return _mm512_movepi32_mask(_mm512_loadu_si512(valid)); }
inline Float select(Mask lanes, Float a, Float b) { return _mm512_mask_blend_ps(lanes, b, a); }
inline Float only(Mask lanes, Float a) { return _mm512_maskz_mov_ps(lanes, a); }
inline void store(void* place, Mask lanes, Float a) { _mm512_mask_store_ps(place, lanes, a); }

inline Float look_up(Float table, Uint index) { return _mm512_permutexvar_ps((__m512i)index, table); }
inline Uint gather(const uint32_t* table, Uint index) { return (Uint)_mm512_i32gather_epi32((__m512i)index, table, 4); }

// These work within each group of four lanes.
inline Float interleave_low(Float a, Float b) { return _mm512_unpacklo_ps(a, b); }
inline Float interleave_high(Float a, Float b) { return _mm512_unpackhi_ps(a, b); }
inline Uint shuffle_bytes(Uint a, __m128i order) {
  return (Uint)_mm512_shuffle_epi8((__m512i)a, _mm512_broadcast_i32x4(order));
}
// Fills each group with the four numbers that its lane `k` points to.
inline Float load_groups(const float* table, Uint index, int k) {
  Float groups = _mm512_castps128_ps512(_mm_loadu_ps(table + index[k]));
  groups = _mm512_insertf32x4(groups, _mm_loadu_ps(table + index[k + 4]), 1);
  groups = _mm512_insertf32x4(groups, _mm_loadu_ps(table + index[k + 8]), 2);
  return _mm512_insertf32x4(groups, _mm_loadu_ps(table + index[k + 12]), 3);
}

#else

constexpr int LANES = 8;
constexpr char EMBREE_ISA[] = "max_isa=avx2,max_builder_isa=avx2,frequency_level=simd256";
using Float = __m256;
using Uint = uint32_t __attribute__((vector_size(32)));
using Mask = int32_t __attribute__((vector_size(32)));
using EmbreeRays = RTCRay8;
using EmbreeRayHits = RTCRayHit8;
constexpr auto embree_intersect = rtcIntersect8;
constexpr auto embree_occluded = rtcOccluded8;

inline Float splat(float x) { return _mm256_set1_ps(x); }
inline Float min(Float a, Float b) { return _mm256_min_ps(a, b); }
inline Float max(Float a, Float b) { return _mm256_max_ps(a, b); }
inline Float sqrt(Float a) { return _mm256_sqrt_ps(a); }
inline Float to_float(Uint a) { return _mm256_cvtepi32_ps((__m256i)a); }
inline Uint to_uint(Float a) { return (Uint)_mm256_cvtps_epi32(a); }

inline Mask less(Float a, Float b) { return (Mask)_mm256_cmp_ps(a, b, _CMP_LT_OQ); }
inline Mask has_bit(Uint a, int bit) { return (Mask)(a << (31 - bit)) >> 31; }
inline unsigned bits(Mask lanes) { return _mm256_movemask_ps((Float)lanes); }
inline Uint to_embree(Mask lanes) { return (Uint)lanes; }
inline Mask from_embree(const int* valid) { return (Mask)_mm256_loadu_si256((const __m256i*)valid); }
inline Float select(Mask lanes, Float a, Float b) { return _mm256_blendv_ps(b, a, (Float)lanes); }
inline Float only(Mask lanes, Float a) { return _mm256_and_ps((Float)lanes, a); }
// A blend, because AVX2's masked store is microcoded on AMD's processors.
inline void store(void* place, Mask lanes, Float a) { *(Float*)place = select(lanes, a, *(Float*)place); }

inline Float look_up(Float table, Uint index) { return _mm256_permutevar8x32_ps(table, (__m256i)index); }
inline Uint gather(const uint32_t* table, Uint index) {
  return Uint{table[index[0]], table[index[1]], table[index[2]], table[index[3]],
              table[index[4]], table[index[5]], table[index[6]], table[index[7]]};
}

inline Float interleave_low(Float a, Float b) { return _mm256_unpacklo_ps(a, b); }
inline Float interleave_high(Float a, Float b) { return _mm256_unpackhi_ps(a, b); }
inline Uint shuffle_bytes(Uint a, __m128i order) {
  return (Uint)_mm256_shuffle_epi8((__m256i)a, _mm256_broadcastsi128_si256(order));
}
inline Float load_groups(const float* table, Uint index, int k) {
  return _mm256_loadu2_m128(table + index[k + 4], table + index[k]);
}

#endif
