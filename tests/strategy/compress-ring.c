// A filter may write behind what it reads, but not into a ring that it will
// read again.
//
// REQUIRES: avx2
// RUN: %force(compress.v8) -march=znver3
// RUN: %check
// RUN: %compare
#include "trial.h"
#include <stdlib.h>
#include <sys/mman.h>

// CHECK: with plan {{.*}}compress.
KERNEL long drain(int *out, const int *ring, long size, const int *keep,
                  long n) {
  long kept = 0, at = 0;
  for (long i = 0; i < n; i++) {
    int element = ring[at];
    if (++at == size)
      at = 0;
    if (keep[i])
      out[kept++] = element + 1;
  }
  return kept;
}

__attribute__((optnone)) void trial(long n) {
  if (n != 100)
    return;
  // So low that the ring's start, had it not wrapped, would lie below zero.
  enum { SIZE = 1024, COUNT = 2048 * SIZE };
  int *ring = mmap((void *)0x400000, 2 * SIZE * sizeof(int),
                   PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  int *keep = calloc(COUNT, sizeof(int));
  for (int i = 0; i < SIZE; i++) {
    ring[i] = 7 * i;
    keep[COUNT - SIZE + i] = i >= 100 && i < 400;
  }
  RESULT(drain(ring + 103, ring, SIZE, keep, COUNT));
  add_result(ring, SIZE * sizeof(int));
  munmap(ring, 2 * SIZE * sizeof(int));
  free(keep);
}
