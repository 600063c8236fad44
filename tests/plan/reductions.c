// Lanes that a tail repeats or masks off must not count.
//
// REQUIRES: avx2
// RUN: %force(widen.v8.x2.overlap) -march=znver3
// RUN: %check
// RUN: %compare
// RUN: %force(widen.v8.x1.masked) -march=znver3
// RUN: %check
// RUN: %compare
// RUN: %force(widen.v8.x4.ladder.short) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK-COUNT-4: with plan widen.{{.*}}v8.

// CHECK: call i32 @llvm.vector.reduce.add
KERNEL uint32_t sum(const uint32_t *in, long n) {
  uint32_t total = 5;
  for (long i = 0; i < n; i++)
    total += in[i];
  return total;
}

// CHECK: call i64 @llvm.vector.reduce.mul
KERNEL uint64_t product(const uint64_t *in, long n) {
  uint64_t total = 3;
  for (long i = 0; i < n; i++)
    total *= in[i] | 1;
  return total;
}

// CHECK: call i16 @llvm.vector.reduce.smin
KERNEL int16_t least(const int16_t *in, long n) {
  int16_t best = 30000;
  for (long i = 0; i < n; i++)
    best = in[i] < best ? in[i] : best;
  return best;
}

// CHECK: call reassoc {{.*}}float @llvm.vector.reduce.fadd
KERNEL float dot(const float *a, const float *b, long n) {
#pragma clang fp reassociate(on)
  float total = 1;
  for (long i = 0; i < n; i++)
    total += a[i] * b[i];
  return total;
}

void trial(long n) {
  RESULT(sum(ARRAY(uint32_t, n), n));
  RESULT(product(ARRAY(uint64_t, n), n));
  RESULT(least(ARRAY(int16_t, n), n));
  RESULT(dot(ARRAY(float, n), ARRAY(float, n), n));
}
