// Filters four interleaved audio channels with one biquad section.
// Shape: serial in time; four strict-float channels, each with two values of
// state.
#include "case.h"

typedef struct {
  float b0, b1, b2, a1, a2;
} Biquad;

KERNEL void filter_quad(float *out, const float *in, int frames, Biquad f) {
  float s1[4] = {0}, s2[4] = {0};
  for (int i = 0; i < frames; i++)
    for (int c = 0; c < 4; c++) {
      float x = in[4 * i + c];
      float y = f.b0 * x + s1[c];
      s1[c] = f.b1 * x - f.a1 * y + s2[c];
      s2[c] = f.b2 * x - f.a2 * y;
      out[4 * i + c] = y;
    }
}

static float *out, *in;
static int frames;
static const Biquad low_pass = {0.0675f, 0.135f, 0.0675f, -1.143f, 0.4128f};

DRIVER void setup(void) {
  frames = opaque(4410);
  out = buffer(4 * frames * sizeof *out);
  in = buffer(4 * frames * sizeof *in);
  fill_f32(in, 4 * frames, -1, 1);
}
DRIVER void run(void) { filter_quad(out, in, frames, low_pass); }
DRIVER void check(void) {
  result_f32(out, 4 * frames);
  for (int k = 0; k < 12; k++) {
    filter_quad(out, out, k, low_pass);
    result_f32(out, 52);
  }
}
