#include "compare/TripCost.h"
#include "compare/Traits.h"
#include "cost/LoopLimits.h"

using namespace llvm;

namespace lanewise {

/// For a loop that only the data ends. Any long count would do.
constexpr uint64_t SteadyTrips = 1 << 14;

Trace followLoop(const Code &Body) { return Trace::of(Body, {}, SteadyTrips); }

static bool movesLanes(const Instruction &I, const Uops &Lowered) {
  if (isa<ShuffleVectorInst, InsertElementInst, ExtractElementInst>(I))
    return true;
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  if (!Call || Call->mayReadOrWriteMemory() || Lowered[Limit::Shuffles] == 0)
    return false;
  StringRef Name = Call->getCalledFunction()->getName();
  return any_of(std::array{"shuf", "perm", "tbl", "interleave", "compress",
                           "reverse", "splice"},
                [&](StringRef Word) { return Name.contains(Word); });
}

/// Loads, and the shuffles after them, may span several vectors of iterations.
/// So they decide only in a loop that has nothing else.
static unsigned usualWidth(ArrayRef<const Instruction *> Body) {
  std::map<unsigned, unsigned> OfArithmetic, OfAccesses;
  for (const Instruction *I : Body) {
    unsigned Lanes = lanesWorkedOn(*I);
    if (Lanes == 1)
      continue;
    if (I->mayReadOrWriteMemory())
      ++OfAccesses[Lanes];
    else if (isa<BinaryOperator, UnaryOperator, CmpInst, CallBase>(I))
      ++OfArithmetic[Lanes];
  }
  const auto &Votes = OfArithmetic.empty() ? OfAccesses : OfArithmetic;
  return Votes.empty() ? 1 : max_element(Votes, less_second())->first;
}

TripCost TripCost::of(const Code &Body, const Trace &T, const Target &Machine,
                      const TargetTransformInfo &TTI) {
  // Both builds go through the same data, whose size the IR seldom says.
  Profile AllCached = *Machine.Cpu;
  AllCached.FirstCacheBytes = AllCached.SecondCacheBytes = HUGE_VAL;
  Target Core = Machine;
  Core.Cpu = &AllCached;
  Estimate Whole =
      estimate(Body, {Seeds()},
               {.Counts = {{SteadyTrips, 1}}, .IsUncounted = true}, Core, TTI);

  const BasicBlock *Header = Body.Blocks.front();
  double Trips = T.Runs.lookup(Header);
  TripCost Result{Whole.LongestCycles / Trips, Whole.Bottleneck};
  UopTable Lowered;
  SmallVector<const Instruction *, 0> Instructions;
  for (const BasicBlock *Block : Body.Blocks)
    for (const Instruction &I : *Block) {
      Instructions.push_back(&I);
      Uops Own = Lowered[&I] = lower(I, Core, TTI);
      double Often = T.Runs.lookup(Block) / Trips;
      if (movesLanes(I, Own))
        Result.Shuffles += Often * Own[Limit::Issue];
      if (isIndexedAccess(I))
        Result.Gathers += Often * lanesWorkedOn(I);
    }
  Uops Spills = LoopLimits::of(*Body.Loops.getLoopFor(Header), Instructions,
                               Lowered, T, Core)
                    .Spills;
  Result.Spills = Spills[Limit::Loads] + Spills[Limit::Stores];
  Result.Width = usualWidth(Instructions);
  return Result;
}

} // namespace lanewise
