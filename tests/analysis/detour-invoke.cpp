// A rare call may unwind to a destructor or a handler. Such a call is no
// detour: the loop is left alone, with no warning.
//
// REQUIRES: avx2
// RUN: %choose -march=x86-64-v3
// RUN: %check --implicit-check-not=warning:
// RUN: %compare-cxx
#include "trial.h"

struct Scope {
  ~Scope() { RESULT(7); }
};

KERNEL void report(int value) {
  if (value == -2)
    throw value;
  RESULT(value);
}

// CHECK-LABEL: define {{.*}}unwind
// CHECK: invoke void @{{.*}}report
KERNEL void unwind(int *__restrict out, const int *__restrict in, long n) {
  Scope scope;
  for (long i = 0; i < n; i++) {
    int element = in[i];
    if (__builtin_expect(element < 0, 0))
      report(element);
    out[i] = element * 3 + 1;
  }
}

// CHECK-LABEL: define {{.*}}recover
// CHECK: invoke void @{{.*}}report
KERNEL void recover(int *__restrict out, const int *__restrict in, long n) {
  for (long i = 0; i < n; i++) {
    int element = in[i];
    if (__builtin_expect(element < 0, 0))
      try {
        report(element);
      } catch (int) {
        element = 5;
      }
    out[i] = element * 3 + 1;
  }
}

void trial(long n) {
  int *in = ARRAY(int, n + 1);
  for (long i = 0; i < n; i++)
    in[i] &= 0xFFFF;
  in[n / 3] = -1;
  in[n / 2] = -2;
  recover(ARRAY(int, n), in, n);
  try {
    unwind(ARRAY(int, n), in, n);
  } catch (int thrown) {
    RESULT(thrown);
  }
}
