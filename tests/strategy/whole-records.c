// A field that is read under a condition needs no mask, if it lies between two
// reads that are always made.
//
// REQUIRES: avx2
// RUN: %force(interleave.v8.x1) -march=znver3
// RUN: %check --implicit-check-not=masked.load
// RUN: %compare
#include "trial.h"

// CHECK-COUNT-2: with plan interleave.

typedef struct {
  int price, stock, weight;
} Offer;

KERNEL unsigned earlier_field(const Offer *offers, long n) {
  unsigned total = 0;
  for (long i = 0; i < n; i++)
    if (offers[i].stock > 0)
      total += offers[i].price;
  return total;
}

// The last record may end early, and is left to scalar code.
KERNEL unsigned later_field(const Offer *offers, long n) {
  unsigned total = 0;
  for (long i = 0; i < n; i++)
    if (offers[i].stock > 0)
      total += offers[i].weight;
  return total;
}

void trial(long n) {
  if (n == 0)
    return;
  int *fields = ARRAY(int, 3 * n - 1);
  RESULT(earlier_field((Offer *)fields, n));
  fields[3 * n - 2] = fields[0] = 0;
  RESULT(earlier_field((Offer *)(fields - 1), n));
  RESULT(later_field((Offer *)fields, n));
}
