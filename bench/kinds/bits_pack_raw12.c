#include "case.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

// Packs 12-bit pixels two to three bytes, high bits first.
KERNEL void pack_raw12(unsigned char *dst, const uint16_t *src, int width) {
  for (int x = 0; x + 1 < width; x += 2) {
    unsigned left = src[x] & 0xFFF, right = src[x + 1] & 0xFFF;
    *dst++ = left >> 4;
    *dst++ = (left & 0xF) << 4 | right >> 8;
    *dst++ = right & 0xFF;
  }
}

enum { W = 2028, H = 32 };
static unsigned char *out;
static uint16_t *in;
DRIVER void setup(void) {
  in = buffer(W * H * 2), out = buffer(W * H * 3 / 2);
  fill_bytes(in, W * H * 2, 0, 256);
  in[1] = 0xFFFF, in[2] = 0, in[3] = 0xF000, in[4] = 0xFFF;
}
DRIVER void run(void) {
  for (int y = 0; y < H; y++)
    pack_raw12(out + y * W * 3 / 2, in + y * W, opaque(W));
}
DRIVER void check(void) {
  result_bytes(out, W * H * 3 / 2);
  for (int m = 0; m < 140; m += 1 + m / 8)
    memset(out, 0x55, 256), pack_raw12(out + 1, in + 1, m),
        result_bytes(out, 256);
  memcpy(out, in, 600), pack_raw12(out, (uint16_t *)out, 300),
      result_bytes(out, 600);
}
