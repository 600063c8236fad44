// A caller that breaks "restrict" by working in place, as libwebp's decoder
// does, gets what scalar code gives: no tail reads an input after its output.
//
// REQUIRES: avx2
// RUN: %force(overlap) -march=znver3
// RUN: %check
// RUN: %compare
// RUN: %force(overlap.short) -march=znver3
// RUN: %compare
// RUN: %force(branchless) -march=znver3
// RUN: %compare
// RUN: %force(last) -march=znver3
// RUN: %compare
// RUN: %choose -march=znver3
// RUN: %compare
#include "trial.h"

// CHECK-COUNT-2: with plan {{.*}}overlap
// CHECK: fence syncscope("singlethread")
// CHECK-NEXT: store
KERNEL void add_row(const uint32_t *in, const uint32_t *upper,
                    uint32_t *restrict out, long n) {
  for (long i = 0; i < n; i++)
    out[i] = in[i] + upper[i];
}

KERNEL void halve(const uint32_t *restrict in, uint32_t *restrict out, long n) {
  for (long i = 0; i < n; i++)
    out[i] = in[2 * i] - in[(2 * i) + 1];
}

KERNEL void evaluate(const uint32_t *restrict x, const uint32_t *restrict terms,
                     uint32_t *restrict y, long degree, long n) {
  for (long i = 0; i < n; i++) {
    uint32_t value = 0;
    for (long k = 0; k < degree; k++)
      value = (value * x[i]) + terms[k];
    y[i] = value;
  }
}

uint32_t history[4096];

KERNEL void from_global(uint32_t *restrict out, long n) {
  for (long i = 0; i < n; i++)
    out[i] = (history[i] * 3) + 1;
}

KERNEL void sum_columns(uint32_t *restrict out, const uint32_t *restrict in,
                        long rows, long width) {
  for (long x = 0; x < width; x++) {
    uint32_t sum = 0;
    for (long y = 0; y < rows; y++)
      sum = (sum * 3) + in[(y * width) + x];
    out[x] = sum;
  }
}

void trial(long n) {
  // The optimizer must not see that the arguments are one.
  uint32_t *volatile data = ARRAY(uint32_t, 2 * n);
  add_row(data, ARRAY(uint32_t, n), data, n);
  halve(data, data, n);
  evaluate(data, ARRAY(uint32_t, 9), data, 5 + (n % 4), n);
  sum_columns(data, data, 2, n);
  data = history;
  from_global(data, n % 4096);
  for (long i = 0; i < n % 4096; i++)
    RESULT(history[i]);
}
