// Mixes a voice, scaled by a Q15 envelope, into 16-bit music with clipping.
// Shape: a rounding fixed-point multiply followed by a saturating add.
#include "case.h"

KERNEL void mix_voice(int16_t *out, const int16_t *music, const int16_t *voice,
                      const int16_t *envelope, int n) {
  for (int i = 0; i < n; i++) {
    int s = music[i] + ((voice[i] * envelope[i] + 16384) >> 15);
    if (s > 32767)
      s = 32767;
    else if (s < -32768)
      s = -32768;
    out[i] = s;
  }
}

static int16_t *out, *music, *voice, *envelope;
static int n;

DRIVER void setup(void) {
  n = opaque(22050);
  out = buffer(n * sizeof *out);
  music = buffer(n * sizeof *music);
  voice = buffer(n * sizeof *voice);
  envelope = buffer(n * sizeof *envelope);
  fill_bytes(music, n * 2, 0, 256);
  fill_bytes(voice, n * 2, 0, 256);
  for (int i = 0; i < n; i++)
    envelope[i] = i;
}
DRIVER void run(void) { mix_voice(out, music, voice, envelope, n); }
DRIVER void check(void) {
  result_bytes(out, n * sizeof *out);
  voice[11] = envelope[11] = -32768;
  for (int k = 0; k < 70; k++) {
    mix_voice(out, music + k, voice, envelope, k);
    result_bytes(out, 80 * sizeof *out);
  }
  setup(); // The edge cases changed the inputs.
}
