// The index may wrap before it gets to the bound, so the loop has no count that
// a scenario could set. No price of a plan is believed.
//
// REQUIRES: avx2
// RUN: %choose -O3 -march=znver3
// RUN: %check
#include "trial.h"

// CHECK: remark: left to LLVM: the model cannot count the loops of fixup.
void mix(const double *restrict signs, const double *restrict low,
         const double *in, double *out, int n) {
  for (uint16_t i = 0; i < (n & ~3); i++, out += 3, signs++, low++, in++)
    if (*signs > 0) {
      out[2] = *in - *low;
      out[1] = *in + *in;
      out[0] = *in <= *low ? *in : *low;
    } else {
      out[1] = 1 / *in;
      out[2] = *low;
    }
}
