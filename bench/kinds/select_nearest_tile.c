// Finds the map tile nearest to a position by city-block distance, last first.
// Shape: a backward integer argmin over records of two 16-bit fields.
#include "case.h"

typedef struct {
  int16_t x, y;
} Tile;

KERNEL int nearest_tile(const Tile *tiles, int n, int x, int y, int *distance) {
  int best = INT32_MAX, which = -1;
  for (int i = n - 1; i >= 0; i--) {
    int d = __builtin_abs(tiles[i].x - x) + __builtin_abs(tiles[i].y - y);
    if (d < best) {
      best = d;
      which = i;
    }
  }
  *distance = best;
  return which;
}

static Tile *tiles;
static int n, which, distance;

DRIVER void setup(void) {
  n = opaque(12011);
  tiles = buffer(n * sizeof *tiles);
  for (int i = 0; i < n; i++) {
    int32_t v[2];
    fill_i32(v, 2, -3000, 3000);
    tiles[i] = (Tile){v[0], v[1]};
  }
}
DRIVER void run(void) { which = nearest_tile(tiles, n, 120, -45, &distance); }
DRIVER void check(void) {
  result_bytes(&which, sizeof which);
  result_bytes(&distance, sizeof distance);
  tiles[6] = tiles[19] = tiles[43] = (Tile){1, 1};
  for (int k = 0; k < 70; k++) {
    which = nearest_tile(tiles, k, 0, 0, &distance);
    result_bytes(&which, sizeof which);
    result_bytes(&distance, sizeof distance);
  }
  setup(); // The edge cases changed the inputs.
}
