// Fails unless the README's first example is right.
int cheapest(const float *price, int n);

int main(void) {
  enum { OFFERS = 1000, LOWEST = 613 };
  static float price[OFFERS];
  for (int i = 0; i < OFFERS; i++)
    price[i] = (i - LOWEST) * (i - LOWEST);
  return cheapest(price, OFFERS) != LOWEST;
}
