#include "compare/SourceLoops.h"
#include "analysis/Hints.h"
#include "compare/Normalize.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;

namespace lanewise {

/// Whether one trip of the loops around both can run \p Later after \p Earlier.
static bool canFollow(const BasicBlock *Later, const Loop &Earlier) {
  df_iterator_default_set<const BasicBlock *> Seen;
  for (const Loop *Around = Earlier.getParentLoop(); Around;
       Around = Around->getParentLoop())
    if (Around->contains(Later))
      Seen.insert(Around->getHeader());
  const BasicBlock *From = Earlier.getHeader();
  return is_contained(depth_first_ext(From, Seen), Later);
}

static bool canFollow(const Loop &Later, const Loop &Earlier) {
  return canFollow(Later.getHeader(), Earlier);
}

/// Whether \p V depends on how far \p Earlier got, or on whether it ran.
static bool comesOutOf(const Value *V, const Loop &Earlier,
                       const DominatorTree &DT, unsigned Depth = 4) {
  const auto *I = dyn_cast<Instruction>(V);
  if (!I || Depth == 0 || I->mayReadFromMemory())
    return false;
  if (Earlier.contains(I))
    return true;
  auto IsAfter = [&](const BasicBlock *Block) {
    return canFollow(Block, Earlier);
  };
  if (const auto *Phi = dyn_cast<PHINode>(I)) {
    if (DT.dominates(Phi->getParent(), Earlier.getHeader()))
      return false;
    if (any_of(Phi->blocks(), IsAfter) && !all_of(Phi->blocks(), IsAfter))
      return true;
  }
  return any_of(I->operands(), [&](const Value *Operand) {
    return comesOutOf(Operand, Earlier, DT, Depth - 1);
  });
}

/// Whether a counter of \p Later starts where \p Earlier stopped.
static bool resumes(const Loop &Later, const Loop &Earlier,
                    const DominatorTree &DT) {
  const ICmpInst *Test = Earlier.getLatchCmpInst();
  return any_of(Later.getHeader()->phis(), [&](const PHINode &Phi) {
    if (!counterStep(Phi, Later))
      return false;
    const Value *Start = Phi.getIncomingValueForBlock(Later.getLoopPreheader());
    bool IsZero = isa<Constant>(Start) && cast<Constant>(Start)->isNullValue();
    return comesOutOf(Start, Earlier, DT) ||
           (Test && !IsZero && Start == Test->getOperand(1));
  });
}

namespace {
struct Member {
  const Loop *L;
  Traits Body;
  LoopVersion Version;
};
} // namespace

/// The copies that unswitching makes are apart if they do different things:
/// otherwise the cheapest would speak for them all.
static bool isSameLoop(const Member &Later, const Member &Earlier,
                       const DominatorTree &DT) {
  const Traits &X = Later.Body, &Y = Earlier.Body;
  bool DoesSame = X.Writes == Y.Writes && X.floatWork() == Y.floatWork() &&
                  X.Callees == Y.Callees;
  if (!X.Places.empty() && !Y.Places.empty())
    return overlap(X.Places, Y.Places) > 0 &&
           (DoesSame || resumes(*Later.L, *Earlier.L, DT));
  return DoesSame && (resumes(*Later.L, *Earlier.L, DT) ||
                      (X.Reads == Y.Reads && !canFollow(*Later.L, *Earlier.L)));
}

/// Whether \p L, or the loop in which it takes turns with others, is marked as
/// markAsDone() marks a plan's loops.
static bool isOfPlan(const Loop *L) {
  return any_of(
      std::array<const Loop *, 2>{L, L->getParentLoop()}, [](const Loop *Some) {
        return Some && isVectorizerOutput(*Some) &&
               getBooleanLoopAttribute(Some, "llvm.loop.unroll.disable");
      });
}

/// Whether the counters of \p Later owe nothing to the code from \p Earlier on.
static bool startsAfresh(const Loop &Later, const Loop &Earlier,
                         const DominatorTree &DT) {
  return all_of(Later.getHeader()->phis(), [&](const PHINode &Phi) {
    const auto *Start = dyn_cast<Instruction>(
        Phi.getIncomingValueForBlock(Later.getLoopPreheader()));
    return !counterStep(Phi, Later) || !Start ||
           DT.dominates(Start, Earlier.getHeader());
  });
}

/// A plan may hoist, fuse or buffer what the source does, so its loops go with
/// whichever other they are most like. 0 if the two are unrelated.
static double kinship(const Member &Later, const Member &Earlier,
                      const DominatorTree &DT) {
  const Traits &X = Later.Body, &Y = Earlier.Body;
  if (!X.Places.empty() && !Y.Places.empty()) {
    double Shared = overlap(X.Places, Y.Places);
    return Shared > 0 ? 1 + Shared + X.likeness(Y) : 0;
  }
  DebugLoc Start = Later.L->getStartLoc(), Other = Earlier.L->getStartLoc();
  if (Start && Other && Start.getLine() != Other.getLine())
    return 0;
  auto Clash = [](const Names &Own, const Names &Theirs) {
    return !Own.empty() && !Theirs.empty() && overlap(Own, Theirs) == 0;
  };
  if (X.likeness(Y) == 0 || Clash(X.Reads, Y.Reads) ||
      Clash(X.Writes, Y.Writes) ||
      (canFollow(*Later.L, *Earlier.L) &&
       startsAfresh(*Later.L, *Earlier.L, DT) &&
       !resumes(*Later.L, *Earlier.L, DT)))
    return 0;
  return 1 + X.likeness(Y);
}

/// \p Members are in the order of the code, and so are the classes.
static IntEqClasses classify(ArrayRef<Member> Members,
                             const DominatorTree &DT) {
  IntEqClasses Classes(Members.size());
  for (auto [Own, Next] : enumerate(Members)) {
    // The loop that a plan replaces is the surest kin, if it is still there.
    // Then come the plan's earlier loops, so that all lead to the first.
    std::tuple<bool, bool, double> Best{false, false, 0};
    size_t Kin = Own;
    for (auto [Number, Other] : enumerate(Members)) {
      const Member &Later = Members[std::max(Own, Number)],
                   &Earlier = Members[std::min(Own, Number)];
      double Score = 0;
      if (isOfPlan(Next.L) && Number != Own)
        Score = kinship(Later, Earlier, DT);
      else if (Number < Own && !isOfPlan(Other.L))
        Score = isSameLoop(Later, Earlier, DT);
      std::tuple Rank{!isOfPlan(Other.L), isOfPlan(Other.L) && Number < Own,
                      Score};
      if (Score > 0 && Rank >= Best) {
        Best = Rank;
        Kin = Number;
      }
    }
    Classes.join(Own, Kin);
  }
  Classes.compress();
  return Classes;
}

/// Some copies have lost the loop's own position, and a nest's plan has that of
/// the outer loop.
static void noteStart(SourceLoop &Source, const Loop &L) {
  const DILocation *Start = L.getStartLoc();
  if (!Start || Start->getLine() == 0)
    return;
  bool IsOwn = L.getLoopID() && is_contained(L.getLoopID()->operands(), Start);
  if (!Source.Start || (IsOwn && Start->getLine() >= Source.Start->getLine()))
    Source.Start = Start;
}

SmallVector<SourceLoop, 0> findSourceLoops(Function &F, const Target &Machine,
                                           const TargetTransformInfo &TTI) {
  DominatorTree DT(F);
  LoopInfo Loops(DT);
  normalizeLoops(F, DT, Loops);

  SmallVector<Member, 0> Members;
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F)) {
    Loop *L = Loops.getLoopFor(Block);
    // A loop that a computed goto enters can have no preheader.
    if (!L || L->getHeader() != Block || !L->isInnermost() ||
        !L->getLoopPreheader())
      continue;
    LoopBlocksRPO Order(L);
    Order.perform(&Loops);
    Code Body{{Order.begin(), Order.end()},
              Loops,
              L->getParentLoop(),
              L->getLoopPreheader()};
    Traits Own = Traits::of(*L, Body.Blocks);
    Members.push_back(
        {L, Own, {TripCost::of(Body, Machine, TTI), Pace::of(*L, Body, Own)}});
  }

  IntEqClasses Classes = classify(Members, DT);
  SmallVector<SourceLoop, 0> Sources(Classes.getNumClasses());
  for (auto [Number, Each] : enumerate(Members)) {
    SourceLoop &Source = Sources[Classes[Number]];
    if (Source.Versions.empty()) {
      Source.Function = portableName(F.getName());
      Source.Label = Each.L->getHeader()->getName();
    }
    LoopVersion &Version = Source.Versions.emplace_back(Each.Version);
    Version.IsOfPlan = isOfPlan(Each.L);
    Version.IsRemainder = any_of(seq(Number), [&](size_t Earlier) {
      const Member &Other = Members[Earlier];
      return Classes[Earlier] == Classes[Number] &&
             Other.Version.Cost.Width > 1 && isVectorizerOutput(*Other.L) &&
             canFollow(*Each.L, *Other.L);
    });
    Source.Body.include(Each.Body);
    noteStart(Source, *Each.L);
  }
  return Sources;
}

} // namespace lanewise
