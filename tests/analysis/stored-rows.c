// A nest may store to rows that it reaches through pointers or a clamp, behind
// a test that those differ from each other and from all that it reads.
//
// REQUIRES: avx2
// RUN: %force(outer.v8.x1) -march=znver3
// RUN: %check --implicit-check-not=gather
// RUN: %compare
// RUN: %choose -march=znver3
// RUN: %check --check-prefix=CHOSEN
// RUN: %compare
#include "trial.h"

// CHOSEN: stored-rows.c:[[#@LINE+4]]:{{.*}} with plan interchange.outer.promote.
// CHECK: stored-rows.c:[[#@LINE+3]]:{{.*}} with plan {{[^ ]*}}outer.promote.
KERNEL void multiply(unsigned **c, unsigned **a, unsigned **b, int rows,
                     int depth, int n) {
  for (int i = 0; i < rows; i++)
    for (int k = 0; k < depth; k++)
      for (int j = 0; j < n; j++)
        c[i][j] = (c[i][j] * 3) + (a[i][k] * b[k][j]);
}

// CHECK: stored-rows.c:[[#@LINE+2]]:{{.*}} with plan outer.transpose.
KERNEL void smooth(float **out, float **in, long rows, long n) {
  for (long i = 0; i < rows; i++) {
    float state = 0;
    for (long j = n - 1; j >= 0; j--)
      out[i][j] = state = (state * 0.3F) + in[i][j];
  }
}

// Neither the clamp nor the 32-bit index is affine.
// CHECK: stored-rows.c:[[#@LINE+3]]:{{.*}} with plan outer.
KERNEL void accumulate_down(unsigned *image, int top, int rows, int height,
                            int n) {
  for (int x = 0; x < n; x++) {
    unsigned sum = 0;
    for (int k = 0; k < rows; k++) {
      int y = top + k < 0 ? 0 : top + k >= height ? height - 1 : top + k;
      image[(y * n) + x] = sum += image[(y * n) + x];
    }
  }
}

// CHECK: stored-rows.c:[[#@LINE+3]]:{{.*}} with plan outer.
KERNEL void blur(float *out, float **in, long y, long radius, long last,
                 long n) {
  for (long x = 0; x < n; x++) {
    float sum = 0;
    for (long k = y - radius; k <= y + radius; k++)
      sum += in[k < 0 ? 0 : k > last ? last : k][x] * 0.3F;
    out[x] = sum;
  }
}

struct image {
  uint8_t **rows;
};

// A row may hold the pointer to the table of rows.
// CHECK: stored-rows.c:[[#@LINE+3]]:{{.*}} with plan outer.transpose.
KERNEL void undo_differences(const struct image *image, const uint8_t *steps,
                             long rows, long n) {
  for (long i = 0; i < rows; i++) {
    uint8_t sum = 0, *row = image->rows[i];
    for (long j = 0; j < n; j++)
      row[j] = sum += steps[(i * n) + j];
  }
}

// CHECK-LABEL: @multiply(
// CHECK: lw.row.guard{{.*}}:
// CHECK: lw.row.among{{.*}}:
// CHECK: store <8 x i32>

// Rows in order, in reverse, shuffled, with one twice, or with two that overlap.
__attribute__((optnone)) static void point(void **table, void *data, long rows,
                                           long bytes, long kind) {
  for (long i = 0; i < rows; i++) {
    long place = kind == 1   ? rows - 1 - i
                 : kind == 2 ? (i * 41) % rows
                 : kind == 3 ? i - (i == rows / 2 && i > 0)
                             : i;
    long back = kind == 4 && i > 0 && i == rows - 1 && bytes > 0 ? 4 : 0;
    table[i] = (char *)data + (place * bytes) - back;
  }
}

// The first row overwrites the pointer to a table that has only that row.
__attribute__((optnone)) static void swap_tables(long rows) {
  enum { Width = sizeof(struct image) };
  struct image image = {ARRAY(uint8_t *, 1)};
  uint8_t *table[40], **next = table, bytes[Width],
                      *steps = ARRAY(uint8_t, rows *Width);
  point((void **)table, ARRAY(uint8_t, rows *Width), rows, Width, 0);
  uint8_t **first = image.rows;
  first[0] = (uint8_t *)&image;
  __builtin_memcpy(bytes, &next, Width);
  for (int j = 0; j < Width; j++)
    steps[j] = bytes[j] - (j > 0 ? bytes[j - 1] : 0);
  undo_differences(&image, steps, rows, Width);
  first[0] = 0;
  __builtin_memset(steps, 0, Width);
}

__attribute__((optnone)) void trial(long count) {
  long rows = 1 + (count % 37), n = (count * 5) % 43, depth = 1 + (count % 9);
  long kind = count % 5;
  unsigned *c[40], *a[40], *b[40];
  point((void **)c, ARRAY(unsigned, rows *n), rows, 4 * n, kind);
  point((void **)a, ARRAY(unsigned, rows *depth), rows, 4 * depth, 2);
  point((void **)b, ARRAY(unsigned, depth *n), depth, 4 * n, kind);
  multiply(c, a, b, rows, depth, n);
  if (depth <= rows && depth <= n) {
    multiply(c, c, b, rows, depth, n);
    multiply(c, a, c, rows, depth, n);
  }

  float *out[40], *in[40];
  point((void **)out, ARRAY(float, rows *n), rows, 4 * n, kind);
  point((void **)in, ARRAY(float, rows *n), rows, 4 * n, 0);
  smooth(out, in, rows, n);
  smooth(in + 1, in, rows - 1, n);
  blur(ARRAY(float, n), in, count % 4, 2, rows - 1, n);
  blur(in[0], in, count % 4, 2, rows - 1, n);

  accumulate_down(ARRAY(unsigned, rows *n), (count % 4) - 1, depth, rows, n);

  uint8_t *lines[40];
  point((void **)lines, ARRAY(uint8_t, rows *(n + 4)), rows, n + 4, kind);
  undo_differences(&(struct image){lines}, ARRAY(uint8_t, rows *(n + 4)), rows,
                   n + 4);
  swap_tables(rows);
}
