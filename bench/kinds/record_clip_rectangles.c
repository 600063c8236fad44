// Moves rectangles by a scroll offset and clips them to a window.
// Shape: four 32-bit fields; two take a maximum and two a minimum.
#include "case.h"

typedef struct {
  int32_t left, top, right, bottom;
} Rect;

static inline int32_t min(int32_t a, int32_t b) { return a < b ? a : b; }
static inline int32_t max(int32_t a, int32_t b) { return a > b ? a : b; }

KERNEL void clip_rects(Rect *out, const Rect *in, int n, Rect window, int dx,
                       int dy) {
  for (int i = 0; i < n; i++) {
    Rect r = in[i];
    out[i].left = max(r.left + dx, window.left);
    out[i].top = max(r.top + dy, window.top);
    out[i].right = min(r.right + dx, window.right);
    out[i].bottom = min(r.bottom + dy, window.bottom);
  }
}

static Rect *out, *in;
static int n;
static const Rect window = {0, 40, 1920, 1080};

DRIVER void setup(void) {
  n = opaque(5003);
  out = buffer(n * sizeof *out);
  in = buffer(n * sizeof *in);
  for (int i = 0; i < n; i++) {
    int32_t v[4];
    fill_i32(v, 2, -200, 1800);
    fill_i32(v + 2, 2, 1, 400);
    in[i] = (Rect){v[0], v[1], v[0] + v[2], v[1] + v[3]};
  }
}
DRIVER void run(void) { clip_rects(out, in, n, window, 13, -70); }
DRIVER void check(void) {
  result_bytes(out, n * sizeof *out);
  for (int k = 0; k < 24; k++) {
    clip_rects(out, out + k % 2, k, window, -k, k);
    result_bytes(out, 26 * sizeof *out);
  }
}
