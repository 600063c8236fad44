// A clamp that is written with one test is a minimum and a maximum, and the sum
// in front of it saturates. A peak is kept in lanes as narrow as its terms.
//
// REQUIRES: avx2
// RUN: %force(narrow.v16.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK-LABEL: @add_residue(
// CHECK: @llvm.sadd.sat.v16i16
KERNEL void add_residue(uint8_t *pixel, const int16_t *residue, long n) {
  for (long i = 0; i < n; i++) {
    int v = pixel[i] + residue[i];
    pixel[i] = v & ~255 ? ~v >> 31 : v;
  }
}

// CHECK-LABEL: @no_clamp(
// CHECK-NOT: sadd.sat
KERNEL void no_clamp(uint8_t *pixel, const int16_t *residue, long n) {
  for (long i = 0; i < n; i++) {
    int v = pixel[i] + residue[i];
    pixel[i] = v & ~255 ? v >> 31 : v;
  }
}

// CHECK-LABEL: @peak(
// CHECK: @llvm.umax.v16i16
KERNEL int peak(const int16_t *in, long n) {
  int most = 0;
  for (long i = 0; i < n; i++)
    most = __builtin_abs(in[i]) > most ? __builtin_abs(in[i]) : most;
  return most;
}

void trial(long n) {
  int16_t *residue = ARRAY(int16_t, n + 1);
  for (long i = 0; i < n; i += 2)
    residue[i] >>= 7;
  residue[n / 2] = n % 3 ? INT16_MAX : INT16_MIN;
  add_residue(ARRAY(uint8_t, n), residue, n);
  no_clamp(ARRAY(uint8_t, n), residue, n);
  RESULT(peak(residue, n));
}
