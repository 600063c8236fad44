// A filter that stops when its output is full tests nothing in the vector loop.
//
// REQUIRES: avx2
// RUN: %force(compress.v8) -march=znver3
// RUN: %check --implicit-check-not=lw.stop
// RUN: %compare
#include "trial.h"

// CHECK-COUNT-2: with plan exit.compress.

KERNEL int by_index(int *out, int most, const int *in, int n) {
  int kept = 0;
  for (int i = 0; i < n && kept < most; i++)
    if (in[i] > 0)
      out[kept++] = in[i];
  return kept;
}

KERNEL long by_pointer(int *out, int *end, const int *in, long n) {
  for (long i = 0; i < n; i++)
    if (in[i] > 0) {
      *out++ = in[i];
      if (out == end)
        return i;
    }
  return out - end;
}

__attribute__((optnone)) void trial(long n) {
  int *in = ARRAY(int, n);
  for (int most = 1 + n / 4; most < 2 * n; most *= 2) {
    int *out = ARRAY(int, most);
    RESULT(by_index(ARRAY(int, most), most, in, n));
    RESULT(by_pointer(out, out + most, in, n));
  }
  for (long i = 0; i < n; i++)
    in[i] = 1;
  int *out = ARRAY(int, n / 2 + 1);
  RESULT(by_index(out, n / 2 + 1, in, n));
  RESULT(by_index(out, -1, in, n));
  RESULT(by_pointer(out, out + n / 2 + 1, in, n));
}
