// Cycles with two entries: in a loop, around one, and as Duff's device.
//
// REQUIRES: avx2
// RUN: %choose -march=x86-64-v3 && %compare
// RUN: %force(random:1) -march=x86-64-v3 && %check && %compare
// RUN: %force(random:2) -march=x86-64-v2 && %compare
#include "trial.h"

KERNEL void inside(unsigned *data, long n) {
  // CHECK-DAG: c:[[@LINE+1]]:{{.*}} cannot be turned into masks
  for (long i = 0; i < n; i++) {
    unsigned x = data[i];
    if (x & 64)
      goto second;
  first:
    x = x / 3 + (x & 1);
  second:
    x /= 2;
    if (x > 1000)
      goto first;
    data[i] = x;
  }
}

KERNEL unsigned around(unsigned *restrict a, unsigned *b, long n, int rounds) {
  unsigned total = 0;
  if (n & 1)
    goto second;
first:
  // CHECK-DAG: c:[[@LINE+1]]:{{.*}} with plan
  for (long i = 0; i < n; i++)
    a[i] = total += b[i];
second:
  // CHECK-DAG: c:[[@LINE+1]]:{{.*}} with plan
  for (long i = 0; i < n; i++)
    b[i] ^= a[i] + total;
  if (--rounds > 0)
    goto first;
  return total;
}

KERNEL void duff(unsigned *to, const unsigned *from, long n) {
  long trips = (n + 3) / 4;
  switch (n % 4) {
  case 0:
    do {
      *to++ += *from++;
    case 3:
      *to++ += *from++;
    case 2:
      *to++ += *from++;
    case 1:
      *to++ += *from++;
    } while (--trips > 0);
  }
}

void trial(long n) {
  inside(ARRAY(unsigned, n), n);
  RESULT(around(ARRAY(unsigned, n), ARRAY(unsigned, n), n, n % 4));
  duff(ARRAY(unsigned, n + 1), ARRAY(unsigned, n + 1), n + 1);
}
