#include "compare/TripCost.h"
#include "compare/Traits.h"
#include "cost/LoopLimits.h"

using namespace llvm;

namespace lanewise {

/// For a loop that only the data ends. Any long count would do.
constexpr uint64_t SteadyTrips = 1 << 14;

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

/// The loop as if it waited for nothing. Both builds go through the same
/// data, whose size the IR seldom says, so it is all cached. And with latencies
/// the model would credit mere unrolling with an overlap that the CPU finds by
/// itself.
static Estimate throughputOf(const Code &Body, Target Machine,
                             const TargetTransformInfo &TTI) {
  Profile Ideal = *Machine.Cpu;
  Ideal.FirstCacheBytes = Ideal.SecondCacheBytes = HUGE_VAL;
  Ideal.LoadLatency = Ideal.VectorLatency = Ideal.MultiplyLatency =
      Ideal.FloatAddLatency = Ideal.FusedLatency = Ideal.CrossLaneLatency =
          Ideal.TransferLatency = Ideal.DivideLatency = 0;
  Machine.Cpu = &Ideal;
  return estimate(Body, {Seeds()},
                  {.Counts = {{SteadyTrips, 1}}, .IsUncounted = true}, Machine,
                  TTI);
}

TripCost TripCost::of(const Code &Body, const Target &Machine,
                      const TargetTransformInfo &TTI) {
  Estimate Whole = throughputOf(Body, Machine, TTI);
  Trace T = Trace::of(Body, {}, SteadyTrips);
  const BasicBlock *Header = Body.Blocks.front();
  double Trips = T.Runs.lookup(Header);
  TripCost Result{Whole.LongestCycles / Trips, Whole.Bottleneck};
  UopTable Lowered;
  SmallVector<const Instruction *, 0> Instructions;
  for (const BasicBlock *Block : Body.Blocks)
    for (const Instruction &I : *Block) {
      Instructions.push_back(&I);
      Uops Own = Lowered[&I] = lower(I, Machine, TTI);
      double Often = T.Runs.lookup(Block) / Trips;
      if (movesLanes(I, Own))
        Result.Shuffles += Often * Own[Limit::Issue];
      if (isIndexedAccess(I))
        Result.Gathers += Often * lanesWorkedOn(I);
    }
  LoopLimits Limits = LoopLimits::of(*Body.Loops.getLoopFor(Header),
                                     Instructions, Lowered, T, Machine);
  for (auto [Carried, Cause] : {std::pair(Limits.Chain, Limit::Chain),
                                {Limits.Forwarding, Limit::Forwarding}})
    if (Carried > Result.Cycles) {
      Result.Cycles = Carried;
      Result.Bottleneck = Cause;
    }
  Result.Spills = Limits.Spills[Limit::Loads] + Limits.Spills[Limit::Stores];
  Result.Width = usualWidth(Instructions);
  return Result;
}

} // namespace lanewise
