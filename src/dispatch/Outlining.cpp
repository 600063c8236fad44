#include "dispatch/Outlining.h"
#include "compat/Branches.h"
#include "compat/Containers.h"
#include "contest/LoopCopy.h"
#include "dispatch/Detection.h"
#include "dispatch/Inputs.h"
#include "dispatch/Portability.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"

using namespace llvm;

namespace lanewise {
namespace {

/// A copy of a loop that is still in its function.
struct Branching {
  const Copies *Wanted = nullptr;
  /// It is to test the rank.
  CondBrInst *Fork = nullptr;
  /// The end of a block outside all loops, which comes before that.
  Instruction *OutsideLoops = nullptr;
  SmallVector<BasicBlock *> Blocks;
  InputFacts Known;
};

} // namespace

/// Gives the copy of \p L exits of its own. Its results are stored there, and
/// not in each iteration.
static void addExits(const Loop &L, SmallVector<BasicBlock *> &Copy,
                     DominatorTree &DT, LoopInfo &Loops) {
  SmallVector<BasicBlock *> Exits;
  L.getUniqueExitBlocks(Exits);
  for (BasicBlock *Exit : Exits) {
    SmallSetVector<BasicBlock *, 4> From;
    insertAll(From,
              make_filter_range(predecessors(Exit), [&](BasicBlock *Some) {
                return !L.contains(Some);
              }));
    Copy.push_back(SplitBlockPredecessors(Exit, From.getArrayRef(), ".out", &DT,
                                          &Loops, nullptr,
                                          /*PreserveLCSSA=*/true));
  }
}

static Branching branchToCopy(const Sites &All, const Copies &Wanted,
                              uint64_t LeastCount) {
  const Analyses &A = All.analyses();
  Loop &L = *All.loopNumbered(Wanted.Loop);
  All.isolate(&L);
  Value *IsLong =
      emitIsLong(A, L, LeastCount, *L.getLoopPreheader()->getTerminator());
  BasicBlock *Before = L.getLoopPreheader();
  Branching Own;
  Own.Wanted = &Wanted;
  ValueToValueMapTy Mapped;
  Own.Blocks = copyLoop(L, IsLong, Mapped, A.DT, A.LI);
  if (Wanted.ReplacesPlans)
    leaveToStock(L);
  A.DT.recalculate(A.F);
  addExits(L, Own.Blocks, A.DT, A.LI);
  Before->getTerminator()->setDebugLoc(L.getStartLoc());
  // A short count does not get as far as the rank.
  BasicBlock *Gate =
      SplitBlockPredecessors(Own.Blocks.front(), Before, ".gate",
                             static_cast<DominatorTree *>(nullptr));
  if (Loop *Around = L.getParentLoop())
    Around->addBasicBlockToLoop(Gate, A.LI);
  Own.Fork = cast<CondBrInst>(createFork(
      IsLong, Own.Blocks.front(), Before->getTerminator()->getSuccessor(1)));
  ReplaceInstWithInst(Gate->getTerminator(), Own.Fork);
  Own.Fork->setDebugLoc(L.getStartLoc());
  A.DT.recalculate(A.F);
  Own.Known = gatherInputs(A, L, Own.Blocks);
  Own.OutsideLoops =
      L.isOutermost()
          ? Own.Fork
          : L.getOutermostLoop()->getLoopPreheader()->getTerminator();
  A.DT.recalculate(A.F);
  A.SE.forgetAllLoops();
  A.SE.forgetBlockAndLoopDispositions();
  return Own;
}

/// Makes \p Call go to \p Higher where \p Test holds. Returns that new call.
static CallInst *callInstead(CallInst &Call, Function &Higher, Value *Test) {
  auto *Other = cast<CallInst>(Call.clone());
  Other->setCalledFunction(&Higher);
  Instruction *Then = nullptr, *Else = nullptr;
  SplitBlockAndInsertIfThenElse(Test, &Call, &Then, &Else);
  BasicBlock *After = Call.getParent();
  Other->insertBefore(Then->getIterator());
  Call.moveBefore(Else->getIterator());
  if (!Call.use_empty()) {
    PHINode *Either = PHINode::Create(Call.getType(), 2, "", After->begin());
    Call.replaceAllUsesWith(Either);
    Either->addIncoming(Other, Other->getParent());
    Either->addIncoming(&Call, Call.getParent());
  }
  return Other;
}

static void moveOut(const Analyses &A, const Branching &Own, Value *Rank) {
  auto Reaches = [&](const Level *L, Instruction *Before) {
    IRBuilder<> B(Before);
    return B.CreateICmpUGE(Rank, B.getInt32(L->Rank));
  };
  ArrayRef<const Level *> Levels = Own.Wanted->Levels;
  Own.Fork->setCondition(Reaches(Levels[0], Own.Fork));

  SetVector<Value *> Inputs, Outputs;
  Function *Lowest =
      CodeExtractor(Own.Blocks, nullptr, /*AggregateArgs=*/false, nullptr,
                    nullptr, nullptr, /*AllowVarArgs=*/false,
                    /*AllowAlloca=*/true)
          .extractCodeRegion(CodeExtractorAnalysisCache(A.F), Inputs, Outputs);
  if (!Lowest)
    return;
  describeParameters(*Lowest, Inputs.getArrayRef(), Own.Known);
  dressCopy(*Lowest, A.F, A.Machine);
  // It has just been added at the end, unless the module's order was kept.
  A.F.getParent()->getFunctionList().splice(
      A.F.getParent()->end(), A.F.getParent()->getFunctionList(), Lowest);
  auto *Call = cast<CallInst>(Lowest->user_back());
  SmallVector<Function *, 2> Made{Lowest};
  for (const Level *L : Levels.drop_front()) {
    ValueToValueMapTy Mapped;
    Call = callInstead(*Call, *Made.emplace_back(CloneFunction(Lowest, Mapped)),
                       Reaches(L, Call));
  }
  for (auto [L, Copy] : zip(Levels, Made))
    raiseCopy(*Copy, A.F, *L);
}

void outline(const Sites &All, ArrayRef<Copies> Wanted) {
  const Analyses &A = All.analyses();
  // Loops of one count change level together, or wide loads would wait for
  // narrow stores.
  DenseMap<const SCEV *, uint64_t> Least;
  auto Counts = map_to_vector(Wanted, [&](const Copies &Own) {
    const SCEV *Last =
        A.SE.getSymbolicMaxBackedgeTakenCount(All.loopNumbered(Own.Loop));
    Least[Last] = std::max(Least[Last], Own.LeastCount);
    return Last;
  });
  SmallVector<Branching, 0> Forks;
  for (auto [Own, Last] : zip(Wanted, Counts))
    Forks.push_back(branchToCopy(All, Own, Own.LeastCount ? Least[Last] : 0));
  DenseMap<Instruction *, Value *> Ranks;
  for (const Branching &Own : Forks)
    if (Value *&Rank = Ranks[Own.OutsideLoops]; !Rank)
      Rank = emitRankOfCpu(*Own.OutsideLoops);
  for (const Branching &Own : Forks)
    moveOut(A, Own, Ranks.at(Own.OutsideLoops));
}

} // namespace lanewise
