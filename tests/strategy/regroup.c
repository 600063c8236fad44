// A transform has vectors for each pass, and a transpose between them.
//
// REQUIRES: avx2
// RUN: %force(regroup.v1) -O3 -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan block.regroup
// CHECK: with plan block.regroup
// CHECK: with plan {{.*}}tuple.regroup

#define SPREAD(T, from, to)                                                    \
  do {                                                                         \
    T even = from(0) + from(2), gap = from(0) - from(2);                       \
    T odd = from(1) + 3 * from(3), rest = 3 * from(1) - from(3);               \
    to(0) = even + odd, to(1) = gap + rest;                                    \
    to(2) = gap - rest, to(3) = even - odd;                                    \
  } while (0)

// CHECK-LABEL: @spectrum(
// CHECK-NOT: fadd float
// CHECK: store <{{4|8}} x float>
KERNEL void spectrum(float *restrict out, const float *in) {
  float middle[4][4];
#define IN(k) in[4 * n + (k)]
#define ROW(k) middle[n][k]
#define COLUMN(k) middle[k][n]
#define OUT(k) out[4 * (k) + n]
  for (int n = 0; n < 4; n++)
    SPREAD(float, IN, ROW);
  for (int n = 0; n < 4; n++)
    SPREAD(float, COLUMN, OUT);
}

// CHECK-LABEL: @restore(
// CHECK: store <4 x i8>
KERNEL void restore(uint8_t *pixels, long stride, const int16_t *in) {
  int middle[4][4], done[4][4];
#define DONE(k) done[k][n]
  for (int n = 0; n < 4; n++)
    SPREAD(int, IN, ROW);
  for (int n = 0; n < 4; n++)
    SPREAD(int, COLUMN, DONE);
  for (int y = 0; y < 4; y++)
    for (int x = 0; x < 4; x++)
      pixels[y * stride + x] += done[y][x] >> 4;
}

// The rows are subtracted before they are transposed, and the last butterfly is
// a maximum.
// CHECK-LABEL: @roughness(
// CHECK: @llvm.smax.v
KERNEL int roughness(const uint8_t *a, const uint8_t *b, long stride, long n) {
  int total = 0;
  for (long tile = 0; tile < n; tile++, a += 4, b += 4) {
    int middle[4][4], done[4][4];
#define DIFFERENCE(k) (a[n * stride + (k)] - b[n * stride + (k)])
    for (int n = 0; n < 4; n++)
      SPREAD(int, DIFFERENCE, ROW);
    for (int n = 0; n < 4; n++)
      SPREAD(int, COLUMN, DONE);
    for (int y = 0; y < 4; y++)
      for (int x = 0; x < 4; x++)
        total += __builtin_abs(done[y][x]);
  }
  return total;
}

// The store may reach the rows, so each partial sum is stored as well.
KERNEL void spread_of_rows(uint16_t *total, const uint16_t *in, uint16_t mean,
                           long n) {
  for (long row = 0; row < n; row++)
    for (int column = 0; column < 8; column++)
      *total += __builtin_abs(in[(8 * row) + column] - mean);
}

void trial(long n) {
  spread_of_rows(ARRAY(uint16_t, 1), ARRAY(uint16_t, 8 * n), 999, n);
  spectrum(ARRAY(float, 16), ARRAY(float, 16));
  long stride = n % 7;
  restore(ARRAY(uint8_t, 3 * stride + 4), stride, ARRAY(int16_t, 16));
  restore(ARRAY(uint8_t, 3 * stride + 4) + 3 * stride, -stride,
          ARRAY(int16_t, 16));
  RESULT(roughness(ARRAY(uint8_t, 3 * stride + 4 * n),
                   ARRAY(uint8_t, 3 * stride + 4 * n), stride, n));
}
