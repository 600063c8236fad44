// Rows run in lanes up to an exit that goes by the data. Those after it are
// read only in a known object, or in the page that the first row ends in.
//
// REQUIRES: avx2
// RUN: %force(exit.outer.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
// RUN: %force(exit.outer.v4.x2) -march=znver3
// RUN: %compare
// RUN: %choose -march=znver3
// RUN: %check --check-prefix=CHOSEN
// RUN: %compare
#include "trial.h"

// CHECK: nest-exit.c:[[#@LINE+2]]:{{.*}} with plan exit.outer.transpose
KERNEL long find_hash(const unsigned *keys, long n, long m, unsigned wanted) {
  for (long i = 0; i < n; i++) {
    unsigned hash = 0;
    for (long j = 0; j < m; j++)
      hash = (hash * 31) + keys[(i * m) + j];
    if (hash == wanted)
      return i;
  }
  return -1;
}

float table[300][100];

// CHOSEN: nest-exit.c:[[#@LINE+4]]:{{.*}} with plan exit.outer
// CHECK: nest-exit.c:[[#@LINE+3]]:{{.*}} with plan exit.outer
KERNEL float spend(float *out, const float *x, long n, long m, float budget) {
  float total = 0;
  for (long i = 0; i < n; i++) {
    float sum = 0;
    for (long j = 0; j < m; j++)
      sum += table[i][j] * x[j];
    total += sum * sum;
    if (total > budget)
      break;
    out[i] = sum;
  }
  return total;
}

unsigned seeds[300];

// The row that leaves must not run its loop, whose count would wrap.
// CHECK: nest-exit.c:[[#@LINE+2]]:{{.*}} with plan exit.outer
KERNEL long mix_until(unsigned *restrict out, long n, unsigned m) {
  for (long i = 0; i < n; i++) {
    unsigned state = seeds[i];
    if (state & 1) {
      if (state >> 1 >= m)
        return i;
      for (unsigned j = 0; j < m; j++)
        state = (state * 31) ^ (state >> 3);
    }
    out[i] = state;
  }
  return -1;
}

// Where a later row starts may not be readable.
// CHECK-NOT: with plan
KERNEL long through_pointers(float *const *rows, long n, long m) {
  for (long i = 0; i < n; i++) {
    float sum = 0;
    for (long j = 0; j < m; j++)
      sum += rows[i][j];
    if (sum == sum)
      return i;
  }
  return -1;
}

// CHECK-LABEL: @find_hash(
// CHECK: asm
// CHECK-LABEL: @spend(
// CHECK-NOT: asm
// CHECK: fcmp {{.*}} <8 x float>
__attribute__((optnone)) void trial(long n) {
  long m = 1 + (n % 37);
  unsigned *keys = ARRAY(unsigned, (n + 1) * m), wanted = 0;
  for (long j = 0; j < m; j++)
    wanted = (wanted * 31) + keys[(n * m) + j];
  RESULT(find_hash(keys, n + 1000, m, wanted));
  RESULT(find_hash(keys, n, m, wanted));

  for (long i = 0; i < 300; i++)
    for (long j = 0; j < m; j++)
      table[i][j] = (i * j % 7) - 3;
  float *x = ARRAY(float, m);
  long rows = n % 301;
  float all = spend(ARRAY(float, rows), x, rows, m, __builtin_inff());
  RESULT(all);
  RESULT(spend(ARRAY(float, rows), x, rows, m, all * 0.7F));
  seeds[rows / 2] = 1;
  RESULT(mix_until(ARRAY(unsigned, rows), rows, 0));
  seeds[rows / 2] = 0;
  RESULT(through_pointers(&x, 1, m));
}
