// Works out what each stage of a line receives and passes on.
// Shape: a value stored late in one iteration is read early in the next;
// swapping the statements frees it.
#include "case.h"

KERNEL void stage_loads(int32_t *restrict load, int32_t *restrict passed,
                        const int32_t *restrict made,
                        const int32_t *restrict scrap, int n) {
  for (int i = 1; i < n; i++) {
    load[i] = passed[i - 1] * 3 + made[i];
    int32_t good = made[i] - scrap[i];
    passed[i] = good > 0 ? good : 0;
  }
}

static int32_t *load, *passed, *made, *scrap;
static int n;

DRIVER void setup(void) {
  n = opaque(8011);
  load = buffer(n * sizeof *load);
  passed = buffer(n * sizeof *passed);
  made = buffer(n * sizeof *made);
  scrap = buffer(n * sizeof *scrap);
  fill_i32(made, n, 0, 900);
  fill_i32(scrap, n, 0, 200);
  passed[0] = 17;
}
DRIVER void run(void) { stage_loads(load, passed, made, scrap, n); }
DRIVER void check(void) {
  result_bytes(load, n * sizeof *load);
  result_bytes(passed, n * sizeof *passed);
  for (int k = 0; k < 40; k++) {
    stage_loads(load, passed, made + k, scrap, k);
    result_bytes(load, 48 * sizeof *load);
    result_bytes(passed, 48 * sizeof *passed);
  }
}
