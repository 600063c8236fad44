// The parts of a distributed nest, as plans. Each plan of the deepest part is
// priced in all its shapes. To try those with every choice for the other parts
// would take too long, so each of these gets the plan that moves its data most
// simply, in a modest tile.
#include "legal/Tiling.h"
#include "plan/NestParts.h"
#include "strategy/Strategies.h"

using namespace llvm;

namespace lanewise {

/// About the instructions that its accesses take, for each vector.
static double effortOf(const Analyses &A, const Plan &P) {
  constexpr double OfTransposed = 3, OfGather = 12, OutsideLoops = 1.0 / 16,
                   WhenShared = 0.75;
  double Total = 0;
  for (NodeId Id : P.liveNodes()) {
    const Node &N = P[Id];
    if (!N.isAccess())
      continue;
    double Own = N.isTransposed() ? OfTransposed : OfGather;
    if (P.isContiguous(Id) ||
        (N.Kind == Op::Load && N.Form.Step && N.Form.Step->isZero()))
      Own = 1;
    bool IsInside =
        P.Inner.empty() || any_of(P.Inner, [&](auto &L) { return L.holds(N); });
    Total += IsInside ? Own : Own * OutsideLoops;
  }
  return rowsShareLoads(A, P) ? WhenShared * Total : Total;
}

static std::optional<Shape> modestTile(const Analyses &A, const Plan &P) {
  constexpr unsigned MostAccumulators = 8, MostTransposedRows = 16;
  std::optional<Schedule> Order = Schedule::of(A, P);
  if (!Order || P.diverges() || errorToBool(checkStages(P, *Order)))
    return std::nullopt;
  int64_t Widest = 1;
  unsigned Accumulators = 0;
  bool Transposes = false;
  for (NodeId Id : P.liveNodes()) {
    if (!P[Id].Uniform && !P[Id].Ty->isPointerTy() && !P.isIndex(Id))
      Widest = std::max(Widest, P.bytesOf(Id));
    Accumulators += P[Id].Kind == Op::Looping;
    Transposes |= P[Id].isTransposed();
  }
  Shape S{.Lanes = static_cast<unsigned>(A.Machine.VectorBits / 8 / Widest),
          .Unroll = Accumulators ? 4U : 2U,
          .Rest = Tail::Ladder};
  if (P.hasInnerLanes())
    S = {.Lanes = 4, .Rest = Tail::Ladder};
  else if (Accumulators && rowsShareLoads(A, P))
    S.Unroll = 2, S.Rows = 4;
  while (S.Unroll > 1 &&
         (S.Unroll * S.Rows * Accumulators > MostAccumulators ||
          (Transposes && S.Unroll * S.Lanes > MostTransposedRows)))
    S.Unroll /= 2;
  Shape Blocked = S, Least{.Lanes = S.Lanes, .Rest = Tail::Ladder};
  Blocked.CacheBytes =
      static_cast<unsigned>(A.Machine.Cpu->SecondCacheBytes / 2);
  for (const Shape &Some : {Blocked, S, Least})
    if (!errorToBool(guardsForTiles(A, P, Some).takeError()))
      return Some;
  return std::nullopt;
}

static NestPart settle(const Analyses &A, const PartPlans &Choices) {
  NestPart Best{Choices.Facts};
  for (const Plan &P : Choices.Plans)
    if (!Best.InLanes || effortOf(A, P) < effortOf(A, *Best.InLanes))
      if (std::optional<Shape> S = modestTile(A, P))
        Best = {Choices.Facts, P, *S};
  return Best;
}

/// Whether two parts walk along the same rows. If they take turns, the later
/// one finds those in the cache.
static bool shareRows(const NestFacts &X, const NestFacts &Y) {
  auto WalksRows = [](const NestAccess &Some) {
    return Some.Form && Some.Form->Steps.size() == 2 && Some.Form->movesIn(0) &&
           Some.Form->movesIn(1);
  };
  return any_of(X.Memory.Accesses, [&](const NestAccess &First) {
    return WalksRows(First) &&
           any_of(Y.Memory.Accesses, [&](const NestAccess &Second) {
             return WalksRows(Second) &&
                    First.Form->Base == Second.Form->Base &&
                    First.Form->Steps[0] == Second.Form->Steps[0];
           });
  });
}

static unsigned rowsInTurn(ArrayRef<PartPlans> Parts) {
  // The rows of a deeper nest share what each turn has to load again.
  constexpr unsigned FewRows = 16, ManyRows = 96;
  bool TakeTurns = false, IsDeep = false;
  for (auto [Number, Part] : enumerate(Parts)) {
    IsDeep |= Part.Facts->Loops.Loops.size() > 2;
    TakeTurns |= !Part.Facts->Slice->Sends.empty();
    for (const PartPlans &Earlier : Parts.take_front(Number))
      TakeTurns |= shareRows(*Earlier.Facts, *Part.Facts);
  }
  return !TakeTurns ? 0 : IsDeep ? ManyRows : FewRows;
}

/// Whether the whole nest's own plan arranges every part in the same way.
static bool changesNothing(const NestFacts &Whole, ArrayRef<NestPart> Parts) {
  return all_of(Whole.Memory.Conflicts,
                [](const Conflict &C) { return C.Distances[0] == 0; }) &&
         all_of(Parts, [](const NestPart &Part) {
           return Part.Facts->Loops.Loops.size() == 1 ||
                  (Part.InLanes && Part.InLanes->Band == 1);
         });
}

SmallVector<Plan, 0> joinParts(const Analyses &A,
                               MutableArrayRef<PartPlans> Parts) {
  unsigned RowsInTurn = rowsInTurn(Parts);
  PartPlans *Main = nullptr;
  for (PartPlans &Part : Parts) {
    // Only stores leave a part, and only a plain loop can start at any row.
    erase_if(Part.Plans, [&](const Plan &P) {
      return !P.Carries.empty() || !P.FinalStores.empty() ||
             any_of(P.EarlyLoads, std::mem_fn(&EarlyLoad::IsCarried)) ||
             (RowsInTurn && any_of(P.Inner, [](const InnerLoop &L) {
                return L.Level == 0 && L.hasLanes();
              }));
    });
    if (any_of(Part.Plans, [&](auto &P) { return beatsInnerLoop(A, P); }) &&
        (!Main ||
         Part.Facts->Loops.Loops.size() > Main->Facts->Loops.Loops.size()))
      Main = &Part;
  }
  if (!Main)
    return {};
  auto Settled = map_to_vector<0>(
      Parts, [&](const PartPlans &Part) { return settle(A, Part); });
  if (changesNothing(Main->Facts->whole(), Settled))
    return {};
  auto *Own = Settled.begin() + (Main - Parts.begin());
  auto Others = std::make_shared<const OtherParts>(OtherParts{
      {Settled.begin(), Own}, {std::next(Own), Settled.end()}, RowsInTurn});

  SmallVector<Plan, 0> Plans;
  for (Plan &P : Main->Plans) {
    if (!beatsInnerLoop(A, P))
      continue;
    P.Course = Others;
    P.Words.insert(P.Words.begin(), "distribute");
    for (const NestPart &Part :
         concat<const NestPart>(Others->Before, Others->After))
      for (const Condition &Needed : Part.InLanes
                                         ? ArrayRef(Part.InLanes->Conditions)
                                         : ArrayRef<Condition>())
        if (!is_contained(P.Conditions, Needed))
          P.Conditions.push_back(Needed);
    Plans.push_back(std::move(P));
  }
  return Plans;
}

} // namespace lanewise
