// Fills whose lengths are drawn from 1 to "length". With "sorted", the same
// lengths come in order, and so every branch can be predicted.
#include "fill.h"
#include <stdlib.h>

// More than a branch predictor can learn.
enum { FILLS = 1 << 16 };

KERNEL void kernel(Element *to, const int *lengths, Element value) {
  for (long i = 0; i < FILLS; i++)
    fill(to, lengths[i], value, false);
}
KERNEL void with_memset(Element *to, const int *lengths, Element value) {
  for (long i = 0; i < FILLS; i++)
    fill(to, lengths[i], value, true);
}

static Element *data;
static int *lengths, longest;

static int rising(const void *left, const void *right) {
  return *(const int *)left - *(const int *)right;
}

void setup(void) {
  longest = parameter("length", 13);
  data = buffer(longest * sizeof *data);
  lengths = buffer(FILLS * sizeof *lengths);
  fill_i32(lengths, FILLS, 1, longest + 1);
  if (parameter("sorted", 0))
    qsort(lengths, FILLS, sizeof *lengths, rising);
}
void run(void) { kernel(data, lengths, some_value()); }
void check(void) { result_bytes(data, longest * sizeof *data); }
