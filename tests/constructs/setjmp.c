// A longjmp leaves a loop at the same iteration, and a loop may run again after
// setjmp returns a second time.
//
// REQUIRES: avx2
// RUN: %choose -march=x86-64-v3 && %compare
// RUN: %force(random:1) -march=x86-64-v3 && %check && %compare
// RUN: %force(random:2) -march=x86-64-v2 && %compare
#include "trial.h"
#include <setjmp.h>

static jmp_buf back;

KERNEL void halve(int *restrict out, const int *in, long n) {
  // CHECK-DAG: c:[[@LINE+1]]:{{.*}} with plan exit.
  for (long i = 0; i < n; i++) {
    if (in[i] == 7)
      longjmp(back, 1);
    out[i] = in[i] / 2;
  }
}

KERNEL long retry(int *out, int *in, int *kept, long n) {
  volatile long count = 0;
  volatile int tries = 0;
  setjmp(back);
  if (++tries > 2)
    return count;
  long k = 0;
  // CHECK-DAG: c:[[@LINE+1]]:{{.*}} with plan compress.
  for (long i = 0; i < n; i++)
    if (out[i] > 0)
      kept[k++] = out[i];
  count += k;
  halve(out, in, n);
  return -count;
}

KERNEL void in_each_trip(int *data, long n) {
  // CHECK-DAG: c:[[@LINE+1]]:{{.*}} left to LLVM
  for (volatile long i = 0; i < n; i++) {
    if (__builtin_expect(data[i] % 16 == 0, 0) && !setjmp(back))
      longjmp(back, 1);
    data[i] /= 3;
  }
}

void trial(long n) {
  int *in = ARRAY(int, n);
  if (n % 3)
    in[n * 2 / 3] = 7;
  RESULT(retry(ARRAY(int, n), in, ARRAY(int, n), n));
  in_each_trip(in, n);
}
