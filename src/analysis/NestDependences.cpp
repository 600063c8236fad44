#include "analysis/NestDependences.h"
#include "analysis/Aliasing.h"
#include "analysis/Refusal.h"
#include "analysis/Subscripts.h"

using namespace llvm;

namespace lanewise {

const NestAccess &NestDependences::accessOf(const Instruction *I) const {
  return *find_if(Accesses, [&](auto &Some) { return Some.Source == I; });
}

bool NestDependences::conflict(const Instruction *X,
                               const Instruction *Y) const {
  return any_of(Conflicts, [&](const Conflict &C) {
    return std::minmax(C.First, C.Second) == std::minmax(X, Y);
  });
}

bool NestDependences::hasConflicts(const Instruction *I) const {
  return any_of(Conflicts, [&](const Conflict &C) {
    return C.First == I || C.Second == I;
  });
}

std::optional<Conflict> findConflict(const Analyses &A, const Nest &N,
                                     const NestAccess &X, const NestAccess &Y,
                                     SmallVectorImpl<Condition> &Assumed) {
  auto Loops = map_to_vector(N.Loops, [&](const NestLoop &L) {
    return LoopExtent{L.Last, L.Source->contains(X.Source) &&
                                  L.Source->contains(Y.Source)};
  });
  auto Leads = solveSubscripts(A, Loops, {X.Form.value(), X.Bytes, X.Extra},
                               {Y.Form.value(), Y.Bytes, Y.Extra}, Assumed);
  if (!Leads)
    return std::nullopt;
  return Conflict{X.Source, Y.Source,
                  map_to_vector<4>(*Leads, std::mem_fn(&Lead::exact))};
}

namespace {

class Tester {
public:
  Tester(const Analyses &A, const Nest &N) : A(A), N(N) {}
  Error run();

  NestDependences Found;

private:
  void findAccesses();
  Error checkRowStarts() const;
  NestAccess describe(Instruction &I);
  bool meetInOneIteration(const NestAccess &X, const NestAccess &Y);
  bool guard(unsigned First, unsigned Second, ArrayRef<unsigned> FirstOf);
  Error test(unsigned First, unsigned Second);
  std::optional<Interval> extentOf(unsigned First, ArrayRef<unsigned> FirstOf,
                                   bool OfOneRow = false);
  std::optional<PlanePair> asPlanes(unsigned First, unsigned Second,
                                    ArrayRef<unsigned> FirstOf);

  const Analyses &A;
  const Nest &N;
  /// For each access, the first that is a known number of steps away.
  SmallVector<unsigned> ArrayOf;
  /// And the first that is some of the nest's sizes away.
  SmallVector<unsigned> ObjectOf;
  SmallSetVector<std::tuple<unsigned, unsigned, unsigned>, 8> Guarded;
};

} // namespace

NestAccess Tester::describe(Instruction &I) {
  auto *Fill = dyn_cast<MemSetInst>(&I);
  if (!Fill) {
    TypeSize Bytes = I.getDataLayout().getTypeStoreSize(getLoadStoreType(&I));
    return {&I,
            N.addressOf(getLoadStorePointerOperand(&I), I, Found.Conditions),
            static_cast<int64_t>(Bytes.getKnownMinValue()), A.constant(0)};
  }
  std::optional<NestForm> Length = N.isInvariant(Fill->getLength())
                                       ? N.formOf(Fill->getLength(), I)
                                       : std::nullopt;
  if (!Length || Length->Base->getType() != A.indexType())
    return {&I};
  const SCEV *Extra = A.SE.getMinusSCEV(Length->Base, A.constant(1));
  if (!require(A, Found.Conditions,
               {CmpInst::ICMP_ULE, Extra, A.constant(UINT32_MAX)}))
    return {&I};
  return {&I, N.addressOf(Fill->getRawDest(), I, Found.Conditions), 1, Extra};
}

void Tester::findAccesses() {
  for (BasicBlock *Block : N.Blocks)
    for (Instruction &I : *Block) {
      if (!isa<LoadInst, StoreInst, MemSetInst>(I) ||
          (N.isInvariant(&I) && !N.Exposed.contains(&I)) || N.isLocal(I))
        continue;
      NestAccess New = describe(I);
      auto Join = [&](SmallVectorImpl<unsigned> &FirstOf, auto AreRelated) {
        auto *Related = find_if(Found.Accesses, [&](const NestAccess &Earlier) {
          return New.Form && Earlier.Form &&
                 New.Form->Base->getType() == Earlier.Form->Base->getType() &&
                 New.Form->Picker == Earlier.Form->Picker &&
                 N.isFixed(
                     A.SE.getMinusSCEV(New.Form->Base, Earlier.Form->Base)) &&
                 AreRelated(*Earlier.Form, *New.Form);
        });
        size_t Index = Related - Found.Accesses.begin();
        FirstOf.push_back(Index < FirstOf.size() ? FirstOf[Index] : Index);
      };
      Join(ArrayOf, [&](auto &X, auto &Y) {
        return areWholeStepsApart(A, X, Y) ||
               (X.Picker && areSizesApart(A, N, X, Y));
      });
      Join(ObjectOf, [&](auto &X, auto &Y) {
        return areWholeStepsApart(A, X, Y) || areSizesApart(A, N, X, Y);
      });
      Found.Accesses.push_back(std::move(New));
    }
}

std::optional<Interval>
Tester::extentOf(unsigned First, ArrayRef<unsigned> FirstOf, bool OfOneRow) {
  ScalarEvolution &SE = A.SE;
  const SCEV *Base = Found.Accesses[First].Form->Base;
  SmallVector<const SCEV *> Lows, Highs;
  for (auto [Access, Own] : zip(Found.Accesses, FirstOf)) {
    if (Own != First)
      continue;
    NestForm Form = Access.Form.value();
    if (OfOneRow)
      Form.Steps[0] = A.constant(0);
    std::optional<Interval> Reach = N.reachOf(Form, Found.Conditions);
    if (!Reach)
      return std::nullopt;
    // That of an access which never runs could be anything.
    constexpr int64_t Farthest = int64_t{1} << 58;
    const SCEV *Offset = SE.getMinusSCEV(Access.Form->Base, Base);
    if (!areWholeStepsApart(A, *Found.Accesses[First].Form, *Access.Form) &&
        !require(A, Found.Conditions,
                 {CmpInst::ICMP_ULE,
                  SE.getAddExpr(Offset, A.constant(Farthest)),
                  A.constant(2 * Farthest)}))
      return std::nullopt;
    Lows.push_back(SE.getAddExpr(Offset, Reach->Low));
    Highs.push_back(
        SE.getAddExpr(Offset, Reach->High,
                      SE.getAddExpr(Access.Extra, A.constant(Access.Bytes))));
  }
  return Interval{SE.getAddExpr(Base, SE.getSMinExpr(Lows)),
                  SE.getAddExpr(Base, SE.getSMaxExpr(Highs))};
}

/// Two planes that are written at one pitch often share a buffer.
std::optional<PlanePair> Tester::asPlanes(unsigned First, unsigned Second,
                                          ArrayRef<unsigned> FirstOf) {
  const NestForm &Form = Found.Accesses[First].Form.value();
  const SCEV *Pitch = Form.Steps[0];
  auto IsOfPlane = [&](auto Some) {
    auto [Access, Own] = Some;
    return (Own != First && Own != Second) ||
           (isa<StoreInst>(Access.Source) && Access.Bytes <= 2 &&
            !Access.isInRow() && Access.Form.value().Steps[0] == Pitch);
  };
  if (First == Second || isa<SCEVConstant>(Pitch) ||
      A.F.getDataLayout().isNonIntegralPointerType(Form.Base->getType()) ||
      any_of(N.Loops, [](const NestLoop &L) { return L.Growth != 0; }) ||
      !all_of(zip(Found.Accesses, FirstOf), IsOfPlane))
    return std::nullopt;
  std::optional<Interval> X = extentOf(First, FirstOf, /*OfOneRow=*/true),
                          Y = extentOf(Second, FirstOf, /*OfOneRow=*/true);
  if (!X || !Y)
    return std::nullopt;
  return PlanePair{X->Low, Y->Low,
                   A.SE.getSMaxExpr(A.SE.getMinusSCEV(X->High, X->Low),
                                    A.SE.getMinusSCEV(Y->High, Y->Low)),
                   Pitch};
}

/// Sweeps in both directions cover the same elements, so their extents meet.
/// Returns whether the test could settle the two by their subscripts.
bool Tester::meetInOneIteration(const NestAccess &X, const NestAccess &Y) {
  unsigned Level = N.levelOf(X.Source->getParent());
  if ((Level > 0 && Level == N.levelOf(Y.Source->getParent())) ||
      !areSizesApart(A, N, *X.Form, *Y.Form))
    return false;
  SmallVector<Condition> Needed = Found.Conditions;
  if (!N.reachOf(*X.Form, Needed) || !N.reachOf(*Y.Form, Needed))
    return false;
  std::optional<Conflict> Meeting = findConflict(A, N, X, Y, Needed);
  if (Meeting && Meeting->Distances[0] != 0)
    return false;
  if (Meeting)
    Found.Conflicts.push_back(std::move(*Meeting));
  Found.Conditions = std::move(Needed);
  return true;
}

/// Adds a guard on the extents of the two arrays, if those are known.
bool Tester::guard(unsigned First, unsigned Second,
                   ArrayRef<unsigned> FirstOf) {
  const NestAccess &X = Found.Accesses[First], &Y = Found.Accesses[Second];
  if (!X.Form || !Y.Form || X.Form->Base->getType() != Y.Form->Base->getType())
    return false;
  std::optional<Interval> OfX = extentOf(FirstOf[First], FirstOf),
                          OfY = extentOf(FirstOf[Second], FirstOf);
  if (!OfX || !OfY)
    return false;
  // Within one object they are offsets, which the cost model can follow.
  if (const SCEV *Object = A.SE.getPointerBase(OfX->Low);
      Object == A.SE.getPointerBase(OfY->Low) && N.isFixed(Object))
    for (const SCEV **End : {&OfX->Low, &OfX->High, &OfY->Low, &OfY->High})
      *End = A.SE.removePointerBase(*End);
  auto HoldsExposed = [&](unsigned Member) {
    return any_of(zip(Found.Accesses, FirstOf), [&](auto Some) {
      return std::get<1>(Some) == FirstOf[Member] &&
             N.Exposed.contains(std::get<0>(Some).Source);
    });
  };
  Found.Ranges.push_back({*OfX, *OfY, X.Form->Picker, Y.Form->Picker,
                          FirstOf[First] == FirstOf[Second],
                          HoldsExposed(First) || HoldsExposed(Second)});
  Found.Ranges.back().Planes =
      asPlanes(FirstOf[First], FirstOf[Second], FirstOf);
  return true;
}

Error Tester::test(unsigned First, unsigned Second) {
  const NestAccess &X = Found.Accesses[First], &Y = Found.Accesses[Second];
  if (isa<LoadInst>(X.Source) && isa<LoadInst>(Y.Source))
    return Error::success();
  auto Unknown = [&] {
    bool XStores = !isa<LoadInst>(X.Source);
    return refuse(Reason::UnknownDependence, XStores ? X.Source : Y.Source,
                  XStores ? Y.Source : X.Source);
  };

  if (ArrayOf[First] == ArrayOf[Second]) {
    if (!X.Form || !N.reachOf(*X.Form, Found.Conditions) ||
        !N.reachOf(*Y.Form, Found.Conditions))
      return Unknown();
    std::optional<Conflict> Meeting =
        findConflict(A, N, X, Y, Found.Conditions);
    std::optional<unsigned> Rows = X.Form->Picker;
    if (Meeting && Rows)
      Meeting->Distances[*Rows] = 0;
    if (Meeting)
      Found.Conflicts.push_back(std::move(*Meeting));
    // That holds if the rows are apart.
    if (Rows && Guarded.insert({ArrayOf[First], ArrayOf[First], true}) &&
        !guard(First, Second, ArrayOf))
      return Unknown();
    return Error::success();
  }

  if (X.Form && Y.Form && !X.isInRow() && !Y.isInRow() &&
      meetInOneIteration(X, Y))
    return Error::success();

  // Types show that a load sees no store, but not that it may wait for one.
  const Loop &Top = *N.Loops[0].Source;
  bool MayConvert = X.Form && Y.Form &&
                    (mayOverwrite(A, Top, X.Source, Y.Source) ||
                     mayOverwrite(A, Top, Y.Source, X.Source));
  bool InOneObject = ObjectOf[First] == ObjectOf[Second];
  ArrayRef<unsigned> FirstOf = InOneObject ? ArrayOf : ObjectOf;
  if ((!MayConvert && !mayOverlap(A, Top, X.Source, Y.Source)) ||
      !Guarded.insert({std::min(FirstOf[First], FirstOf[Second]),
                       std::max(FirstOf[First], FirstOf[Second]), InOneObject}))
    return Error::success();
  return guard(First, Second, FirstOf) ? Error::success() : Unknown();
}

/// The guards read where each row starts, so the nest must not change that.
Error Tester::checkRowStarts() const {
  // An exposed load may say where the starts are, or how many. It is tested
  // against one row after the other, so each start is read only if scalar code
  // reads it too. That takes the stored rows to be those of one array.
  std::optional<unsigned> Stored;
  for (auto [X, Array] : zip(Found.Accesses, ArrayOf))
    if (!N.Exposed.empty() && X.isInRow() && !isa<LoadInst>(X.Source) &&
        std::exchange(Stored, Array).value_or(Array) != Array)
      return refuse(Reason::UnknownDependence, X.Source,
                    find_if(N.InvariantLoads, [&](const FixedLoad &Early) {
                      return N.Exposed.contains(Early.Load);
                    })->Load);
  for (const Conflict &C : Found.Conflicts)
    for (const NestAccess &X : Found.Accesses)
      if (X.isInRow() && SCEVExprContains(X.Form->Base, [&](const SCEV *Part) {
            const auto *Leaf = dyn_cast<SCEVUnknown>(Part);
            return Leaf && (Leaf->getValue() == C.First ||
                            Leaf->getValue() == C.Second);
          }))
        return refuse(Reason::UnknownDependence,
                      isa<LoadInst>(C.First) ? C.Second : C.First, X.Source);
  return Error::success();
}

Error Tester::run() {
  constexpr size_t MostAccesses = 64, MostGuards = 24;
  findAccesses();
  if (Found.Accesses.size() > MostAccesses)
    return refuse(Reason::TooLarge);
  for (unsigned First : seq<unsigned>(Found.Accesses.size()))
    for (unsigned Second : seq<unsigned>(First, Found.Accesses.size()))
      if (Error Failure = test(First, Second))
        return Failure;
  return Found.Ranges.size() > MostGuards ? refuse(Reason::TooManyGuards)
                                          : checkRowStarts();
}

Expected<NestDependences> NestDependences::of(const Analyses &A,
                                              const Nest &N) {
  Tester All(A, N);
  if (Error Failure = All.run())
    return Failure;
  return std::move(All.Found);
}

/// \p Signs has the direction, in each loop, from the access that comes first.
static bool keepsOrder(const Conflict &C, ArrayRef<int> Signs,
                       ArrayRef<Place> Order) {
  for (auto [Level, Window] : Order) {
    if (Signs[Level] < 0)
      return false;
    if (Signs[Level] > 0 && std::abs(C.Distances[Level].value_or(1)) >= Window)
      return true;
  }
  return false;
}

bool keepsOrder(const Conflict &C, ArrayRef<Place> Order) {
  SmallVector<int, 8> Signs;
  auto ForAllSigns = [&](auto &Self) -> bool {
    if (Signs.size() == C.Distances.size()) {
      const int *Leading = find_if(Signs, [](int Sign) { return Sign != 0; });
      return Leading == Signs.end() ||
             keepsOrder(C,
                        map_to_vector(
                            Signs, [&](int Sign) { return Sign * *Leading; }),
                        Order);
    }
    std::optional<int64_t> Known = C.Distances[Signs.size()];
    return all_of(seq_inclusive(-1, 1), [&](int Sign) {
      if (Known && std::clamp<int64_t>(*Known, -1, 1) != Sign)
        return true;
      Signs.push_back(Sign);
      bool Keeps = Self(Self);
      Signs.pop_back();
      return Keeps;
    });
  };
  return ForAllSigns(ForAllSigns);
}

} // namespace lanewise
