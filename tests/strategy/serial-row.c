// The terms of a row are added to a value that is carried serially. That sum
// belongs to the serial part, and is not folded as a row.
//
// REQUIRES: avx2
// RUN: %force(serial.v8) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

// CHECK: with plan {{[^ ]*}}serial.
// CHECK: xor <{{[0-9]+}} x i32>
KERNEL unsigned hash_pairs(const unsigned *pairs, long n) {
  unsigned hash = 0;
  for (long i = 0; i < n; i++) {
    unsigned x = pairs[2 * i], y = pairs[2 * i + 1];
    hash =
        (hash >> 3) + ((x ^ x >> 7) * 5 ^ x >> 3) + ((y ^ y >> 7) * 5 ^ y >> 3);
  }
  return hash;
}

void trial(long n) { RESULT(hash_pairs(ARRAY(unsigned, 2 * n), n)); }
