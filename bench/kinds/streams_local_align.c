#include "case.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

// A row of a local alignment: affine gaps down a column, linear gaps along the
// row. Scores fit in 16 bits.
#define MAX(a, b) ((a) > (b) ? (a) : (b))

KERNEL void align_row(int16_t *h, int16_t *e, int16_t *peak,
                      const int16_t *h_up, const int16_t *e_up,
                      const int16_t *score, int16_t open, int16_t extend,
                      int16_t gap, size_t columns) {
  int16_t left = 0;
  for (size_t j = 0; j < columns; ++j) {
    int16_t opened = h_up[j + 1] - open, extended = e_up[j] - extend;
    int16_t down = MAX(opened, extended), across = left - gap;
    int16_t cell = h_up[j] + score[j];
    if (cell < down)
      cell = down;
    if (cell < across)
      cell = across;
    if (cell < 0)
      cell = 0;
    e[j] = down;
    h[j + 1] = left = cell;
    peak[j] = MAX(peak[j], cell);
  }
}

enum { W = 517, SPAN = 528, ROWS = 100 };
static int16_t *h, *e, *peak, *profile;
static uint8_t *bases;
DRIVER void setup(void) {
  h = buffer((ROWS + 1) * SPAN * 2), e = buffer((ROWS + 1) * SPAN * 2),
  peak = buffer(SPAN * 2);
  profile = buffer(4 * SPAN * 2), bases = buffer(SPAN + ROWS);
  fill_bytes(bases, SPAN + ROWS, 0, 4),
      memcpy(bases + SPAN + 10, bases + 20, 60);
  for (int i = 0; i < 4 * SPAN; i++)
    profile[i] = bases[i % SPAN] == i / SPAN ? 5 : -4;
}
DRIVER void run(void) {
  memset(peak, 0, SPAN * 2);
  for (int i = 0, at = 0; i < ROWS; i++, at += SPAN)
    align_row(h + at + SPAN, e + at + SPAN, peak, h + at, e + at,
              profile + bases[SPAN + i] * SPAN, 8, 2, opaque(6), opaque(W));
}
static void report(int m) {
  result_bytes(h, m * 2), result_bytes(e, m * 2), result_bytes(peak, SPAN * 2);
}
DRIVER void check(void) {
  report((ROWS + 1) * SPAN);
  int16_t *up = h + 60 * SPAN;
  up[3] = 32000;
  for (int m = 0; m < 140; m += 1 + m / 8)
    align_row(h, e, peak, m % 5 ? up : h, m % 7 ? e + 60 * SPAN : e, profile, 8,
              2, (int16_t[]){6, 0, 1, 30000}[m % 4], m),
        report(SPAN);
}
