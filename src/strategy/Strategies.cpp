#include "strategy/Strategies.h"
#include "legal/Tiling.h"
#include "lift/Lift.h"
#include "strategy/carry/Cycles.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace lanewise {

namespace {

class Proposer {
public:
  Proposer(const Analyses &A, ArrayRef<std::string> Disabled,
           function_ref<void(const Plan &)> Check)
      : A(A), Disabled(Disabled), Check(Check) {}

  /// Adds every plan that can be made of \p Lifted.
  void addVariants(Plan Lifted);
  void addNest(Plan Arranged);

  SmallVector<Plan, 0> Plans;
  bool StreamsCross = false;
  /// Why the last variant that failed did.
  std::optional<Refusal> Refused;

private:
  bool succeeds(Error Outcome) {
    if (!Outcome)
      return true;
    Refused = Refusal::from(std::move(Outcome));
    return false;
  }
  void improve(Plan &P, std::optional<Plan> Better) const {
    if (Better && !is_contained(Disabled, Better->Words.back()))
      P = std::move(*Better);
    check(P);
  }
  void check(const Plan &P) const {
    if (Check)
      Check(P);
  }
  void keep(Plan P) { check(Plans.emplace_back(std::move(P))); }
  void addTuples(Plan Lifted);
  void addLayouts(std::optional<Plan> Base);
  void add(std::optional<Plan> P, bool MayGroup = true);

  const Analyses &A;
  ArrayRef<std::string> Disabled;
  function_ref<void(const Plan &)> Check;
};

} // namespace

void Proposer::add(std::optional<Plan> P, bool MayGroup) {
  if (!P)
    return;
  check(*P);
  if (MayGroup)
    improve(*P, groupAccesses(A, *P));
  improve(*P, lookUpInRegisters(A, *P));
  improve(*P, narrowLanes(*P));
  if (std::optional<Plan> Sums = sumNarrowly(A, *P);
      Sums && fitInnerLanes(A, *Sums))
    keep(std::move(*Sums));
  if (fitInnerLanes(A, *P))
    keep(std::move(*P));
}

/// Adds the ways to lay \p Base out in lanes.
void Proposer::addLayouts(std::optional<Plan> Base) {
  if (!Base || !succeeds(prepareStrips(A, *Base)))
    return;
  if (Base->WaitsFor.empty()) // Those name nodes that these would replace.
    add(reroll(A, *Base));
  if (Base->WaitsFor.empty() && Base->Stops.empty()) {
    add(packRecords(A, *Base));
    add(packFlags(A, *Base));
    if (std::optional<Plan> Rows = foldRows(A, relaxExtrema(*Base))) {
      add(packRecords(A, *Rows));
      add(Rows);
      for (Node &N : Rows->Nodes)
        if (auto *Fold = std::get_if<RowFolding>(&N.Own))
          Fold->InTree = false;
      Rows->Words.back() = "rowwise";
      add(Rows);
    }
  }
  add(transposeRuns(A, *Base));
  add(groupAccesses(A, *Base), /*MayGroup=*/false);
  if (Base->Where->TheLoop)
    Base->Words.push_back("widen");
  add(std::move(Base), /*MayGroup=*/false);
}

void Proposer::addTuples(Plan Lifted) {
  if (Lifted.Strip)
    return;
  unmaskCommonLoads(Lifted);
  mergeStores(A, Lifted);
  improve(Lifted, lookUpInRegisters(A, Lifted));
  for (Plan &Tuples : packTuples(A, Lifted)) {
    if (std::optional<Plan> Shorter = shortenChains(Tuples))
      keep(std::move(*Shorter));
    improve(Tuples, narrowLanes(Tuples));
    foldTupleResults(Tuples);
    keep(std::move(Tuples));
  }
  SmallVector<Plan, 0> Passes = regroupPasses(A, Lifted);
  for (Plan &Tuples : Passes) {
    improve(Tuples, narrowLanes(Tuples));
    sinkRelayouts(Tuples);
  }
  for (Plan &Tuples : lightestTwo(A, std::move(Passes)))
    keep(std::move(Tuples));
}

void Proposer::addVariants(Plan Lifted) {
  check(Lifted);
  if (!Lifted.Where->Call)
    addTuples(Lifted);
  if (Lifted.Where->isBlock())
    return;
  if (Lifted.Where->TheLoop) {
    breakCycles(A, Lifted);
    unmaskCommonLoads(Lifted);
    readWholeRecords(A, Lifted);
    addLayouts(holdRecords(Lifted));
    if (!succeeds(splitOffSerialPart(Lifted)))
      return;
    improve(Lifted, mergeAccumulators(Lifted));
    if (std::optional<Plan> Chosen = splitChosenAccesses(A, Lifted)) {
      unmaskCommonLoads(*Chosen);
      mergeStores(A, *Chosen);
      addLayouts(reorderStatements(A, *Chosen));
      addLayouts(std::move(Chosen));
    }
    mergeStores(A, Lifted);
    addLayouts(narrowSelections(A, Lifted));
    if (std::optional<Plan> Tally = tallyInOrder(Lifted)) {
      add(groupAccesses(A, *Tally), /*MayGroup=*/false);
      add(std::move(Tally), /*MayGroup=*/false);
    }
    addLayouts(assumeUnitStrides(A, Lifted));
    declineUnitStrides(A, Lifted);
    addLayouts(keepLagsInRegisters(A, Lifted));
    addLayouts(reorderStatements(A, Lifted));
    // A guard on the whole range would be cheaper, but is likely to fail.
    size_t Before = Plans.size();
    addLayouts(splitRange(A, Lifted));
    StreamsCross = Plans.size() > Before && !is_contained(Disabled, "split");
    if (StreamsCross)
      return;
  }
  addLayouts(std::move(Lifted));
}

void Proposer::addNest(Plan Arranged) {
  check(Arranged);
  breakCycles(A, Arranged);
  if (!succeeds(splitOffSerialPart(Arranged)))
    return;
  const auto *Ordered =
      find_if(Arranged.Carries, [](const Carry &C) { return C.looksBack(); });
  if (Arranged.Strip || Ordered != Arranged.Carries.end()) {
    Refused = Reason::CarriedValue;
    return;
  }
  improve(Arranged, promoteAccumulators(Arranged));
  // Without inner loops, it is worth more than the inner loop's own plan only
  // if it saves loads or makes accesses contiguous.
  auto Gathers = [&](NodeId Id) { return !Arranged.isContiguous(Id); };
  if (Arranged.Inner.empty() && (Arranged.LaneLevel + 1 == Arranged.Band
                                     ? !rowsShareLoads(A, Arranged)
                                     : all_of(Arranged.Effects, Gathers)))
    return;
  if (!Arranged.isTriangle())
    add(foldInnerLoops(A, Arranged));
  std::optional<Plan> Transposed = transposeRows(Arranged);
  bool Replaces = Transposed && !is_contained(Disabled, "transpose");
  add(Replaces ? std::move(Transposed) : std::move(Arranged),
      /*MayGroup=*/!Replaces);
}

/// An arm holds a copy of its region, detours included, and what rewrites arms
/// takes every vector's length to be known.
static Instruction *findScalableCode(const Region &R) {
  auto IsScalable = [](Value *V) { return V->getType()->isScalableTy(); };
  for (BasicBlock *Block : R.Blocks)
    for (Instruction &I : *Block)
      if (IsScalable(&I) || any_of(I.operands(), IsScalable))
        return &I;
  return nullptr;
}

Expected<Proposals> proposePlans(const Analyses &A, const Region &R,
                                 ArrayRef<std::string> Disabled,
                                 function_ref<void(const Plan &)> Check) {
  TimeTraceScope Phase("LanewisePropose");
  if (Instruction *Scalable = findScalableCode(R))
    return refuse(Reason::UnsupportedOperation, Scalable);
  Proposer All(A, Disabled, Check);
  const SCEV *Count = nullptr;
  if (std::optional<Plan> Flat = flattenNest(A, R)) {
    Count = Flat->Count;
    All.addVariants(std::move(*Flat));
  }
  bool IsFlat = !All.Plans.empty();
  if (Expected<Plan> Lifted = lift(A, R)) {
    Count = Lifted->SourceCount;
    All.addVariants(std::move(*Lifted));
  } else {
    All.Refused = Refusal::from(Lifted.takeError());
  }
  SmallVector<InnerCount, 2> InnerCounts;
  if (R.TheLoop && !R.TheLoop->isInnermost() && !IsFlat) {
    Expected<SmallVector<Plan, 0>> Arranged = arrangeNest(A, R);
    if (Arranged) {
      Count = Arranged->front().SourceCount;
      for (const NestLoop &L :
           drop_begin(Arranged->front().Nested->Loops.Loops))
        InnerCounts.push_back({L.Source, L.Count ? L.Count : L.Last});
      for (Plan &P : *Arranged)
        All.addNest(std::move(P));
    } else {
      All.Refused = Refusal::from(Arranged.takeError());
    }
  }
  if (All.Plans.empty())
    return make_error<Refusal>(All.Refused.value_or(Reason::ControlFlow));
  return Proposals{std::move(All.Plans), Count, All.StreamsCross, InnerCounts};
}

} // namespace lanewise
