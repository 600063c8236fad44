// Checked code: std::vector::at throws after the same stores as in scalar code.
//
// REQUIRES: avx2
// RUN: %choose -std=c++20 -march=x86-64-v3
// RUN: %check
// RUN: %compare-cxx
#include "trial.h"
#include <span>
#include <stdexcept>
#include <vector>

// CHECK: remark: vectorized with plan
// CHECK-LABEL: define {{.*}}scale
// CHECK: lw.body{{.*}}:
// CHECK: store <{{[0-9]+}} x float>
// CHECK-LABEL: @trial(
KERNEL void scale(std::span<float> out, const std::vector<float> &in) {
  for (size_t i = 0; i < out.size(); i++)
    out[i] = in.at(i) * 3;
}

void trial(long n) {
  const float *data = ARRAY(float, n);
  for (long size : {n, n - n / 4})
    try {
      scale({ARRAY(float, n), size_t(n)}, {data, data + size});
    } catch (const std::out_of_range &) {
      RESULT(size);
    }
}
