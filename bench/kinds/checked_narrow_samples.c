// Applies a gain to samples and stores them as 16 bits, refusing any that do
// not fit. Shape: a range check that returns an error, with a narrowing store
// after it.
#include "case.h"

KERNEL long narrow_samples(int16_t *out, const int32_t *in, long n,
                           int32_t gain) {
  for (long i = 0; i < n; i++) {
    int32_t value = (in[i] * gain) >> 8;
    if (value < INT16_MIN || value > INT16_MAX)
      return -i - 1;
    out[i] = (int16_t)value;
  }
  return n;
}

static int16_t *out;
static int32_t *in;
static long n, answer;

DRIVER void setup(void) {
  n = opaque(8009);
  out = buffer(n * sizeof *out);
  in = buffer(n * sizeof *in);
  fill_i32(in, n, -20000, 20000);
}
DRIVER void run(void) { answer = narrow_samples(out, in, n, 300); }
DRIVER void check(void) {
  result_bytes(&answer, sizeof answer);
  result_bytes(out, n * sizeof *out);
  in[0] = INT16_MAX;
  in[1] = INT16_MIN;
  in[5003] = 32768;
  in[n - 1] = -32769;
  long edges[] = {narrow_samples(out, in, 0, 256),
                  narrow_samples(out, in, n, 256),
                  narrow_samples(out + 5100, in + 5100, n - 5100, 256)};
  result_bytes(edges, sizeof edges);
  result_bytes(out, n * sizeof *out);
  setup(); // The edge cases changed the inputs.
}
