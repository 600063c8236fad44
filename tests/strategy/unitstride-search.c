// A search bets that its pointer moves by one element. When the bet is lost,
// scalar code still moves it by the real stride.
//
// REQUIRES: avx2
// RUN: %force(unitstride.v32.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan {{[^ ]*}}unitstride.
// CHECK: icmp eq <32 x i8>
KERNEL long find(const char *at, long stride, long n, char wanted) {
  for (long i = 0; i < n; i++, at += stride)
    if (*at == wanted)
      return i;
  return -1;
}

void trial(long n) {
  for (long stride = 1; stride <= 3; stride++) {
    char *text =
        __builtin_memset(ARRAY(char, stride *n + 1), 0, stride * n + 1);
    text[n / 2 * stride] = 1;
    RESULT(find(text, stride, n, 1));
  }
}
