// Left to the model, a nest gets versions only where its addresses make a small
// count likely.
//
// REQUIRES: avx2
// RUN: %choose -march=znver3 -O3
// RUN: %check
// RUN: %compare
// RUN: %force(version) -march=znver3
// RUN: %compare
// RUN: env LANEWISE_OPTIONS=strict,disable=version %choose -march=znver3 -O3
// RUN: not grep "inner count" %t.remarks
#include "trial.h"

// CHECK-DAG: :[[@LINE+5]]:{{.*}} plan version.{{.*}} (inner count 8)
// CHECK-DAG: :[[@LINE+4]]:{{.*}} plan version.{{.*}} (inner count 4)
// CHECK-DAG: :[[@LINE+3]]:{{.*}} plan version.{{.*}} (inner count 16)
KERNEL void add_residual(uint8_t *pixels, long stride, const int16_t *residual,
                         int width, int height) {
  for (int y = 0; y < height; y++, pixels += stride, residual += width)
    for (int x = 0; x < width; x++) {
      int sum = pixels[x] + residual[x];
      pixels[x] = sum < 0 ? 0 : sum > 255 ? 255 : sum;
    }
}

// CHECK-DAG: :[[@LINE+5]]:{{.*}} plan version.{{.*}} (inner count 3)
// CHECK-DAG: :[[@LINE+4]]:{{.*}} plan version.{{.*}} (inner count 5)
// CHECK-DAG: :[[@LINE+3]]:{{.*}} plan version.{{.*}} (inner count 4)
KERNEL void smooth(float *out, const float *in, const float *taps, long length,
                   long n) {
  for (long i = 0; i < n; i++) {
    float sum = 0.1f;
    for (long k = 0; k < length; k++)
      sum += in[i + k] * taps[k];
    out[i] = sum;
  }
}

// LLVM's code is priced at the same number of frames, however that is computed.
// CHECK-DAG: :[[@LINE+6]]:{{.*}} plan version.{{.*}} (inner count 2)
// CHECK-DAG: :[[@LINE+5]]:{{.*}} plan version.{{.*}} (inner count 1)
// CHECK-DAG: :[[@LINE+4]]:{{.*}} plan version.{{.*}} (inner count 4)
// CHECK-DAG: :[[@LINE+3]]:{{.*}} plan version.{{.*}} (inner count 3)
KERNEL void fade(float *x, size_t channels, const float *gains,
                 const float *end) {
  for (size_t f = 0; f < (size_t)(end - gains); f++) {
    float gain = gains[f];
    for (size_t c = 0; c < channels; c++)
      x[f * channels + c] *= gain;
  }
}

// The rows of a matrix are seldom short.
// CHECK-NOT: inner count
// CHECK-LABEL: define {{.*}} @add_residual(
KERNEL void multiply(float *y, const float *matrix, const float *x, long rows,
                     long columns) {
  for (long r = 0; r < rows; r++) {
    float sum = 0;
    for (long c = 0; c < columns; c++)
      sum += matrix[r * columns + c] * x[c];
    y[r] = sum;
  }
}

// Each row needs the one before, whatever the width.
KERNEL void smear(uint8_t *pixels, int width, int height) {
  for (int y = 1; y < height; y++)
    for (int x = 0; x < width; x++)
      pixels[64 * y + pixels[64 * (y - 1) + x] % 64] += x;
}

void trial(long n) {
  int height = n % 19;
  uint8_t *wide = ARRAY(uint8_t, 64 * height);
  for (int width = 0; width <= 17; width++) {
    uint8_t *image = ARRAY(uint8_t, 20 * height + 20);
    int16_t *residual = ARRAY(int16_t, width *height);
    smear(wide, width, height);
    add_residual(image, 20, residual, width, height);
    add_residual(image + 20 * height, -20, residual, width, height);
    add_residual(image, 3, residual, width, height); // The rows overlap.
    add_residual((uint8_t *)residual, width, residual, width, height);
  }
  float *sum = ARRAY(float, 1);
  for (long length = 0; length <= 6; length++) {
    float *in = ARRAY(float, n + length + 1), *taps = ARRAY(float, length);
    smooth(ARRAY(float, n), in, taps, length, n);
    multiply(sum, in, taps, 1, length);
    smooth(in, in, taps, length, n);
    fade(in, length, in + n - n / 7, in + n);
  }
}
