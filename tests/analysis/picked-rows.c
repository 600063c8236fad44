// A row that is reached through a pointer or a clamp is read in whole vectors,
// behind a test that no row overlaps the output.
//
// REQUIRES: avx2
// RUN: %force(outer.v8.x1) -march=znver3
// RUN: %check --implicit-check-not=gather
// RUN: %compare
// RUN: %choose -march=znver3
// RUN: %compare
#include "trial.h"

// CHECK-COUNT-4: with plan {{[^ ]*}}outer

// CHECK-LABEL: @mix(
// CHECK: lw.row.guard{{.*}}:
// CHECK: load <8 x float>
KERNEL void mix(float *out, float *const *planes, const float *gains,
                int channels, long n) {
  for (long x = 0; x < n; x++) {
    float sum = 0;
    for (int c = 0; c < channels; c++)
      sum += planes[c][x] * gains[c];
    out[x] = sum;
  }
}

// CHECK-LABEL: @blur_row(
// CHECK: load <8 x i8>
KERNEL void blur_row(uint8_t *out, const uint8_t *image, long y, long radius,
                     long height, long n) {
  for (long x = 0; x < n; x++) {
    unsigned sum = 0;
    for (long k = -radius; k <= radius; k++) {
      long row = y + k < 0 ? 0 : y + k;
      sum += image[((row < height - 1 ? row : height - 1) * n) + x];
    }
    out[x] = sum >> 2;
  }
}

// The output could hold the pointers themselves.
KERNEL void parity(uint8_t *out, uint8_t *const *disks, long count, long n) {
  for (long x = 0; x < n; x++) {
    uint8_t sum = 0;
    for (long k = 0; k < count; k++)
      sum ^= disks[k][x];
    out[x] = sum;
  }
}

KERNEL void accumulate(unsigned *out, unsigned *const *rows, long count,
                       long n) {
  for (long k = 0; k < count; k++)
    for (long x = 0; x < n; x++)
      out[x] = (out[x] * 3) + rows[k][x];
}

// Where the loop over the rows is skipped, its count means nothing.
KERNEL void blur_marked(float *out, const float *image, const int *marks,
                        long rows, long last, long n) {
  for (long x = 0; x < n; x++) {
    float sum = 0;
    if ((marks[x] > 0) & (rows > 0))
      for (long k = 0; k < rows; k++)
        sum += image[((k < last ? k : last) * n) + x];
    out[x] = sum;
  }
}

__attribute__((optnone)) void trial(long n) {
  float *planes[] = {ARRAY(float, n), ARRAY(float, n + 1), ARRAY(float, n)};
  float gains[] = {0.5F, 2, 1};
  mix(ARRAY(float, n), planes, gains, (int)(n % 4), n);
  mix(planes[1] + 1, planes, gains, 3, n);
  blur_marked(ARRAY(float, n), planes[0], ARRAY(int, n), -1, 0, n);

  uint8_t *image = ARRAY(uint8_t, 4 * n + 1);
  blur_row(ARRAY(uint8_t, n), image, n % 4, 2, 4, n);
  blur_row(image + (3 * n) + 1, image, 3, 1, 4, n);

  uint8_t *disks[] = {image, image + n, image + (2 * n)};
  parity(ARRAY(uint8_t, n), disks, 3, n);
  parity(image + (2 * n) + 1, disks, 3, n);

  unsigned *rows[] = {ARRAY(unsigned, n), ARRAY(unsigned, n + 2)};
  accumulate(ARRAY(unsigned, n), rows, 2, n);
  accumulate(rows[1] + 2, rows, 2, n);
}
