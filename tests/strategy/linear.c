// Sums of sums and polynomial hashes take a vector in one step.
//
// REQUIRES: avx2
// RUN: %force(linear.v32) -march=znver3
// RUN: %check
// RUN: %compare
// RUN: %force(linear) -march=x86-64
// RUN: %compare
#include "trial.h"

// CHECK-COUNT-4: with plan linear.
// CHECK-LABEL: @sum_of_sums(
// CHECK: lw.body{{.*}}:
// CHECK-DAG: @llvm.x86.avx2.psad.bw
// CHECK-DAG: @llvm.x86.avx2.pmadd.ub.sw({{.*}} <i8 32, i8 31,
KERNEL uint32_t sum_of_sums(const uint8_t *data, long n) {
  uint32_t low = 1, high = 0;
  for (long i = 0; i < n; i++) {
    low += data[i];
    high += low;
  }
  return high ^ low << 16;
}

// CHECK-LABEL: @with_remainders(
// CHECK: urem <8 x i32>
KERNEL uint32_t with_remainders(const uint16_t *data, long n) {
  uint32_t low = 0, high = 0;
  for (long i = 0; i < n; i++) {
    low = (low + data[i]) % 65535;
    high = (high + low) % 65535;
  }
  return high << 16 | low;
}

KERNEL uint32_t hash_backward(const int8_t *text, uint32_t factor, long n) {
  uint32_t hash = 7;
  while (n > 0)
    hash = hash * factor + text[--n];
  return hash;
}

KERNEL uint64_t hash_by_prime(const uint8_t *text, long n) {
  uint64_t hash = 0;
  for (long i = 0; i < n; i++)
    hash = (hash * 257 + text[i]) % 1000000007;
  return hash;
}

void trial(long n) {
  uint16_t *largest = ARRAY(uint16_t, 20 * n);
  for (long i = 0; i < 20 * n; i++)
    largest[i] = 65534 + (i % 97 == 0);
  RESULT(sum_of_sums(ARRAY(uint8_t, n), n));
  RESULT(with_remainders(largest, 20 * n));
  RESULT(hash_backward(ARRAY(int8_t, n), 31 + n, n));
  RESULT(hash_by_prime(ARRAY(uint8_t, n), n));
}
