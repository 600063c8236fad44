// LLVM's loop is a little faster, but it has no tail. Its multiples and long
// counts stay with it, and the plan takes all the rest.
//
// REQUIRES: avx2
// RUN: %choose -march=znver5
// RUN: %check
// RUN: %compare-avx512
#include "trial.h"

// CHECK: with plan {{.*}}; counts below {{[0-9]}} and above 1021 and multiples of 64 are left to LLVM
KERNEL void to_hex(char *out, const unsigned char *in, size_t n) {
  for (size_t i = 0; i < n; i++) {
    int high = in[i] >> 4, low = in[i] & 15;
    *out++ = high < 10 ? '0' + high : 'a' + high - 10;
    *out++ = low < 10 ? '0' + low : 'a' + low - 10;
  }
  *out = 0;
}

__attribute__((optnone)) void trial(long n) {
  to_hex(ARRAY(char, 2 * n + 1), ARRAY(unsigned char, n), n);
}
