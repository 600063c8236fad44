// Neither the set-up nor an idle lane may divide or load where scalar code does
// not: the divisors here are zero, and the pointer is null.
//
// REQUIRES: avx2
// RUN: %force(widen.v8.x1.masked) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: no-speculation.c:[[@LINE+3]]:{{.*}} with plan widen.
KERNEL void divide(uint32_t *restrict out, const uint32_t *a, const uint32_t *b,
                   long n) {
  for (long i = 0; i < n; i++)
    out[i] = b[i] & 3 ? a[i] / (b[i] & 3) : 0;
}

// CHECK: no-speculation.c:[[@LINE+3]]:{{.*}} with plan widen.
KERNEL void rare_load(uint32_t *restrict out, const uint32_t *in,
                      const uint32_t *rare, uint32_t above, long n) {
  for (long i = 0; i < n; i++)
    out[i] = in[i] > above ? *rare : in[i];
}

// The division is part of an address that a guard would compare.
KERNEL void divided_offset(uint32_t *out, const uint32_t *in, uint32_t above,
                           size_t size, size_t parts, long n) {
  for (long i = 0; i < n; i++)
    if (in[i] > above)
      out[i + size / parts] = 1;
}

// The division is part of the count at which the second exit is taken.
KERNEL void divided_bound(uint32_t *out, size_t first, size_t size,
                          size_t parts) {
  for (size_t i = 0; i != first && i < size / parts; i++)
    out[i] += 1;
}

void trial(long n) {
  uint32_t *in = ARRAY(uint32_t, n);
  divide(ARRAY(uint32_t, n), ARRAY(uint32_t, n), in, n);
  rare_load(ARRAY(uint32_t, n), in, NULL, UINT32_MAX, n);
  rare_load(ARRAY(uint32_t, n), in, in, INT32_MAX, n);
  divided_offset(ARRAY(uint32_t, n), in, UINT32_MAX, 8, 0, n);
  divided_offset(ARRAY(uint32_t, n + 4), in, INT32_MAX, 8, 2, n);
  divided_bound(NULL, 0, n, 0);
  divided_bound(ARRAY(uint32_t, n), n, n, 2);
}
