#include "search/Scales.h"
#include "analysis/LikelyStrides.h"
#include "cost/Margins.h"
#include "cost/Weights.h"
#include "emit/body/Occupancy.h"
#include "emit/skeleton/LeadIn.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace lanewise {

Scales::Scales(const Analyses &A, const Region &R, const Proposals &All,
               Surroundings Use, const TargetTransformInfo &TTI)
    : A(A), TTI(TTI), Own{std::move(Use)} {
  // At a large stride, all candidates would wait for memory alike.
  constexpr int64_t LargePixel = 8;
  SmallVector<Value *, 2> PixelSizes;
  if (R.TheLoop && R.TheLoop->isInnermost())
    PixelSizes = pixelSizesIn(A, *R.TheLoop);
  for (LikelyCount Likely : Own.Use.Counts) {
    Scenario &Case =
        Cases.emplace_back(A, R, All.Count, All.InnerCounts, Likely.Count);
    for (Value *Size : PixelSizes)
      Case.assume(Size, LargePixel);
    if (const NestFacts *Facts = All.Plans.back().Nested.get())
      Case.settleStrides(Facts->Loops, Facts->whole().Memory.Accesses);
    for (StoreInst *Store :
         R.isBlock() ? storesJustBefore(R) : SmallVector<StoreInst *>())
      Own.Use.PendingStores.emplace_back(
          Case.valueOf(A.SE.getSCEV(Store->getPointerOperand())).Value,
          accessedBytes(*Store));
    Own.Scenarios.push_back(Case.seeds());
  }
}

Scales::Scales(const Analyses &A, const Replay &Ran,
               std::vector<Scenario> Cases, const TargetTransformInfo &TTI)
    : A(A), TTI(TTI), Own{Ran.Use, Ran.Scenarios}, Cases(std::move(Cases)) {}

SmallVector<Seeds, 0> Scales::seedsFor(Arm &Emitted) {
  Function &F = Emitted.function();
  SmallVector<Arm::Input> Inputs = Emitted.inputs();
  auto Copies = filter_to_vector(
      make_pointer_range(instructions(F)),
      [&](Instruction *I) { return Emitted.Originals.count(I); });
  return map_to_vector<0>(Cases, [&](Scenario &Case) {
    Seeds Values;
    for (auto [Parameter, In] : zip(F.args(), Inputs))
      if (isa_and_present<SCEVConstant>(dyn_cast<const SCEV *>(In)))
        Values.emplace_back(&Parameter, Case.farCount());
      else if (A.SE.isSCEVable(Parameter.getType()))
        Values.emplace_back(&Parameter,
                            Case.valueOf(isa<Value *>(In)
                                             ? A.SE.getSCEV(cast<Value *>(In))
                                             : cast<const SCEV *>(In)));
    for (Instruction *I : Copies)
      if (std::optional<Sample> Chosen =
              Case.chosenFor(Emitted.Originals.lookup(I)))
        Values.emplace_back(I, *Chosen);
    return Values;
  });
}

/// Calls \p Use with \p Emitted as the cost model sees it.
template <typename Action> static auto withCode(Arm &Emitted, Action Use) {
  DominatorTree DT(Emitted.function());
  LoopInfo Loops(DT);
  ReversePostOrderTraversal<Function *> Order(&Emitted.function());
  return Use(Code{.Blocks = {Order.begin(), Order.end()},
                  .Loops = Loops,
                  .Declines = Emitted.declining()});
}

Estimate Scales::estimate(Arm &Emitted) {
  return withCode(Emitted, [&](const Code &C) {
    return lanewise::estimate(C, seedsFor(Emitted), Own.Use, A.Machine, TTI,
                              &Scalar);
  });
}

/// Whether the time of \p Scalar follows the count, as it must if the scenarios
/// have found the inputs that set it.
static bool followsCount(const Estimate &Scalar, ArrayRef<LikelyCount> Counts) {
  constexpr double FastestIteration = 0.25;
  auto Shortest = static_cast<double>(Counts.front().Count),
       Longest = static_cast<double>(Counts.back().Count);
  return Scalar.LongestCycles >= FastestIteration * Longest &&
         (Longest < 8 * Shortest ||
          Scalar.LongestCycles > 1.5 * Scalar.AtCount.front().Cycles);
}

Estimate Scales::priceScalar(Arm &Emitted, const Region &R) {
  Scalar = estimate(Emitted);
  ScenariosWork = R.Call || followsCount(Scalar, Own.Use.Counts);
  Scalar.IsReliable &= ScenariosWork;
  return Scalar;
}

static bool isAllOfOuterLoop(const Analyses &A, const Region &R) {
  constexpr size_t FewInstructions = 16;
  const Loop *Around = A.LI.getLoopFor(R.Preheader);
  if (!Around)
    return false;
  size_t Others = 0;
  for (BasicBlock *Block : Around->blocks())
    if (!R.contains(Block))
      Others += count_if(Block->instructionsWithoutDebug(), [](Instruction &I) {
        return !isa<PHINode>(I) && !I.isTerminator();
      });
  return Others <= FewInstructions;
}

/// Whether a loop that the data ends is of a kind that hardly ever runs long,
/// so that a few cycles at its start are a loss.
static bool mayAlwaysEndAtOnce(const Analyses &A, const Plan &P) {
  // Its author has already taken eight bytes at a time, for short matches.
  auto ReadsBytesAsWord = [&](NodeId Id) {
    return P[Id].Kind == Op::Load && P[Id].Eager && P[Id].Ty->isIntegerTy(64) &&
           P[Id].access().Alignment == 1;
  };
  // The other kind is the inner loop of an insertion sort.
  return !A.F.hasProfileData() &&
         (any_of(P.liveNodes(), ReadsBytesAsWord) ||
          (!P.Effects.empty() && isAllOfOuterLoop(A, *P.Where)));
}

Estimate Scales::price(Arm &Emitted, const Plan &P) {
  Estimate Cost = estimate(Emitted);
  // No scenario sets the length of a loop that neither a count nor the data
  // ends, such as one whose narrow index may wrap before its bound.
  Cost.IsReliable &= ScenariosWork && (P.IsCounted || P.Turns.HasDataExits);
  Cost.HasCarries = !P.Carries.empty();
  // No trace shows the rest.
  double Entry =
      P.Strip || P.Nested ? margin::LongEntryCycles : margin::EntryCycles;
  // A vector waits for a narrower store, and the next row for the lanes' fold.
  double Wait =
      Own.Use.ReadsFreshStore && !P.Carries.empty() && P.Effects.empty()
          ? A.Machine.Cpu->FailedForwardCycles + margin::FoldCycles
          : 0;
  for (CountPrice &Price : Cost.AtCount)
    if (!Price.Declines && P.Where->TheLoop)
      Price.add({Wait, Entry + Wait, Entry + Wait, Entry + Wait});
  Cost.summarize(Own.Use.Counts);
  if (LeadIn::of(A, P) && mayAlwaysEndAtOnce(A, P))
    for (auto [Price, Plain] : zip(Cost.AtCount, Scalar.AtCount))
      Price.Quiet = std::max(Price.Quiet, 2 * Plain.Quiet);
  if (P.Turns.MayEndHalfway)
    Cost.averageWith(Scalar);
  if (P.diverges()) {
    for (auto [Price, Plain] : zip(Cost.AtCount, Scalar.AtCount))
      if (!Price.Declines) {
        Price.add(Price, SlowestOverMean - 1);
        // Rows that differ much are LLVM's, or else a loss without bound.
        if (!mayHandOver(P))
          Price.Quiet = std::max(Price.Quiet, SlowestOverMean * Plain.Quiet);
      }
    Cost.summarize(Own.Use.Counts);
  }
  return Cost;
}

void Scales::weighLoops(Arm &Emitted) {
  withCode(Emitted, [&](const Code &C) {
    lanewise::weighLoops(
        C, Trace::of(C, seedsFor(Emitted).back(), Own.Use.Counts.back().Count));
  });
}

} // namespace lanewise
