// Calls an XLA kernel that sums rows, as a benchmark case. ELEMENT, ROWS and
// WIDTH come from the command line; with REFERENCE the kernel is defined here.
#include "case.h"

typedef struct {
  int64_t x, y, z;
} Dim3;
typedef struct {
  ELEMENT *data;
  int64_t bytes;
} Argument;
typedef struct {
  const Dim3 *workgroup_count, *workgroup_id;
  int64_t argument_count;
  const Argument *arguments;
} Frame;
enum { INPUT, INITIAL, OUTPUT, ARGUMENTS };

void *wrapped_reduce(const Frame *frame);

#ifdef REFERENCE
void *wrapped_reduce(const Frame *frame) {
  const ELEMENT *in = frame->arguments[INPUT].data;
  ELEMENT *out = frame->arguments[OUTPUT].data;
  ELEMENT initial = *frame->arguments[INITIAL].data;
  for (long row = 0; row < ROWS; row++) {
    ELEMENT sum = initial;
    for (long column = 0; column < WIDTH; column++)
      sum += in[row * WIDTH + column];
    out[row] = sum;
  }
  return NULL;
}
#endif

static Argument arguments[ARGUMENTS];

// Small whole numbers, so that a sum is exact in any order.
static Argument random_argument(long count) {
  int8_t *values = buffer(count);
  fill_bytes(values, count, -100, 100);
  Argument argument = {buffer(count * sizeof(ELEMENT)),
                       count * sizeof(ELEMENT)};
  for (long i = 0; i < count; i++)
    argument.data[i] = values[i];
  return argument;
}

void setup(void) {
  arguments[INPUT] = random_argument((long)ROWS * WIDTH);
  arguments[INITIAL] = random_argument(1);
  arguments[OUTPUT] = random_argument(ROWS);
  // Not zero, which would hide a plan that drops it or adds it twice.
  *arguments[INITIAL].data = 3;
}

void run(void) {
  wrapped_reduce(
      &(Frame){&(Dim3){1, 1, 1}, &(Dim3){0, 0, 0}, ARGUMENTS, arguments});
}

void check(void) {
  result_bytes(arguments[OUTPUT].data, arguments[OUTPUT].bytes);
}
