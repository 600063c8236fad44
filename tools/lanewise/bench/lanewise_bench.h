// What a driver for `lanewise bench` includes. It defines setup(), run() and
// check(); case.h has those, and the helpers for buffers and results.
#pragma once
#include "case.h"

// The value that --set or --sweep gives the name at this point, or a new draw
// from its --random list at each call. Without any of them, the default.
double parameter(const char *name, double by_default);

// A seeded pseudo-random number in [low, high).
double uniform(double low, double high);

// One output each, for check().
static inline void result_float(double value) { result_f64(&value, 1); }
static inline void result_integer(int64_t value) {
  result_bytes(&value, sizeof value);
}
