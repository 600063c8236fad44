// A vector tests its lanes for the exits, and stores only if none leaves. The
// arrays end at the exit, and not at the count.
//
// REQUIRES: avx2
// RUN: %force(exit.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
// RUN: %force(exit.v16) -march=znver4
// RUN: FileCheck %s --check-prefix=WIDE < %t.remarks
// RUN: %compare-avx512
#include "trial.h"

// CHECK: with plan exit.
// CHECK: with plan exit.
// WIDE-COUNT-2: with plan {{[^ ]*}}exit.

// CHECK-LABEL: @copy_until(
// CHECK: icmp eq <8 x i32>
// CHECK-NOT: store <
// CHECK: br i1
// CHECK: store <8 x i32>
KERNEL long copy_until(int *restrict out, const int *in, int end, long n) {
  for (long i = 0; i < n; i++) {
    if (in[i] == end)
      return i;
    out[i] = in[i] ^ 1;
  }
  return -1;
}

// CHECK-LABEL: @last_difference(
// CHECK: icmp {{eq|ne}} <8 x i16>
KERNEL long last_difference(const short *a, const short *b, long n) {
  while (--n >= 0 && a[n] == b[n])
    ;
  return n;
}

void trial(long n) {
  int *in = ARRAY(int, n + 1);
  in[n] = 7;
  RESULT(copy_until(ARRAY(int, n), in, 7, n));
  RESULT(copy_until(ARRAY(int, n), in, 7, n + 1000));

  short *a = ARRAY(short, n), *b = ARRAY(short, n + 3);
  for (long i = n / 3; i < n; i++)
    b[i] = a[i];
  RESULT(last_difference(a, b, n));
}
