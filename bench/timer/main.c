// Times two builds of the fuzzer's kernels over counts, data and layouts.
//
// A kernel does not say which bytes it touches or what its branches test, so a
// traced reference runs first. It finds data with the wanted odds, and the room
// that one call needs. Calls are then timed in groups, each call on a slice of
// its own. Every round has new data, which no branch predictor has seen, and
// both builds get that data at the same addresses.
//
// Usage: timer SEED ROUNDS COUNT,... STOCK.so OURS.so KERNEL...
// Prints a line for each point, with tabs between:
//   KERNEL COUNT DATA LAYOUT ODDS SPEED STOCK_NANOSECONDS
// ODDS is negative if no `if` ran. With no rounds, nothing is timed.

#include "inputs.h"

#include <dlfcn.h>
#include <emmintrin.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>

#define LENGTH(Array) (sizeof(Array) / sizeof *(Array))

enum {
  Shifts = 1 << 16, // A round's data starts at one of this many elements.
  SliceGap = 64,    // Keeps a call's wide accesses off the next call's data.
  Margin = 4096,    // Valid data around the slices, for calls that run on.
  MaxCalls = 512,
  GroupAccesses = 8192,
  GroupBytes = 128 << 10,
  MaxCounts = 64,
  MaxRounds = 1000,
  WarmUpRounds = 3,
  TrialCount = 100,
  RecipesTried = 12,
  CpuSecondsPerPoint = 20,
};

static const struct Layout Apart = {"apart", .Guest = -1};

static void *Builds[2];
static int64_t Counts[MaxCounts];
static int CountCount, Rounds;

//===--- Timing -----------------------------------------------------------===//

static double nanoseconds(void) {
  struct timespec Now;
  _mm_mfence(); // Otherwise the stores that are still queued would be free.
  clock_gettime(CLOCK_MONOTONIC, &Now);
  return (double)(Now.tv_sec % 100000) * 1e9 + (double)Now.tv_nsec;
}

static int compareDoubles(const void *A, const void *B) {
  return (*(const double *)A > *(const double *)B) -
         (*(const double *)A < *(const double *)B);
}

static double median(double *Values) {
  qsort(Values, Rounds, sizeof *Values, compareDoubles);
  return Values[Rounds / 2];
}

/// Lays the slices out, and returns how many calls are timed together.
static int64_t sliceArrays(int64_t *SliceSizes) {
  int64_t Bytes = 0;
  for (int I = 0; I < Kernel->ArrayCount; ++I) {
    struct Span S = Trace.Touched[I];
    int Size = Kernel->Arrays[I].ElementSize;
    // A guest's elements may be wider than its host's, and must stay aligned.
    int64_t Unit = Layout.Guest >= 0 && Size < 8 ? 8 * Size : Size;
    SliceSizes[I] = (S.End - S.Begin + SliceGap + Unit - 1) / Unit * Unit;
    Bytes += SliceSizes[I];
  }
  double Calls =
      fmin(GroupAccesses / Trace.Accesses, (double)GroupBytes / Bytes);
  return (int64_t)fmax(1, fmin(Calls, MaxCalls));
}

static double timeGroup(void *Function, int64_t Calls,
                        const int64_t *SliceSizes) {
  for (int I = 0; I < Kernel->ArrayCount; ++I) {
    struct Span S = Trace.Touched[I];
    int64_t End = S.Begin + Calls * SliceSizes[I];
    if (I != Layout.Guest)
      copyIn(I, (struct Span){S.Begin - Margin, End + Margin});
  }
  for (int64_t Call = 0; Trace.PreparingWrites && Call < Calls; ++Call)
    prepare(Call, SliceSizes);
  double Start = nanoseconds();
  Kernel->Call(Function, Arguments, Calls);
  return nanoseconds() - Start;
}

/// The median of the rounds' ratios, which an interruption does not move.
static bool timePoint(struct Recipe Recipe, double *Speed,
                      double *StockNanoseconds) {
  static double Speeds[MaxRounds], StockTimes[MaxRounds];
  if (sigsetjmp(GiveUp, 0))
    return false;
  int64_t SliceSizes[MaxArrays], Calls = sliceArrays(SliceSizes);
  for (int64_t Call = 0; Call < Calls; ++Call)
    prepare(Call, SliceSizes);
  for (int Round = -WarmUpRounds; Round < Rounds; ++Round) {
    Shift = (int64_t)(hash(Recipe.Seed, Round) % Shifts);
    if (Recipe.Style != Random && !Recipe.HasOutliers)
      Shift = 0;
    double Times[2];
    for (int Turn = 0; Turn < 2; ++Turn) {
      int Build = (Turn + Round) & 1;
      Times[Build] = timeGroup(Builds[Build], Calls, SliceSizes);
    }
    if (Round >= 0) {
      Speeds[Round] = Times[0] / Times[1];
      StockTimes[Round] = Times[0] / (double)Calls;
    }
  }
  *Speed = median(Speeds);
  *StockNanoseconds = median(StockTimes);
  return true;
}

//===--- Choosing points --------------------------------------------------===//

static void timeCounts(const char *Data, struct Recipe With, struct Layout In) {
  useRecipe(With);
  Layout = In;
  double LastAccesses = 0;
  for (int I = 0; I < CountCount; ++I) {
    struct itimerval Limit = {.it_value.tv_sec = CpuSecondsPerPoint};
    setitimer(ITIMER_VIRTUAL, &Limit, NULL);
    Count = Counts[I];
    // A count that adds no work, say after an early exit, is the same point.
    if (!traceCalls(32) || Trace.Accesses < 1.2 * LastAccesses)
      continue;
    LastAccesses = Trace.Accesses;
    double Odds = tracedOdds(), Speed = 1, Nanoseconds = 0;
    if (Rounds == 0 || timePoint(With, &Speed, &Nanoseconds))
      printf("%s\t%" PRId64 "\t%s\t%s\t%.3f\t%.3f\t%.1f\n", Kernel->Name, Count,
             Data, Layout.Name, Odds, Speed, Nanoseconds);
  }
}

struct Choice {
  struct Recipe Recipe;
  double Odds;
  bool IsFound;
};

/// The first recipe of its kind whose branches are taken about that often.
static struct Choice chooseRecipe(struct Recipe Kind, double Wanted) {
  struct Choice Best = {0};
  Layout = Apart;
  Count = Kind.HasOutliers ? 10 * TrialCount : TrialCount;
  for (int I = 0; I < RecipesTried; ++I) {
    struct Recipe Tried = Kind;
    Tried.Seed = hash(Kind.Seed, I);
    // Only ordered data gives a new minimum or maximum every time.
    if (Kind.Style == Steady && I >= RecipesTried - 2)
      Tried.Style = I % 2 ? Rising : Falling;
    useRecipe(Tried);
    if (!traceCalls(Kind.Style == Random || Kind.HasOutliers ? 8 : 1))
      continue;
    double Odds = tracedOdds();
    if (!Best.IsFound || fabs(Odds - Wanted) < 0.8 * fabs(Best.Odds - Wanted))
      Best = (struct Choice){Tried, Odds, true};
    if (Odds < 0)
      break;
  }
  return Best;
}

static void timeLayouts(const char *Data, struct Recipe With) {
  static const int Distances[] = {1, -1, 3, -3, 9, -9, 40, -40};
  useRecipe(With);
  Layout = Apart;
  Count = TrialCount;
  if (!traceCalls(4))
    return;
  struct Trace Usual = Trace;
  if (Usual.DrawsStride)
    timeCounts(Data, With, (struct Layout){"strided", true, .Guest = -1});
  for (int Guest = 0; Guest < Kernel->ArrayCount; ++Guest)
    for (int Host = 0; Host < Kernel->ArrayCount; ++Host) {
      const struct Array *G = &Kernel->Arrays[Guest];
      if (!Usual.IsWritten[Guest] || isEmpty(Usual.Touched[Host]) ||
          !(G->MayOverlap >> Host & 1))
        continue;
      int Near = Distances[hash(With.Seed, 0) % LENGTH(Distances)];
      for (int Distance = 0, Turn = 0; Turn < 2; ++Turn, Distance = Near) {
        struct Layout Shared = {.Guest = Guest, Host, Distance};
        snprintf(Shared.Name, sizeof Shared.Name, "%s=%s%+d", G->Name,
                 Kernel->Arrays[Host].Name, Distance);
        timeCounts(Data, With, Shared);
      }
      return;
    }
}

static void timeKernel(uint64_t Seed) {
  for (const char *C = Kernel->Name; *C; ++C)
    Seed = hash(Seed, (unsigned char)*C);
  struct Choice Never = chooseRecipe((struct Recipe){Seed, Steady, false}, 0);
  struct Choice Rare = chooseRecipe((struct Recipe){Seed, Steady, true}, 0.01);
  struct Choice Half = chooseRecipe((struct Recipe){Seed, Random, false}, 0.5);
  struct Choice Always = chooseRecipe((struct Recipe){Seed, Steady, false}, 1);
  bool HasIf = Never.IsFound && Never.Odds >= 0;
  if (Never.IsFound)
    timeCounts(HasIf ? "never" : "steady", Never.Recipe, Apart);
  if (HasIf && Rare.IsFound)
    timeCounts("rare", Rare.Recipe, Apart);
  if (Half.IsFound)
    timeCounts(HasIf ? "half" : "random", Half.Recipe, Apart);
  if (HasIf && Always.Odds > Never.Odds + 0.1)
    timeCounts("always", Always.Recipe, Apart);
  // Mispredictions would hide what a lost bet costs.
  if (Never.IsFound)
    timeLayouts(HasIf ? "never" : "steady", Never.Recipe);
}

static void *findFunction(const char *Library, const char *Name) {
  void *Handle = dlopen(Library, RTLD_NOW);
  void *Function = Handle ? dlsym(Handle, Name) : NULL;
  if (!Function) {
    fprintf(stderr, "%s\n", dlerror());
    exit(2);
  }
  return Function;
}

int main(int WordCount, char **Words) {
  if (WordCount < 6 || (Rounds = atoi(Words[2])) > MaxRounds) {
    fprintf(stderr, "usage: %s SEED ROUNDS COUNT,... STOCK OURS KERNEL...\n",
            Words[0]);
    return 2;
  }
  for (char *Word = strtok(Words[3], ","); Word && CountCount < MaxCounts;
       Word = strtok(NULL, ","))
    Counts[CountCount++] = atoll(Word);
  setUpInputs();
  for (const struct TimedKernel *const *K = TimedKernels; *K; ++K)
    for (int I = 6; I < WordCount; ++I) {
      if (strcmp((*K)->Name, Words[I]) != 0)
        continue;
      useKernel(*K);
      Builds[0] = findFunction(Words[4], Kernel->Name);
      Builds[1] = findFunction(Words[5], Kernel->Name);
      timeKernel(strtoull(Words[1], NULL, 10));
    }
}
