// Finds the earliest event in a log that has the newest first.
// Shape: the worst case of a bet on rare records: every element is one.
#include "case.h"

typedef struct {
  int32_t day, minute;
} Time;

KERNEL size_t oldest(const Time *at, size_t n) {
  int32_t day = INT32_MAX, minute = INT32_MAX;
  size_t first = 0;
  for (size_t i = 0; i < n; i++)
    if (at[i].day < day || (at[i].day == day && at[i].minute < minute)) {
      day = at[i].day;
      minute = at[i].minute;
      first = i;
    }
  return first;
}

static Time *at;
static size_t n, first;

DRIVER void setup(void) {
  n = opaque(4001);
  at = buffer(n * sizeof *at);
  for (size_t i = 0; i < n; i++) {
    at[i].day = (int32_t)(n - i);
    fill_i32(&at[i].minute, 1, 0, 1439);
  }
}
DRIVER void run(void) { first = oldest(at, n); }
DRIVER void check(void) { result_bytes(&first, sizeof first); }
