// Sums the squared differences of two 8-bit pictures and counts the large ones.
// Shape: a byte difference feeding a 64-bit sum of squares and a count.
#include "case.h"

KERNEL uint64_t squared_error(const uint8_t *a, const uint8_t *b, size_t n,
                              unsigned *large) {
  uint64_t sum = 0;
  unsigned count = 0;
  for (size_t i = 0; i < n; i++) {
    int d = a[i] - b[i];
    sum += d * d;
    if (d > 12 || d < -12)
      count++;
  }
  *large = count;
  return sum;
}

static uint8_t *a, *b;
static size_t n;
static uint64_t sum;
static unsigned large;

DRIVER void setup(void) {
  n = opaque(76803);
  a = buffer(n * sizeof *a);
  b = buffer(n * sizeof *b);
  fill_bytes(a, n, 16, 224);
  fill_bytes(b, n, 0, 31);
  for (size_t i = 0; i < n; i++)
    b[i] += a[i] - 15;
}
DRIVER void run(void) { sum = squared_error(a, b, n, &large); }
DRIVER void check(void) {
  result_bytes(&sum, sizeof sum);
  result_bytes(&large, sizeof large);
  for (size_t k = 0; k < 100; k++) {
    sum = squared_error(a + k, b, k, &large);
    result_bytes(&sum, sizeof sum);
    result_bytes(&large, sizeof large);
  }
  for (size_t i = 0; i < n; i++) {
    a[i] = 0;
    b[i] = 255;
  }
  run();
  result_bytes(&sum, sizeof sum);
  result_bytes(&large, sizeof large);
  setup(); // The edge cases changed the inputs.
}
