// A byte store may alias the array's own header, so the pointer and the length
// are reloaded on every iteration. A guard lets the plan load them once.
//
// REQUIRES: avx2
// RUN: %force(widen.v32.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

typedef struct {
  uint8_t *data;
  size_t length;
} Bytes;

// CHECK: with plan widen.v32.x1.
// CHECK: store <32 x i8>
KERNEL void fill(Bytes *bytes, uint8_t value) {
  for (size_t i = 0; i < bytes->length; i++)
    bytes->data[i] = value;
}

void trial(long n) {
  fill(&(Bytes){ARRAY(uint8_t, n), n}, 9);

  // This one clears its own length, and so stops early.
  Bytes *own = ARRAY(Bytes, 40);
  *own = (Bytes){(uint8_t *)&own->length, n % 200};
  fill(own, 0);
  own->data = NULL; // Addresses differ between runs.
}
