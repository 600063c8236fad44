// Vectors in the source: as elements, as carried values, and as invariants.
//
// REQUIRES: avx2
// RUN: %choose -march=x86-64-v3 && %compare
// RUN: %force(random:1) -march=x86-64-v3 && %check && %compare
// RUN: %force(random:2) -march=x86-64-v2 && %compare
#include "trial.h"

typedef unsigned four __attribute__((vector_size(16), aligned(4)));
typedef float pair __attribute__((ext_vector_type(2), aligned(4)));
typedef unsigned char bytes __attribute__((vector_size(4)));

// CHECK-DAG: c:[[@LINE+3]]:{{.*}} cannot go in a vector lane
KERNEL unsigned elements(four *data, long n) {
  four sum = {0};
  for (long i = 0; i < n; i++)
    data[i] = sum += data[i];
  return sum[2];
}

KERNEL void pairs(pair *restrict out, const pair *in, pair by, long n) {
  for (long i = 0; i < n; i++)
    out[i] = in[i].yx * by;
  // CHECK-DAG: c:[[@LINE+1]]:{{.*}} with plan
  for (long i = 0; i < n; i++)
    out[i] = (pair){in[i].x + out[i].y, in[i].y * by.x};
}

KERNEL void invariant(unsigned *data, four table, long n) {
  for (long i = 0; i < n; i++)
    data[i] += table[data[i] & 3];
  // CHECK-DAG: c:[[@LINE+1]]:{{.*}} with plan
  for (long i = 0; i < n; i++)
    data[i] ^= (table * table)[n & 3];
}

KERNEL void reinterpreted(unsigned *data, long n) {
  for (long i = 0; i < n; i++)
    data[i] = (unsigned)((bytes)data[i] + (bytes){200, 100, 50, 25});
}

void trial(long n) {
  RESULT(elements(ARRAY(four, n), n));
  pairs((pair *)ARRAY(float, 2 * n), (pair *)ARRAY(float, 2 * n), (pair){2, 3},
        n);
  invariant(ARRAY(unsigned, n), (four){1, 20, 300, 4000}, n);
  reinterpreted(ARRAY(unsigned, n), n);
}
