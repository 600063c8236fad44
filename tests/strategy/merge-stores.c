// Stores to one element become one store, with no mask if every path makes one.
//
// REQUIRES: avx2
// RUN: %force(widen.v8.x1.scalartail) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK-LABEL: @overwrite(
// CHECK-NOT: masked.store
KERNEL void overwrite(int *restrict out, const int *in, const int *other,
                      long n) {
  for (long i = 0; i < n; i++) {
    out[i] = in[i];
    if (in[i] > 0)
      out[i] = other[i] ^ 3;
  }
}

// CHECK-LABEL: @every_case(
// CHECK-NOT: masked.store
KERNEL void every_case(float *restrict out, const int *mode, const float *in,
                       long n) {
  for (long i = 0; i < n; i++)
    switch (mode[i] & 3) {
    case 0:
      out[i] = in[i];
      break;
    case 1:
      out[i] += in[i];
      break;
    case 2:
      out[i] *= 2;
      break;
    default:
      out[i] = 0;
    }
}

// CHECK-LABEL: @either(
// CHECK: masked.store.v8i32
// CHECK-NOT: masked.store.v8i32
// CHECK: ret void
KERNEL void either(int *restrict out, const int *in, const int *other, long n) {
  for (long i = 0; i < n; i++) {
    if (in[i] > 0)
      out[i] = in[i];
    if (other[i] > 0)
      out[i] = other[i] ^ 3;
  }
}

void trial(long n) {
  int *in = ARRAY(int, n), *other = ARRAY(int, n), *same = ARRAY(int, n);
  overwrite(ARRAY(int, n), in, other, n);
  every_case(ARRAY(float, n), in, ARRAY(float, n), n);
  either(same, in, other, n);
}
