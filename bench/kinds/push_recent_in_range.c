#include "case.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

// Collects the readings that lie in a range, newest first.
struct list {
  double *data;
  int size, room;
};

__attribute__((noinline)) static void list_reserve(struct list *l, int wanted) {
  int room = l->room + l->room / 2;
  if (room < wanted)
    room = wanted + 7;
  double *data = realloc(l->data, room * sizeof(double));
  if (data == NULL)
    abort();
  l->data = data;
  l->room = room;
}

KERNEL void recent_in_range(struct list *found, const double *readings,
                            int count, double low, double high) {
  for (int i = count - 1; i >= 0; --i) {
    double r = readings[i];
    if (r >= low && r < high) {
      if (found->size >= found->room)
        list_reserve(found, found->size + 1);
      found->data[found->size++] = r;
    }
  }
}

static struct list out;
static double *in;
static int n;
DRIVER void setup(void) {
  n = opaque(36007);
  in = buffer(n * 8);
  fill_f64(in, n, 0, 100);
  in[1] = 30, in[2] = 70, in[3] = NAN, in[4] = INFINITY, in[5] = -0.0;
  out = (struct list){buffer(n * 8), 0, n};
}
DRIVER void run(void) { out.size = 0, recent_in_range(&out, in, n, 30, 70); }
DRIVER void check(void) {
  result_bytes(out.data, out.size * 8);
  struct list l = {0};
  for (int m = 0; m < 300; m += 1 + m / 8) {
    recent_in_range(&l, in + 1, m, m % 3 ? 30 : 0, m % 5 ? 70 : INFINITY);
    recent_in_range(&l, in, m, 5, 5);
    result_bytes((int[]){l.size, l.room}, 8);
  }
  result_bytes(l.data, l.size * 8);
  free(l.data);
}
