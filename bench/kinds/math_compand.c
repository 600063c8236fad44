#include "case.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

// Square-root companding of a camera's raw counts to one byte.
KERNEL void compand(uint8_t *code, const uint16_t *raw, int black, float gain,
                    int count) {
  while (count-- > 0) {
    int signal = raw[count] > black ? raw[count] - black : 0;
    long level = lrintf(sqrtf(signal * gain));
    code[count] = level > 255 ? 255 : (uint8_t)level;
  }
}

static uint8_t *code;
static uint16_t *raw;
static int n;
DRIVER void setup(void) {
  n = opaque(60013);
  raw = buffer(n * 2), code = buffer(n);
  fill_bytes(raw, n * 2, 0, 256);
  memcpy(raw, (uint16_t[]){7, 0, 65535, 1, 9, 25, 49, 512, 513}, 18);
}
DRIVER void run(void) { compand(code, raw, opaque(512), 1.02f, n); }
DRIVER void check(void) {
  result_bytes(code, n);
  for (int m = 0; m < 140; m += 1 + m / 8)
    for (int g = 0; g < 4; g++) { // Ties, saturation, zero, and a domain error.
      memset(code, 0x55, 160);
      compand(code, raw + 1, m % 2 * 512, (float[]){0.25f, 1e15f, 0, -1}[g], m);
      result_bytes(code, 160);
    }
}
