// Rows through pointers: a product and a transpose of vectors of vectors.
//
// REQUIRES: avx2
// RUN: %choose -std=c++20 -march=x86-64-v3
// RUN: %check
// RUN: %compare-cxx
#include "trial.h"
#include <vector>

using Matrix = std::vector<std::vector<float>>;

// CHECK: vector-of-vectors.cpp:[[#@LINE+3]]:{{.*}} with plan outer.promote.{{.*}}.r{{[2-8]}}
KERNEL void multiply(Matrix &c, const Matrix &a, const Matrix &b, size_t rows,
                     size_t depth, size_t n) {
  for (size_t i = 0; i < rows; i++)
    for (size_t j = 0; j < n; j++)
      for (size_t k = 0; k < depth; k++)
        c[i][j] += a[i][k] * b[k][j] * 0.001F;
}

// CHECK: vector-of-vectors.cpp:[[#@LINE+2]]:{{.*}} with plan {{[^ ]*}}outer.transpose.
KERNEL void transpose(Matrix &to, const Matrix &from, size_t rows, size_t n) {
  for (size_t i = 0; i < rows; i++)
    for (size_t j = 0; j < n; j++)
      to[j][i] = from[i][j];
}

__attribute__((optnone)) static Matrix random_matrix(size_t rows, size_t n) {
  Matrix all;
  const float *data = static_cast<float *>(
      new_array(static_cast<long>(rows * n), sizeof(float), 1));
  for (size_t i = 0; i < rows; i++)
    all.emplace_back(data + (i * n), data + ((i + 1) * n));
  return all;
}

__attribute__((optnone)) void trial(long count) {
  size_t n = count % 41;
  Matrix a = random_matrix(n, n), b = random_matrix(n, n),
         c = random_matrix(n, n);
  multiply(c, a, b, n, n, n);
  multiply(a, a, b, n, n / 2, n);
  transpose(b, c, n, n);
  transpose(c, c, n, n);
  for (const Matrix *each : {&a, &b, &c})
    for (const std::vector<float> &row : *each)
      add_result(row.data(), n * sizeof(float));
}
