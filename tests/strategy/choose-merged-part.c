// A store is not merged into one part of a split store while the other part may
// write the same element.
//
// REQUIRES: avx2
// RUN: %force(choose.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK-COUNT-3: with plan choose.
KERNEL void first_part(int *a, int *b, const int *restrict which, long n) {
  for (long i = 0; i < n; i++) {
    a[i] = 1;
    (which[i] & 1 ? a : b)[i] = 2;
  }
}

KERNEL void second_part(int *a, int *b, const int *restrict which, long n) {
  for (long i = 0; i < n; i++) {
    a[i] = 1;
    (which[i] & 1 ? b : a)[i] = 2;
  }
}

KERNEL void and_later(int *a, int *b, const int *restrict which, long n) {
  for (long i = 0; i < n; i++) {
    a[i] = 1;
    (which[i] & 1 ? b : a)[i] = 2;
    if (which[i] & 2)
      a[i] = 3;
  }
}

void trial(long n) {
  int *one = ARRAY(int, n), *two = ARRAY(int, n), *three = ARRAY(int, n);
  first_part(one, one, ARRAY(int, n), n);
  second_part(two, two, ARRAY(int, n), n);
  and_later(three, three, ARRAY(int, n), n);
}
