// Arrays that may overlap are tested at run time, at every nearby distance.
//
// REQUIRES: avx2
// RUN: %force(widen.v8.x2.overlap) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK-COUNT-2: with plan widen.{{.*}}v8.x2.overlap:

// With equal steps, the distance decides.
// CHECK-LABEL: @bump(
// CHECK: sub i64
// CHECK-DAG: store <8 x i32>
// CHECK-DAG: store i32
KERNEL void bump(uint32_t *out, const uint32_t *in, long n) {
  for (long i = 0; i < n; i++)
    out[i] = in[i] + 1;
}

// With different steps, the extents do.
// CHECK-LABEL: @widen(
// CHECK: icmp u{{[lg][te]}} {{ptr|i64}}
// CHECK-DAG: store <8 x i32>
// CHECK-DAG: store i32
KERNEL void widen(uint32_t *out, const uint8_t *in, long n) {
  for (long i = 0; i < n; i++)
    out[i] = in[i] + 1;
}

static void at_distance(long apart, long n) {
  uint32_t *middle = ARRAY(uint32_t, n + 40) + 20;
  bump(middle + apart, middle, n);
  widen(middle + apart, (uint8_t *)middle, n);
}

__attribute__((optnone)) void trial(long n) {
  for (long apart = -20; apart <= 20; apart++)
    at_distance(apart, n);
}
