// Values that pass from one iteration to the next are narrowed too, and widened
// again for the code after the loop.
//
// REQUIRES: avx2
// RUN: %force(narrow.v16.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan {{.*}}narrow.v16.x1.
// CHECK: lw.body{{.*}}:
// CHECK-NOT: {{add|mul|shl|shr|ext}} {{.*}}x i32>
// CHECK: store <{{16|32}} x i8>
KERNEL int smooth(int8_t *restrict out, const int8_t *above,
                  const int8_t *below, long n) {
  int older = above[n], old = 3 * below[n];
  for (long i = 0; i < n; i++) {
    int column = 3 * above[i] + below[i];
    out[i] = (older + 2 * old + column + 8) >> 4;
    older = old;
    old = column;
  }
  return 1000 * older + old;
}

void trial(long n) {
  RESULT(
      smooth(ARRAY(int8_t, n), ARRAY(int8_t, n + 1), ARRAY(int8_t, n + 1), n));
}
