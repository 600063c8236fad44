// A division by an invariant is a multiplication, at every width. A divisor that
// could trap is left to LLVM's code.
//
// REQUIRES: avx2
// RUN: %force(reciprocal) -march=znver3
// RUN: %check
// RUN: %compare
// RUN: %force(reciprocal) -march=x86-64
// RUN: %compare
#include "trial.h"

// CHECK-COUNT-8: with plan reciprocal.
// CHECK-LABEL: @divide_int32_t(
// CHECK: icmp ult i32 %divisor.off, -2
// CHECK: lw.body{{.*}}:
// CHECK-NOT: {{[suf]div}}
// CHECK: mul <4 x i64>
// CHECK-NOT: {{[suf]div}}
// CHECK: store <{{[0-9]+}} x i32>
#define DIVIDE(T)                                                              \
  KERNEL void divide_##T(T *restrict quotients, T *restrict rests,             \
                         const T *in, T divisor, long n) {                     \
    for (long i = 0; i < n; i++) {                                             \
      quotients[i] = in[i] / divisor;                                          \
      rests[i] = in[i] % divisor;                                              \
    }                                                                          \
  }
#define EACH_TYPE(DO)                                                          \
  DO(int32_t)                                                                  \
  DO(uint32_t)                                                                 \
  DO(int8_t) DO(uint8_t) DO(int16_t) DO(uint16_t) DO(int64_t) DO(uint64_t)
EACH_TYPE(DIVIDE)

#define TRY(T)                                                                 \
  {                                                                            \
    T top = (T)(1ULL << (8 * sizeof(T) - 1)), *in = ARRAY(T, n + 3);           \
    T edges[] = {1, 2, 3, 7, top, top + 1, (T)~top, -2, -3, in[0] | 2};        \
    T divisor = edges[n % 10];                                                 \
    in[1] = top, in[2] = (T)~top;                                              \
    if (divisor != (T) - 1)                                                    \
      divide_##T(ARRAY(T, n + 3), ARRAY(T, n + 3), in, divisor, n + 3);        \
  }

void trial(long n) { EACH_TYPE(TRY) }
