// A minimum and a maximum that go by the sign of a difference are IEEE's. The
// second may leave the test for a NaN to the first.
//
// REQUIRES: avx2
// RUN: %force(widen.v8) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"
#include <math.h>

static inline void update(float *ends, float low, float high, const float *in,
                          long n) {
  for (long i = 0; i < n; i++) {
    float x = in[i], gap = low - x;
    float less = signbit(gap) ? low : x, more = signbit(high - x) ? x : high;
    int unordered = isunordered(low, x);
    low = unordered ? gap : less;
    high = unordered ? gap : more;
  }
  ends[0] = low;
  ends[1] = high;
}

// CHECK: with plan widen.v8
// CHECK-LABEL: @extrema(
// CHECK: lw.body{{.*}}:
// CHECK-DAG: @llvm.minimum.v8f32
// CHECK-DAG: @llvm.maximum.v8f32
KERNEL void extrema(float *ends, float start, const float *in, long n) {
  update(ends, start, start, in, n);
}

// A NaN that only the second starts from does not stay.
// CHECK-LABEL: @from_two(
// CHECK-NOT: @llvm.maximum
// CHECK: ret void
KERNEL void from_two(float *ends, float high, const float *in, long n) {
  update(ends, 0, high, in, n);
}

static void report(float start, const float *in, long n) {
  float ends[4];
  extrema(ends, start, in, n);
  from_two(ends + 2, -start, in, n);
  for (int side = 0; side < 4; side++)
    RESULT(isnan(ends[side]) ? 1e9F : ends[side]);
}

void trial(long n) {
  float *in = ARRAY(float, n);
  report(0, in, n);
  report(NAN, in, n);
  for (long i = 0; i < n; i++)
    in[i] = in[i] < 0 ? -0.0F : 0.0F;
  report(0, in, n);
  if (n > 0)
    in[n / 3] = NAN;
  report(0, in, n);
}
