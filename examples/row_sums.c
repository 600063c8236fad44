// The sum of each row of WIDTH floats, for docs/row-sums.md.
#include <lanewise_bench.h>

#ifndef WIDTH
#define WIDTH 7
#endif

KERNEL void row_sums(float *restrict sums, const float (*in)[WIDTH],
                     long rows) {
  for (long row = 0; row < rows; row++) {
    float sum = 0;
    for (int column = 0; column < WIDTH; column++)
      sum += in[row][column];
    sums[row] = sum;
  }
}

static float *sums, (*in)[WIDTH];
static long rows, checked;

void setup(void) {
  // Of both arrays. A multiple of 16 rows leaves no work for a tail.
  rows =
      (long)(parameter("kilobytes", 24) * 1024 / (sizeof *in + sizeof *sums)) /
      16 * 16;
  in = buffer(rows * sizeof *in);
  sums = buffer(rows * sizeof *sums);
  checked = rows < 4096 ? rows : 4096;
  fill_f32(*in, checked * WIDTH, -1, 1);
}
void run(void) { row_sums(sums, in, rows); }
void check(void) { result_f32(sums, checked); }
