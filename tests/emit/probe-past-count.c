// A search that is shorter than a vector still gets one. Its lanes past the
// count lie in the same page, and are ignored whatever they hold.
//
// REQUIRES: avx2
// RUN: %force(exit.v32.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan exit.
// CHECK: with plan exit.
// CHECK-LABEL: @plain_run(
// CHECK: icmp ult i64 {{.*}}, 20
// CHECK: lw.probe{{.*}}:
// CHECK: @llvm.cttz
// CHECK: @llvm.umin
KERNEL long plain_run(const unsigned char *text, long n) {
  long i = 0;
  while (i < n && text[i] >= 32 && text[i] != '"')
    i++;
  return i;
}

KERNEL long last_control(const unsigned char *text, long n) {
  for (long i = n - 1; i >= 0; i--)
    if (text[i] < 32)
      return i;
  return -1;
}

__attribute__((optnone)) void trial(long n) {
  unsigned char *text = ARRAY(unsigned char, n);
  for (long i = 0; i < n; i++)
    text[i] |= 64;
  for (long at = 0; at < n && at < 50; at++) {
    text[at] = text[n - 1 - at] = 0;
    for (long length = 0; length <= n && length < 50; length++) {
      RESULT(plain_run(text, length));
      RESULT(last_control(text + n - length, length));
    }
    text[at] = text[n - 1 - at] = 64;
  }
  RESULT(plain_run(text, n));
  RESULT(last_control(text, n));
}
