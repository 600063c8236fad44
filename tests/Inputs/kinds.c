// A loop of each main kind, for tests of instrumented builds.
#include "trial.h"

KERNEL void clamp(int *out, const int *in, long n) {
  for (long i = 0; i < n; i++)
    if (in[i] > 0)
      out[i] = in[i] / 4;
}

KERNEL long find(const unsigned char *text, long n) {
  long i = 0;
  while (i < n && text[i] != ',')
    i++;
  return i;
}

KERNEL long keep(int *out, const int *in, long n) {
  long kept = 0;
  for (long i = 0; i < n; i++)
    if (in[i] & 1)
      out[kept++] = in[i];
  return kept;
}

KERNEL long largest(const int *in, long n) {
  long where = 0;
  int most = 0;
  for (long i = 0; i < n; i++)
    if (in[i] > most)
      most = in[i], where = i;
  return where;
}

KERNEL void totals(unsigned *data, long n) {
  unsigned sum = 0;
  for (long i = 0; i < n; i++)
    data[i] = sum += data[i];
}

KERNEL void grey(unsigned char *out, const unsigned char *rgb, long n) {
  for (long i = 0; i < n; i++)
    out[i] = (rgb[3 * i] + 2 * rgb[3 * i + 1] + rgb[3 * i + 2]) / 4;
}

KERNEL void columns(float *restrict out, const float *in, long rows, long n) {
  for (long i = 0; i < n; i++) {
    float sum = 0;
    for (long r = 0; r < rows; r++)
      sum += in[r * n + i];
    out[i] = sum;
  }
}

void trial(long n) {
  clamp(ARRAY(int, n), ARRAY(int, n), n);
  RESULT(find(ARRAY(unsigned char, n), n));
  RESULT(keep(ARRAY(int, n), ARRAY(int, n), n));
  RESULT(largest(ARRAY(int, n), n));
  totals(ARRAY(unsigned, n), n);
  grey(ARRAY(unsigned char, n), ARRAY(unsigned char, 3 * n), n);
  columns(ARRAY(float, n), ARRAY(float, 9 * n), n % 10, n);
}
