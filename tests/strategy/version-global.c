// The end of a row may be a global, which a version must leave as it is.
//
// REQUIRES: avx2
// RUN: %force(version) -O3 -march=znver3
// RUN: %compare
// RUN: %choose -O3 -march=znver3
// RUN: %compare
#include "trial.h"

// Declared without a size, as a symbol that the linker puts after a table.
extern uint8_t table_end[];
__asm__(".data; .ascii \"sixteen and more.\"; .globl table_end;"
        "table_end: .byte 0; .text");

KERNEL int is_end(const uint8_t *at) { return at == table_end; }

KERNEL void add_rest(uint8_t *out, long stride, const uint8_t *from, int rows) {
  for (int y = 0; y < rows; y++, out += stride) {
    uint8_t *to = out;
    for (const uint8_t *at = from; at != table_end; at++)
      *to++ += *at;
  }
}

void trial(long n) {
  const uint8_t *volatile end = table_end;
  int rows = n % 11;
  for (int width = 0; width <= 17; width++) {
    add_rest(ARRAY(uint8_t, 20 * rows), 20, end - width, rows);
    RESULT(is_end(end - width));
  }
}
