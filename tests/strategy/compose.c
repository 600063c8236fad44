// The steps of a recurrence are composed in a scan. Sums of scores may wrap in
// it, so those are checked. The many guards are tested in vectors.
//
// REQUIRES: avx2
// RUN: %force(compose.v8) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK-COUNT-2: with plan {{[^ ]*}}compose.
// CHECK-LABEL: @align(
// CHECK: icmp slt <{{[0-9]+}} x i32>
// CHECK: lw.body{{.*}}:
// CHECK: icmp ne <8 x i32>
KERNEL void align(int *best, int *diagonal, int *down, int *const *rows,
                  long n) {
  const int *a = rows[0], *b = rows[1], *c = rows[2], *d = rows[3],
            *gap = rows[4];
  int left = 0;
  for (long i = 0; i < n; i++) {
    int fresh = a[i] ^ b[i], extended = (unsigned)left + gap[i];
    diagonal[i] = fresh;
    down[i] = c[i] & d[i];
    best[i] = left = extended > fresh ? extended : fresh;
  }
}

// CHECK-LABEL: @run_lengths(
// CHECK: lw.body{{.*}}:
// CHECK-NOT: mul <
// CHECK: store <8 x i32>
KERNEL void run_lengths(int *restrict out, const float *in, long n) {
  int run = 0;
  for (long i = 0; i < n; i++)
    out[i] = run = in[i] > -3 ? run + 1 : 0;
}

void trial(long n) {
  int *rows[] = {ARRAY(int, n), ARRAY(int, n), ARRAY(int, n), ARRAY(int, n),
                 ARRAY(int, n)};
  int *shared = ARRAY(int, n + 1);
  align(ARRAY(int, n), ARRAY(int, n), ARRAY(int, n), rows, n);
  for (long i = 0; i < n; i++)
    rows[0][i] >>= 8, rows[1][i] >>= 8, rows[4][i] >>= 12;
  align(ARRAY(int, n), ARRAY(int, n), ARRAY(int, n), rows, n);
  rows[3] = shared;
  align(ARRAY(int, n), ARRAY(int, n), shared + 1, rows, n);
  run_lengths(ARRAY(int, n), ARRAY(float, n), n);
}
