// The tuple problem's 3x3 tiles in intrinsics, with LANES floats in a register.
#include <float.h>
#include <immintrin.h>

#if LANES == 16
typedef __m512 Vector;
#define INTRINSIC(name) _mm512_##name##_ps
#else
typedef __m256 Vector;
#define INTRINSIC(name) _mm256_##name##_ps
#endif

enum { BLOCK = 3, TILE = BLOCK * BLOCK };

static inline void relax(Vector *least, const float *x, const float *y,
                         long length) {
#pragma unroll
  for (int t = 0; t < TILE; t++)
    least[t] =
        INTRINSIC(min)(least[t], INTRINSIC(loadu)(x + t % BLOCK * length) +
                                     INTRINSIC(loadu)(y + t / BLOCK * length));
}

// Fills columns j to j + 2 of r. The padded copies have columns of `length`
// floats, which is at least LANES.
void tile_column(float *r, const float *rows, const float *columns, long n,
                 long length, long j) {
  for (long i = 0; i < n; i += BLOCK) {
    const float *x = rows + i * length, *y = columns + j * length;
    Vector least[TILE];
    for (int t = 0; t < TILE; t++)
      least[t] = INTRINSIC(set1)(FLT_MAX);
    for (long k = 0; k + LANES <= length; k += LANES)
      relax(least, x + k, y + k, length);
    if (length % LANES) // A minimum may see an element twice.
      relax(least, x + length - LANES, y + length - LANES, length);
#pragma unroll
    for (int t = 0; t < TILE; t++)
      if (i + t % BLOCK < n && j + t / BLOCK < n)
        r[(j + t / BLOCK) * n + i + t % BLOCK] = __builtin_reduce_min(least[t]);
  }
}
