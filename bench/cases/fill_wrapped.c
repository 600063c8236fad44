// Fills an array through a wrapper, reloading its data pointer and testing the
// bound on every iteration, as a managed runtime's arrays do.
#include "case.h"

typedef struct {
  long length;
  double *data;
} Memory;
typedef struct {
  Memory *memory;
  long size;
} Array;

// Returns the first index that is out of bounds, or -1.
KERNEL long fill_wrapped(const Array *array, double value) {
  for (long i = 1; i <= array->size; i++) {
    if ((unsigned long)(i - 1) >= (unsigned long)array->memory->length)
      return i;
    array->memory->data[i - 1] = value;
  }
  return -1;
}

enum { N = 2003 };
static Memory memory;
static Array array;
static long outcome;

DRIVER void setup(void) {
  memory = (Memory){opaque(N), buffer(N * sizeof(double))};
  array = (Array){&memory, opaque(N)};
}
DRIVER void run(void) { outcome = fill_wrapped(&array, 1.0); }
DRIVER void check(void) {
  result_f64(memory.data, N);
  result_bytes(&outcome, sizeof outcome);
  outcome = fill_wrapped(&(Array){&(Memory){1001, memory.data}, N},
                         2.0); // Leaves its bounds.
  result_f64(memory.data, N);
  result_bytes(&outcome, sizeof outcome);
}
