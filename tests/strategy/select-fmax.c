// Under strict floats, fmin and fmax pass over NaNs, and scalar code decides
// between zeros of both signs.
//
// REQUIRES: avx2
// RUN: %force(select.v8.x2) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan select.
// CHECK-LABEL: @highest_valid(
// CHECK: lw.body{{.*}}:
// CHECK: @llvm.maxnum.v8f32
// CHECK: fcmp oeq
KERNEL float highest_valid(const float *level, const int *valid, float highest,
                           long n) {
  for (long i = 0; i < n; i++)
    if (valid[i] > 0)
      highest = __builtin_fmaxf(highest, level[i]);
  return highest;
}

__attribute__((optnone)) void trial(long n) {
  float *level = ARRAY(float, n);
  int *valid = ARRAY(int, n);
  const float rare[] = {0.0f, -0.0f, __builtin_nanf(""), -1};
  RESULT(highest_valid(level, valid, -99, n));
  for (long i = 0; i < n; i++)
    if (level[i] >= 0)
      level[i] = rare[(int)level[i] & 3];
  RESULT(highest_valid(level, valid, -99, n));
  RESULT(highest_valid(level, valid, __builtin_nanf(""), n));
}
