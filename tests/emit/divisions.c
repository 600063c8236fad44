// Integers are divided as floats, which is exact at the ends of their ranges
// too, and in every rounding mode.
//
// REQUIRES: avx2
// RUN: %force(widen.v8) -march=znver3
// RUN: %check
// RUN: %compare -lm
#include "trial.h"
#include <fenv.h>

#define DIVIDE(name, T)                                                        \
  KERNEL void name(T *restrict q, T *restrict r, const T *a, const T *b,       \
                   long n) {                                                   \
    for (long i = 0; i < n; i++) {                                             \
      q[i] = a[i] / b[i];                                                      \
      r[i] = a[i] % b[i];                                                      \
    }                                                                          \
  }                                                                            \
  __attribute__((optnone)) static void try_##name(long n, T least, T most) {   \
    T *a = ARRAY(T, n), *b = ARRAY(T, n);                                      \
    for (long i = 0; i < n; i++) {                                             \
      b[i] = (T)(b[i] >> (i % (8 * sizeof(T)))) | 2;                           \
      b[i] = b[i] == (T) - 1 && least ? 1 : b[i];                              \
      T edges[] = {a[i], least, most, (T)((most / b[i] * b[i]) - 1)};          \
      a[i] = edges[i % 7 % 4];                                                 \
    }                                                                          \
    name(ARRAY(T, n), ARRAY(T, n), a, b, n);                                   \
  }

// CHECK-LABEL: @words(
// CHECK: fdiv <8 x float>
DIVIDE(words, int16_t)
// CHECK-LABEL: @unsigned_words(
// CHECK: fdiv <8 x float>
DIVIDE(unsigned_words, uint16_t)
// CHECK-LABEL: @ints(
// CHECK: fdiv <8 x double>
DIVIDE(ints, int32_t)
// CHECK-LABEL: @unsigned_ints(
// CHECK: fdiv <8 x double>
DIVIDE(unsigned_ints, uint32_t)

// The first vector's dividends are small, and the later ones are not.
// CHECK-LABEL: @growing(
// CHECK: fdiv <8 x double>
KERNEL void growing(int *restrict q, const uint8_t *b, int n) {
  for (int i = 0; i < n; i++)
    q[i] = i * 100003 / (b[i] | 1);
}

__attribute__((optnone)) void trial(long n) {
  int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  fesetround(modes[n % 4]);
  try_words(n, INT16_MIN, INT16_MAX);
  try_unsigned_words(n, 0, UINT16_MAX);
  try_ints(n, INT32_MIN, INT32_MAX);
  try_unsigned_ints(n, 0, UINT32_MAX);
  growing(ARRAY(int, n), ARRAY(uint8_t, n), n);
  fesetround(FE_TONEAREST);
}
