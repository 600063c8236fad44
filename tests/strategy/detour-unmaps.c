// A rare call unmaps the input, and makes the next iteration leave before its
// load. That a page was read before a detour does not make it safe after it.
//
// REQUIRES: avx2
// RUN: %choose -march=x86-64-v3
// RUN: %compare
#include "trial.h"
#include <sys/mman.h>

enum { COUNT = 900 };

KERNEL __attribute__((cold)) void finish(int *in, int *done, long i) {
  munmap(in, COUNT * sizeof *in);
  done[i + 1] = 1;
}

KERNEL long drain(int *restrict out, int *in, int *done, long n) {
  long i;
  for (i = 0; i < n; i++) {
    if (done[i])
      break;
    int element = in[i];
    if (element < 0)
      finish(in, done, i);
    out[i] = element;
  }
  return i;
}

void trial(long n) {
  int done[COUNT + 1] = {0};
  int *in = mmap(NULL, COUNT * sizeof *in, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  long last = n % (COUNT / 2);
  in[last] = -1;
  RESULT(drain(ARRAY(int, COUNT), in, done, last + COUNT / 2));
}
