// Subtracts a sensor's black level, and blanks what is under a noise floor.
// Shape: bytes that meet two parameters of type int.
#include "case.h"

KERNEL void remove_background(uint8_t *out, const uint8_t *in, int black,
                              int floor, int n) {
  for (int i = 0; i < n; i++) {
    int signal = in[i] - black;
    out[i] = signal < floor ? 0 : signal > 255 ? 255 : signal;
  }
}

static uint8_t *out, *in;
static int n;

DRIVER void setup(void) {
  n = opaque(8003);
  out = buffer(n);
  in = buffer(n);
  fill_bytes(in, n, 0, 256);
}
DRIVER void run(void) { remove_background(out, in, opaque(16), opaque(5), n); }
DRIVER void check(void) {
  result_bytes(out, n);
  for (int k = 0; k < 70; k++) {
    remove_background(out, in + k, (k - 35) * 100, (35 - k) * 1000, k);
    result_bytes(out, k);
  }
}
