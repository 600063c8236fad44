// A length behind a pointer may lie just past the row before, where a masked
// store would hold up its load.
//
// REQUIRES: avx2
// RUN: %choose -march=znver4
// RUN: %check
// RUN: %compare-avx512
#include "trial.h"

typedef struct {
  long length;
  int16_t *data;
} Row;

// CHECK: vectorized with plan {{[a-z0-9.]+}}.{{branchless|overlap}}
KERNEL void fill_rows(const Row *const *rows, long count, int16_t value) {
  for (long r = 0; r < count; r++)
    for (long i = 0; i < rows[r]->length; i++)
      rows[r]->data[i] = value;
}

void trial(long n) {
  Row first = {n, ARRAY(int16_t, n)}, second = {n / 3, ARRAY(int16_t, n / 3)};
  fill_rows((const Row *[]){&first, &second}, 2, 258);
}
