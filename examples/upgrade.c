// Two loops that changed between clang 14 and clang 22:
//   lanewise diff examples/upgrade.c --old clang-14 --new clang-22 \
//     -- -O3 -march=znver3

// Clang 14 selects the term to add. Clang 22 adds and then selects, so that the
// next iteration waits for both.
float sum_positive(const float *x, long n) {
  float sum = 0;
  for (long i = 0; i < n; i++)
    if (x[i] > 0)
      sum += x[i];
  return sum;
}

// Only clang 22 vectorizes this.
int last_negative(const float *x) {
  int at = -1;
  for (int i = 0; i < 4096; i++)
    if (x[i] < 0)
      at = i;
  return at;
}
