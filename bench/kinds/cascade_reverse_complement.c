#include "case.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

// The reverse complement of a DNA or RNA read.
KERNEL void reverse_complement(char *out, const char *read, size_t length) {
  const char *at = read + length;
  while (at != read) {
    switch (*--at) {
    case 'A':
    case 'a':
      *out++ = 'T';
      break;
    case 'C':
    case 'c':
      *out++ = 'G';
      break;
    case 'G':
    case 'g':
      *out++ = 'C';
      break;
    case 'T':
    case 't':
    case 'U':
    case 'u':
      *out++ = 'A';
      break;
    case '-':
      *out++ = '-';
      break;
    default:
      *out++ = 'N';
    }
  }
}

static char *in, *out;
static size_t n;
DRIVER void setup(void) {
  n = opaque(120011);
  in = buffer(n), out = buffer(n);
  fill_bytes(in, n, 0, 32);
  for (size_t i = 0; i < n; i++)
    in[i] = "ACGTACGTACGTACGTACGTACGTacgtuUN-"[(int)in[i]];
  for (int i = 0; i < 256; i++)
    in[200 + i] = i;
}
DRIVER void run(void) { reverse_complement(out, in, n); }
DRIVER void check(void) {
  result_bytes(out, n);
  for (int m = 0; m < 140; m += 1 + m / 8)
    memset(out, 0x55, 160), reverse_complement(out, in + 1 + 2 * m, m),
        result_bytes(out, 160);
  reverse_complement(out, out + 5, 100), result_bytes(out, 160);
}
