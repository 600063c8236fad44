// Scalar code replaces LLVM's vectors for their loads of recent stores only
// where those fail to forward, and do so in long rows too.
//
// REQUIRES: avx2
// RUN: %choose -O3 -march=znver3
// RUN: %check --implicit-check-not='kept scalar'
// RUN: %compare
// RUN: %choose -O3
// RUN: %check --implicit-check-not='kept scalar'
#include "trial.h"

// LLVM takes two lanes, so that each load is of one whole store.
// CHECK-LABEL: @echo(
// CHECK: load <2 x i32>
KERNEL void echo(unsigned *samples, size_t n) {
  for (size_t i = 0; i < n; i++)
    samples[i + 10] += samples[i];
}

// The row above is near only while rows are short.
// CHECK-LABEL: @relax(
// CHECK: load <{{4|8}} x i32>
KERNEL void relax(unsigned *image, unsigned *restrict work, size_t height,
                  size_t width) {
  for (size_t y = 1; y < height; y++)
    for (size_t x = 1; x < width; x++) {
      work[((y + 1) * width) + x] = image[(y * width) + x] * 3;
      image[(y * width) + x] =
          work[(y * width) + x] - work[(y * width) + x - 1];
    }
}

__attribute__((optnone)) void trial(long n) {
  echo(ARRAY(unsigned, n + 10), n);
  relax(ARRAY(unsigned, 4 * n), ARRAY(unsigned, 5 * n), 4, n);
}
