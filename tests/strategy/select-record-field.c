// The payload is a field that scalar code loads only for a new best. The last
// record is not the best, and its payload lies outside the array.
//
// REQUIRES: avx2
// RUN: %force(select.v8.x1) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"

struct Offer {
  int price, seller;
};

// CHECK: with plan {{[^ ]*}}select.
// CHECK-LABEL: @cheapest_seller(
// CHECK: lw.body{{.*}}:
// CHECK: icmp {{slt|sgt}} <8 x i32>
// CHECK: select <8 x i1>
// CHECK-LABEL: @trial(
KERNEL int cheapest_seller(const struct Offer *offers, long n) {
  int best = INT32_MAX, seller = -1;
  for (long i = 0; i < n; i++)
    if (offers[i].price < best) {
      best = offers[i].price;
      seller = offers[i].seller;
    }
  return seller;
}

void trial(long n) {
  struct Offer *offers = (struct Offer *)ARRAY(int, 2 * n + 1);
  for (long i = 0; i < n; i++)
    offers[i].price %= 16;
  offers[n].price = INT32_MAX;
  RESULT(cheapest_seller(offers, n));
  RESULT(cheapest_seller(offers, n + 1));
}
