// Makes a kernel's inputs, and learns what its reference does with them.
#ifndef LANEWISE_BENCH_TIMER_INPUTS_H
#define LANEWISE_BENCH_TIMER_INPUTS_H

#include "harness.h"

#include <setjmp.h>

/// Byte offsets [Begin, End) from an array's origin.
struct Span {
  int64_t Begin, End;
};

enum Style { Steady, Rising, Falling, Random };

/// All that decides a kernel's scalars and data.
struct Recipe {
  uint64_t Seed;
  enum Style Style;
  bool HasOutliers;
};

struct Layout {
  char Name[40];
  bool IsStrided;
  /// The guest, if any, starts this many of its elements into the host.
  int Guest, Host, Distance;
};

/// What the reference did in a few calls.
struct Trace {
  double Accesses; // In the mean call.
  int64_t Branches, Taken;
  bool DrawsStride, PreparingWrites;
  struct Span Touched[MaxArrays];
  bool IsWritten[MaxArrays];
};

/// The point at hand.
extern const struct TimedKernel *Kernel;
extern struct Layout Layout;
extern int64_t Count;
/// The element of the recipe's data that an array starts with.
extern int64_t Shift;
extern struct Trace Trace;
/// Those of each prepared call, one after the other.
extern unsigned char *Arguments;
/// Inputs on which a kernel traps or runs away make no point, and jump here.
extern sigjmp_buf GiveUp;

void setUpInputs(void);
/// Gives back every page, so that no kernel depends on the one before.
void useKernel(const struct TimedKernel *);
uint64_t hash(uint64_t Seed, uint64_t Index);
void useRecipe(struct Recipe);
/// Puts fresh data in that part of an array.
void copyIn(int Index, struct Span);
/// Makes the arguments of a call that has that slice of each array.
void prepare(int64_t Call, const int64_t *SliceSizes);
/// Fills in Trace. Returns false if the inputs make no point.
bool traceCalls(int MostCalls);
/// The share of conditions that held, or -1 if no `if` ran.
double tracedOdds(void);

static inline bool isEmpty(struct Span S) { return S.Begin == S.End; }

#endif
