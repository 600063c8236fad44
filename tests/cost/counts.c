// The model finds inputs for a count that is made of bytes, or that has one
// input twice.
//
// REQUIRES: x86-64
// RUN: %choose -march=x86-64-v3
// RUN: %check --implicit-check-not="unknown cycles"

// CHECK: vectorized with plan
void scan_table(int *a, const unsigned char *header) {
  int n = header[0] * 256 + header[1];
  for (int i = 1; i < n; i++)
    a[i] ^= a[i - 1];
}

// CHECK: vectorized with plan
void scan_row(int *a, int width, int channels) {
  for (int i = channels; i < width * channels; i++)
    a[i] ^= a[i - 1];
}
