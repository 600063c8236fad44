// An index that wraps again and again is consecutive from one wrap to the next.
//
// REQUIRES: avx2
// RUN: %force(fixup.v8) -march=znver3
// RUN: %check --implicit-check-not=gather --implicit-check-not=scatter
// RUN: %compare
#include "trial.h"

// CHECK-COUNT-8: with plan fixup.

// CHECK-LABEL: @by_remainder(
// CHECK: load <8 x float>
KERNEL void by_remainder(float *out, const float *ring, size_t head,
                         size_t size, size_t n) {
  for (size_t i = 0; i < n; i++)
    out[i] = 2 * ring[(head + i) % size];
}

// CHECK-LABEL: @by_signed_remainder(
// CHECK: store <8 x float>
KERNEL void by_signed_remainder(float *ring, const float *in, int head,
                                int size, int n) {
  for (int i = 0; i < n; i++)
    ring[(head + i) % size] += in[i];
}

// CHECK-LABEL: @by_mask(
// CHECK: load <8 x i32>
KERNEL void by_mask(int *out, const int *ring, unsigned head, unsigned mask,
                    unsigned n) {
  for (unsigned i = 0; i < n; i++)
    out[i] = ring[(head - i) & mask];
}

// CHECK-LABEL: @by_constant_mask(
// CHECK: load <8 x i32>
KERNEL void by_constant_mask(int *out, const int *ring, long head, long n) {
  for (long i = 0; i < n; i++)
    out[i] = ring[(head + i) & 255];
}

// CHECK-LABEL: @by_reset(
// CHECK: store <8 x float>
KERNEL int by_reset(float *ring, float *samples, int at, int size, int n) {
  for (int i = 0; i < n; i++) {
    float delayed = ring[at];
    ring[at] = samples[i];
    samples[i] += delayed;
    if (++at == size)
      at = 0;
  }
  return at;
}

// CHECK-LABEL: @by_pointer(
// CHECK: load <8 x i32>
KERNEL unsigned by_pointer(const int *begin, const int *end, const int *at,
                           long n) {
  unsigned total = 0;
  for (long i = 0; i < n; i++) {
    total += *at;
    if (++at == end)
      at = begin;
  }
  return total;
}

// CHECK-LABEL: @until_tail(
// CHECK: load <8 x i32>
KERNEL unsigned until_tail(const int *ring, size_t at, size_t tail,
                           size_t size) {
  unsigned total = 0;
  for (; at != tail; at = (at + 1) % size)
    total += ring[at];
  return total;
}

// Both halves run in vectors.
// CHECK-LABEL: @joined(
// CHECK: load <8 x i32>
KERNEL void joined(int *out, const int *front, const int *back, long k,
                   long n) {
  for (long i = 0; i < n; i++)
    out[i] = *(i < k ? front + i : back + i - k) ^ 1;
}

__attribute__((optnone)) void trial(long n) {
  long count = 5 * n;
  for (long size = 1 + n % 7; size < 400; size += 128 + n % 5) {
    long head = n * 31 % size;
    float *floats = ARRAY(float, size), *stream = ARRAY(float, count);
    int *ints = ARRAY(int, size);
    by_remainder(stream, floats, n % 2 ? head : -n, size, count);
    by_signed_remainder(floats, stream, head, size, count);
    RESULT(by_reset(floats, stream, head, size, count));
    RESULT(by_pointer(ints, ints + size, ints + head, count));
    RESULT(until_tail(ints, head, n % size, size));
  }
  int *ring = ARRAY(int, 256);
  by_mask(ARRAY(int, count), ring, n, 255, count);
  by_mask(ARRAY(int, count), ring, n, 247, count);
  by_constant_mask(ARRAY(int, count), ring, -n, count);
  joined(ARRAY(int, count), ARRAY(int, 2 * n), ARRAY(int, 3 * n), 2 * n, count);
}
