#include "strategy/Strategies.h"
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
  void addNests(const Region &R, const std::shared_ptr<const NestFacts> &Facts);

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
  void simplifyOperations(Plan &P) const;
  void addTuples(Plan Lifted);
  void addCarries(Plan Lifted);
  void addLags(const Plan &P);
  void addAccessOrders(Plan P);
  void narrow(Plan &P) const;
  void addDots(Plan &P);
  void addNest(Plan Arranged);
  void addDistributed(const Region &R, const NestFacts &Whole);
  void addLayouts(std::optional<Plan> Base);
  void add(std::optional<Plan> P, bool MayGroup = true);

  const Analyses &A;
  ArrayRef<std::string> Disabled;
  function_ref<void(const Plan &)> Check;
};

} // namespace

void Proposer::narrow(Plan &P) const {
  if (is_contained(Disabled, "narrow"))
    return;
  improve(P, narrowLanes(P));
  improve(P, narrowWithInvariants(A, P));
}

void Proposer::addDots(Plan &P) {
  improve(P, saturateFirst(A, P));
  if (std::optional<Plan> Dots =
          findDotProducts(A, P, !is_contained(Disabled, "narrow"));
      Dots && fitInnerLanes(A, *Dots)) {
    if (!is_contained(Disabled, "narrow"))
      improve(*Dots, narrowWithInvariants(A, *Dots));
    keep(std::move(*Dots));
  }
}

void Proposer::add(std::optional<Plan> P, bool MayGroup) {
  if (!P)
    return;
  check(*P);
  if (MayGroup)
    improve(*P, groupAccesses(A, *P));
  improve(*P, repeatLoads(A, *P));
  improve(*P, permuteRows(A, *P));
  improve(*P, foldNarrowly(A, *P));
  improve(*P, computeClipTables(*P));
  improve(*P, lookUpInRegisters(A, *P, Tables::Small));
  // A shuffle for each 16 entries may cost more than a load for each lane.
  add(lookUpInRegisters(A, *P, Tables::Large), /*MayGroup=*/false);
  addDots(*P);
  narrow(*P);
  if (std::optional<Plan> Parts = narrowParts(*P);
      Parts && fitInnerLanes(A, *Parts))
    keep(std::move(*Parts));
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
  improve(Lifted, computeClipTables(Lifted));
  improve(Lifted, lookUpInRegisters(A, Lifted, Tables::Small));
  for (Plan &Tuples : packTuples(A, Lifted)) {
    if (std::optional<Plan> Shorter = shortenChains(Tuples))
      keep(std::move(*Shorter));
    foldTupleResults(Tuples);
    addDots(Tuples);
    improve(Tuples, sumNarrowly(A, Tuples));
    improve(Tuples, foldNarrowly(A, Tuples));
    narrow(Tuples);
    keep(std::move(Tuples));
  }
  SmallVector<Plan, 0> Passes = regroupPasses(A, Lifted);
  for (Plan &Tuples : Passes) {
    improve(Tuples, foldNarrowly(A, Tuples));
    improve(Tuples, narrowLanes(Tuples));
    sinkRelayouts(Tuples);
  }
  for (Plan &Tuples : lightestTwo(A, std::move(Passes)))
    keep(std::move(Tuples));
}

/// The rewrites of single values, which no layout bears on.
void Proposer::simplifyOperations(Plan &P) const {
  improve(P, multiplyByReciprocals(A, P));
  improve(P, callVectorLibrary(A, P));
}

void Proposer::addLags(const Plan &P) {
  std::optional<Plan> Lags = keepLagsInRegisters(A, P);
  if (!Lags)
    return;
  if (std::optional<Plan> Scans = composeScans(A, *Lags);
      Scans && succeeds(splitOffSerialPart(*Scans)))
    addLayouts(std::move(Scans));
  if (succeeds(splitOffSerialPart(*Lags)))
    addLayouts(std::move(Lags));
}

/// Adds the ways to run the memory accesses of a loop whose carries are
/// settled.
void Proposer::addAccessOrders(Plan P) {
  if (!succeeds(splitOffSerialPart(P)))
    return;
  improve(P, mergeAccumulators(P));
  if (std::optional<Plan> Chosen = splitChosenAccesses(A, P)) {
    unmaskCommonLoads(*Chosen);
    mergeStores(A, *Chosen);
    addLayouts(reorderStatements(A, *Chosen));
    addLayouts(std::move(Chosen));
  }
  mergeStores(A, P);
  improve(P, sinkOverwrittenStores(A, P));
  improve(P, tabulateCascades(A, P));
  improve(P, readBitmaps(A, P));
  addLayouts(moveBitFields(A, P));
  addLayouts(narrowSelections(A, P));
  if (std::optional<Plan> Tally = tallyInOrder(P)) {
    add(groupAccesses(A, *Tally), /*MayGroup=*/false);
    add(std::move(Tally), /*MayGroup=*/false);
  }
  addLayouts(assumeUnitStrides(A, P));
  declineUnitStrides(A, P);
  addLags(P);
  addLayouts(reorderStatements(A, P));
  // A guard on the whole range would be cheaper, but is likely to fail.
  size_t Before = Plans.size();
  addLayouts(splitRange(A, P));
  StreamsCross = Plans.size() > Before && !is_contained(Disabled, "split");
  if (!StreamsCross)
    addLayouts(std::move(P));
}

void Proposer::addVariants(Plan Lifted) {
  check(Lifted);
  improve(Lifted, findClamps(Lifted));
  improve(Lifted, shareArms(Lifted));
  if (Lifted.Where->TheLoop)
    simplifyOperations(Lifted);
  if (!Lifted.Where->Call && !hasOrderedCalls(Lifted))
    addTuples(Lifted);
  if (Lifted.Where->isBlock())
    return;
  if (!Lifted.Where->TheLoop)
    return addLayouts(std::move(Lifted));
  if (std::optional<Plan> Unmasked = leaveEndToScalarCode(A, Lifted))
    addCarries(std::move(*Unmasked));
  addCarries(std::move(Lifted));
}

/// Adds the ways to run what a loop carries from one iteration to the next.
void Proposer::addCarries(Plan Lifted) {
  findExtremaBySign(Lifted);
  improve(Lifted, closePhases(A, Lifted));
  improve(Lifted, closeLinearRecurrences(A, Lifted));
  breakCycles(A, Lifted);
  unmaskCommonLoads(Lifted);
  readWholeRecords(A, Lifted);
  addLayouts(holdRecords(A, Lifted));
  if (std::optional<Plan> Scans = composeScans(A, Lifted))
    addAccessOrders(std::move(*Scans));
  addAccessOrders(std::move(Lifted));
}

void Proposer::addNest(Plan Arranged) {
  check(Arranged);
  improve(Arranged, findClamps(Arranged));
  simplifyOperations(Arranged);
  breakCycles(A, Arranged);
  if (!succeeds(splitOffSerialPart(Arranged)))
    return;
  improve(Arranged, promoteAccumulators(Arranged));
  if ((Arranged.Strip && Arranged.Nested->Loops.DataExits.empty()) ||
      !carryAfterInnerLoops(Arranged)) {
    Refused = Reason::CarriedValue;
    return;
  }
  // Scalar code runs some of the rows, where a sum that may be regrouped would
  // have had vectors.
  if (Arranged.Strip &&
      (foldInnerLoops(A, Arranged) || !succeeds(prepareStrips(A, Arranged))))
    return;
  if (!Arranged.Nested->Slice && !beatsInnerLoop(A, Arranged)) {
    // The rows can still share what it takes to set up the weights.
    if (Arranged.Inner.empty() && Arranged.LaneLevel + 1 == Arranged.Band)
      addDots(Arranged);
    return;
  }
  if (!Arranged.isTriangle() && !Arranged.wavefront())
    add(foldInnerLoops(A, Arranged));
  std::optional<Plan> Transposed = transposeRows(Arranged);
  bool Replaces = Transposed && !is_contained(Disabled, "transpose");
  add(Replaces ? std::move(Transposed) : std::move(Arranged),
      /*MayGroup=*/!Replaces);
}

void Proposer::addDistributed(const Region &R, const NestFacts &Whole) {
  SmallVector<PartPlans, 0> Parts;
  for (NestFacts &Part : distributeNest(A, Whole)) {
    auto Facts = std::make_shared<const NestFacts>(std::move(Part));
    Proposer OfPart(A, Disabled, Check);
    if (Facts->Loops.Loops.size() > 1)
      OfPart.addNests(R, Facts);
    Parts.push_back({std::move(Facts), std::move(OfPart.Plans)});
  }
  for (Plan &P : joinParts(A, Parts))
    keep(std::move(P));
}

void Proposer::addNests(const Region &R,
                        const std::shared_ptr<const NestFacts> &Facts) {
  // The others cut a nest in pieces, and only memory and phis go across.
  bool OnlyArranges = Facts->Slice || !Facts->Loops.DataExits.empty() ||
                      !Facts->Loops.Locals.empty();
  if (!OnlyArranges)
    addDistributed(R, *Facts);
  SmallVector<Plan, 0> Arranged;
  if (succeeds(arrangeNest(A, R, Facts).moveInto(Arranged)))
    for (Plan &P : Arranged)
      addNest(std::move(P));
  if (OnlyArranges)
    return;
  if (std::optional<Plan> Triangle = startRowsTogether(A, R, *Facts))
    addNest(std::move(*Triangle));
  if (std::optional<Plan> Skewed = skewRows(A, R, Facts))
    addNest(std::move(*Skewed));
}

static Expected<NestFacts> factsOf(const Analyses &A, Loop &Top) {
  Expected<Nest> Loops = Nest::of(A, Top);
  if (!Loops)
    return Loops.takeError();
  Expected<NestDependences> Memory = NestDependences::of(A, *Loops);
  if (!Memory)
    return Memory.takeError();
  return NestFacts{std::move(*Loops), std::move(*Memory)};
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

/// Every candidate must be priced at one count, also where the exit that counts
/// \p L is not its latch.
static const SCEV *countToPrice(const Analyses &A, const Region &R,
                                const NestLoop &L) {
  if (L.Count || L.Last)
    return L.Count ? L.Count : L.Last;
  const SCEV *Most = A.SE.getSymbolicMaxBackedgeTakenCount(L.Source);
  return !isa<SCEVCouldNotCompute, SCEVConstant>(Most) &&
                 A.SE.isLoopInvariant(Most, R.TheLoop)
             ? Most
             : nullptr;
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
    if (Expected<NestFacts> Facts = factsOf(A, *R.TheLoop)) {
      size_t Before = All.Plans.size();
      auto Shared = std::make_shared<const NestFacts>(std::move(*Facts));
      All.addNests(R, Shared);
      if (ArrayRef<NestLoop> Loops = Shared->Loops.Loops;
          All.Plans.size() > Before) {
        Count = Loops[0].Count;
        for (const NestLoop &L : Loops.drop_front())
          InnerCounts.push_back({L.Source, countToPrice(A, R, L)});
      }
    } else {
      All.Refused = Refusal::from(Facts.takeError());
    }
  }
  if (All.Plans.empty())
    return make_error<Refusal>(All.Refused.value_or(Reason::ControlFlow));
  return Proposals{std::move(All.Plans), Count, All.StreamsCross, InnerCounts};
}

} // namespace lanewise
