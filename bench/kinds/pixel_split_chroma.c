// Predicts blocks of two chroma planes from their interleaved samples.
// Shape: a bilinear filter into two outputs that share their rows.
#include "case.h"

enum { PITCH = 32, BLOCKS = 64, SOURCE_PITCH = 2 * 8 * BLOCKS + 2 };

KERNEL void predict(uint8_t *u, uint8_t *v, long pitch, const uint8_t *in,
                    long in_pitch, int phase, int width, int height) {
  int right = phase & 7, left = 8 - right;
  for (int y = 0; y < height; y++, u += pitch, v += pitch, in += in_pitch)
    for (int x = 0; x < width; x++) {
      u[x] = (left * in[2 * x] + right * in[2 * x + 2] + 4) >> 3;
      v[x] = (left * in[2 * x + 1] + right * in[2 * x + 3] + 4) >> 3;
    }
}

static uint8_t *out, *in;

DRIVER void setup(void) {
  out = buffer(8 * PITCH);
  in = buffer(8 * SOURCE_PITCH);
  fill_bytes(out, 8 * PITCH, 0, 256);
  fill_bytes(in, 8 * SOURCE_PITCH, 0, 256);
}
DRIVER void run(void) {
  for (int block = 0; block < BLOCKS; block++)
    predict(out, out + 16, opaque(PITCH), in + 16 * block, opaque(SOURCE_PITCH),
            block, opaque(block % 4 ? 8 : 4), opaque(8));
}
DRIVER void check(void) {
  result_bytes(out, 8 * PITCH);
  for (int k = 0; k < 17; k++) {
    predict(out, out + k, PITCH, in, SOURCE_PITCH, k, k % 2 ? 8 : k, 8);
    result_bytes(out, 8 * PITCH);
  }
}
