// for (i) for (k) for (j)                for (i, some rows at a time)
//   c[i][j] += a[i][k] * b[k][j];   =>     for (j, some vectors at a time)
//                                            for (k) ...
//
// Any of a nest's perfectly nested outer loops can supply the lanes. Of the
// others, one that a store stands still in goes inside, and the rest around.
#include "lift/Lift.h"
#include "strategy/Strategies.h"

using namespace llvm;

namespace lanewise {

static bool carriesOnlyInductions(const Nest &N, const NestLoop &L) {
  return !L.Diverges &&
         all_of(L.Source->getHeader()->phis(), [&](PHINode &Phi) {
           return !Phi.getType()->isIntegerTy(1) && N.formOf(&Phi, Phi);
         });
}

/// Whether the loop \p Level does nothing but run the next, and load for it.
static bool onlyRunsNext(const NestFacts &Facts, unsigned Level) {
  const Nest &N = Facts.Loops;
  const Loop &Outer = *N.Loops[Level].Source;
  if (Outer.isInnermost() ||
      (Outer.getSubLoops().size() > 1 &&
       (Level > 0 || Facts.Preamble.empty())) ||
      !carriesOnlyInductions(N, N.Loops[Level]) ||
      !carriesOnlyInductions(N, N.Loops[Level + 1]))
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
        return Phi && !(Inner.contains(Block) ? Inner : Outer).contains(Phi) &&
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
                      !Facts.Preamble.contains(&I)) ||
                     Facts.Memory.hasConflicts(&I);
            }));
  });
}

static Arrangement arrange(const NestFacts &Facts, unsigned Band,
                           unsigned Lanes) {
  Arrangement Order{.Lanes = Lanes};
  for (unsigned Level : seq(Band)) {
    bool Accumulates = any_of(Facts.Memory.Accesses, [&](const NestAccess &X) {
      return isa<StoreInst>(X.Source) && X.Form->Steps[Level]->isZero();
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
             std::abs(smallConstant(X.Form->Steps[Lanes]).value_or(INT32_MAX)) >
                 X.Bytes &&
             any_of(Facts.Memory.Accesses, [&](const NestAccess &Y) {
               return Y.Form &&
                      smallConstant(Y.Form->Steps[Lanes]) == Y.Bytes &&
                      !Y.Form->Steps[Level]->isZero();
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

static Error addArrangements(const Analyses &A, const Region &R, NestFacts Own,
                             SmallVectorImpl<Plan> &Plans) {
  // A deeper band's inner loops are a region of their own.
  constexpr unsigned DeepestBand = 3;
  auto Facts = std::make_shared<const NestFacts>(std::move(Own));
  unsigned Band = 1;
  while (Band < DeepestBand && onlyRunsNext(*Facts, Band - 1))
    ++Band;
  bool IsDistributed = !Facts->Preamble.empty();
  for (unsigned Lanes : seq(IsDistributed && Band == 1 ? 0 : Band)) {
    Arrangement Order = arrange(*Facts, Band, Lanes);
    Expected<Plan> P = liftNest(A, R, Facts, Order);
    if (!P)
      return P.takeError();
    bool KeepsOrder = all_of(Order.Around, [&](auto L) { return L < Lanes; }) &&
                      all_of(Order.Inside, [&](auto L) { return L > Lanes; });
    if (IsDistributed)
      P->addWord("distribute");
    if (!KeepsOrder)
      P->addWord("interchange");
    if (!P->Inner.empty() || KeepsOrder)
      P->addWord(P->Inner.empty() ? "jam" : "outer");
    Plans.push_back(std::move(*P));
  }
  return Error::success();
}

Expected<SmallVector<Plan, 0>> arrangeNest(const Analyses &A, const Region &R) {
  Expected<Nest> Loops = Nest::of(A, *R.TheLoop);
  if (!Loops)
    return Loops.takeError();
  Expected<NestDependences> Memory = NestDependences::of(A, *Loops);
  if (!Memory)
    return Memory.takeError();
  NestFacts Facts{std::move(*Loops), std::move(*Memory)};

  SmallVector<Plan, 0> Plans;
  if (std::optional<NestFacts> Rest = splitOffPreamble(Facts))
    consumeError(addArrangements(A, R, std::move(*Rest), Plans));
  std::optional<Plan> Triangle = startRowsTogether(A, R, Facts);
  Error Failure = addArrangements(A, R, std::move(Facts), Plans);
  if (Triangle)
    Plans.push_back(std::move(*Triangle));
  if (Plans.empty())
    return Failure;
  consumeError(std::move(Failure));
  return Plans;
}

} // namespace lanewise
