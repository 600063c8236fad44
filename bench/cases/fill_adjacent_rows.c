// Fills many short byte rows that lie next to each other, as an allocator
// leaves the rows of a jagged matrix. A wide masked store would overlap the
// following rows.
#include "case.h"

typedef struct {
  int64_t header;
  int32_t length;
  uint8_t data[];
} Row;

KERNEL void fill_adjacent_rows(Row *const *rows, long count, uint8_t value) {
  for (long r = 0; r < count; r++) {
    uint8_t *data = rows[r]->data;
    for (int i = 0, length = rows[r]->length; i < length; i++)
      data[i] = value;
  }
}

enum { COUNT = 512, ROW_BYTES = 24, MATRICES = 4 };
static Row **rows[MATRICES];
static char *heap[MATRICES];

DRIVER void setup(void) {
  static const int lengths[MATRICES] = {1, 2, 5, 12};
  for (int m = 0; m < MATRICES; m++) {
    heap[m] = buffer(COUNT * ROW_BYTES);
    rows[m] = buffer(COUNT * sizeof(Row *));
    for (int r = 0; r < COUNT; r++) {
      rows[m][r] = (Row *)(heap[m] + r * ROW_BYTES);
      rows[m][r]->length = lengths[m];
    }
  }
}
DRIVER void run(void) {
  for (int m = 0; m < MATRICES; m++)
    fill_adjacent_rows(rows[m], opaque(COUNT), 7);
}
DRIVER void check(void) {
  for (int m = 0; m < MATRICES; m++)
    result_bytes(heap[m], COUNT * ROW_BYTES);
}
