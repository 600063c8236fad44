// for (i) {                          for (i, a tile at a time) {
//   s = b[i];                          s = b[i];                  in lanes
//   for (k < i)               =>       for (k < first row) ...    in lanes
//     s -= a[i][k] * x[k];             for (each row)             in order
//   x[i] = s / a[i][i];                  the other k, and x[i]
// }                                  }
//
// Each row needs the results of all before it, but those of its own tile only
// in its last few iterations. Every sum keeps its order.
#include "compat/Branches.h"
#include "lift/Lift.h"
#include "strategy/Strategies.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace lanewise {
namespace {

class Triangle {
public:
  Triangle(const Analyses &A, NestFacts &Facts, unsigned Level)
      : A(A), N(Facts.Loops), Memory(Facts.Memory), Level(Level),
        Top(*N.Loops[0].Source), Inner(*N.Loops[Level].Source),
        FirstLast(N.Loops[Level].FirstLast) {}

  /// Cuts the nest down to what its lanes run. False if they cannot.
  bool isolate();

private:
  bool findWayIn();
  bool runsToItsEnd() const;
  bool isBeyondDiagonal(const NestAccess &Load, const NestAccess &Store) const;
  bool mayRunEarly(const Conflict &C) const;

  const Analyses &A;
  Nest &N;
  const NestDependences &Memory;
  unsigned Level;
  const Loop &Top, &Inner;
  const SCEV *FirstLast;
  /// The blocks from the nest's header to the inner loop.
  SmallVector<BasicBlock *> WayIn;
};

} // namespace

bool Triangle::findWayIn() {
  for (BasicBlock *To = Inner.getHeader(), *From = Inner.getLoopPreheader();
       To != Top.getHeader();
       To = std::exchange(From, From->getSinglePredecessor())) {
    if (!From || N.levelOf(From) != 0 || !isBranch(From->getTerminator()))
      return false;
    WayIn.insert(WayIn.begin(), From);
    auto *Branch = dyn_cast<CondBrInst>(From->getTerminator());
    if (!Branch)
      continue;
    unsigned Side = Branch->getSuccessor(0) != To;
    if (N.Skipped.insert({From, Branch->getSuccessor(!Side)}).second &&
        N.sideInRows(*Branch, Level, 1) != Side)
      return false;
  }
  return true;
}

/// Whether a row that starts is followed by the next, and does nothing to
/// memory that the dependence test has not seen.
bool Triangle::runsToItsEnd() const {
  return all_of(N.Loops, [](const NestLoop &L) { return L.Last; }) &&
         all_of(N.Blocks, [](const BasicBlock *Block) {
           return all_of(*Block, [](const Instruction &I) {
             return !I.isVolatile() && !I.isAtomic() &&
                    isGuaranteedToTransferExecutionToSuccessor(&I) &&
                    (!I.mayReadOrWriteMemory() ||
                     isa<LoadInst, StoreInst, NoAliasScopeDeclInst, AssumeInst>(
                         I));
           });
         });
}

/// Whether \p Load reaches what a row stores only in an iteration that comes
/// after that row's last.
bool Triangle::isBeyondDiagonal(const NestAccess &Load,
                                const NestAccess &Store) const {
  auto MovesOnlyIn = [](const NestAccess &X, unsigned Own) {
    return all_of(seq<unsigned>(X.Form->Steps.size()), [&](unsigned Other) {
      return Other == Own || !X.Form->movesIn(Other);
    });
  };
  const SCEV *Step = Load.Form->Steps[Level];
  std::optional<int64_t> Bytes = smallConstant(Step);
  if (!Bytes || std::abs(*Bytes) < std::max(Load.Bytes, Store.Bytes) ||
      Store.Form->Steps[0] != Step || !MovesOnlyIn(Load, Level) ||
      !MovesOnlyIn(Store, 0))
    return false;
  std::optional<int64_t> Beyond = smallConstant(
      A.SE.getMinusSCEV(A.SE.getMinusSCEV(Store.Form->Base, Load.Form->Base),
                        A.SE.getMulExpr(Step, FirstLast)));
  return Beyond && *Beyond % *Bytes == 0 && *Beyond / *Bytes > 0;
}

/// The lanes store nothing, so none of their loads may need a store of its
/// tile.
bool Triangle::mayRunEarly(const Conflict &C) const {
  const Instruction *Load = C.First, *Store = C.Second;
  if (!isa<LoadInst>(Load))
    std::swap(Load, Store);
  auto IsOnWayIn = [&](const Instruction *I) {
    return is_contained(WayIn, I->getParent());
  };
  if (!isa<LoadInst>(Load) || (!IsOnWayIn(Load) && !Inner.contains(Load)))
    return true;
  bool ComesFirst = IsOnWayIn(Load)
                        ? !IsOnWayIn(Store) || A.DT.dominates(Load, Store)
                        : !IsOnWayIn(Store) && !Inner.contains(Store);
  return (C.Distances[0] == 0 && ComesFirst) ||
         (Inner.contains(Load) &&
          isBeyondDiagonal(Memory.accessOf(Load), Memory.accessOf(Store)));
}

bool Triangle::isolate() {
  // The iterations that are left to scalar code must overwrite it.
  auto IsOverwritten = [&](const NestAccess &X) {
    return !isa<StoreInst>(X.Source) || !Inner.contains(X.Source) ||
           (X.Form && !X.Form->movesIn(Level) &&
            A.DT.dominates(X.Source->getParent(), Inner.getLoopLatch()));
  };
  if (!runsToItsEnd() ||
      !require(
          A, N.Conditions,
          {CmpInst::ICMP_ULE, N.Loops[Level].Last, A.constant(LongestLoop)}) ||
      !findWayIn() || !all_of(Memory.Accesses, IsOverwritten) ||
      !all_of(Memory.Conflicts, [&](auto &C) { return mayRunEarly(C); }))
    return false;
  auto IsLeftOut = [&](const BasicBlock *Block) {
    return !is_contained(WayIn, Block) && !Inner.contains(Block);
  };
  erase_if(N.Blocks, IsLeftOut);
  NestLoop &Own = N.Loops[Level];
  Own.Diverges = false;
  Own.Count = A.SE.getAddExpr(Own.Last, A.constant(1));
  return none_of(N.InvariantLoads, [&](const FixedLoad &Early) {
    return IsLeftOut(Early.Load->getParent());
  });
}

std::optional<Plan> startRowsTogether(const Analyses &A, const Region &R,
                                      const NestFacts &Whole) {
  // The loop that runs first is listed last.
  unsigned Level = Whole.Loops.Loops.size() - 1;
  const NestLoop &First = Whole.Loops.Loops[Level];
  if (First.Growth != 1 || First.Source->getParentLoop() != R.TheLoop)
    return std::nullopt;
  auto Facts = std::make_shared<NestFacts>(Whole);
  if (!Triangle(A, *Facts, Level).isolate())
    return std::nullopt;
  std::optional<Plan> P = expectedToOptional(
      liftNest(A, R, std::move(Facts), {.Lanes = 0, .EndsInScalarCode = true}));
  // What a row hands to the next is known only after the lanes have run.
  if (!P || P->liveNodes().empty() || any_of(P->liveNodes(), [&](NodeId Id) {
        return (*P)[Id].Kind == Op::Carried;
      }))
    return std::nullopt;
  P->addWord("triangle");
  return P;
}

} // namespace lanewise
