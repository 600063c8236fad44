#include "inputs.h"

#include <pmmintrin.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
  Window = 1 << 30,      // Address space for one array.
  Reach = Window / 16,   // How far from its origin a call may touch it.
  EnoughAccesses = 2048, // To know a call's extent and odds.
  OutlierOdds = 64,
};

struct Region {
  unsigned char *Pool, *Work; // Origins of the recipe's data, and of a copy.
  struct Span Invented, Copied;
};

const struct TimedKernel *Kernel;
struct Layout Layout;
int64_t Count, Shift;
struct Trace Trace;
unsigned char *Arguments;
sigjmp_buf GiveUp;

static struct Recipe Recipe;
static struct Region Regions[MaxArrays];
static unsigned char *WorkSpace, *Temporaries, *NextTemporary;
static int64_t AccessesLeft;
static uint64_t ScalarState;
static bool IsTracing;
static struct Results Results;

static _Noreturn void giveUp(int Signal) {
  (void)Signal;
  IsTracing = false;
  siglongjmp(GiveUp, 1);
}

void checkFailed(void) { giveUp(0); }

//===--- Values -----------------------------------------------------------===//

/// SplitMix64's mixer.
uint64_t hash(uint64_t Seed, uint64_t Index) {
  uint64_t Z = Seed + (Index + 1) * 0x9e3779b97f4a7c15;
  Z = (Z ^ (Z >> 30)) * 0xbf58476d1ce4e5b9;
  Z = (Z ^ (Z >> 27)) * 0x94d049bb133111eb;
  return Z ^ (Z >> 31);
}

/// The same bits give the same share of any range, and so of any count.
static int64_t between(uint64_t Bits, int64_t Low, int64_t High) {
  return Low + (int64_t)((unsigned __int128)Bits * (High - Low + 1) >> 64);
}

/// The kernels compare with small constants, so most recipes keep near those.
static int64_t someNumber(uint64_t Bits, bool IsFloat) {
  if (Recipe.Seed % 4)
    return between(Bits, -3, 8);
  return (int64_t)Bits >> (IsFloat ? 52 : 0);
}

static uint64_t scalarBits(void) { return hash(Recipe.Seed, ~ScalarState++); }

int64_t drawBetween(int64_t Low, int64_t High) {
  return between(scalarBits(), Low, High);
}

uint64_t drawInteger(int Size) {
  (void)Size;
  return someNumber(scalarBits(), false);
}

double drawFloat(void) { return (double)someNumber(scalarBits(), true); }

int64_t drawSize(int64_t Most, int64_t Longest) {
  (void)Most;
  return Count < Longest ? Count : Longest;
}

int64_t drawPitch(int64_t Row, int64_t Least) {
  (void)Least;
  Trace.DrawsStride = true;
  return Layout.IsStrided ? Row + 8 : Row;
}

int64_t drawStride(void) {
  Trace.DrawsStride = true;
  return Layout.IsStrided ? 2 : 1;
}

void *temporary(size_t Size) {
  Trace.PreparingWrites = true;
  NextTemporary += Size;
  return memset(NextTemporary - Size, 0, Size);
}

static void inventElement(int Index, int64_t Offset) {
  const struct Array *A = &Kernel->Arrays[Index];
  int64_t Element = Offset / A->ElementSize;
  for (int I = 0; I < A->FieldCount; ++I) {
    const struct Field *F = &A->Fields[I];
    // In some recipes all arrays are equal, so that comparing them never ends.
    uint64_t Common =
        hash(Recipe.Seed, Recipe.Seed % 3 ? Index * MaxFields + I : 0);
    uint64_t Own = hash(Common + Index * MaxFields + I, Element);
    bool IsOutlier = Recipe.HasOutliers && Own % OutlierOdds == 0;
    uint64_t Bits = Recipe.Style == Random || IsOutlier ? Own : Common;
    int64_t Integer = A->IsBounded ? between(Bits, A->Low, A->High)
                                   : someNumber(Bits, F->IsFloat);
    if (!A->IsBounded && (Recipe.Style == Rising || Recipe.Style == Falling))
      Integer += Recipe.Style == Rising ? Element : -Element;
    float Float = (float)Integer;
    double Double = (double)Integer;
    const void *From = !F->IsFloat    ? (void *)&Integer
                       : F->Size == 4 ? (void *)&Float
                                      : &Double;
    memcpy(Regions[Index].Pool + Offset + F->Offset, From, F->Size);
  }
}

void useKernel(const struct TimedKernel *New) {
  Kernel = New;
  madvise(WorkSpace, (size_t)MaxArrays * Window, MADV_DONTNEED);
}

void useRecipe(struct Recipe New) {
  Recipe = New;
  for (int I = 0; I < MaxArrays; ++I)
    Regions[I].Invented = (struct Span){0, 0};
}

void copyIn(int Index, struct Span S) {
  struct Region *R = &Regions[Index];
  int Size = Kernel->Arrays[Index].ElementSize;
  int64_t From = Shift * Size;
  for (; R->Invented.End < From + S.End; R->Invented.End += Size)
    inventElement(Index, R->Invented.End);
  while (R->Invented.Begin > From + S.Begin)
    inventElement(Index, R->Invented.Begin -= Size);
  memcpy(R->Work + S.Begin, R->Pool + From + S.Begin, S.End - S.Begin);
}

void prepare(int64_t Call, const int64_t *SliceSizes) {
  void *Arrays[MaxArrays];
  for (int I = 0; I < Kernel->ArrayCount; ++I) {
    int Home = I == Layout.Guest ? Layout.Host : I;
    int Into = Home == I ? 0 : Layout.Distance * Kernel->Arrays[I].ElementSize;
    Arrays[I] = Regions[Home].Work + Call * SliceSizes[Home] + Into;
  }
  if (Call == 0)
    NextTemporary = Temporaries;
  ScalarState = 0;
  Kernel->Prepare(Arguments + Call * Kernel->ArgumentsSize, Arrays, Count,
                  &Results);
}

//===--- Tracing the reference --------------------------------------------===//

static void trace(const void *Address, size_t Size, bool IsStore) {
  if (!IsTracing)
    return;
  // Counting the reference's own variables too ends a loop that only spins.
  if (--AccessesLeft < 0)
    giveUp(0);
  uintptr_t Index = ((uintptr_t)Address - (uintptr_t)WorkSpace) / Window;
  if (Index >= (uintptr_t)Kernel->ArrayCount || Size == 0)
    return;
  struct Region *R = &Regions[Index];
  int64_t Begin = (const unsigned char *)Address - R->Work;
  int64_t End = Begin + (int64_t)Size;
  if (Begin < -Reach || End > Reach)
    giveUp(0);
  if (End > R->Copied.End) {
    copyIn(Index, (struct Span){R->Copied.End, End + 256});
    R->Copied.End = End + 256;
  }
  if (Begin < R->Copied.Begin) {
    copyIn(Index, (struct Span){Begin - 256, R->Copied.Begin});
    R->Copied.Begin = Begin - 256;
  }
  struct Span *Touched = &Trace.Touched[Index];
  if (isEmpty(*Touched))
    *Touched = (struct Span){Begin, End};
  Touched->Begin = Begin < Touched->Begin ? Begin : Touched->Begin;
  Touched->End = End > Touched->End ? End : Touched->End;
  Trace.IsWritten[Index] |= IsStore;
  Trace.Accesses += 1;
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

bool noteBranch(bool IsTaken) {
  ++Trace.Branches;
  Trace.Taken += IsTaken;
  return IsTaken;
}

double tracedOdds(void) {
  return Trace.Branches ? (double)Trace.Taken / (double)Trace.Branches : -1;
}

bool traceCalls(int MostCalls) {
  static const int64_t NoSlices[MaxArrays];
  Trace = (struct Trace){0};
  if (sigsetjmp(GiveUp, 0))
    return false;
  IsTracing = true;
  int Calls = 0;
  for (; Calls < MostCalls && Trace.Accesses < EnoughAccesses; ++Calls) {
    AccessesLeft = 2000000 + 100 * Count;
    Shift = Calls * 101;
    for (int I = 0; I < MaxArrays; ++I)
      Regions[I].Copied = (struct Span){0, 0};
    struct Trace Before = Trace;
    prepare(0, NoSlices);
    Trace.PreparingWrites |= Trace.Accesses > Before.Accesses;
    Trace.Accesses = Before.Accesses;
    Trace.Branches = Before.Branches;
    Trace.Taken = Before.Taken;
    Kernel->Call(Kernel->Reference, Arguments, 1);
  }
  IsTracing = false;
  Trace.Accesses /= Calls;
  return Trace.Accesses > 0;
}

//===--- Setting up -------------------------------------------------------===//

static unsigned char *reserve(size_t Size) {
  void *Memory = mmap(NULL, Size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (Memory == MAP_FAILED) {
    perror("mmap");
    exit(2);
  }
  return Memory;
}

void setUpInputs(void) {
  // Regrouping decides which build meets a denormal, and each costs an assist.
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
  _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
  WorkSpace = reserve((size_t)MaxArrays * Window);
  Arguments = reserve(Window);
  Temporaries = reserve(Window);
  for (int I = 0; I < MaxArrays; ++I) {
    Regions[I].Pool = reserve(Window) + Window / 2;
    // A load waits for an earlier store to the same offset in another page.
    Regions[I].Work = WorkSpace + (size_t)I * Window + Window / 2 + I * 1344;
  }
  struct sigaction Action = {.sa_handler = giveUp, .sa_flags = SA_NODEFER};
  sigaction(SIGILL, &Action, NULL);
  sigaction(SIGVTALRM, &Action, NULL);
}
