// Ages the 6x6 covariance of a tracker and takes a rank-one correction from it.
// Shape: constant loops over rows of six floats.
#include "case.h"

KERNEL void update_covariance(float out[restrict 6][6], const float in[6][6],
                              const float gain[6], const float cross[6],
                              float fade) {
  for (int i = 0; i < 6; i++)
    for (int j = 0; j < 6; j++)
      out[i][j] = (in[i][j] - gain[i] * cross[j]) * fade;
}

static float (*out)[6][6], (*in)[6][6], *gain, *cross;
static int n;

DRIVER void setup(void) {
  n = opaque(701);
  out = buffer(n * sizeof *out);
  in = buffer(n * sizeof *in);
  gain = buffer(6 * n * sizeof *gain);
  cross = buffer(6 * n * sizeof *cross);
  fill_f32((float *)in, 36 * n, 0, 4);
  fill_f32(gain, 6 * n, -1, 1);
  fill_f32(cross, 6 * n, -1, 1);
}
DRIVER void run(void) {
  for (int i = 0; i < n; i++)
    update_covariance(out[i], in[i], gain + 6 * i, cross + 6 * i, 1.02f);
}
DRIVER void check(void) { result_f32((float *)out, 36 * n); }
