// Between two fields that are pages apart, a page may be missing.
//
// REQUIRES: avx2
// RUN: %force(widen.v8.x1) -march=znver3
// RUN: %compare
#include "trial.h"
#include <sys/mman.h>

typedef struct {
  int used, head[2047], value, tail[2047];
} Slot;

KERNEL long total(const Slot *slots, long n) {
  long sum = 0;
  for (long i = 0; i < n; i++)
    if (slots[i].used)
      sum += slots[i].value;
  return sum;
}

__attribute__((optnone)) void trial(long n) {
  n = n % 40 + 1;
  Slot *slots = mmap(NULL, n * sizeof(Slot), PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (long i = 0; i < n; i++) {
    mprotect(slots + i, i % 3 ? sizeof(int) : sizeof(Slot),
             PROT_READ | PROT_WRITE);
    if (i % 3 == 0)
      slots[i].used = slots[i].value = (int)i;
  }
  RESULT(total(slots, n));
  munmap(slots, n * sizeof(Slot));
}
