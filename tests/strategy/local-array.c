// An array that lives for one iteration is kept as values.
//
// REQUIRES: avx2
// RUN: %force(widen.v8) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK-COUNT-2: with plan widen.

// CHECK-LABEL: @component(
// CHECK-COUNT-2: select <8 x i1>
// CHECK-NEXT: {{getelementptr|store <8 x float>}}
KERNEL void component(float *restrict out, const float *x, const uint8_t *axis,
                      long n) {
  for (long i = 0; i < n; i++) {
    float sides[3] = {x[i], x[i] * 3, x[i] + 7};
    out[i] = sides[axis[i] % 3];
  }
}

KERNEL void exchange(int *restrict out, const int *x, long n) {
  for (long i = 0; i < n; i++) {
    int slots[4] = {x[i], x[i] >> 3, 5, x[i] ^ 9};
    if (x[i] & 64)
      slots[x[i] & 3] = i;
    out[i] = slots[x[i] >> 2 & 3];
  }
}

// What is cleared is not always the local array.
KERNEL void clear_either(int *restrict out, int *restrict rows,
                         float *restrict other, const int *x, long n) {
  for (long i = 0; i < n; i++) {
    int slots[4], *cleared = slots;
    if (x[i] & 8) {
      out[n + i] = 1;
    } else {
      cleared = rows + (4 * i);
      other[i] = x[i] * 3.F;
    }
    __builtin_memset(cleared, 0, sizeof slots);
    slots[0] = x[i], slots[1] = ~x[i], slots[2] = 7, slots[3] = x[i] >> 1;
    out[i] = slots[x[i] & 3];
  }
}

void trial(long n) {
  clear_either(ARRAY(int, 2 * n), ARRAY(int, 4 * n), ARRAY(float, n),
               ARRAY(int, n), n);
  component(ARRAY(float, n), ARRAY(float, n), ARRAY(uint8_t, n), n);
  exchange(ARRAY(int, n), ARRAY(int, n), n);
}
