// Functions that may be approximated go to glibc's vector library. The program
// links and runs without that library too.
//
// REQUIRES: avx2
// RUN: %force(veclib.v8.masked) -march=znver3 -ffast-math
// RUN: %check
// RUN: %compare -lm
// RUN: %compare -static -lm
// RUN: %choose -march=znver3 -fno-math-errno
// RUN: not grep _ZGV %t.ll
// RUN: %clang --target=x86_64-linux-musl -O2 -ffast-math -fpass-plugin=%plugin -I %inputs -ffreestanding -fbuiltin -S %s -o %t.s
// RUN: not grep _ZGV %t.s
#include "trial.h"

// CHECK-COUNT-2: with plan veclib.
// CHECK: module asm ".globl _ZGVbN2v_cos"
// CHECK-LABEL: @weights(
// CHECK: icmp eq ptr @_ZGVdN8v_expf, null
// CHECK: call {{.*}}@_ZGVdN8v_expf
KERNEL void weights(int *restrict out, const float *in, long n) {
  for (long i = 0; i < n; i++)
    out[i] = __builtin_expf(in[i] / 16) * 8 + 0.37F;
}

// CHECK-LABEL: @inverse_sines(
// CHECK: select <8 x i1> {{.*}} 5.000000e-01
// CHECK: call {{.*}}@_ZGVdN8v_asinf
// CHECK: declare extern_weak {{.*}}@_ZGVdN8v_asinf
KERNEL void inverse_sines(int *restrict out, const float *in, long n) {
  for (long i = 0; i < n; i++)
    if (in[i] > -4 && in[i] < 4)
      out[i] = __builtin_asinf(in[i] / 4) * 8 + 0.37F;
}

void trial(long n) {
  weights(ARRAY(int, n), ARRAY(float, n), n);
  inverse_sines(ARRAY(int, n), ARRAY(float, n), n);
}
