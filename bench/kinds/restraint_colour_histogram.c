// Counts the pixels of an RGB picture in 4096 coarse colour bins.
// Shape: a histogram whose index is computed from stride-3 bytes, with many
// collisions.
#include "case.h"

#include <string.h>

KERNEL void count_colours(uint32_t *restrict bins, const uint8_t *rgb,
                          size_t n) {
  for (size_t i = 0; i < n; i++, rgb += 3)
    bins[(rgb[0] >> 4) << 8 | (rgb[1] >> 4) << 4 | rgb[2] >> 4]++;
}

static uint32_t *bins;
static uint8_t *rgb;
static size_t n;

DRIVER void setup(void) {
  n = opaque(19203);
  bins = buffer(4096 * sizeof *bins);
  rgb = buffer(3 * n * sizeof *rgb);
  fill_bytes(rgb, 3 * n, 0, 40);
  for (size_t i = 0; i < 3 * n; i++)
    rgb[i] += i / 90 * (i % 3 + 1) % 216;
}
DRIVER void run(void) {
  memset(bins, 0, 4096 * sizeof *bins);
  count_colours(bins, rgb, n);
}
DRIVER void check(void) {
  result_bytes(bins, 4096 * sizeof *bins);
  for (size_t k = 0; k < 40; k++)
    count_colours(bins, rgb + k, k);
  result_bytes(bins, 4096 * sizeof *bins);
}
