// sqrt and lrint are exact in vectors, and other calls stay scalar and in order.
// errno ends as it does in scalar code.
//
// REQUIRES: avx2
// RUN: %force(widen.v8) -march=znver3
// RUN: %check
// RUN: %compare -lm
#include "trial.h"
#include <errno.h>
#include <fenv.h>
#include <math.h>

// CHECK-COUNT-3: with plan widen.
// CHECK: with plan serial.
// CHECK-LABEL: @roots(
// CHECK: lw.body{{.*}}:
// CHECK: fcmp olt <8 x float>
// CHECK: @llvm.sqrt.v8f32
KERNEL void roots(float *restrict out, const float *in, float least, long n) {
  for (long i = 0; i < n; i++)
    if (in[i] > least)
      out[i] = fabsf(sqrtf(in[i]));
}

// CHECK-LABEL: @to_samples(
// CHECK: @llvm.lrint.v8i32.v8f32
KERNEL void to_samples(int *restrict out, const float *in, float scale,
                       long n) {
  for (long i = 0; i < n; i++)
    out[i] = lrintf(in[i] * scale);
}

KERNEL void to_longs(long *restrict out, const double *in, double scale,
                     long n) {
  for (long i = 0; i < n; i++)
    out[i] = lround(in[i] * scale);
}

// CHECK-LABEL: @two_failures(
// CHECK: lw.body{{.*}}:
// CHECK: call float @logf
// CHECK-NOT: @logf
// CHECK: call float @expf
KERNEL void two_failures(float *restrict out, float *restrict other,
                         const float *in, long n) {
  for (long i = 0; i < n; i++) {
    out[i] = fabsf(logf(in[i] + 3)) / 3;
    other[i] = expf(in[i] * 30) / 7;
  }
}

KERNEL void in_current_mode(long *restrict out, const double *in, long n) {
  for (long i = 0; i < n; i++)
    out[i] = lrint(in[i] * 0.25);
}

void trial(long n) {
  fesetround(FE_TOWARDZERO);
  in_current_mode(ARRAY(long, n), ARRAY(double, n), n);
  fesetround(FE_TONEAREST);
  for (int least = -2; least <= 0; least += 2) {
    float *out = ARRAY(float, n), *in = ARRAY(float, n);
    errno = 0;
    roots(out, in, least, n);
    RESULT(errno + 0);
  }
  to_samples(ARRAY(int, n), ARRAY(float, n), n % 2 ? 0.5F : 1e9F, n);
  to_longs(ARRAY(long, n), ARRAY(double, n), n % 3 ? 0.5 : 1e15, n);
  float *out = ARRAY(float, n), *other = ARRAY(float, n), *in = ARRAY(float, n);
  errno = 0;
  two_failures(out, other, in, n);
  RESULT(errno + 0);
}
