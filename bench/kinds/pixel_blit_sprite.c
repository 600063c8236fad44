// Draws a sprite through its mask, whose opaque parts come in runs.
// Shape: a conditional load and a conditional store of bytes.
#include "case.h"

KERNEL void blit(uint8_t *screen, const uint8_t *sprite, const uint8_t *mask,
                 int n) {
  for (int i = 0; i < n; i++)
    if (mask[i])
      screen[i] = sprite[i];
}

static uint8_t *screen, *sprite, *mask;
static int n;

DRIVER void setup(void) {
  n = opaque(8003);
  screen = buffer(n);
  sprite = buffer(n);
  mask = buffer(n);
  fill_bytes(screen, n, 0, 256);
  fill_bytes(sprite, n, 0, 256);
  fill_bytes(mask, n, 0, 50);
  for (int i = 0, opaque_here = 0; i < n; i++) {
    opaque_here ^= mask[i] == 0;
    mask[i] = opaque_here;
  }
}
DRIVER void run(void) { blit(screen, sprite, mask, n); }
DRIVER void check(void) {
  for (int k = 0; k < 70; k++)
    blit(screen + k, screen, mask + k, k);
  result_bytes(screen, n);
  setup(); // The edge cases changed the inputs.
}
