// Rows at multiples of one stride need no test for each pair of them.
//
// REQUIRES: avx2
// RUN: %force(widen.v16.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan widen.
// CHECK-NOT: ptrtoint
// CHECK-COUNT-2: icmp ult i64
// CHECK-NOT: ptrtoint
// CHECK: lw.guarded:
// CHECK: store <16 x i8>
KERNEL void across(uint8_t *p, long s, long n) {
  for (long x = 0; x < n; x++, p++) {
    int a = p[-3 * s], b = p[-2 * s], c = p[-s], d = p[0], e = p[s],
        f = p[2 * s];
    p[-2 * s] = (a + b + c + d) >> 2;
    p[-s] = (b + c + d + e) >> 2;
    p[0] = (c + d + e + f) >> 2;
    p[s] = (a + d + e + f) >> 2;
  }
}

void trial(long n) {
  uint8_t *middle = ARRAY(uint8_t, 240 + n) + 120;
  for (long s = -40; s <= 40; s++)
    across(middle, s, n);
}
