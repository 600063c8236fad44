// Spreads a column's packed values over its rows, with a default for null rows.
// Shape: an expand of doubles, steered by byte flags.
#include "case.h"

KERNEL int expand_nullable(double *rows, const double *packed,
                           const uint8_t *present, int n, double fallback) {
  int used = 0;
  for (int i = 0; i < n; i++) {
    if (present[i])
      rows[i] = packed[used++];
    else
      rows[i] = fallback;
  }
  return used;
}

static double *rows, *packed;
static uint8_t *present;
static int n, used;

DRIVER void setup(void) {
  n = opaque(6007);
  rows = buffer(n * sizeof *rows);
  packed = buffer(n * sizeof *packed);
  present = buffer(n);
  fill_f64(packed, n, -100, 100);
  fill_bytes(present, n, 0, 3);
}
DRIVER void run(void) { used = expand_nullable(rows, packed, present, n, -1); }
DRIVER void check(void) {
  result_bytes(&used, sizeof used);
  result_f64(rows, n);
  for (int i = 0; i < 80; i++)
    present[i] = i >= 40;
  for (int k = 0; k < 100; k += 3) {
    used = expand_nullable(rows, packed, present, k, 0);
    result_bytes(&used, sizeof used);
    result_f64(rows, 100);
  }
  setup(); // The edge cases changed the inputs.
}
