// A nest over a few channels gets a version for each likely number of them. The
// others, and arrays that overlap, run the nest itself.
//
// REQUIRES: avx2
// RUN: %force(version.interleave.v8) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan version.interleave.v8{{.*}} (inner count 2)
// CHECK: with plan version.interleave.v8{{.*}} (inner count 4)
// CHECK: with plan version.interleave.v8{{.*}} (inner count 3)
// CHECK-LABEL: define {{.*}} @weave(
// CHECK: i32 %channels{{.*}}
// CHECK: lw.body{{.*}}:
// CHECK-COUNT-2: load <8 x float>
// CHECK: fptosi <8 x float>
KERNEL void weave(int32_t *out, const float *const *planes, int channels,
                  int frames) {
  for (int f = 0; f < frames; f++)
    for (int c = 0; c < channels; c++)
      *out++ = (int32_t)(planes[c][f] * 3);
}

// The count is the distance of two pointers.
// CHECK-LABEL: define {{.*}} @amplify(
// CHECK: lw.body{{.*}}:
// CHECK: mul <8 x i32>
KERNEL void amplify(uint32_t *out, const uint32_t *in, const uint32_t *gains,
                    const uint32_t *end, long frames) {
  for (long f = 0; f < frames; f++)
    for (long c = 0; c < end - gains; c++)
      out[f * (end - gains) + c] = in[f * (end - gains) + c] * gains[c];
}

void trial(long n) {
  for (int channels = 0; channels <= 5; channels++) {
    const float *planes[5];
    for (int c = 0; c < channels; c++)
      planes[c] = ARRAY(float, n);
    weave(ARRAY(int32_t, n *channels), planes, channels, n);

    uint32_t *gains = ARRAY(uint32_t, channels);
    uint32_t *x = ARRAY(uint32_t, n *channels + channels + 1);
    amplify(ARRAY(uint32_t, n *channels), x, gains, gains + channels, n);
    amplify(x, x, gains, gains + channels, n);
    amplify(x + 1, x, gains, gains + channels, n);
    amplify(x, x, x, x + channels, n);
  }
}
