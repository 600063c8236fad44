// for (i) for (k) for (j)                for (i, some rows at a time)
//   c[i][j] += a[i][k] * b[k][j];   =>     for (j, some vectors at a time)
//                                            for (k) ...
//
// Any of a nest's perfectly nested outer loops can supply the lanes. Of the
// others, one that a store stands still in goes inside, and the rest around.
#include "legal/Tiling.h"
#include "lift/Lift.h"
#include "plan/NestParts.h"
#include "strategy/Strategies.h"

using namespace llvm;

namespace lanewise {

static bool carriesOnlyInductions(const NestFacts &Facts, const NestLoop &L) {
  return !L.Diverges &&
         all_of(L.Source->getHeader()->phis(), [&](PHINode &Phi) {
           return Facts.omits(&Phi) || (!Phi.getType()->isIntegerTy(1) &&
                                        Facts.Loops.formOf(&Phi, Phi));
         });
}

/// Whether the loop \p Level does nothing but run the next, and load for it.
static bool onlyRunsNext(const NestFacts &Facts, unsigned Level) {
  const Nest &N = Facts.Loops;
  const Loop &Outer = *N.Loops[Level].Source;
  if (count_if(N.Loops,
               [&](const NestLoop &L) {
                 return L.Source->getParentLoop() == &Outer;
               }) != 1 ||
      !carriesOnlyInductions(Facts, N.Loops[Level]) ||
      !carriesOnlyInductions(Facts, N.Loops[Level + 1]))
    return false;
  const Loop &Inner = *N.Loops[Level + 1].Source;
  return all_of(N.Blocks, [&](BasicBlock *Block) {
    auto IsTaken = [&](BasicBlock *To) {
      return !N.Skipped.contains({Block, To});
    };
    // A result of either loop would be that of the wrong last iteration.
    auto Escapes = [&](const Instruction &I) {
      return !N.isInvariant(&I) && any_of(I.uses(), [&](const Use &U) {
        const auto *Phi = dyn_cast<PHINode>(U.getUser());
        return Phi && !Facts.omits(Phi) &&
               !(Inner.contains(Block) ? Inner : Outer).contains(Phi) &&
               !N.Skipped.contains(
                   {Phi->getIncomingBlock(U), Phi->getParent()});
      });
    };
    if (!Outer.contains(Block) || any_of(*Block, Escapes))
      return !Outer.contains(Block);
    return Inner.contains(Block) ||
           ((Block == Outer.getLoopLatch() ||
             count_if(successors(Block), IsTaken) == 1) &&
            none_of(*Block, [&](const Instruction &I) {
              return (I.mayWriteToMemory() &&
                      !isa<NoAliasScopeDeclInst, AssumeInst>(I) &&
                      !Facts.omits(&I)) ||
                     Facts.Memory.hasConflicts(&I);
            }));
  });
}

static Arrangement arrange(const NestFacts &Facts, unsigned Band,
                           unsigned Lanes) {
  Arrangement Order{.Lanes = Lanes};
  for (unsigned Level : seq(Band)) {
    bool Accumulates = any_of(Facts.Memory.Accesses, [&](const NestAccess &X) {
      return isa<StoreInst>(X.Source) && !X.Form->movesIn(Level);
    });
    if (Level != Lanes)
      (Accumulates ? Order.Inside : Order.Around).push_back(Level);
  }
  if (!Order.Inside.empty() || Band < Facts.Loops.Loops.size())
    return Order;

  // Where the arrays disagree on which way is contiguous, the other way goes
  // inside, so that its accesses can be transposed.
  auto RunsAlong = [&](unsigned Level) {
    return any_of(Facts.Memory.Accesses, [&](const NestAccess &X) {
      return X.Form && smallConstant(X.Form->Steps[Level]) == X.Bytes &&
             (X.Form->Picker == Lanes ||
              std::abs(
                  smallConstant(X.Form->Steps[Lanes]).value_or(INT32_MAX)) >
                  X.Bytes) &&
             any_of(Facts.Memory.Accesses, [&](const NestAccess &Y) {
               return Y.Form &&
                      smallConstant(Y.Form->Steps[Lanes]) == Y.Bytes &&
                      Y.Form->movesIn(Level);
             });
    });
  };
  if (const unsigned *Other = find_if(Order.Around, RunsAlong);
      Other != Order.Around.end()) {
    Order.Inside.push_back(*Other);
    Order.Around.erase(Other);
  }
  return Order;
}

static unsigned bandOf(const NestFacts &Facts) {
  // A deeper band's inner loops are a region of their own.
  constexpr unsigned DeepestBand = 3;
  // What a row sends to another part, it stores once.
  if (Facts.Slice && !Facts.Slice->Sends.empty())
    return 1;
  if (!Facts.Loops.DataExits.empty()) // The rows must keep their order.
    return 1;
  unsigned Band = 1;
  while (Band < DeepestBand && onlyRunsNext(Facts, Band - 1))
    ++Band;
  return Band;
}

static Expected<Plan> liftArranged(const Analyses &A, const Region &R,
                                   std::shared_ptr<const NestFacts> Facts,
                                   const Arrangement &Order) {
  Expected<Plan> P = liftNest(A, R, std::move(Facts), Order);
  if (!P)
    return P;
  bool KeepsOrder =
      all_of(Order.Around, [&](auto L) { return L < Order.Lanes; }) &&
      all_of(Order.Inside, [&](auto L) { return L > Order.Lanes; });
  if (P->isRagged())
    P->addWord("ragged");
  if (!KeepsOrder)
    P->addWord("interchange");
  if (!P->Inner.empty() || KeepsOrder)
    P->addWord(P->Inner.empty() ? "jam" : "outer");
  return P;
}

/// With the lanes along the loop \p Level, whose count follows the row.
static std::optional<Plan> arrangeRagged(const Analyses &A, const Region &R,
                                         const NestFacts &Facts,
                                         unsigned Level) {
  std::optional<NestFacts> Square = squareOff(A, Facts, Level);
  unsigned Band = Square ? bandOf(*Square) : 0;
  if (Band <= Level)
    return std::nullopt;
  Arrangement Order = arrange(*Square, Band, Level);
  if (Order.Around != ArrayRef{0U})
    return std::nullopt;
  return expectedToOptional(liftArranged(
      A, R, std::make_shared<const NestFacts>(std::move(*Square)), Order));
}

/// In a product, the lanes can often run along the output. Across it, each
/// element is moved alone, which only a long sum makes up for. The model takes
/// all loops to be equally long, and would not see that.
static void dropScatteredProducts(const Analyses &A,
                                  SmallVectorImpl<Plan> &Plans) {
  constexpr uint64_t LeastRow = 16;
  auto IsProduct = [](const Plan &P) {
    return !P.Inner.empty() && !P.Around.empty() && !P.isRagged();
  };
  auto IsScattered = [](const Plan &P, NodeId Id) {
    const Node &N = P[Id];
    return N.isAccess() && !P.isContiguous(Id) &&
           !(N.Form.Step && N.Form.Step->isZero());
  };
  if (any_of(Plans, [&](const Plan &P) {
        return IsProduct(P) &&
               A.SE.getUnsignedRangeMax(P.Count).uge(LeastRow) &&
               none_of(P.liveNodes(),
                       std::bind_front(IsScattered, std::cref(P)));
      }))
    erase_if(Plans, [&](const Plan &P) {
      return IsProduct(P) &&
             any_of(P.Effects, std::bind_front(IsScattered, std::cref(P)));
    });
}

Expected<SmallVector<Plan, 0>>
arrangeNest(const Analyses &A, const Region &R,
            const std::shared_ptr<const NestFacts> &Facts) {
  SmallVector<Plan, 0> Plans;
  for (auto [Level, L] : enumerate(Facts->Loops.Loops))
    if (std::optional<Plan> P =
            L.Growth ? arrangeRagged(A, R, *Facts, Level) : std::nullopt)
      Plans.push_back(std::move(*P));
  unsigned Band = bandOf(*Facts);
  for (unsigned Lanes : seq(Band)) {
    Expected<Plan> P = liftArranged(A, R, Facts, arrange(*Facts, Band, Lanes));
    if (!P && Plans.empty())
      return P.takeError();
    if (!P) {
      consumeError(P.takeError());
      break;
    }
    Plans.push_back(std::move(*P));
  }
  dropScatteredProducts(A, Plans);
  return Plans;
}

/// Whether \p P would transpose rows that are parallel along their length too.
static bool crossesPlainRows(const Analyses &A, const Plan &P) {
  if (P.Inner.size() != 1 || P.Effects.empty())
    return false;
  SmallPtrSet<const SCEV *, 4> Read, Written;
  for (NodeId Id : P.liveNodes()) {
    const Node &N = P[Id];
    bool IsStore = N.Kind == Op::Store, IsInside = P.Inner[0].holds(N);
    if (N.Kind == Op::Looping ||
        (IsStore && !(IsInside && N.Form.Start && N.movesIn(P.Inner[0].Level))))
      return false;
    if (!N.isAccess() || !IsInside || !N.Form.Start)
      continue;
    if (P.isContiguous(Id))
      return false;
    (IsStore ? Written : Read).insert(A.SE.getPointerBase(N.Form.Start));
  }
  return none_of(Written, [&](const SCEV *Row) { return Read.contains(Row); });
}

/// Rows of pixels are often so short that a guard for each costs as much.
static bool sparesGuardsOfRows(const Plan &P) {
  const NestDependences &Memory = P.Nested->Memory;
  return P.Nested->Loops.Loops.size() == 2 && !P.isRagged() &&
         !Memory.Ranges.empty() &&
         all_of(Memory.Accesses, [](const NestAccess &X) {
           return X.Bytes <= 2 && !X.isInRow();
         });
}

bool beatsInnerLoop(const Analyses &A, const Plan &P) {
  if (crossesPlainRows(A, P))
    return false;
  if (P.isRagged() || (P.Inner.empty() && P.LaneLevel + 1 == P.Band))
    return rowsShareLoads(A, P) || sparesGuardsOfRows(P);
  return !P.Inner.empty() ||
         any_of(P.Effects, [&](NodeId Id) { return P.isContiguous(Id); });
}

} // namespace lanewise
