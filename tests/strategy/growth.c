// The iterations between two growths are a loop of their own. An element that
// is passed by its address is stored only for the call, unless there are two.
//
// REQUIRES: avx2
// RUN: %force(widen.v8) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

typedef struct {
  int *data;
  long size, room, seen;
} List;

KERNEL static void push_slowly(List *list, int *item) {
  list->seen = list->seen * 3 % 1001 + *item;
  list->data[list->size++] = (*item)++;
  list->room += 40;
}

static inline void push(List *list, int *item) {
  if (list->size == list->room)
    push_slowly(list, item);
  else
    list->data[list->size++] = *item;
}

// CHECK: with plan widen.v8
// CHECK-LABEL: @push_halves(
// CHECK: lw.body{{.*}}:
// CHECK-NOT: call
// CHECK: store <8 x i32>
KERNEL void push_halves(List *list, const int *in, long n) {
  for (long i = 0; i < n; i++) {
    int item = in[i] / 2;
    push(list, &item);
  }
}

// CHECK-LABEL: @push_twice(
KERNEL void push_twice(List *first, List *second, const int *in, long n) {
  for (long i = 0; i < n; i++) {
    int item = in[i] / 2;
    if (first->size == first->room)
      push_slowly(first, &item);
    else
      first->data[first->size++] = 1;
    if (second->size == second->room)
      push_slowly(second, &item);
    else
      second->data[second->size++] = 2;
  }
}

void trial(long n) {
  List first = {ARRAY(int, 2 * n)}, second = {ARRAY(int, n)};
  push_twice(&first, &second, ARRAY(int, n), n);
  push_halves(&first, ARRAY(int, n), n);
  RESULT(first.seen);
  RESULT(second.seen);
}
