// The statements of an imperfect nest fall into parts, one for each cycle of
// dependences, and each part gets the order that suits it. Floats keep their
// bits.
//
// REQUIRES: avx2
// RUN: %force(distribute) -march=znver3 -fno-math-errno
// RUN: %check --implicit-check-not=gather
// RUN: %compare -lm
// RUN: %force(distribute.v4.x1.ladder) -march=znver3 -fno-math-errno
// RUN: %compare -lm
// RUN: %choose -march=znver3 -fno-math-errno
// RUN: %check --check-prefix=CHOSEN
// RUN: %compare -lm
#include "trial.h"

// CHECK-COUNT-5: with plan distribute.
// CHECK-NOT: with plan
// CHOSEN-COUNT-4: with plan distribute.

// The sums run across the rows, and the update along them.
// CHECK-LABEL: @project_and_back(
// CHECK: lw.turn:
// CHECK: lw.batch:
// CHECK: store <8 x float>
KERNEL void project_and_back(float *back, float *dots, const float *a,
                             const float *x, long rows, long n) {
  for (long i = 0; i < rows; i++) {
    dots[i] = 0;
    for (long j = 0; j < n; j++)
      dots[i] += a[(i * n) + j] * x[j] * 0.3F;
    for (long j = 0; j < n; j++)
      back[j] += a[(i * n) + j] * dots[i];
  }
}

// So they do where one loop has both.
KERNEL void margins(float *of_rows, float *of_columns, const float *a,
                    long rows, long n) {
  for (long i = 0; i < rows; i++) {
    float sum = 0;
    for (long j = 0; j < n; j++) {
      sum += a[(i * n) + j] * 0.1F;
      of_columns[j] += a[(i * n) + j] * 0.7F;
    }
    of_rows[i] = sum;
  }
}

// What was in a register goes through a buffer.
// CHECK-LABEL: @standardize(
// CHECK: alloca [{{[0-9]+}} x i8]
// CHECK: @llvm.sqrt.v
KERNEL void standardize(float *out, const float *a, long rows, long n) {
  for (long i = 0; i < rows; i++) {
    float mean = 0, spread = 1;
    for (long j = 0; j < n; j++)
      mean += a[(i * n) + j] * 0.01F;
    for (long j = 0; j < n; j++)
      spread += (a[(i * n) + j] - mean) * (a[(i * n) + j] - mean);
    float scale = 1 / __builtin_sqrtf(spread);
    for (long j = 0; j < n; j++)
      out[(i * n) + j] = (a[(i * n) + j] - mean) * scale;
  }
}

KERNEL void column_then_row(unsigned *out, unsigned *hashes, const unsigned *a,
                            long rows, long n) {
  for (long i = 0; i < rows; i++) {
    unsigned hash = 0;
    for (long j = 0; j < n; j++)
      hash = (hash * 31) + a[(j * rows) + i];
    hashes[i] = hash;
    for (long j = 0; j < n; j++)
      out[(i * n) + j] ^= hash;
  }
}

// The second loop feeds the first loop of the next row, so it runs first.
KERNEL void second_goes_first(unsigned *a, unsigned *hashes, long rows,
                              long n) {
  for (long i = 0; i < rows; i++) {
    unsigned hash = 0;
    for (long j = 0; j < n; j++)
      hash = (hash * 31) + a[(i * n) + j];
    hashes[i] = hash;
    for (long j = 0; j < n; j++)
      a[((i + 1) * n) + j] *= 5;
  }
}

// Each loop feeds the other.
KERNEL void one_cycle(unsigned *x, const unsigned *a, long rows, long n) {
  for (long i = 0; i < rows; i++) {
    unsigned dot = 0;
    for (long j = 0; j < n; j++)
      dot += a[(i * n) + j] * x[j];
    for (long j = 0; j < n; j++)
      x[j] += a[(i * n) + j] * dot;
  }
}

__attribute__((optnone)) static void trial_of(long rows, long n) {
  float *a = ARRAY(float, (rows * n) + rows + n), *x = ARRAY(float, rows + n);
  project_and_back(ARRAY(float, n), ARRAY(float, rows), a, x, rows, n);
  margins(ARRAY(float, rows), ARRAY(float, n), ARRAY(float, rows *n), rows, n);
  standardize(ARRAY(float, rows *n), ARRAY(float, rows *n), rows, n);
  margins(x, x + (rows / 2), a, rows, n);
  standardize(a + n, a, rows, n);

  unsigned *words = ARRAY(unsigned, (rows + 1) * n);
  column_then_row(ARRAY(unsigned, rows *n), ARRAY(unsigned, rows), words, rows,
                  n);
  column_then_row(words, ARRAY(unsigned, rows), words, rows, n);
  second_goes_first(words, ARRAY(unsigned, rows), rows, n);
  one_cycle(ARRAY(unsigned, n), words, rows, n);
}

void trial(long n) { trial_of(n % 131, (n * 7) % 43); }
