// The contract between the timer and the harness that bench/slowdowns
// generates.
#ifndef LANEWISE_BENCH_TIMER_HARNESS_H
#define LANEWISE_BENCH_TIMER_HARNESS_H

#include "driver.h"

struct TimedKernel {
  const char *Name;
  size_t ArgumentsSize;
  /// Draws the scalars, and keeps every argument of one call.
  void (*Prepare)(void *Arguments, void **Arrays, int64_t Count,
                  struct Results *);
  /// Makes one call for each set of arguments.
  void (*Call)(void *Function, const void *Arguments, int64_t Calls);
  void *Reference;
  int ArrayCount;
  const struct Array *Arrays;
};

/// Ends with null.
extern const struct TimedKernel *const TimedKernels[];

/// The reference passes the condition of each `if` through this.
bool noteBranch(bool IsTaken);
/// Zeroed memory that lasts until the prepared calls are over.
void *temporary(size_t Size);

#endif
