// Each fill takes its value from a load after the one before. "at" is -2 for
// the first element, -1 for the last, or else a number of bytes past the end.
#include "fill.h"

enum { FILLS = 256 };

KERNEL void kernel(Element *to, long length, const Element *from,
                   Element value) {
  for (long i = 0; i < FILLS; i++) {
    fill(to, length, value, false);
    value = ~*from;
  }
}
KERNEL void with_memset(Element *to, long length, const Element *from,
                        Element value) {
  for (long i = 0; i < FILLS; i++) {
    fill(to, length, value, true);
    value = ~*from;
  }
}

static Element *data, *from;
static long length;

void setup(void) {
  length = parameter("length", 13);
  long at = parameter("at", -1);
  long index = at == -2 ? 0 : at == -1 ? length - 1 : length + at / (BITS / 8);
  data = buffer((length + index + 1) * sizeof *data);
  from = data + index;
}
void run(void) { kernel(data, length, from, some_value()); }
void check(void) { result_bytes(data, (length + 1) * sizeof *data); }
