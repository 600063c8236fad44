// The contract between the driver and the generated harness.
#ifndef LANEWISE_FUZZ_DRIVER_H
#define LANEWISE_FUZZ_DRIVER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MaxArrays = 12, MaxFields = 16, MaxKept = 32 };

struct Field {
  int Offset, Size;
  bool IsFloat;
};

struct Array {
  const char *Name;
  int ElementSize, Alignment;
  /// A bounded array holds whole numbers in [Low, High]; any other, anything.
  bool IsBounded;
  int64_t Low, High;
  /// Bit I is set if this array may share memory with array I.
  unsigned MayOverlap;
  int FieldCount;
  struct Field Fields[MaxFields];
};

struct Results {
  int64_t Returned;
  int Signal;     // From a trap, or 0.
  int FloatFlags; // The exceptions raised, of those that programs unmask.
  uint64_t Integers[MaxKept];
  double Floats[MaxKept];
};

struct Kernel {
  const char *Name;
  /// Draws the scalar arguments and calls Function, one of the two below.
  void (*Call)(void *Function, void **Arrays, int64_t Count, struct Results *);
  void *Reference, *Subject;
  int64_t MaxCount;
  bool IgnoresSignOfZero, ChecksFloatFlags;
  int ArrayCount;
  const struct Array *Arrays;
};

extern const struct Kernel *const Kernels[];
extern const int KernelCount;

/// Scalar arguments. The reference and the subject draw the same sequence.
int64_t drawBetween(int64_t Low, int64_t High);
uint64_t drawInteger(int Size);
double drawFloat(void);
/// Up to Most, or now and then up to Longest.
int64_t drawSize(int64_t Most, int64_t Longest);
/// The distance between rows of this length: they abut, have gaps, overlap or
/// run backwards, as far as Least allows.
int64_t drawPitch(int64_t Row, int64_t Least);
/// From -3 to 7, and often 1.
int64_t drawStride(void);

/// The reference calls this before each trap that its source asks for.
void expectTrap(void);
/// Traps where the optimizer cannot see it, like a runtime's panic.
_Noreturn void checkFailed(void);

/// Coverage instrumentation does not see inside the library's versions.
void *tracedMemset(void *To, int Byte, size_t Size);
void *tracedMemcpy(void *To, const void *From, size_t Size);

#endif
