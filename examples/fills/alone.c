// Fills of one length, with nothing that waits for them.
#include "fill.h"

KERNEL void kernel(Element *to, long length, Element value) {
  fill(to, length, value, false);
}
KERNEL void with_memset(Element *to, long length, Element value) {
  fill(to, length, value, true);
}

enum { FILLS = 256 };
static Element *data, value;
static long length;

void setup(void) {
  length = parameter("length", 13);
  data = buffer(length * sizeof *data);
  value = some_value();
}
void run(void) {
  for (int i = 0; i < FILLS; i++)
    kernel(data, length, value);
}
void check(void) { result_bytes(data, length * sizeof *data); }
