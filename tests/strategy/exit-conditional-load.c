// An exit may test an element that scalar code reads only in some iterations.
// It may then be missing in the others.
//
// REQUIRES: avx2
// RUN: %force(exit.v8) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK-COUNT-3: with plan exit.

// CHECK-LABEL: @first_marked_late(
// CHECK: lw.body{{.*}}:
// CHECK: select i1 {{.*}} @lanewise.spare
KERNEL long first_marked_late(const uint8_t *marked, const int *due, long n) {
  for (long i = 0; i < n; i++)
    if (marked[i] > 200 && due[i] == 7)
      return i;
  return -1;
}

// CHECK-LABEL: @last_before_end_mark(
// CHECK: lw.body{{.*}}:
// CHECK: select i1 {{.*}} @lanewise.spare
KERNEL long last_before_end_mark(const uint8_t *state, const long *due,
                                 long n) {
  for (long i = n - 1; i >= 0; i--) {
    if (state[i] == 255)
      return -2;
    if (state[i] == 1 && due[i] == 7)
      return i;
  }
  return -1;
}

typedef struct {
  int open, due;
} Bill;

// A field of a record that is read anyway needs no such care.
// CHECK-LABEL: @first_open_late(
// CHECK-NOT: @lanewise.spare
// CHECK-LABEL: @trial(
KERNEL long first_open_late(const Bill *bills, long n) {
  for (long i = 0; i < n; i++)
    if (bills[i].open > 0 && bills[i].due == 7)
      return i;
  return -1;
}

__attribute__((optnone)) void trial(long n) {
  // Each second array is half as long as the first.
  long half = n / 2;
  uint8_t *marked = ARRAY(uint8_t, n), *state = ARRAY(uint8_t, n);
  int *due = ARRAY(int, half);
  long *later = ARRAY(long, n - half) - half;
  for (long i = 0; i < n; i++) {
    marked[i] = i < half ? marked[i] : 0;
    state[i] = i < half ? 0 : state[i] & 1;
  }
  RESULT(first_marked_late(marked, due, n));
  RESULT(last_before_end_mark(state, later, n));
  if (half < 2)
    return;

  // Past the exit, the elements are wanted but missing.
  for (long i = 0; i < n; i++) {
    marked[i] = i >= half - 1 ? 255 : 0;
    state[i] = i < half;
  }
  due[half - 1] = 7;
  RESULT(first_marked_late(marked, due, n));
  state[half - 1] = 255;
  RESULT(last_before_end_mark(state, later, n));

  int *fields = ARRAY(int, 2 * n - 1);
  fields[2 * n - 2] = 0;
  RESULT(first_open_late((Bill *)fields, n));
  fields[2 * n - 4] = 1;
  fields[2 * n - 3] = 7;
  RESULT(first_open_late((Bill *)fields, 2 * n));
}
