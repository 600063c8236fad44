// Runs a benchmark case once, and writes its results to standard output.
#include "case.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *buffer(size_t bytes) {
  return memset(aligned_alloc(64, (bytes + 63) / 64 * 64), 0, bytes);
}

void fill_bytes(void *to, size_t count, int low, int high) {
  for (size_t i = 0; i < count; i++)
    ((char *)to)[i] = low + rand() % (high - low);
}

void result_bytes(const void *from, size_t count) {
  fwrite(from, 1, count, stdout);
}

int main(void) {
  setup();
  run();
  check();
}
