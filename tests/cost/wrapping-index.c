// The index may wrap before it gets to the bound, so the loop has no count that
// a scenario could set. No price of a plan is believed.
//
// REQUIRES: avx2
// RUN: %choose -O3 -march=znver3
// RUN: %check
#include "trial.h"

// CHECK: remark: left to LLVM: fixup.{{.*}}(unknown cycles
void drain(const double *restrict limits, double *restrict levels, unsigned n) {
  for (uint16_t i = 0; i < n; i++)
    if (limits[i + 3] <= 1)
      levels[i + 7] = levels[i + 3] - 255;
}
