// Copies of a loop are explained once, in the function that has it.
//
// RUN: %lanewise explain %s --cpu x86-64-v3 | FileCheck %s

// CHECK: explain-copies.c:[[@LINE+3]]:3: loop in halve (3 copies)
// CHECK-NOT: loop in
static inline void halve(float *x, long n) {
  for (long i = 0; i < n; i++)
    x[i] *= 0.5f;
}

// Where the inner loop is empty, LLVM has a copy that is a plain loop.
// CHECK: explain-copies.c:[[@LINE+3]]:3: loop nest in products
// CHECK-NOT: loop in
void products(float *c, const float *a, const float *b, int m, int n, int k) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int l = 0; l < k; l++)
        sum += a[i * k + l] * b[j * k + l];
      c[i * n + j] += sum;
    }
}

void thrice(float *a, float *b, float *c, long l, long m, long n) {
  halve(a, l);
  halve(b, m);
  halve(c, n);
}
