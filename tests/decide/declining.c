// What a plan does not take goes to LLVM's own code, vectors included, and not
// to a scalar copy.
//
// REQUIRES: avx2
// RUN: %choose -O3 -march=znver3
// RUN: %check
// RUN: %compare
// RUN: llc %t.ll -o - | FileCheck %s --check-prefix=ASM
// RUN: %force(unitstride) -march=znver3
// RUN: %check --check-prefix=BET
// RUN: %compare
#include "trial.h"

// The width is tested once, and each version of the rows is a loop of its own.
// CHECK-LABEL: @mix_rows(
// CHECK-DAG: lw.body{{.*}}:
// CHECK-DAG: for.body{{.*}}.copy{{.*}}:
KERNEL void mix_rows(short *out, const short *in, const short *gains,
                     const int *size) {
  int width = size[0], height = size[1];
  for (int y = 0; y < height; y++, in += size[2], out += size[2]) {
    for (int x = 0; x < width; x++)
      out[x] = (short)((in[x] * gains[x]) >> 15);
    if (in[0] == 7)
      break;
  }
}

// A short call jumps away before it saves any register.
// CHECK-LABEL: @keep_positive(
// CHECK-DAG: tail call {{.*}}@keep_positive.stock(
// CHECK-DAG: lw.body{{.*}}:
// ASM-LABEL: keep_positive:
// ASM-NOT: push
// ASM: keep_positive.stock
KERNEL long keep_positive(int *out, const int *in, long n) {
  long kept = 0;
  for (long i = 0; i < n; i++)
    if (in[i] > 0)
      out[kept++] = in[i];
  return kept;
}

// With several exits, the back end would save them at the entry all the same.
// CHECK-LABEL: @add_checked.lanewise(
// CHECK: lw.body{{.*}}:
// ASM-LABEL: add_checked:
// ASM-NOT: push
// ASM: .Lfunc_end
KERNEL uint64_t add_checked(const uint32_t *counts, uint64_t total, long n) {
  for (long i = 0; i < n; i++)
    if (__builtin_add_overflow(total, counts[i], &total))
      __builtin_trap();
  return total;
}

// Once lanes have waited too long for one row, scalar code takes the others.
// CHECK-LABEL: @iterate(
// CHECK: for.body.preheader{{.*}} preds = {{.*}}%lw.after
KERNEL float iterate(float *restrict out, const float *in, const int *steps,
                     long n) {
  float last = 0;
  for (long i = 0; i < n; i++) {
    float x = in[i];
    for (int k = 0; k < steps[i]; k++)
      x = (x * 0.5F) + 1;
    out[i] = last = x;
  }
  return last;
}

// The distance between rows that are 16 bytes wide is not likely to be 1.
// CHECK-LABEL: @block_distance(
// CHECK-NOT: icmp {{eq|ne}} i64 %stride, 1
// CHECK: psad.bw(<32 x i8>
// CHECK-NOT: icmp {{eq|ne}} i64 %stride, 1
// CHECK: ret i32
KERNEL int block_distance(const uint8_t *a, const uint8_t *b, long stride,
                          int rows) {
  int total = 0;
  for (int y = 0; y < rows; y++, a += stride, b += stride)
    for (int x = 0; x < 16; x++)
      total += __builtin_abs(a[x] - b[x]);
  return total;
}

// The exact count would take longer to compute than a few iterations to run.
// CHECK-LABEL: @reverse(
// CHECK-NOT: umax
// CHECK: icmp ult i64 %n,
KERNEL void reverse(int *first, long n) {
  for (int *last = first + n - 1; first < last; first++, last--) {
    int kept = *first;
    *first = *last, *last = kept;
  }
}

// BET: declining.c:[[#@LINE+3]]:{{.*}} with plan {{[^ ]*}}unitstride
KERNEL void scale(unsigned *restrict out, const unsigned *in, long stride,
                  long n) {
  for (long i = 0; i < n; i++)
    out[i] = in[i * stride] * 3;
}

__attribute__((optnone)) void trial(long n) {
  int size[] = {(int)n, 3, (int)n + 1}, *steps = ARRAY(int, n);
  mix_rows(ARRAY(short, 3 * n + 3), ARRAY(short, 3 * n + 3), ARRAY(short, n),
           size);
  RESULT(keep_positive(ARRAY(int, n), ARRAY(int, n), n));
  for (long i = 0; i < n; i++)
    steps[i] = i % 16 == 5 && i > n / 3 ? 300 : (int)(i % 2);
  RESULT(iterate(ARRAY(float, n), ARRAY(float, n), steps, n));
  RESULT(block_distance(ARRAY(uint8_t, 20 * n), ARRAY(uint8_t, 20 * n), 20,
                        (int)n));
  reverse(ARRAY(int, n + 1), n + 1);
  RESULT(add_checked(ARRAY(uint32_t, n), n, n));
  scale(ARRAY(unsigned, n), ARRAY(unsigned, 3 * n), 1 + (n % 3), n);
}
