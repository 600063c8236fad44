// Loop pragmas bind our plans as they bind LLVM's.
//
// REQUIRES: avx2
// RUN: %force(widen) -march=znver3
// RUN: %check
// RUN: FileCheck %s --check-prefix=CODE < %t.ll
// RUN: %compare
//
// They hold too where cost decides, whoever wins.
// RUN: %choose -march=znver3
// RUN: FileCheck %s --check-prefix=CODE < %t.ll
#include "trial.h"

// CHECK: left to LLVM: a pragma turns vectorization off
// CODE-LABEL: @disabled(
// CODE-NOT: x i32>
KERNEL void disabled(uint32_t *data, long n) {
#pragma clang loop vectorize(disable)
  for (long i = 0; i < n; i++)
    data[i] *= 3;
}

// CHECK-NEXT: with plan widen.v4.x2.
// CODE-LABEL: @sized(
// CODE-NOT: <8 x
// CODE-COUNT-2: store <4 x i32>
// CODE-NOT: <8 x
KERNEL void sized(uint32_t *data, long n) {
#pragma clang loop vectorize_width(4) interleave_count(2)
  for (long i = 0; i < n; i++)
    data[i] *= 3;
}

// CHECK-NEXT: with plan widen.{{.*}}.masked
// CODE-LABEL: @predicated(
// CODE: @llvm.masked.store
KERNEL void predicated(uint32_t *data, long n) {
#pragma clang loop vectorize_predicate(enable)
  for (long i = 0; i < n; i++)
    data[i] *= 3;
}

// No guard could tell whether an indexed load meets the store.
// CHECK-NEXT: with plan widen.
// CODE-LABEL: @vouched_for(
// CODE: store <{{[0-9]+}} x i32>
KERNEL void vouched_for(uint32_t *out, const uint32_t *table,
                        const uint32_t *in, long n) {
#pragma clang loop vectorize(assume_safety)
  for (long i = 0; i < n; i++)
    out[i] = table[in[i] >> 24];
}

void trial(long n) {
  disabled(ARRAY(uint32_t, n), n);
  sized(ARRAY(uint32_t, n), n);
  predicated(ARRAY(uint32_t, n), n);
  vouched_for(ARRAY(uint32_t, n), ARRAY(uint32_t, 256), ARRAY(uint32_t, n), n);
}
