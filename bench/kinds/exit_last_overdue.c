// Finds the latest open invoice that is overdue, stopping at the archive mark.
// Shape: a backward search over two streams of different widths, with two
// exits.
#include "case.h"

KERNEL long last_overdue(const int64_t *due, const uint8_t *state, long n,
                         int64_t today, int64_t *days) {
  for (long i = n - 1; i >= 0; i--) {
    if (state[i] == 255)
      return -2;
    if (state[i] == 1 && due[i] < today) {
      *days = today - due[i];
      return i;
    }
  }
  return -1;
}

static int64_t *due, days;
static uint8_t *state;
static long n, at;

DRIVER void setup(void) {
  n = opaque(12007);
  due = buffer(n * sizeof *due);
  state = buffer(n * sizeof *state);
  fill_bytes(state, n, 0, 3);
  for (long i = 0; i < n; i++)
    due[i] = 20000 + (state[i] == 1 ? i % 90 : i % 90 - 60);
  state[141] = 1;
  due[141] = 19950;
}
DRIVER void run(void) { at = last_overdue(due, state, n, 20000, &days); }
DRIVER void check(void) {
  result_bytes(&at, sizeof at);
  result_bytes(&days, sizeof days);
  state[9] = 255;
  for (long k = 0; k < 200; k++) {
    at = last_overdue(due, state, k, 20000 + k % 3 * 9, &days);
    result_bytes(&at, sizeof at);
    result_bytes(&days, sizeof days);
  }
  setup(); // The edge cases changed the inputs.
}
