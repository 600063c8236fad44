// A rare call may put a selection's key, or a filter's cursor, anywhere.
//
// REQUIRES: avx2
// RUN: %force(narrowselect.v16) -march=znver3
// RUN: %check
// RUN: %compare
// RUN: %force(compress.v8) -march=znver3
// RUN: %compare
#include "trial.h"

KERNEL __attribute__((cold)) int escaped(long i) {
  RESULT(i);
  return 100000 + (int)i;
}

// CHECK: with plan detour.{{.*}}narrowselect.
KERNEL long loudest(const short *samples, long n) {
  int best = 0;
  long at = -1;
  for (long i = 0; i < n; i++) {
    int sample = samples[i];
    if (__builtin_expect(sample == INT16_MIN, 0)) {
      best = escaped(i);
      at = i;
    } else if (sample > best) {
      best = sample;
      at = i;
    }
  }
  return at + best;
}

KERNEL __attribute__((cold)) long padded(int *out) {
  RESULT(*out);
  return 5;
}

KERNEL long keep(int *out, const int *in, long n) {
  long kept = 0;
  for (long i = 0; i < n; i++) {
    int element = in[i];
    if (__builtin_expect(element == -1, 0))
      kept += padded(out + kept);
    else if (element > 0)
      out[kept++] = element + 1;
  }
  return kept;
}

__attribute__((optnone)) void trial(long n) {
  short *samples = ARRAY(short, n + 21);
  int *elements = ARRAY(int, n + 26);
  for (long i = 0; i < n + 26; i++)
    elements[i] = 1 + (int)i;
  samples[20] = INT16_MIN;
  elements[20] = -1;
  RESULT(loudest(samples, n + 21));
  RESULT(keep(elements, elements, n + 21));
}
