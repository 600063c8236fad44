// For tests that run their loops. The test defines trial(), which trial.c calls
// with many counts. Its arrays and results must come out the same from the
// vectorized build as from an unoptimized one.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define KERNEL __attribute__((noinline))

#ifdef __cplusplus
extern "C" {
#endif

void trial(long n);

/// Random elements, with an inaccessible page right after them in one round and
/// right before them in the other. Floats are small whole numbers, so that
/// their sums are exact in any order.
#define ARRAY(T, count)                                                        \
  ((T *)new_array((count), sizeof(T),                                          \
                  _Generic((T *)0, float *: 1, double *: 1, default: 0)))
void *new_array(long count, size_t size, int is_float);

/// The same, but the compiler knows that no other pointer leads to it.
#define FRESH_ARRAY(T, count) ((T *)fresh(ARRAY(T, count)))
__attribute__((malloc, noinline, unused)) static void *fresh(void *array) {
  void *volatile hidden = array;
  return hidden;
}

/// Compares the bits of \p value between the builds.
#define RESULT(value)                                                          \
  do {                                                                         \
    __typeof__(value) result_ = (value);                                       \
    add_result(&result_, sizeof result_);                                      \
  } while (0)
void add_result(const void *bytes, size_t size);

/// Makes a store to the array's pages fault.
void make_read_only(const void *array);

#ifdef __cplusplus
}
#endif
