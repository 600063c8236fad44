// Fills a short array and reads its last element at once; the next fill needs
// that value. A masked tail store may not forward to the load.
#include "case.h"

KERNEL int32_t fill_then_load(int32_t *data, int length, const int32_t *last,
                              int repeats) {
  int32_t value = 1;
  for (int r = 0; r < repeats; r++) {
    for (int i = 0; i < length; i++)
      data[i] = value;
    value = *last + 1;
  }
  return value;
}

enum { SHAPES = 6, LONGEST = 100 };
static const int lengths[SHAPES] = {3, 7, 13, 31, 47, LONGEST};
static int32_t *data, values[SHAPES];

DRIVER void setup(void) { data = buffer(LONGEST * sizeof *data); }
DRIVER void run(void) {
  for (int s = 0; s < SHAPES; s++)
    values[s] =
        fill_then_load(data, lengths[s], data + lengths[s] - 1, opaque(200));
}
DRIVER void check(void) {
  result_bytes(values, sizeof values);
  result_bytes(data, LONGEST * sizeof *data);
}
