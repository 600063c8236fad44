// AVX2 has no masks for bytes and words. A load takes the whole vector if that
// stays in a page, and a store loops over the lanes that are set.
//
// REQUIRES: avx2
// RUN: %force(widen.v32.x1) -march=znver3
// RUN: %check --implicit-check-not='masked.{{(load|store)}}.v32'
// RUN: %compare
// RUN: %force(widen.v8.x2) -march=x86-64
// RUN: %compare
#include "trial.h"

// CHECK-LABEL: @blit(
// CHECK: icmp ule i64 {{.*}}, 4064
// CHECK: asm "vmovups
// CHECK: @llvm.cttz.i64
KERNEL void blit(uint8_t *out, const uint8_t *in, const uint8_t *mask, long n) {
  for (long i = 0; i < n; i++)
    if (mask[i] & 1)
      out[i] = in[i];
}

typedef __attribute__((aligned(1))) uint16_t loose_word;

// CHECK-LABEL: @total(
KERNEL uint32_t total(const loose_word *in, const uint8_t *mask, long n) {
  uint32_t sum = 0;
  for (long i = 0; i < n; i++)
    if (mask[i] & 1)
      sum += in[i];
  return sum;
}

__attribute__((optnone)) void trial(long n) {
  // No lane is set at either end, where there is no memory.
  for (long margin = 0; margin < 40; margin += 13) {
    long all = n + (2 * margin);
    uint8_t *mask = ARRAY(uint8_t, all);
    for (long i = 0; i < margin; i++)
      mask[i] = mask[all - 1 - i] = 0;
    blit(ARRAY(uint8_t, n) - margin, ARRAY(uint8_t, n) - margin, mask, all);
    RESULT(total(ARRAY(uint16_t, n) - margin, mask, all));
  }
  // Here one word has a byte in each page.
  uint8_t *bytes = ARRAY(uint8_t, 8192), *one = ARRAY(uint8_t, 64);
  for (long i = 0; i < 64; i++)
    one[i] = i == n % 64;
  RESULT(total((loose_word *)(bytes + 4095 - (2 * (n % 64))), one, 64));
}
