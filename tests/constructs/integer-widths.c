// Integers of odd widths, and of over 64 bits, as data, as carried values and as
// indices, in each kind of loop.
//
// REQUIRES: avx2
// RUN: %choose -march=x86-64-v3 && %compare
// RUN: %force(random:1) -march=x86-64-v3 && %check && %compare
// RUN: %force(random:2) -march=x86-64-v2 && %compare
#include "trial.h"

#define WIDEST (__BITINT_MAXWIDTH__ < 200 ? __BITINT_MAXWIDTH__ - 1 : 200)

// CHECK-COUNT-20: with plan
#define LOOPS(name, T)                                                         \
  KERNEL void name(unsigned *restrict out, const unsigned *in, long n) {       \
    T sum = 0, most = 0, product = 1;                                          \
    long where = 0, kept = 0, i;                                               \
    for (i = 0; i < n; i++)                                                    \
      out[i] = (T)in[i] * (T)(in[i] >> 9) / (T)3;                              \
    for (i = 0; i < n; i++)                                                    \
      out[i] ^= sum += (T)in[i];                                               \
    for (i = 0; i < n; i++)                                                    \
      product *= (T)out[i] | (T)1;                                             \
    for (i = 0; i < n; i++)                                                    \
      if ((T)in[i] > most)                                                     \
        most = in[i], where = i;                                               \
    for (i = 0; i < n; i++)                                                    \
      if ((T)in[i] < most / (T)2)                                              \
        out[kept++] = in[i];                                                   \
    for (i = 0; i < n && (T)in[i] != most; i++)                                \
      sum += (T)in[i];                                                         \
    for (T j = 0; j != (T)n; j++)                                              \
      out[j] += j;                                                             \
    T wraps = in[0];                                                           \
    for (i = 0; i < n; i++, wraps += (T)3)                                     \
      out[i] += wraps;                                                         \
    T *stored = (T *)ARRAY(char, n * sizeof(T));                               \
    for (i = 0; i < n; i++)                                                    \
      stored[i] = (T)out[i] + sum;                                             \
    RESULT((uint64_t)(sum ^ product ^ most) + where + kept);                   \
    for (i = 0; i < n; i++)                                                    \
      out[i] = stored[i], __builtin_memset(&stored[i], 0, sizeof(T));          \
  }

LOOPS(bits3, unsigned _BitInt(3))
LOOPS(bits12, unsigned _BitInt(12))
LOOPS(bits24, unsigned _BitInt(24))
LOOPS(bits33, unsigned _BitInt(33))
LOOPS(bits65, unsigned _BitInt(65))
LOOPS(bits128, unsigned __int128)
LOOPS(widest, unsigned _BitInt(WIDEST))

KERNEL void high_halves(uint64_t *restrict out, const int64_t *in, long n) {
  for (long i = 0; i < n; i++)
    out[i] = ((__int128)in[i] * in[i] >> 64) + (_BitInt(17))in[i] / 5;
}

void trial(long n) {
  void (*const all[])(unsigned *, const unsigned *, long) = {
      bits3, bits12, bits24, bits33, bits65, bits128, widest};
  for (int k = 0; k < 7; k++)
    all[k](ARRAY(unsigned, n), ARRAY(unsigned, n + 1), n);
  high_halves(ARRAY(uint64_t, n), ARRAY(int64_t, n), n);
}
