// A copy rounds as the baseline does, though its CPU could fuse.
//
// REQUIRES: avx2
// DEFINE: %{build} = %clang -O3 -fpass-plugin=%plugin -I %inputs %s
// DEFINE: %{dispatch} = env LANEWISE_OPTIONS=strict,dispatch,force=widen
// RUN: %clang -c %inputs/trial.c -o %t.o
// RUN: %clang -I %inputs %s %t.o -o %t && %t > %t.expected
// RUN: %{dispatch} %{build} %t.o -o %t && %t | diff %t.expected -
// RUN: llvm-objdump -d %t | FileCheck %s --implicit-check-not=vfm --implicit-check-not=vfnm
// RUN: %{dispatch} %{build} -ffp-contract=fast %t.o -o %t && %t | diff %t.expected -
// RUN: llvm-objdump -d %t | FileCheck %s --implicit-check-not=vfm --implicit-check-not=vfnm
// CHECK: <blend.x86_64_v3>:
// CHECK: vmulps {{.*}}%ymm
//
// The data shows the difference.
// RUN: %clang -O2 -march=x86-64-v3 -I %inputs %s %t.o -o %t && %t > %t.fused
// RUN: not cmp -s %t.expected %t.fused
//
// Where flags leave the rounding open, a copy must be asked for.
// RUN: %{dispatch} %{build} -ffast-math -S -o - | not grep x86_64_v3
// RUN: env LANEWISE_OPTIONS=strict,dispatch,dispatch-fast-math,force=widen \
// RUN:   %{build} -ffast-math -S -o - | grep x86_64_v3
#include "trial.h"

KERNEL void blend(float *restrict out, const float *a, const float *b, long n) {
  for (long i = 0; i < n; i++)
    out[i] = a[i] * 0.1f + b[i] * 0.7f - a[i] * 0.3f;
}

void trial(long n) {
  blend(ARRAY(float, n), ARRAY(float, n), ARRAY(float, n), n);
}
