// What one row hands to the next goes through a scan or a serial chain, after
// the inner loops have run in lanes. Those may end early.
//
// REQUIRES: avx2
// RUN: %force(outer.v8.x2) -march=znver3
// RUN: %check
// RUN: %compare
// RUN: %choose -march=znver3
// RUN: %check --check-prefix=CHOSEN
// RUN: %compare
#include "trial.h"

// CHOSEN: with plan outer.scan.
// CHOSEN: with plan outer.serial.

// CHECK: nest-carries.c:[[#@LINE+4]]:{{.*}} with plan outer.scan.v8.x2
KERNEL unsigned offsets_of_columns(unsigned *offsets, const unsigned *sizes,
                                   long rows, long n) {
  unsigned total = 0;
  for (long x = 0; x < n; x++) {
    unsigned sum = 0;
    for (long y = 0; y < rows; y++)
      sum += sizes[(y * n) + x];
    offsets[x] = total;
    total += sum;
  }
  return total;
}

// CHECK: nest-carries.c:[[#@LINE+4]]:{{.*}} with plan outer.serial.transpose.v8.x2
KERNEL float squared_error(const float *a, const float *x, const float *wanted,
                           long width, long n) {
  float total = 0;
  for (long i = 0; i < n; i++) {
    float error = wanted[i];
    for (long k = 0; k < width; k++)
      error -= a[(i * width) + k] * x[k] * 0.3F;
    total += error * error;
  }
  return total;
}

// CHECK: nest-carries.c:[[#@LINE+4]]:{{.*}} with plan outer.scan.v8.x2
KERNEL void running_depths(unsigned *out, const uint8_t *image, long rows,
                           long n) {
  unsigned total = 0;
  for (long x = 0; x < n; x++) {
    unsigned depth = 0;
    for (long y = 0; y < rows && image[(y * n) + x] > 60; y++)
      depth++;
    out[x] = total += depth;
  }
}

// The inner loop needs what the row before has left.
// CHECK-NOT: with plan
KERNEL void chained(unsigned *out, const unsigned *a, long rows, long n) {
  unsigned last = 1;
  for (long x = 0; x < n; x++) {
    unsigned hash = 0;
    for (long y = 0; y < rows; y++)
      hash = (hash * 3) + (a[(y * n) + x] ^ last);
    out[x] = last += hash;
  }
}

// CHECK-LABEL: @squared_error(
// CHECK: fmul <8 x float>
// CHECK-COUNT-16: fadd float
__attribute__((optnone)) void trial(long n) {
  long rows = n % 11;
  unsigned *sizes = ARRAY(unsigned, (rows + 2) * n);
  RESULT(offsets_of_columns(ARRAY(unsigned, n), sizes, rows, n));
  RESULT(offsets_of_columns(sizes + (n / 2), sizes, rows, n));
  RESULT(squared_error(ARRAY(float, rows *n), ARRAY(float, rows),
                       ARRAY(float, n), rows, n));
  running_depths(ARRAY(unsigned, n), ARRAY(uint8_t, rows *n), rows, n);
  chained(ARRAY(unsigned, n), sizes, rows, n);
}
