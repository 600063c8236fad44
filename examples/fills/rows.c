// Fills rows that lie "gap" bytes apart, each behind a header with its length.
// With "apart", the headers lie elsewhere, and so no load is near a store.
#include "fill.h"

// They fit the first-level cache, and are filled several times.
enum { ROWS = 8, FILLS = 256 };

typedef struct {
  const int32_t *length;
  Element *data;
} Row;

KERNEL void kernel(const Row *rows, Element value) {
  for (long i = 0; i < FILLS; i++)
    fill(rows[i].data, *rows[i].length, value, false);
}
KERNEL void with_memset(const Row *rows, Element value) {
  for (long i = 0; i < FILLS; i++)
    fill(rows[i].data, *rows[i].length, value, true);
}

static Row *rows;
static char *heap;
static long pitch;

void setup(void) {
  enum { HEADER = 8 };
  long length = parameter("length", 13), gap = parameter("gap", 0);
  bool apart = parameter("apart", 0);
  pitch = HEADER + (length * sizeof(Element) + gap + 7) / 8 * 8;
  heap = buffer(ROWS * pitch);
  rows = buffer(FILLS * sizeof *rows);
  int32_t *elsewhere = buffer(sizeof *elsewhere);
  for (long i = 0; i < FILLS; i++) {
    char *start = heap + i % ROWS * pitch;
    int32_t *header = apart ? elsewhere : (int32_t *)start;
    *header = length;
    rows[i] = (Row){header, (Element *)(start + HEADER)};
  }
}
void run(void) { kernel(rows, some_value()); }
void check(void) { result_bytes(heap, ROWS * pitch); }
