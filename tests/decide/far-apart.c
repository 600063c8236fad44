// Where each element has a cache line of its own, vectors gain nothing.
//
// RUN: %choose --target=x86_64-linux-gnu -march=znver5 -O3
// RUN: %check --implicit-check-not='vectorized with' --implicit-check-not=masked.gather

float a[256][256], b[256][256], c[256][256];

// CHECK: far-apart.c:[[@LINE+2]]:{{.*}} kept scalar
void diagonal(void) {
  for (int i = 0; i < 256; i++)
    a[i][i] += b[i][i] * c[i][i];
}

// CHECK: far-apart.c:[[@LINE+3]]:{{.*}} is not clearly faster
void mirror(void) {
  for (int i = 0; i < 256; i++)
    for (int j = 0; j < i; j++)
      a[i][j] = a[j][i] + b[i][j];
}
