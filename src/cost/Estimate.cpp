#include "cost/Estimate.h"
#include "compat/Containers.h"
#include "compat/Intrinsics.h"
#include "cost/Bill.h"
#include "cost/DataPaths.h"
#include "cost/LoopLimits.h"
#include "cost/Lowering.h"
#include "cost/Traffic.h"
#include "target/PortableMath.h"
#include "target/SetLanes.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace lanewise {
namespace {

/// Real data is rarely as random as a coin.
constexpr double DataRandomness = 0.15;
/// Even on data that is, the predictor has the other branches to go by.
constexpr double MostRandomness = 0.6;

/// How many operations are in flight for each that waits in the scheduler.
constexpr double WindowOverScheduler = 2;
/// The share of the scheduler that one long chain after another can fill.
constexpr double UsefulEntries = 0.65;

class Pricer {
public:
  Pricer(const Code &C, const Surroundings &Use, const Target &Machine,
         const TargetTransformInfo &TTI);

  Estimate run(ArrayRef<Seeds> Scenarios, const Estimate *Fallback);

private:
  using KnownLimits = DenseMap<const Loop *, LoopLimits>;

  void chargeLevel(const Loop *L, const Trace &T, KnownLimits &Limits,
                   Bill &Total);
  double depthOutsideLoops(const Trace &T) const;
  Bill charge(const Trace &T, KnownLimits &Limits);
  CountPrice priceOf(const Trace &T, Bill &Usual);
  double mispredictions(ArrayRef<Trace> All, size_t Number) const;
  double stallsAfterwards(const Trace &T) const;
  double failedForwards(const Trace &T) const;
  double buffersEmptied(const Trace &T) const;

  const Code &C;
  const Surroundings &Use;
  const Target &Machine;
  const Profile &Cpu;
  UopTable Lowered;
  DenseMap<const BasicBlock *, Uops> OfBlock;
  /// The instructions of each loop, and of the code outside them.
  MapVector<const Loop *, SmallVector<const Instruction *, 0>> Levels;
  /// The lanes of masked accesses that each take a branch, in loops.
  MapVector<const BasicBlock *, double> BranchingLanes;
  bool HasHiddenBranches = false, HasGates;
  /// What each of several traces is searched for: the instructions that write
  /// memory, and those outside loops that are or need vector operations.
  SmallVector<const Instruction *> Writers;
  SmallSetVector<const Instruction *, 16> LooseVectors;
  KnownLimits UsualLimits, QuietLimits;
  /// The bytes that the loops charged so far go through, outside nests.
  double Streamed = 0;
  Estimate Result;
};

} // namespace

/// Whether \p I updates a scalar under a condition. The back end may make that
/// a branch, which once predicted is no part of a chain.
static bool choosesScalar(const Instruction &I, const Loop &L) {
  return isa<SelectInst>(I) && I.getType()->isIntOrPtrTy() &&
         any_of(drop_begin(I.operands()), [&](const Value *Side) {
           const auto *Phi = dyn_cast<PHINode>(Side);
           return Phi && Phi->getParent() == L.getHeader();
         });
}

/// The lanes of \p I, if it is a masked access that has a branch for each.
static unsigned branchingLanesOf(const Instruction &I, const Target &Machine) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  if (!Call ||
      !is_contained({Intrinsic::masked_load, Intrinsic::masked_store,
                     Intrinsic::masked_gather, Intrinsic::masked_scatter},
                    Call->getIntrinsicID()))
    return 0;
  Type *Data = accessedData(I)->getType();
  // Its loop mispredicts less, but does so on data that is nearly all one way.
  if (storesSetLanes(I))
    return 3 * laneCount(Data) / 4;
  bool IsScatter = Call->getIntrinsicID() == Intrinsic::masked_scatter;
  bool IsInHardware =
      Machine.hasMaskedAccess(
          I.getDataLayout().getTypeSizeInBits(Data->getScalarType())) &&
      (!IsScatter || Machine.has(Feature::Scatter));
  const Value *Mask = maskOfAccess(*Call);
  return IsInHardware || isa<Constant>(Mask) ? 0 : laneCount(Data);
}

Pricer::Pricer(const Code &C, const Surroundings &Use, const Target &Machine,
               const TargetTransformInfo &TTI)
    : C(C), Use(Use), Machine(Machine), Cpu(*Machine.Cpu),
      HasGates(any_of(C.Blocks, isBehindGate)) {
  Lowered.reserve(sum_of(map_range(C.Blocks, std::mem_fn(&BasicBlock::size))));
  for (const BasicBlock *Block : C.Blocks) {
    const Loop *L = C.Loops.getLoopFor(Block);
    Uops &Total = OfBlock[Block];
    SmallVector<const Instruction *, 0> &Level = Levels[L];
    for (const Instruction &I : *Block) {
      Uops One = Lowered[&I] = lower(I, Machine, TTI);
      Total.add(One);
      Level.push_back(&I);
      if (I.mayWriteToMemory() && !isa<FenceInst, LifetimeIntrinsic>(I))
        Writers.push_back(&I);
      if (L == C.Around &&
          (One[Limit::Vector] > 0 || any_of(I.operands(), [&](Value *V) {
             return LooseVectors.contains(dyn_cast<Instruction>(V));
           })))
        LooseVectors.insert(&I);
      if (L != C.Around) {
        if (unsigned Lanes = branchingLanesOf(I, Machine))
          BranchingLanes[Block] += Lanes;
        HasHiddenBranches |= !BranchingLanes.empty() || choosesScalar(I, *L);
      }
      const auto *Switch = dyn_cast<SwitchInst>(&I);
      Result.Size += One[Limit::Issue] + (Switch ? Switch->getNumCases() : 0);
      Result.HasVectors |=
          I.getType()->isVectorTy() ||
          (isa<StoreInst>(I) && I.getOperand(0)->getType()->isVectorTy());
    }
  }
}

/// A block's record may lie anywhere, and is seldom in the first-level cache. A
/// store across 32 bytes takes two slots, and one that misses half as long
/// again.
static double extraStoreSlots(ArrayRef<const Instruction *> Block,
                              const Trace &T) {
  double Slots = 0;
  for (const Instruction *I : Block)
    if (const auto *Store = dyn_cast<StoreInst>(I);
        Store && T.Runs.lookup(I->getParent()) > 0) {
      auto Unaligned =
          accessedBytes(*I) - static_cast<int64_t>(Store->getAlign().value());
      Slots += 0.5 + (1.5 * std::clamp(static_cast<double>(Unaligned) / 32, 0.0,
                                       1.0));
    }
  return Slots;
}

/// A load from such a record may cross a cache line, and with no loop to hoist
/// them, each different permute loads its indices.
static double extraLoadSlots(ArrayRef<const Instruction *> Block,
                             const UopTable &Lowered, const Trace &T,
                             const Profile &Cpu) {
  constexpr double Line = 64;
  double Slots = 0;
  SmallDenseSet<ArrayRef<int>, 8> Indices;
  for (const Instruction *I : Block) {
    if (!I->getType()->isVectorTy() || T.Runs.lookup(I->getParent()) == 0)
      continue;
    if (const auto *Load = dyn_cast<LoadInst>(I))
      Slots +=
          std::max(0.0, static_cast<double>(accessedBytes(*I)) -
                            static_cast<double>(Load->getAlign().value())) /
          Line;
    // An immediate has room for four lanes.
    else if (isa<ShuffleVectorInst>(I) && laneCount(I->getType()) > 4 &&
             Lowered.at(I).Latency >= Cpu.CrossLaneLatency &&
             Indices.insert(cast<ShuffleVectorInst>(I)->getShuffleMask())
                 .second)
      Slots += Lowered.at(I)[Limit::Vector];
  }
  return Slots;
}

/// The longest latency through the vector operations that run outside loops,
/// such as those that fold the lanes at the end.
double Pricer::depthOutsideLoops(const Trace &T) const {
  SmallDenseMap<const Value *, double, 64> Ready;
  double Deepest = 0;
  for (const Instruction *I : LooseVectors) {
    if (T.Runs.lookup(I->getParent()) == 0)
      continue;
    double Start = 0;
    for (const Value *Operand : I->operands())
      Start = std::max(Start, Ready.lookup(Operand));
    const Uops &Own = Lowered.at(I);
    Ready[I] = Start + (Own[Limit::Vector] > 0 ? Own.Latency : 0);
    Deepest = std::max(Deepest, Ready[I]);
  }
  return Deepest;
}

void Pricer::chargeLevel(const Loop *L, const Trace &T, KnownLimits &Limits,
                         Bill &Total) {
  bool IsLoop = L != C.Around;
  double Runs = IsLoop ? T.Runs.lookup(L->getHeader()) : 1;
  if (Runs == 0)
    return;
  Uops Work;
  for (const BasicBlock *Block : C.Blocks)
    if (C.Loops.getLoopFor(Block) == L)
      Work.add(OfBlock[Block], T.Runs.lookup(Block) / Runs);
  if (IsLoop && !Limits.contains(L)) {
    auto Running = filter_to_vector<0>(Levels[L], [&](const Instruction *I) {
      return &Limits != &QuietLimits || T.Runs.lookup(I->getParent()) > 0;
    });
    Limits[L] = LoopLimits::of(*L, Running, Lowered, T, Machine);
  }
  LoopLimits Own = Limits.lookup(L);
  // Without a loop to wait for, one entry overlaps with the next, as a block's
  // does.
  if (!IsLoop && !Use.IsStraightLine &&
      (Levels.size() > 1 || Use.Counts.size() > 1)) {
    Own.Depth = depthOutsideLoops(T);
    for (const BasicBlock *Block : C.Blocks)
      if (C.Loops.getLoopFor(Block) == L && T.Runs.lookup(Block) > 0)
        Own.AlongDepth =
            std::max(Own.AlongDepth, OfBlock[Block][Limit::Vector]);
  }
  if (&Limits == &QuietLimits && IsLoop &&
      any_of(Levels[L], [&](auto *I) { return choosesScalar(*I, *L); }))
    Own.Chain = 0;
  Work.add(Own.Spills);
  if (Use.IsStraightLine) {
    Work[Limit::VectorStores] += extraStoreSlots(Levels[L], T);
    Work[Limit::VectorLoads] += extraLoadSlots(Levels[L], Lowered, T, Cpu);
  }
  Bill Each = Bill::of(Work, Machine);
  if (IsLoop && L->isInnermost())
    Result.LatencyOverThroughput =
        std::max(Result.LatencyOverThroughput,
                 Own.Chain / std::max(1.0, Each[Each.largest()]));
  // So short a loop may overlap with its next entry.
  if (&Limits == &QuietLimits && IsLoop && L->isInnermost() &&
      !Use.ReadsFreshStore)
    Own.Chain *=
        std::min(1.0, static_cast<double>(T.Trips.lookup(L->getHeader())) *
                          Work[Limit::Issue] /
                          (WindowOverScheduler * Cpu.SchedulerEntries));
  // Trips overlap only as far as their waiting operations fit in the scheduler,
  // beside those of the trip that runs.
  double InFlight = Own.AlongDepth + (UsefulEntries * Cpu.SchedulerEntries);
  Each[Limit::Chain] =
      std::max(Own.Chain, Own.Depth * Work[Limit::Vector] / InFlight);
  Each[Limit::Forwarding] = Own.Forwarding;
  Result.FailsToForward |= Own.FailsToForward;
  if (IsLoop && &Limits == &UsualLimits && !T.Sampled.contains(L) &&
      !T.Sampled.contains(L->getParentLoop()))
    Streamed += Own.NewBytes * Runs;
  double Footprint = Own.NewBytes * Runs * static_cast<double>(Use.Repeats);
  if (IsLoop &&
      (T.Sampled.contains(L) || T.Sampled.contains(L->getParentLoop()))) {
    Each[Limit::SecondCache] =
        bytesFetched(*L, Levels[L], T, Cpu.FirstCacheBytes) /
        Cpu.SecondCacheBytesPerCycle;
    Each[Limit::Memory] = bytesFetched(*L, Levels[L], T, Cpu.SecondCacheBytes) /
                          Cpu.MemoryBytesPerCycle;
  } else if (Footprint > Cpu.SecondCacheBytes)
    Each[Limit::Memory] =
        Own.NewBytes / Cpu.MemoryBytesPerCycle *
        (Own.Prefetches || Footprint < 2 * Cpu.SecondCacheBytes ? 1 : 1.25);
  else if (Footprint > Cpu.FirstCacheBytes)
    Each[Limit::SecondCache] = Own.NewBytes / Cpu.SecondCacheBytesPerCycle;

  Limit Tightest = Each.largest();
  // Waits for memory overlap with the core's work only in part.
  double Memory = std::exchange(Each[Limit::Memory], 0);
  double Cycles = portable::hypot(Each[Each.largest()], Memory) +
                  (Interference * Each[Limit::Issue]);
  // Microcode and calls hold up the front end, and so overlap with little.
  Cycles +=
      Each[Tightest == Limit::Microcode ? Limit::Issue : Limit::Microcode] / 2;
  Total[Tightest] +=
      Runs * (IsLoop ? std::max(Cycles, 1.0) + BackEdgeCycles : Cycles);
  Total[Limit::Mispredictions] +=
      Runs * Own.HiddenBranches * Cpu.MispredictCycles * DataRandomness / 2;
}

/// A branch on the count is mispredicted when the count is not the usual one.
double Pricer::mispredictions(ArrayRef<Trace> All, size_t Number) const {
  if (Use.Unpredictability == 0)
    return 0;
  double Misses = 0;
  const Trace &T = All[Number];
  for (const BasicBlock *Block : C.Blocks) {
    for (auto Trace::*Outcomes : {&Trace::Taken, &Trace::Trips}) {
      auto Own = (T.*Outcomes).find(Block);
      if (Own == (T.*Outcomes).end())
        continue;
      double Reaching = 0, Differing = 0;
      for (auto [Other, Likely] : zip(All, Use.Counts))
        if (auto Theirs = (Other.*Outcomes).find(Block);
            Theirs != (Other.*Outcomes).end()) {
          Reaching += Likely.Weight;
          Differing += Theirs->second != Own->second ? Likely.Weight : 0;
        }
      Misses += Reaching > 0 ? Use.Unpredictability * Differing / Reaching : 0;
    }
  }
  // The library branches on the length's size class.
  return Misses + (T.CallBytes > 0 ? Use.Unpredictability * 0.7 : 0);
}

/// What a load after the region loses to the region's last stores.
double Pricer::stallsAfterwards(const Trace &T) const {
  double Stall = 0;
  for (const Instruction &I : make_pointee_range(Writers)) {
    if (T.Runs.lookup(I.getParent()) == 0)
      continue;
    double Vector =
        Use.ReadBack * (Cpu.VectorForwardCycles + Cpu.TransferLatency);
    // With AVX-512, the C library fills less than a register by a masked
    // store too.
    if ((isa<IntrinsicInst>(I) && accessedAddress(I)) ||
        (isa<MemSetInst>(I) && Machine.has(Feature::MaskRegisters) &&
         T.CallBytes < 64))
      Stall = Vector + (Use.NearbyLoad * Cpu.FailedForwardCycles);
    else if (!isa<StoreInst>(I) || I.getOperand(0)->getType()->isVectorTy())
      Stall = Vector;
    else // It helps only if the load is of that very element.
      Stall = (Stall + (Use.ReadBack * Cpu.ScalarForwardCycles)) / 2;
  }
  return Stall;
}

/// The loads of straight-line code that reach past the edge of a recent store.
double Pricer::failedForwards(const Trace &T) const {
  // Code that updates in place may run again on the same data.
  constexpr double RunsAgain = 0.5;
  SmallVector<std::pair<int64_t, int64_t>> Stores(Use.PendingStores.begin(),
                                                  Use.PendingStores.end());
  SmallPtrSet<const Instruction *, 8> Settled;
  double Failures = 0;
  for (double Chance : {1.0, RunsAgain})
    for (const BasicBlock *Block : C.Blocks)
      for (const Instruction &I : *Block) {
        auto Found = T.Addresses.find(&I);
        if (Found == T.Addresses.end())
          continue;
        int64_t At = Found->second.Value, Bytes = accessedBytes(I);
        auto Youngest = find_if(reverse(Stores), [&](auto Store) {
          return At < Store.first + Store.second && Store.first < At + Bytes;
        });
        if (I.getType()->isVoidTy())
          Stores.emplace_back(At, Bytes);
        else if (Youngest != Stores.rend() && Settled.insert(&I).second &&
                 (At < Youngest->first ||
                  At + Bytes > Youngest->first + Youngest->second))
          Failures += Chance;
      }
  return Failures;
}

/// A copy out of a stack buffer waits for the stores that have just filled it.
double Pricer::buffersEmptied(const Trace &T) const {
  double Copies = 0;
  for (const Instruction *I : Writers)
    if (const auto *Copy = dyn_cast<MemCpyInst>(I);
        Copy && Copy->hasMetadata(LongCallTag) &&
        isa<AllocaInst>(getUnderlyingObject(Copy->getSource())))
      Copies += T.Runs.lookup(I->getParent());
  return Copies;
}

Bill Pricer::charge(const Trace &T, KnownLimits &Limits) {
  Bill Total;
  for (const Loop *L : make_first_range(Levels))
    chargeLevel(L, T, Limits, Total);
  if (Use.IsStraightLine)
    Total[Limit::Forwarding] += Cpu.FailedForwardCycles * failedForwards(T);
  Total[Limit::Forwarding] += Cpu.FailedForwardCycles * buffersEmptied(T);
  Total[Limit::VectorStores] += T.CallBytes * 8 / Cpu.DatapathBits;
  for (const BasicBlock *Block : C.Blocks)
    Total[Limit::Mispredictions] += Cpu.MispredictCycles *
                                    T.Runs.lookup(Block) *
                                    T.Toss.lookup(Block) * DataRandomness;
  return Total;
}

CountPrice Pricer::priceOf(const Trace &T, Bill &Usual) {
  double Stalls = Usual[Limit::Mispredictions], Steady = Usual.total() - Stalls;
  CountPrice Price{.Cycles = Usual.total(),
                   .Steady = Steady,
                   .Quiet = Steady,
                   .Hardest =
                       Steady + (Stalls * MostRandomness / DataRandomness),
                   .Declines = T.Runs.lookup(C.Declines) > 0};
  if (T.Toss.empty() && !HasHiddenBranches &&
      Result.LatencyOverThroughput == 1 && !HasGates)
    return Price;
  auto Along = [&](double Sign) {
    return alongLightestPaths(C, T, [&](const BasicBlock *Block) {
      return Sign * Bill::of(OfBlock[Block], Machine).total();
    });
  };
  auto Predicted = [](Bill Total) {
    return Total.total() - Total[Limit::Mispredictions];
  };
  Price.Quiet = std::min(Steady, Predicted(charge(Along(1), QuietLimits)));
  Trace Dearest = Along(-1);
  double Tosses = 0;
  for (auto [Block, Lanes] : BranchingLanes)
    Tosses += Dearest.Runs.lookup(Block) * Lanes / 2;
  Price.Hardest = std::max(
      Price.Hardest, Predicted(charge(Dearest, UsualLimits)) +
                         (Tosses * Cpu.MispredictCycles * MostRandomness));
  return Price;
}

Estimate Pricer::run(ArrayRef<Seeds> Scenarios, const Estimate *Fallback) {
  SmallVector<Trace, 0> Traces;
  for (auto [Given, Likely] : zip(Scenarios, Use.Counts))
    Traces.push_back(Trace::of(C, Given,
                               Use.IsUncounted ? std::optional(Likely.Count)
                                               : std::nullopt));
  for (auto [Number, T] : enumerate(Traces)) {
    // Rows that are a count apart stop meeting as the count grows.
    for (KnownLimits *Limits : {&UsualLimits, &QuietLimits})
      for (const Loop *L : make_first_range(Levels))
        if (Limits->lookup(L).Forwarding > 0)
          Limits->erase(L);
    Result.FailsToForward = false;
    Streamed = 0;
    Bill Total = charge(T, UsualLimits);
    Result.StreamingCycles = Streamed / Cpu.SecondCacheBytesPerCycle;
    CountPrice &Price = Result.AtCount.emplace_back(priceOf(T, Total));
    if (Price.Declines) {
      Price.add(Fallback->AtCount[Number]);
      Total[Limit::Issue] += Fallback->AtCount[Number].Cycles;
    }
    Total[Limit::Mispredictions] +=
        Cpu.MispredictCycles * mispredictions(Traces, Number);
    double Reloads = stallsAfterwards(T);
    Total[Limit::Forwarding] += Reloads;
    Price.ReloadStalls += Reloads;
    Price.EntryStalls += Total.total() - Price.Cycles;

    Result.Bottleneck = Total.largest();
    Result.IsReliable &= T.IsReliable;
  }
  Result.summarize(Use.Counts);
  return Result;
}

void Estimate::summarize(ArrayRef<LikelyCount> Counts) {
  // What the code around the region takes, however fast the region is.
  constexpr double EntryCycles = 2;
  double Logarithm = 0;
  for (auto [Likely, Own] : zip(Counts, AtCount))
    Logarithm += Likely.Weight *
                 portable::log2(Own.Cycles + Own.EntryStalls + EntryCycles);
  Cycles = portable::exp2(Logarithm);
  LongestCycles = AtCount.back().Cycles;
}

void CountPrice::add(const CountPrice &Other, double Times) {
  for (auto Part : {&CountPrice::Cycles, &CountPrice::Steady,
                    &CountPrice::Quiet, &CountPrice::Hardest,
                    &CountPrice::EntryStalls, &CountPrice::ReloadStalls})
    this->*Part += Times * Other.*Part;
}

void Estimate::averageWith(const Estimate &Fallback) {
  Cycles = (Cycles + Fallback.Cycles) / 2;
  LongestCycles = (LongestCycles + Fallback.LongestCycles) / 2;
  for (auto [Own, Other] : zip(AtCount, Fallback.AtCount)) {
    Own.add(Own, -0.5);
    Own.add(Other, 0.5);
  }
}

void Estimate::changeFallback(const Estimate &Old, const Estimate &New,
                              ArrayRef<LikelyCount> Counts) {
  if (none_of(AtCount, std::mem_fn(&CountPrice::Declines)))
    return;
  for (auto [Own, Before, After] : zip(AtCount, Old.AtCount, New.AtCount))
    if (Own.Declines) {
      Own.add(Before, -1);
      Own.add(After);
    }
  summarize(Counts);
}

Estimate estimate(const Code &C, ArrayRef<Seeds> Scenarios,
                  const Surroundings &Use, const Target &Machine,
                  const TargetTransformInfo &TTI, const Estimate *Fallback) {
  TimeTraceScope Phase("LanewisePrice");
  return Pricer(C, Use, Machine, TTI).run(Scenarios, Fallback);
}

} // namespace lanewise
