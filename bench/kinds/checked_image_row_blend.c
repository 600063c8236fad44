// Averages two rows of a byte image through accessors that check every index.
// Shape: three trapping bounds checks on offset indices, each with its own
// base.
#include "case.h"

typedef struct {
  uint8_t *bytes;
  size_t size;
} Bytes;

static inline uint8_t *at(Bytes b, size_t i) {
  if (i >= b.size)
    __builtin_trap();
  return b.bytes + i;
}

KERNEL void blend_rows(Bytes out, size_t start, Bytes image, size_t top,
                       size_t stride, size_t width) {
  for (size_t x = 0; x < width; x++) {
    int above = *at(image, top + x), below = *at(image, top + stride + x);
    *at(out, start + x) = (above + below + 1) / 2;
  }
}

static Bytes out, image;
static size_t width, height;

DRIVER void setup(void) {
  width = opaque(1283);
  height = opaque(24);
  image = (Bytes){buffer(width * height), width * height};
  out = (Bytes){buffer(width * height / 2), width * height / 2};
  fill_bytes(image.bytes, image.size, 0, 256);
}
DRIVER void run(void) {
  for (size_t y = 0; y < height / 2; y++)
    blend_rows(out, y * width, image, 2 * y * width, width, width);
}
static void past_input(void) {
  blend_rows(out, 0, image, image.size - 2 * width + 1, width, width);
}
static void past_output(void) {
  blend_rows(out, out.size - 77, image, 0, width, width);
}
DRIVER void check(void) {
  result_bytes(out.bytes, out.size);
  for (size_t k = 0; k < 70; k++) {
    blend_rows(out, out.size - k, image, k, width, k);
    result_bytes(out.bytes + out.size - 80, 80);
  }
  result_ending(past_input);
  result_ending(past_output);
}
