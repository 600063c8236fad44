// Packs the scores that pass together. Where one goes depends on how many
// passed before it, so clang copies them one by one.
#include "../bench/case.h"

KERNEL long keep_passing(int *restrict kept, const int *score, long n) {
  long count = 0;
  for (long i = 0; i < n; i++)
    if (score[i] >= 50)
      kept[count++] = score[i];
  return count;
}

// The rest lets bench/run check and time it.
enum { SCORES = 4000 };
static int *kept, *score;
static long count;

DRIVER void setup(void) {
  kept = buffer(SCORES * sizeof *kept);
  fill_i32(score = buffer(SCORES * sizeof *score), SCORES, 0, 100);
}
DRIVER void run(void) { count = keep_passing(kept, score, opaque(SCORES)); }
DRIVER void check(void) { result_bytes(kept, count * sizeof *kept); }
