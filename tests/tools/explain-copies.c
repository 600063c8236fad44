// Copies of a loop are explained once, in the function that has it.
//
// RUN: %lanewise explain %s --cpu x86-64-v3 | FileCheck %s

// CHECK: explain-copies.c:[[@LINE+3]]:3: loop in halve (3 copies)
// CHECK-NOT: loop in
static inline void halve(float *x, long n) {
  for (long i = 0; i < n; i++)
    x[i] *= 0.5f;
}

void thrice(float *a, float *b, float *c, long l, long m, long n) {
  halve(a, l);
  halve(b, m);
  halve(c, n);
}
