// A loop that the data may end at once starts with unrolled scalar code, which
// does not test the count.
//
// REQUIRES: avx2
// RUN: %force(exit.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan exit.
// CHECK: with plan exit.
// CHECK-LABEL: @scale_until(
// CHECK-COUNT-8: icmp sgt i32 {{.*}}, -2000000001
// CHECK: icmp eq i64 {{.*}}, 32
// CHECK: icmp s{{..}} <8 x i32>
KERNEL long scale_until(unsigned *out, const int *in, long n) {
  long i = 0;
  for (; i < n && in[i] >= -2000000000; i++)
    out[i] = 3U * in[i];
  return i;
}

// A carried value is handed on, and no count gives the end.
KERNEL long steps_until_zero(const unsigned char *text, unsigned char *out) {
  unsigned char before = 1;
  const unsigned char *at = text;
  for (; *at; at++) {
    *out++ = *at - before;
    before = *at;
  }
  return at - text + before;
}

__attribute__((optnone)) void trial(long n) {
  int *in = ARRAY(int, n);
  unsigned *out = ARRAY(unsigned, n);
  for (long i = 0; i < n; i++)
    in[i] /= 2;
  RESULT(scale_until(out, in, n));
  for (long at = n < 50 ? n : 50; at-- > 0;) {
    in[at] = -2000000001;
    RESULT(scale_until(out, in, n));
  }

  unsigned char *text = ARRAY(unsigned char, n + 1);
  for (long i = 0; i <= n; i++)
    text[i] = i < n ? text[i] | 1 : 0;
  RESULT(steps_until_zero(text, ARRAY(unsigned char, n)));
}
