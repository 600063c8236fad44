// A tile leaves lopsided nests, and strides that crowd the cache, to LLVM.
//
// REQUIRES: avx2
// RUN: env LANEWISE_OPTIONS=strict,disable=version %choose -O3 -march=znver3
// RUN: %check
// RUN: %compare
// RUN: %choose -O3 -march=znver3
// RUN: %compare
#include "trial.h"

// With fewer channels than a batch, nothing would be transposed.
// CHECK-LABEL: @split(
// CHECK: icmp ult i{{32|64}} %{{.*}}, 8
// CHECK: call {{.*}}@split.stock(
KERNEL void split(uint8_t *planes, const uint8_t *packed, int channels, int n) {
  for (int c = 0; c < channels; c++)
    for (int i = 0; i < n; i++)
      planes[(c * n) + i] = packed[(i * channels) + c];
}

// A few long sums are the best case for LLVM's vectors.
// CHECK-LABEL: @correlate(
// CHECK: icmp ugt i{{32|64}} %{{.*}}, 64
// CHECK: call {{.*}}@correlate.stock(
KERNEL void correlate(unsigned *restrict out, const unsigned *x, int lags,
                      int n) {
  for (int lag = 0; lag < lags; lag++) {
    unsigned sum = 0;
    for (int i = 0; i < n; i++)
      sum += x[i] * x[i + lag];
    out[lag] = sum;
  }
}

__attribute__((optnone)) void trial(long n) {
  for (int few = 1; few < 100; few *= 3) {
    split(ARRAY(uint8_t, few *n), ARRAY(uint8_t, few *n), few, (int)n);
    correlate(ARRAY(unsigned, few), ARRAY(unsigned, n + few), few, (int)n);
  }
}
