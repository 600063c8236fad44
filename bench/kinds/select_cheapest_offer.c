// Finds the cheapest offer with enough stock, and its seller.
// Shape: a conditional float minimum over record fields, carrying another
// field.
#include "case.h"

typedef struct {
  float price;
  int32_t stock, seller;
} Offer;

KERNEL int32_t cheapest_offer(const Offer *offers, size_t n, int32_t wanted,
                              float *price) {
  float best = __builtin_inff();
  int32_t seller = -1;
  for (const Offer *offer = offers; offer != offers + n; offer++)
    if (offer->stock >= wanted && offer->price < best) {
      best = offer->price;
      seller = offer->seller;
    }
  *price = best;
  return seller;
}

static Offer *offers;
static size_t n;
static float price;
static int32_t seller;

DRIVER void setup(void) {
  n = opaque(5003);
  offers = buffer(n * sizeof *offers);
  for (size_t i = 0; i < n; i++) {
    fill_f32(&offers[i].price, 1, 5, 90);
    fill_i32(&offers[i].stock, 1, 0, 100);
    offers[i].seller = 1000 + i * 7;
  }
}
DRIVER void run(void) { seller = cheapest_offer(offers, n, 20, &price); }
static void report(void) {
  result_bytes(&seller, sizeof seller);
  result_bytes(&price, sizeof price);
}
DRIVER void check(void) {
  report();
  seller = cheapest_offer(offers, n, 100, &price);
  report();
  offers[0].price = __builtin_nanf("");
  offers[21].price = 0.0f;
  offers[34].price = -0.0f;
  for (size_t k = 0; k < 80; k++) {
    seller = cheapest_offer(offers, k, 0, &price);
    report();
  }
  setup(); // The edge cases changed the inputs.
}
