// An address is one array's, as an integer, plus the distance to another. The
// accesses through it must not be taken for accesses to the first array.
//
// REQUIRES: avx2
// RUN: %choose -march=x86-64-v3
// RUN: %compare
#include "trial.h"

static int origin[64], target[64];
static volatile uintptr_t distance;

KERNEL int fill(void) {
  uintptr_t offset = distance;
  target[3] = 1;
#pragma clang loop unroll(disable)
  for (long i = 0; i < 32; i++)
    *(int *)((uintptr_t)origin + offset + 4 * i) = i * 7;
  return target[3];
}

void trial(long n) {
  distance = (uintptr_t)target - (uintptr_t)origin;
  RESULT(fill());
}
