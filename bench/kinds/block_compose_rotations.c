// The product of two quaternions of doubles, one pair per call.
// Shape: a straight-line block with permuted operands and mixed signs.
#include "case.h"

typedef struct {
  double w, x, y, z;
} Quaternion;

KERNEL void compose(Quaternion *out, const Quaternion *p, const Quaternion *q) {
  Quaternion r;
  r.w = p->w * q->w - p->x * q->x - p->y * q->y - p->z * q->z;
  r.x = p->w * q->x + p->x * q->w + p->y * q->z - p->z * q->y;
  r.y = p->w * q->y - p->x * q->z + p->y * q->w + p->z * q->x;
  r.z = p->w * q->z + p->x * q->y - p->y * q->x + p->z * q->w;
  *out = r;
}

static Quaternion *out, *p, *q;
static int n;

DRIVER void setup(void) {
  n = opaque(2003);
  out = buffer(n * sizeof *out);
  p = buffer(n * sizeof *p);
  q = buffer(n * sizeof *q);
  fill_f64((double *)p, 4 * n, -1, 1);
  fill_f64((double *)q, 4 * n, -1, 1);
}
DRIVER void run(void) {
  for (int i = 0; i < n; i++)
    compose(out + i, p + i, q + i);
}
DRIVER void check(void) {
  result_f64((double *)out, 4 * n);
  compose(out, out, out + 1);
  result_f64((double *)out, 4);
}
