// On x86-64, spaces below 256 are plain memory, and so is a segment whose base is
// 0, as gs's is. Arrays in different spaces may therefore overlap.
//
// REQUIRES: avx2
// RUN: %choose -march=x86-64-v3 && %compare
// RUN: %force(random:1) -march=x86-64-v3 && %check && %compare
// RUN: %force(random:2) -march=x86-64-v2 && %compare
#include "trial.h"

#define SPACE(number) __attribute__((address_space(number)))

#define LOOPS(name, To, From, Apart)                                           \
  KERNEL long name(unsigned *Apart to, unsigned *from, long n) {               \
    SPACE(To) unsigned *out = (SPACE(To) unsigned *)to;                        \
    SPACE(From) unsigned *in = (SPACE(From) unsigned *)from;                   \
    long i, kept = 0;                                                          \
    for (i = 0; i < n; i++)                                                    \
      out[i] += in[i];                                                         \
    for (i = 0; i < n / 3; i++)                                                \
      if (out[i] & 1)                                                          \
        out[i] = in[3 * i] + in[3 * i + 2];                                    \
    for (i = 0; i < n; i++)                                                    \
      if (in[i] & 2)                                                           \
        out[kept++] = in[i];                                                   \
    for (i = 0; i < n && in[i] % 64; i++)                                      \
      out[i] = in[in[i] % n];                                                  \
    for (long j = 0; j < i; j++)                                               \
      out[j] = To == 256; /* LLVM cannot compile a memset there. */            \
    return i + kept;                                                           \
  }

// CHECK-COUNT-2: c:[[@LINE+1]]:{{.*}} with plan
LOOPS(same, 1, 1, )
// CHECK: c:[[@LINE+1]]:{{.*}} may reach the same element
LOOPS(different, 1, 2, )
// CHECK-COUNT-3: c:[[@LINE+1]]:{{.*}} with plan
LOOPS(apart, 1, 2, restrict)
LOOPS(to_plain, 0, 3, )
// CHECK: c:[[@LINE+1]]:{{.*}} cannot go in a vector lane
LOOPS(segment, 256, 0, )

void trial(long n) {
  long (*const all[])(unsigned *, unsigned *, long) = {same, different,
                                                       to_plain, segment};
  for (int k = 0; k < 4; k++) {
    unsigned *shared = ARRAY(unsigned, n + 3);
    RESULT(all[k](ARRAY(unsigned, n), ARRAY(unsigned, n), n));
    RESULT(all[k](shared + 3, shared, n));
  }
  RESULT(apart(ARRAY(unsigned, n), ARRAY(unsigned, n), n));
}
