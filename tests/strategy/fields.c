// Fields of a run-time width are moved by byte shuffles, and flags are stored a
// byte at a time. No byte past the last field's is touched.
//
// REQUIRES: avx2
// RUN: %force(fields.v8) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK-COUNT-4: with plan fields.
// CHECK-LABEL: @unpack(
// CHECK: lw.body{{.*}}:
// CHECK-COUNT-2: load <16 x i8>
// CHECK: @llvm.x86.avx2.pshuf.b
// CHECK: lshr <8 x i32>
KERNEL void unpack(uint32_t *out, const uint8_t *packed, size_t width,
                   size_t n) {
  uint64_t mask = (1ULL << width) - 1;
  for (size_t i = 0; i < n; i++) {
    uint64_t word;
    __builtin_memcpy(&word, packed + i * width / 8, sizeof word);
    out[i] = word >> i * width % 8 & mask;
  }
}

// CHECK-LABEL: @pack(
// CHECK: lw.body{{.*}}:
// CHECK: store <16 x i8>
KERNEL void pack(uint32_t *packed, const uint16_t *in, size_t width, size_t n) {
  for (size_t i = 0; i < n; i++) {
    size_t bit = i * width;
    uint32_t field = in[i] & ((1U << width) - 1);
    packed[bit / 32] |= field << bit % 32;
    if (bit % 32 + width > 32)
      packed[bit / 32 + 1] |= field >> (32 - bit % 32);
  }
}

// CHECK-LABEL: @mark(
// CHECK: lw.body{{.*}}:
// CHECK: bitcast <8 x i1> {{.*}} to i8
KERNEL void mark(uint8_t *restrict flags, const float *in, size_t n) {
  for (size_t i = 0; i < n; i++)
    flags[i / 8] |= (in[i] > 0) << i % 8;
}

KERNEL void mark_some(uint8_t *restrict flags, const float *in, size_t n) {
  for (size_t i = 0; i < n; i++)
    if (in[i] > 1e9F)
      flags[i / 8] |= 1 << i % 8;
}

// The second byte of the last pair does not exist.
KERNEL void mark_pairs(uint8_t *restrict pairs, const uint8_t *low,
                       const uint8_t *high, size_t n) {
  for (size_t i = 0; i < n; i++) {
    uint8_t *pair = pairs + (i >> 3) * 2;
    pair[0] |= low[i];
    if (high[i])
      pair[1] |= high[i];
  }
}

void trial(long n) {
  uint8_t *none = ARRAY(uint8_t, n + 1);
  __builtin_memset(none, 0, n + 1);
  mark_pairs(ARRAY(uint8_t, n / 8 * 2 + 1), ARRAY(uint8_t, n + 1), none, n + 1);
  long width = 1 + n % 32, narrow = 1 + n % 16;
  uint8_t *untouched = ARRAY(uint8_t, n / 8 + 1);
  unpack(ARRAY(uint32_t, n + 1), ARRAY(uint8_t, n *width / 8 + 8), width,
         n + 1);
  pack(ARRAY(uint32_t, (n * narrow + 31) / 32), ARRAY(uint16_t, n), narrow, n);
  mark(ARRAY(uint8_t, (n + 7) / 8), ARRAY(float, n), n);
  make_read_only(untouched);
  mark_some(untouched, ARRAY(float, n), n);
}
