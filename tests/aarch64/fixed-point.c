// NEON has an instruction for each way to scale, and widens as it multiplies.
//
// REQUIRES: qemu-aarch64
// RUN: %force(narrow.v16.x1) --target=aarch64-linux-gnu -march=armv8-a
// RUN: llc %t.ll -o - | FileCheck %s
// RUN: %compare-aarch64
#include "trial.h"

#define EACH(name, Out, In, result)                                            \
  KERNEL void name(Out *restrict out, const In *a, const In *b, long n) {      \
    for (long i = 0; i < n; i++)                                               \
      out[i] = result;                                                         \
  }
#define TRY(name, Out, In) name(ARRAY(Out, n), ARRAY(In, n), ARRAY(In, n), n)

static inline int to_byte(int v) { return v < 0 ? 0 : v > 255 ? 255 : v; }

// CHECK-LABEL: attenuate:
// CHECK: sqrdmulh v{{[0-9]+}}.8h
EACH(attenuate, int16_t, int16_t, (a[i] * 11585 + 8192) >> 14)
// CHECK-LABEL: high:
// CHECK: umull2 v{{[0-9]+}}.4s
// CHECK: uzp2
EACH(high, uint16_t, uint16_t, (unsigned)a[i] * b[i] >> 16)
// CHECK-LABEL: average:
// CHECK: urhadd v{{[0-9]+}}.16b
EACH(average, uint8_t, uint8_t, (a[i] + b[i] + 1) >> 1)
// CHECK-LABEL: merge:
// CHECK: shadd v{{[0-9]+}}.8h
// CHECK: sqxtun
EACH(merge, uint8_t, int16_t, to_byte((a[i] + b[i] + 16) >> 5))
// CHECK-LABEL: blend:
// CHECK: umlal
EACH(blend, uint8_t, uint8_t, (a[i] * 21 + b[i] * 43 + 32) >> 6)

void trial(long n) {
  TRY(attenuate, int16_t, int16_t);
  TRY(high, uint16_t, uint16_t);
  TRY(average, uint8_t, uint8_t);
  TRY(merge, uint8_t, int16_t);
  TRY(blend, uint8_t, uint8_t);
}
