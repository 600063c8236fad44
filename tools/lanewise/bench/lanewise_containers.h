// How a driver in C passes std::vector and std::span. Their elements stay in
// buffer(), so that every candidate finds them at the same addresses.
#pragma once
#include "lanewise_bench.h"
#include <stdlib.h>

// As libstdc++ and libc++ lay them out.
struct vector {
  char *begin, *end, *limit;
};
struct span {
  void *data;
  size_t size;
};
struct fixed_span {
  void *data;
};

// What operator delete does under bench: it frees anything but a buffer().
void lanewise_bench_release(void *memory);

static inline size_t length_of(long count) { return count > 0 ? count : 0; }
static inline size_t bytes_in(const struct vector *v) {
  return v->end - v->begin;
}
static inline size_t rows_in(const struct vector *v) {
  return bytes_in(v) / sizeof *v;
}
static inline struct vector *row_of(const struct vector *v, size_t row) {
  return (struct vector *)v->begin + row;
}

// Makes the vector hold these bytes. The last call may have given it memory of
// its own, which is freed.
static inline struct vector *lend(struct vector *v, void *data, size_t bytes) {
  if (v->begin != data)
    lanewise_bench_release(v->begin);
  v->begin = (char *)data;
  v->end = v->limit = v->begin + bytes;
  return v;
}

// Frees what a vector of vectors has allocated.
static inline void release_rows(struct vector *v) {
  for (size_t row = 0; row < rows_in(v); row++)
    lanewise_bench_release(row_of(v, row)->begin);
  lanewise_bench_release(v->begin);
}

// Makes a vector of vectors hold these rows, one after the other in `data`.
static inline struct vector *lend_rows(struct vector *v, struct vector *rows,
                                       size_t count, void *data, size_t bytes) {
  bool is_intact = v->begin == (char *)rows && rows_in(v) == count;
  if (!is_intact)
    release_rows(v);
  for (size_t row = 0; row < count; row++) {
    char *start = (char *)data + row * bytes;
    if (!is_intact)
      rows[row].begin = start;
    lend(&rows[row], start, bytes);
  }
  v->begin = (char *)rows;
  v->end = v->limit = (char *)(rows + count);
  return v;
}

// A copy of all the rows, one after the other. It is never freed.
static inline struct vector joined(const struct vector *v) {
  size_t bytes = 0;
  for (size_t row = 0; row < rows_in(v); row++)
    bytes += bytes_in(row_of(v, row));
  char *start = (char *)malloc(bytes), *end = start;
  for (size_t row = 0; row < rows_in(v); row++)
    for (char *at = row_of(v, row)->begin; at != row_of(v, row)->end; at++)
      *end++ = *at;
  return (struct vector){start, end, end};
}

// Reports a vector's elements with result_KIND().
#define RESULT_VECTOR(kind, type, value)                                       \
  do {                                                                         \
    struct vector all = value;                                                 \
    result_##kind((const type *)all.begin, bytes_in(&all) / sizeof(type));     \
  } while (0)
