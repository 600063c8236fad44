// A comparison that counts as -1 keeps its sign in a dot product.
//
// REQUIRES: qemu-aarch64
// RUN: %force(narrowsum.v16.ladder) --target=aarch64-linux-gnu -march=armv8.6-a
// RUN: llc %t.ll -o - | FileCheck %s
// RUN: %compare-aarch64
// RUN: %force(narrowsum.v32.ladder) %sve256
// RUN: llc %t.ll -o - | FileCheck %s
// RUN: %compare-aarch64
#include "trial.h"

// CHECK-LABEL: owed:
// CHECK: sdot
KERNEL long owed(const uint8_t *a, const uint8_t *b, long n) {
  long total = 0;
  for (long i = 0; i < n; i++)
    total -= a[i] > b[i];
  return total;
}

void trial(long n) { RESULT(owed(ARRAY(uint8_t, n), ARRAY(uint8_t, n), n)); }
