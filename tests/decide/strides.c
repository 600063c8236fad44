// LLVM has a version for strides of one, so a plan that gathers declines them.
//
// REQUIRES: avx2
// RUN: env LANEWISE_OPTIONS=dump=plans %clang -O3 -march=znver3 -I %S/../Inputs \
// RUN:   -fpass-plugin=%plugin -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: %force(widen.v8.x1) -O3 -march=znver3
// RUN: %compare
#include "trial.h"

// CHECK: plan widen: 64 iterations
// CHECK-NEXT: given ((-4 + (4 * %{{[0-9a-z]+}})) umax (-4 + (4 * %{{[0-9a-z]+}}))) ne 0
KERNEL void square(unsigned *restrict out, long to, const unsigned *in,
                   long from) {
  for (long i = 0; i < 64; i++)
    out[i * to] = in[i * from] * in[i * from];
}

__attribute__((optnone)) void trial(long n) {
  square(ARRAY(unsigned, 192), 1 + (n % 3), ARRAY(unsigned, 128), 1 + (n % 2));
}
