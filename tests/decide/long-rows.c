// A tile whose rows share their loads takes rows of any length, where two rows
// alone would leave those of over 24 vectors to LLVM.
//
// REQUIRES: avx2
// RUN: %choose -O3 -march=x86-64-v3 -ffast-math
// RUN: %check --implicit-check-not='icmp ugt i64 {{.*}}, 192'

// CHECK: with plan outer.rowtree.v2.x1.{{.*}}.r{{[2-9]}}
void distances(float *restrict out, const float *left, const float *right,
               long rows, long n) {
  for (long i = 0; i < rows; i++)
    for (long j = 0; j < rows; j++) {
      float least = 1e30F;
      for (long k = 0; k < n; k++)
        least = __builtin_fminf(least, left[(i * n) + k] + right[(j * n) + k]);
      out[(i * rows) + j] = least;
    }
}
