// An access to one of several arrays is a masked access to each. An array that
// no lane chooses is not touched.
//
// REQUIRES: avx2
// RUN: %force(choose.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK-COUNT-3: with plan choose.widen.v8.x1.
// CHECK: lw.body{{.*}}:
// CHECK-COUNT-3: @llvm.masked.load.v8f32
KERNEL void pick(float *out, const int32_t *which, const float *a,
                 const float *b, const float *c, long n, int mask) {
  for (long i = 0; i < n; i++) {
    int way = which[i] & mask;
    out[i] += (way == 0 ? a : way == 1 ? b : c)[i];
  }
}

// CHECK-LABEL: @deal(
// CHECK: lw.body{{.*}}:
// CHECK-COUNT-2: @llvm.masked.store.v8i32
KERNEL void deal(int *low, int *high, const int *in, int limit, long n) {
  for (long i = 0; i < n; i++)
    (in[i] <= limit ? low : high)[i] = in[i] ^ 1;
}

// Once the last store is split, every element is touched on both paths.
// CHECK-LABEL: @butterfly(
// CHECK-NOT: @llvm.masked
// CHECK: ret void
KERNEL void butterfly(int *restrict out, const int *restrict in, long n) {
  for (long i = 0; i < n; i++)
    if (in[i] & 1) {
      out[i + 100] = in[i + 1] * 3;
      out[i + 500] = in[i] >> 1;
    } else {
      out[i + 500] = in[i + 1] & 255;
      out[i + 100] = in[i] ^ 9;
    }
}

void trial(long n) {
  butterfly(ARRAY(int, n + 500), ARRAY(int, n + 1), n);
  pick(ARRAY(float, n), ARRAY(int32_t, n), ARRAY(float, n), ARRAY(float, n),
       ARRAY(float, n), n, 3);
  float *both = ARRAY(float, n + 1);
  pick(both + 1, ARRAY(int32_t, n), ARRAY(float, n), both, NULL, n, 1);
  deal(ARRAY(int, n), NULL, ARRAY(int, n), INT32_MAX, n);
  for (long apart = -3; apart <= 12; apart += 3) {
    int *shared = ARRAY(int, n + 15) + 3;
    deal(shared, shared + apart, ARRAY(int, n), 0, n);
    deal(ARRAY(int, n), shared + apart, shared, 0, n);
  }
}
