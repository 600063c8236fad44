// What is bet on a count that keeps changing must cost little if it does not.
//
// REQUIRES: avx2
// RUN: %choose -O3 -march=znver3
// RUN: %check --implicit-check-not=branchless
// RUN: %compare
#include "trial.h"

// A load of what was just written would wait for a branchless tail.
// CHECK: [[#@LINE+5]]:5: remark: vectorized with plan fill.
KERNEL long clear_runs(int16_t *out, const long *lengths, long n) {
  long at = 0, sum = 0;
  for (long i = 0; i < n; i++) {
    long length = lengths[i];
    __builtin_memset(out + at, 1, length * sizeof *out);
    at += length;
    sum += length > 0 ? out[at - 1] : 0;
  }
  return sum;
}

// On the shortest rows, nothing makes up for the fold of the lanes.
// CHECK: [[#@LINE+5]]:5: remark: {{left to LLVM|.*counts below}}
KERNEL void multiply_rows(unsigned *out, const unsigned (*rows)[3],
                          const size_t *lengths, long n) {
  for (long i = 0; i < n; i++) {
    unsigned product = 1;
    for (size_t j = 0; j < lengths[i]; j++)
      product *= rows[i][j] * rows[i][j];
    out[i] = product;
  }
}

__attribute__((optnone)) void trial(long n) {
  long *lengths = ARRAY(long, n);
  for (long i = 0; i < n; i++)
    lengths[i] &= 3;
  RESULT(clear_runs(ARRAY(int16_t, 3 * n), lengths, n));
  multiply_rows(ARRAY(unsigned, n), (void *)ARRAY(unsigned, 3 * n),
                (size_t *)lengths, n);
}
