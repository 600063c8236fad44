// Allocated storage takes the type of each store, so accesses of two types may
// still meet. No tail reads again what was stored, and no store overtakes a
// load.
//
// REQUIRES: avx2
// RUN: %choose -O3 -march=znver3
// RUN: %check
// RUN: %compare
// RUN: %force(overlap) -march=znver3
// RUN: %compare
// RUN: %force(branchless) -march=x86-64
// RUN: %compare
// RUN: %force(random:1) -march=x86-64-v3
// RUN: %compare
#include "trial.h"
#include <stdlib.h>

// CHECK-COUNT-4: vectorized with plan

struct Clip {
  float *samples;
};

__attribute__((weak)) void read_raw(struct Clip *clip, int *raw, long n) {
  clip->samples = (float *)raw;
  for (long i = 0; i < n; i++)
    raw[i] = (int)(2 * i);
}

// The input is an object that alias analysis can identify.
KERNEL void load(struct Clip *clip, long n) {
  int *raw = malloc((n + 1) * sizeof *raw);
  read_raw(clip, raw, n);
  for (long i = 0; i < n; i++)
    clip->samples[i] = (float)raw[i] * 0.5F;
}

KERNEL void store_then_read_ahead(float *out, const int *in,
                                  unsigned *restrict sums, long n) {
  unsigned sum = 0;
  for (long i = 0; i < n; i++) {
    out[i] = (float)i;
    sums[i] = sum += in[i + 1];
  }
}

KERNEL void resample(float *out, const int *in, long n) {
  for (long i = 0; i < n; i++) {
    float x = (float)(in[(i * 5) >> 2] & 255);
    out[i] = (x * x / (x + 1)) + (1 / (x + 2));
  }
}

KERNEL void smooth_rows(float *out, const double *in, long rows, long width) {
  for (long y = 0; y < rows; y++) {
    double level = 0;
    for (long x = 0; x < width; x++) {
      level = (0.5 * level) + in[(y * width) + x];
      out[(y * width) + x] = (float)level;
    }
  }
}

KERNEL void sum_rows(float *out, const int *in, long rows, long width) {
  for (long y = 0; y < rows; y++) {
    float sum = 0;
    for (long x = 0; x < width; x++)
      sum += (float)in[(y * width) + x];
    out[y] = sum;
  }
}

KERNEL void sum_columns(float *out, const int *in, long rows, long width) {
  for (long x = 0; x < width; x++) {
    float sum = 0;
    for (long y = 0; y < rows; y++)
      sum += (float)in[(y * width) + x];
    out[x] = sum;
  }
}

__attribute__((optnone)) void trial(long n) {
  struct Clip clip;
  load(&clip, n);
  for (long i = 0; i < n; i++)
    RESULT(clip.samples[i]);
  free(clip.samples);

  void *data = ARRAY(int, n + 1);
  store_then_read_ahead(data, data, ARRAY(unsigned, n), n);
  data = ARRAY(int, 2 * n);
  resample(data, data, n);
  long few = 1 + (n % 11);
  data = ARRAY(double, n *few);
  smooth_rows(data, data, n, few);
  data = ARRAY(int, n *few);
  sum_rows(data, data, n, few);
  data = ARRAY(int, n *few);
  sum_columns(data, data, few, n);
}
