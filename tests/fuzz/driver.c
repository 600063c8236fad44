// Runs each kernel's reference and subject on the same inputs and compares.
//
// The reference is built with load and store tracing. It runs in a roomy
// staging area whose data is invented on first touch, which yields the exact
// bytes that scalar code reads and writes, so no shape has to state them. The
// subject then runs on a copy of those bytes, placed against protected pages.
//
// Usage: program SEED [sanitized]. Prints a line for each kernel:
//   NAME pass|fail|invalid VECTOR_BODIES [what happened]
// where "invalid" means that the reference itself misbehaved. Exits with 1 unless all pass.

#include "driver.h"

#include <fenv.h>
#include <inttypes.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#define LENGTH(Array) (sizeof(Array) / sizeof *(Array))

uint64_t lanewise_vector_bodies;

enum {
  Window = 1 << 24, // Address space for one region, and for each guard.
  Reach = Window / 4 - 4096, // How far from its origin a region may be touched.
  Margin = 256,              // Bytes checked on each side of the touched ones.
  MaxLoggedScalars = 32,
  CpuSecondsPerKernel = 10,
};

/// Byte offsets [Begin, End) from a region's origin.
struct Span {
  int64_t Begin, End;
};

enum Style { Uniform, Small, Extreme, MostlyConstant, Ascending, StyleCount };

enum Use { Unused, Read, Written };

/// The memory of one array, and of any others that overlap it.
struct Region {
  const struct Array *Layout;
  int Alignment;
  enum Style Style;
  struct Span Filled, Touched, Written;
  unsigned char *Initial, *Expected, *Actual; // Origins.
  unsigned char *Uses;  // Origin. For each byte, how scalar code uses it.
  unsigned char *Arena; // Window bytes between guards.
};

enum Placement {
  EndAtGuard,
  BeginAtGuard,
  // A masked tail moves back from the end of a page, in all arrays at once.
  EitherAtGuard,
  // These two catch a store of a byte's old value, which no comparison can.
  WrittenEndAtReadOnly,
  WrittenBeginAtReadOnly,
};
static const char *const PlacementNames[] = {
    "guard page after", "guard page before", "guard pages on mixed sides",
    "read-only after the last store", "read-only before the first store"};

static struct {
  const struct Kernel *Kernel;
  int64_t Count;
  uint64_t ScalarSeed, CommonValue, OutlierOdds, BodiesBefore;
  int RegionOf[MaxArrays];
  int64_t OffsetOf[MaxArrays];
  enum Placement Placement;
  bool InSubject, MayTrap;
  struct Results Expected;
} Case;

static struct Region Regions[MaxArrays];
static unsigned char *Staging;
static bool IsSanitized;
static int64_t PageSize;
static uint64_t CaseState, ScalarState;
static double LoggedScalars[MaxLoggedScalars];
static int LoggedScalarCount;
static sigjmp_buf NextKernel, AfterCall;

//===--- Reporting --------------------------------------------------------===//

__attribute__((format(printf, 1, 2))) static _Noreturn void
fail(const char *Format, ...) {
  const struct Kernel *K = Case.Kernel;
  printf("%s %s %" PRIu64 " ", K->Name, Case.InSubject ? "fail" : "invalid",
         lanewise_vector_bodies);
  va_list Arguments;
  va_start(Arguments, Format);
  vprintf(Format, Arguments);
  va_end(Arguments);
  printf("; n = %" PRId64, Case.Count);
  for (int I = 0; I < LoggedScalarCount; ++I)
    printf("%s%.17g", I ? ", " : "; drawn scalars ", LoggedScalars[I]);
  for (int I = 0; I < K->ArrayCount; ++I)
    if (Case.RegionOf[I] != I)
      printf("; %s = %s %+" PRId64 " bytes", K->Arrays[I].Name,
             K->Arrays[Case.RegionOf[I]].Name, Case.OffsetOf[I]);
  if (Case.InSubject)
    printf("; %s", PlacementNames[Case.Placement]);
  if (Case.InSubject && lanewise_vector_bodies == Case.BodiesBefore)
    printf("; no vector body of ours ran");
  printf("\n");
  siglongjmp(NextKernel, 1);
}

// Kernels hold no library lock, so printing from the handler is safe.
static void onSignal(int Signal, siginfo_t *Info, void *Context) {
  (void)Context;
  if (Signal == SIGVTALRM)
    fail("hang");
  if (Case.MayTrap && (Signal == SIGILL || Signal == SIGTRAP))
    siglongjmp(AfterCall, Signal);
  unsigned char *Address = Info->si_addr;
  if (Signal == SIGSEGV && Case.InSubject)
    for (int I = 0; I < Case.Kernel->ArrayCount; ++I) {
      const struct Region *R = &Regions[I];
      if (R->Layout && Address >= R->Arena - Window &&
          Address < R->Arena + 2 * Window)
        fail("fault at byte %td of %s, where scalar code touches [%" PRId64
             ", %" PRId64 ") and writes [%" PRId64 ", %" PRId64 ")",
             Address - R->Actual, R->Layout->Name, R->Touched.Begin,
             R->Touched.End, R->Written.Begin, R->Written.End);
    }
  fail("%s", strsignal(Signal));
}

//===--- Values -----------------------------------------------------------===//

/// SplitMix64.
static uint64_t next(uint64_t *State) {
  uint64_t Z = *State += 0x9e3779b97f4a7c15;
  Z = (Z ^ (Z >> 30)) * 0xbf58476d1ce4e5b9;
  Z = (Z ^ (Z >> 27)) * 0x94d049bb133111eb;
  return Z ^ (Z >> 31);
}

static int64_t between(uint64_t Bits, int64_t Low, int64_t High) {
  return Low + (int64_t)(Bits % (uint64_t)(High - Low + 1));
}

static int64_t choose(int64_t Low, int64_t High) {
  return between(next(&CaseState), Low, High);
}

static uint64_t makeInteger(enum Style Style, uint64_t Bits, int Size) {
  if (Style == Uniform)
    return Bits;
  if (Style != Extreme)
    return between(Bits, -3, 8);
  uint64_t SignBit = UINT64_C(1) << (8 * Size - 1);
  return (Bits >> 63 ? SignBit : 0) + between(Bits, -2, 1);
}

static double makeFloat(enum Style Style, uint64_t Bits) {
  static const double Extremes[] = {0.0,       -0.0, 0.0,  -0.0,  INFINITY,
                                    -INFINITY, NAN,  1.0,  -1.0,  3e38,
                                    -3e38,     0.5,  1e-3, 1e-40, 16777217.0};
  if (Style == Uniform)
    return (double)(int64_t)Bits * 0x1p-56;
  if (Style == Extreme)
    return Extremes[Bits % LENGTH(Extremes)];
  return (double)between(Bits, -3, 8);
}

static void logScalar(double Value) {
  if (LoggedScalarCount < MaxLoggedScalars)
    LoggedScalars[LoggedScalarCount++] = Value;
}

int64_t drawBetween(int64_t Low, int64_t High) {
  int64_t Value = between(next(&ScalarState), Low, High);
  logScalar((double)Value);
  return Value;
}

int64_t drawSize(int64_t Most, int64_t Longest) {
  int64_t Kind = between(next(&ScalarState), 0, 11);
  if (Kind == 0)
    return drawBetween(0, 1);
  if (Kind == 1)
    return drawBetween(Longest / 8, Longest);
  return drawBetween(Kind < 6 ? (Most + 1) / 2 : 1, Most);
}

int64_t drawPitch(int64_t Row, int64_t Least) {
  const int64_t Pitches[] = {
      Row,     Row, Row, Row, Row + 1, Row + 3, Row + 8, Row - 1,  Row - 2,
      Row / 2, 0,   1,   4,   -1,      -Row,    -Row,    -Row - 1, 1 - Row};
  int64_t Pitch = Pitches[next(&ScalarState) % LENGTH(Pitches)];
  if (Pitch < Least)
    Pitch = Row;
  logScalar((double)Pitch);
  return Pitch;
}

int64_t drawStride(void) {
  static const int64_t Strides[] = {1, 1, 1, 1, 0, -1, -3, 2, 7};
  int64_t Stride = Strides[next(&ScalarState) % LENGTH(Strides)];
  logScalar((double)Stride);
  return Stride;
}

uint64_t drawInteger(int Size) {
  enum Style Style = between(next(&ScalarState), Uniform, Extreme);
  uint64_t Value = makeInteger(Style, next(&ScalarState), Size);
  logScalar((double)((int64_t)(Value << (64 - 8 * Size)) >> (64 - 8 * Size)));
  return Value;
}

double drawFloat(void) {
  enum Style Style = between(next(&ScalarState), Uniform, Extreme);
  double Value = makeFloat(Style, next(&ScalarState));
  logScalar(Value);
  return Value;
}

static void inventField(const struct Region *R, const struct Field *F,
                        int64_t Element, unsigned char *To) {
  const struct Array *A = R->Layout;
  enum Style Style = R->Style;
  uint64_t Bits = next(&CaseState);
  bool IsOutlier = false;
  if (Style == MostlyConstant) {
    // Long runs give all-true and all-false masks, and late exits.
    IsOutlier = next(&CaseState) % Case.OutlierOdds == 0;
    Bits = IsOutlier ? Bits : Case.CommonValue;
    Style = (Bits >> 32) % (Extreme + 1);
  }

  int64_t Integer;
  if (A->IsBounded && IsOutlier && Bits >> 63)
    Integer = A->Low; // Sentinel searches must end.
  else if (A->IsBounded)
    Integer =
        between(Style == Ascending ? (uint64_t)Element : Bits, A->Low, A->High);
  else if (Style == Ascending)
    Integer = Element / 2 + (int64_t)(Bits % 3);
  else
    Integer = (int64_t)makeInteger(Style, Bits, F->Size);

  if (!F->IsFloat) {
    memcpy(To, &Integer, F->Size); // Every target is little-endian.
    return;
  }
  double Double = A->IsBounded || Style == Ascending ? (double)Integer
                                                     : makeFloat(Style, Bits);
  float Float = (float)Double;
  memcpy(To, F->Size == sizeof Float ? (void *)&Float : &Double, F->Size);
}

static void inventElement(struct Region *R, int64_t Offset) {
  const struct Array *A = R->Layout;
  unsigned char *To = R->Initial + Offset;
  memset(To, 0xa5, A->ElementSize); // For padding.
  for (int I = 0; I < A->FieldCount; ++I)
    inventField(R, &A->Fields[I], Offset / A->ElementSize,
                To + A->Fields[I].Offset);
  memcpy(R->Expected + Offset, To, A->ElementSize);
  if (IsSanitized)
    memset(R->Uses + Offset, Unused, A->ElementSize);
}

static void fill(struct Region *R, struct Span Needed) {
  int Size = R->Layout->ElementSize;
  for (; R->Filled.End < Needed.End; R->Filled.End += Size)
    inventElement(R, R->Filled.End);
  while (R->Filled.Begin > Needed.Begin)
    inventElement(R, R->Filled.Begin -= Size);
}

//===--- Tracing the reference --------------------------------------------===//

static bool isEmpty(struct Span S) { return S.Begin == S.End; }

static void extend(struct Span *S, struct Span By) {
  if (isEmpty(*S))
    *S = By;
  if (By.Begin < S->Begin)
    S->Begin = By.Begin;
  if (By.End > S->End)
    S->End = By.End;
}

static inline void trace(const void *Address, size_t Size, bool IsStore) {
  uintptr_t InStaging = (uintptr_t)Address - (uintptr_t)Staging;
  if (InStaging >= (uintptr_t)MaxArrays * Window || Size == 0)
    return;
  struct Region *R = &Regions[InStaging / Window];
  int64_t Offset = (const unsigned char *)Address - R->Expected;
  struct Span Access = {Offset, Offset + (int64_t)Size};
  if (!R->Layout || Access.Begin < -Reach || Access.End > Reach)
    fail("access too far from any array");
  fill(R, Access);
  extend(&R->Touched, Access);
  if (IsStore)
    extend(&R->Written, Access);
  for (int64_t Byte = Access.Begin; IsSanitized && Byte < Access.End; ++Byte)
    if (R->Uses[Byte] != Written)
      R->Uses[Byte] = IsStore ? Written : Read;
}

#define TRACE_HOOKS(Size)                                                      \
  void __sanitizer_cov_load##Size(void *At) { trace(At, Size, false); }        \
  void __sanitizer_cov_store##Size(void *At) { trace(At, Size, true); }
TRACE_HOOKS(1)
TRACE_HOOKS(2)
TRACE_HOOKS(4)
TRACE_HOOKS(8)
TRACE_HOOKS(16)

void *tracedMemset(void *To, int Byte, size_t Size) {
  trace(To, Size, true);
  return memset(To, Byte, Size);
}

void *tracedMemcpy(void *To, const void *From, size_t Size) {
  trace(From, Size, false);
  trace(To, Size, true);
  return memcpy(To, From, Size);
}

void expectTrap(void) { Case.MayTrap = true; }

void checkFailed(void) {
  expectTrap();
  __builtin_trap();
}

static void call(bool InSubject, struct Results *Results) {
  const struct Kernel *K = Case.Kernel;
  void *Arrays[MaxArrays];
  for (int I = 0; I < K->ArrayCount; ++I) {
    const struct Region *R = &Regions[Case.RegionOf[I]];
    Arrays[I] = (InSubject ? R->Actual : R->Expected) + Case.OffsetOf[I];
  }
  memset(Results, 0, sizeof *Results);
  ScalarState = Case.ScalarSeed;
  LoggedScalarCount = 0;
  Case.InSubject = Case.MayTrap = InSubject;
  Case.BodiesBefore = lanewise_vector_bodies;
  feclearexcept(FE_ALL_EXCEPT);
  switch (sigsetjmp(AfterCall, 0)) {
  case 0:
    K->Call(InSubject ? K->Subject : K->Reference, Arrays, Case.Count, Results);
    break;
  case SIGILL:
    Results->Signal = SIGILL;
    break;
  default:
    Results->Signal = SIGTRAP;
  }
  Results->FloatFlags = fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  Case.MayTrap = false;
}

static void runReference(void) {
  const struct Kernel *K = Case.Kernel;
  Case.CommonValue = next(&CaseState);
  Case.OutlierOdds = UINT64_C(4) << choose(0, 4);
  enum Style SharedStyle = choose(0, StyleCount - 1);
  for (int I = 0; I < MaxArrays; ++I) {
    struct Region *R = &Regions[I];
    bool IsUsed = I < K->ArrayCount && Case.RegionOf[I] == I;
    R->Layout = IsUsed ? &K->Arrays[I] : NULL;
    R->Style = choose(0, 2) ? SharedStyle : choose(0, StyleCount - 1);
    R->Filled = R->Touched = R->Written = (struct Span){0, 0};
    R->Alignment = 1;
  }
  for (int I = 0; I < K->ArrayCount; ++I) {
    struct Region *R = &Regions[Case.RegionOf[I]];
    if (K->Arrays[I].Alignment > R->Alignment)
      R->Alignment = K->Arrays[I].Alignment;
  }
  call(false, &Case.Expected);
  for (struct Region *R = Regions; R < Regions + MaxArrays; ++R)
    if (R->Layout)
      fill(R,
           (struct Span){R->Touched.Begin - Margin, R->Touched.End + Margin});
}

//===--- Running the subject ----------------------------------------------===//

static int64_t roundDown(int64_t Value, int64_t PowerOfTwo) {
  return Value & -PowerOfTwo;
}

static int64_t roundUp(int64_t Value, int64_t PowerOfTwo) {
  return roundDown(Value + PowerOfTwo - 1, PowerOfTwo);
}

static void protect(void *Begin, size_t Size, int Protection) {
  if (mprotect(Begin, Size, Protection) != 0) {
    perror("mprotect");
    exit(2);
  }
}

/// The offset in the arena of the region's origin.
static int64_t placeOrigin(const struct Region *R) {
  struct Span Stores = isEmpty(R->Written) ? R->Touched : R->Written;
  int64_t AtEnd = Window - roundUp(R->Touched.End, R->Alignment);
  int64_t AtBegin = -roundDown(R->Touched.Begin, R->Alignment);
  switch (Case.Placement) {
  case EndAtGuard:
    return AtEnd;
  case BeginAtGuard:
    return AtBegin;
  case EitherAtGuard:
    return choose(0, 1) ? AtEnd : AtBegin;
  case WrittenEndAtReadOnly:
    return Window / 2 - roundUp(Stores.End, R->Alignment);
  case WrittenBeginAtReadOnly:
    return Window / 2 - roundDown(Stores.Begin, R->Alignment);
  }
  abort();
}

/// The part of the region's data that lies inside the arena.
static struct Span visibleSpan(const struct Region *R) {
  int64_t Origin = R->Actual - R->Arena;
  struct Span S = R->Filled;
  if (S.Begin < -Origin)
    S.Begin = -Origin;
  if (S.End > Window - Origin)
    S.End = Window - Origin;
  return S;
}

static void protectUnwrittenPages(const struct Region *R, int Protection) {
  int64_t Origin = R->Actual - R->Arena;
  int64_t First = roundDown(Origin + R->Filled.Begin, PageSize);
  int64_t Last = roundUp(Origin + R->Filled.End, PageSize);
  if (!isEmpty(R->Written) && Case.Placement == WrittenEndAtReadOnly)
    First = Window / 2;
  if (!isEmpty(R->Written) && Case.Placement == WrittenBeginAtReadOnly)
    Last = Window / 2;
  protect(R->Arena + First, Last - First, Protection);
}

static bool areEquivalent(double A, double B) {
  return (isnan(A) && isnan(B)) || (A == B && (Case.Kernel->IgnoresSignOfZero ||
                                               !signbit(A) == !signbit(B)));
}

static double readFloat(const unsigned char *From, int Size) {
  float Float;
  double Double;
  memcpy(Size == sizeof Float ? (void *)&Float : &Double, From, Size);
  return Size == sizeof Float ? Float : Double;
}

/// Fails unless the differing byte belongs to a float that is equivalent.
static void judgeDifference(const struct Region *R, int64_t Byte) {
  const struct Array *A = R->Layout;
  int64_t Within = (Byte % A->ElementSize + A->ElementSize) % A->ElementSize;
  int64_t Element = (Byte - Within) / A->ElementSize;
  if (Byte < R->Written.Begin || Byte >= R->Written.End)
    fail("%s[%" PRId64 "] changed, but scalar code leaves it alone", A->Name,
         Element);
  for (const struct Field *F = A->Fields; F < A->Fields + A->FieldCount; ++F) {
    if (!F->IsFloat || Within < F->Offset || Within >= F->Offset + F->Size)
      continue;
    int64_t Start = Byte - Within + F->Offset;
    double Actual = readFloat(R->Actual + Start, F->Size);
    double Expected = readFloat(R->Expected + Start, F->Size);
    if (areEquivalent(Actual, Expected))
      return;
    fail("the float at byte %d of %s[%" PRId64 "] is %.17g, not %.17g",
         F->Offset, A->Name, Element, Actual, Expected);
  }
  fail("byte %" PRId64 " of %s[%" PRId64 "] is 0x%02x, not 0x%02x (was 0x%02x)",
       Within, A->Name, Element, R->Actual[Byte], R->Expected[Byte],
       R->Initial[Byte]);
}

static void compareMemory(const struct Region *R) {
  struct Span S = visibleSpan(R);
  if (memcmp(R->Actual + S.Begin, R->Expected + S.Begin, S.End - S.Begin) == 0)
    return;
  for (int64_t Byte = S.Begin; Byte < S.End; ++Byte)
    if (R->Actual[Byte] != R->Expected[Byte])
      judgeDifference(R, Byte);
}

static void compareResults(const struct Results *Actual) {
  const struct Results *Expected = &Case.Expected;
  if (Actual->Signal != Expected->Signal)
    fail("ended with signal %d, not %d", Actual->Signal, Expected->Signal);
  int Raised = Actual->FloatFlags & ~Expected->FloatFlags;
  if (Raised && Case.Kernel->ChecksFloatFlags)
    fail("raised %s, which scalar code does not",
         Raised & FE_INVALID     ? "FE_INVALID"
         : Raised & FE_DIVBYZERO ? "FE_DIVBYZERO"
                                 : "FE_OVERFLOW");
  if (Actual->Returned != Expected->Returned)
    fail("returned %" PRId64 ", not %" PRId64, Actual->Returned,
         Expected->Returned);
  for (int I = 0; I < MaxKept; ++I) {
    if (Actual->Integers[I] != Expected->Integers[I])
      fail("integers[%d] is 0x%" PRIx64 ", not 0x%" PRIx64, I,
           Actual->Integers[I], Expected->Integers[I]);
    if (!areEquivalent(Actual->Floats[I], Expected->Floats[I]))
      fail("floats[%d] is %.17g, not %.17g", I, Actual->Floats[I],
           Expected->Floats[I]);
  }
}

static void runSubject(enum Placement Placement) {
  Case.Placement = Placement;
  bool UsesReadOnly = Placement >= WrittenEndAtReadOnly;
  for (struct Region *R = Regions; R < Regions + MaxArrays; ++R) {
    if (!R->Layout)
      continue;
    R->Actual = R->Arena + placeOrigin(R);
    struct Span S = visibleSpan(R);
    memcpy(R->Actual + S.Begin, R->Initial + S.Begin, S.End - S.Begin);
    if (UsesReadOnly)
      protectUnwrittenPages(R, PROT_READ);
  }
  struct Results Actual;
  call(true, &Actual);
  for (struct Region *R = Regions; R < Regions + MaxArrays; ++R) {
    if (!R->Layout)
      continue;
    if (UsesReadOnly)
      protectUnwrittenPages(R, PROT_READ | PROT_WRITE);
    compareMemory(R);
  }
  compareResults(&Actual);
}

//===--- Standing in for AddressSanitizer ---------------------------------===//

/// A program may poison any byte that it does not use.
static void checkAccess(const unsigned char *Address, size_t Size,
                        enum Use Needed) {
  for (struct Region *R = Regions; R < Regions + MaxArrays; ++R) {
    if (!R->Layout || Address < R->Arena || Address >= R->Arena + Window)
      continue;
    int64_t First = Address - R->Actual;
    for (int64_t Byte = First; Byte < First + (int64_t)Size; ++Byte)
      if (Byte < R->Touched.Begin || Byte >= R->Touched.End ||
          R->Uses[Byte] < Needed)
        fail("a %s of %zu bytes has byte %" PRId64
             " of %s, which scalar code leaves alone",
             Needed == Read ? "load" : "store", Size, Byte, R->Layout->Name);
  }
}

#define CHECK_HOOKS(Size)                                                      \
  void __asan_load##Size##_noabort(void *At) { checkAccess(At, Size, Read); }  \
  void __asan_store##Size##_noabort(void *At) {                                \
    checkAccess(At, Size, Written);                                            \
  }
CHECK_HOOKS(1)
CHECK_HOOKS(2)
CHECK_HOOKS(4)
CHECK_HOOKS(8)
CHECK_HOOKS(16)
void __asan_loadN_noabort(void *At, size_t Size) {
  checkAccess(At, Size, Read);
}
void __asan_storeN_noabort(void *At, size_t Size) {
  checkAccess(At, Size, Written);
}
void __asan_handle_no_return(void) {}

//===--- Choosing cases ---------------------------------------------------===//

static void separateArrays(void) {
  for (int I = 0; I < MaxArrays; ++I) {
    Case.RegionOf[I] = I;
    Case.OffsetOf[I] = 0;
  }
}

/// A distance in elements from the host's origin to the guest's.
static int64_t chooseDistance(struct Span Host, struct Span Guest, int Size) {
  switch (choose(0, 7)) {
  case 0:
    return 0;
  case 1: // Around one vector or one unrolled body.
    return (choose(0, 1) ? 1 : -1) * ((1 << choose(1, 7)) + choose(-1, 1));
  case 2:
    return choose(-40, 40);
  case 3: // Barely overlapping or barely apart: the edge of a range guard.
    return (choose(0, 1) ? Host.End - Guest.Begin : Host.Begin - Guest.End) /
               Size +
           choose(-2, 2);
  default:
    return choose(-4, 4);
  }
}

/// Moves some arrays into another's region. Returns false if none can move.
static bool overlapArrays(const struct Span *TouchedApart) {
  const struct Kernel *K = Case.Kernel;
  int Hosts[MaxArrays], HostCount = 0;
  for (int I = 0; I < K->ArrayCount; ++I)
    if (K->Arrays[I].MayOverlap)
      Hosts[HostCount++] = I;
  if (HostCount == 0)
    return false;
  int Host = Hosts[choose(0, HostCount - 1)];
  unsigned Candidates = K->Arrays[Host].MayOverlap;
  do {
    int Guest;
    do
      Guest = (int)choose(0, K->ArrayCount - 1);
    while (!(Candidates >> Guest & 1));
    int Size = K->Arrays[Guest].ElementSize;
    Case.RegionOf[Guest] = Host;
    Case.OffsetOf[Guest] =
        Size * chooseDistance(TouchedApart[Host], TouchedApart[Guest], Size);
    Candidates &= K->Arrays[Guest].MayOverlap;
  } while (Candidates && choose(0, 2) == 0);
  return true;
}

static void testCount(int64_t Count) {
  Case.Count = Count;
  Case.ScalarSeed = next(&CaseState);
  separateArrays();
  runReference();
  runSubject(EndAtGuard);
  runSubject(BeginAtGuard);
  runSubject(EitherAtGuard);
  runSubject(choose(WrittenEndAtReadOnly, WrittenBeginAtReadOnly));

  struct Span TouchedApart[MaxArrays];
  for (int I = 0; I < MaxArrays; ++I)
    TouchedApart[I] = Regions[I].Touched;
  for (int Round = 0; Round < 3; ++Round) {
    separateArrays();
    // The first round keeps the scalars, for which the spans above are exact.
    if (!overlapArrays(TouchedApart) || Round > 0)
      Case.ScalarSeed = next(&CaseState);
    runReference();
    runSubject(EndAtGuard);
    runSubject(BeginAtGuard);
  }
}

static void testCounts(int64_t MaxCount) {
  static const int Multiples[] = {48, 64, 96, 128, 256, 512};
  for (int64_t Count = 0; Count <= 40 && Count < MaxCount; ++Count)
    testCount(Count);
  for (size_t I = 0; I < LENGTH(Multiples) && Multiples[I] < MaxCount; ++I)
    for (int Excess = -1; Excess <= 1; ++Excess)
      testCount(Multiples[I] + Excess);
  for (int I = 0; I < 6; ++I)
    testCount(choose(0, MaxCount >> (I / 2)));
  testCount(MaxCount);
}

static bool testKernel(const struct Kernel *K, uint64_t Seed) {
  Case.Kernel = K;
  // Inputs depend on the name, not the position, so a kernel fails alone too.
  CaseState = Seed;
  for (const char *C = K->Name; *C; ++C)
    CaseState = next(&CaseState) + (unsigned char)*C;
  lanewise_vector_bodies = 0;
  for (int I = 0; I < MaxArrays; ++I)
    protect(Regions[I].Arena, Window, PROT_READ | PROT_WRITE);
  struct itimerval Limit = {.it_value.tv_sec = CpuSecondsPerKernel};
  setitimer(ITIMER_VIRTUAL, &Limit, NULL);
  if (sigsetjmp(NextKernel, 1) != 0)
    return false;
  testCounts(K->MaxCount);
  printf("%s pass %" PRIu64 "\n", K->Name, lanewise_vector_bodies);
  return true;
}

static unsigned char *reserve(size_t Size, int Protection) {
  void *Memory = mmap(NULL, Size, Protection,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (Memory == MAP_FAILED) {
    perror("mmap");
    exit(2);
  }
  return Memory;
}

int main(int ArgumentCount, char **Arguments) {
  IsSanitized = ArgumentCount == 3 && strcmp(Arguments[2], "sanitized") == 0;
  if (ArgumentCount != 2 + IsSanitized) {
    fprintf(stderr, "usage: %s SEED [sanitized]\n", Arguments[0]);
    return 2;
  }
  PageSize = sysconf(_SC_PAGESIZE);
  Staging = reserve((size_t)MaxArrays * Window, PROT_READ | PROT_WRITE);
  for (int I = 0; I < MaxArrays; ++I) {
    Regions[I].Expected = Staging + (size_t)I * Window + Window / 2;
    Regions[I].Initial = reserve(Window, PROT_READ | PROT_WRITE) + Window / 2;
    Regions[I].Uses = reserve(Window, PROT_READ | PROT_WRITE) + Window / 2;
    Regions[I].Arena = reserve(3 * Window, PROT_NONE) + Window;
  }
  static const int Signals[] = {SIGSEGV, SIGBUS,  SIGFPE,
                                SIGILL,  SIGTRAP, SIGVTALRM};
  struct sigaction Action = {.sa_sigaction = onSignal,
                             .sa_flags = SA_SIGINFO | SA_NODEFER};
  for (size_t I = 0; I < LENGTH(Signals); ++I)
    sigaction(Signals[I], &Action, NULL);

  bool AllPassed = true;
  for (int I = 0; I < KernelCount; ++I)
    AllPassed &= testKernel(Kernels[I], strtoull(Arguments[1], NULL, 10));
  return AllPassed ? 0 : 1;
}
