#include "dispatch/Cloning.h"
#include "analysis/SourceNames.h"
#include "contest/Twin.h"
#include "dispatch/Detection.h"
#include "dispatch/Portability.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace lanewise {

using Targets = SmallVector<std::pair<const Level *, Function *>, 2>;

static Function &cloneOf(Function &F, bool IsBeforeLto) {
  ValueToValueMapTy Mapped;
  Function &Copy = *CloneFunction(&F, Mapped);
  makePartOf(F, Copy, IsBeforeLto);
  setSourceName(Copy, sourceName(F));
  return Copy;
}

/// Leaves the function an entry block with no end, which has only the test that
/// the count is long enough for a copy.
static Value *reduceToTest(const Sites &All, ArrayRef<Copies> Wanted) {
  const Analyses &A = All.analyses();
  BasicBlock *Entry = &A.F.getEntryBlock();
  SplitBlock(Entry, Entry->begin(), &A.DT, &A.LI);
  A.SE.forgetBlockAndLoopDispositions();
  // Loops of one count wait for the last to gain, or wide loads would wait for
  // narrow stores.
  MapVector<const SCEV *, const Copies *> Latest;
  for (const Copies &Own : Wanted)
    if (const Copies *&Known = Latest[A.SE.getSymbolicMaxBackedgeTakenCount(
            All.loopNumbered(Own.Loop))];
        !Known || Known->LeastCount < Own.LeastCount)
      Known = &Own;
  const Copies &Only = *Latest.front().second;
  Value *IsLong = emitIsLong(A, *All.loopNumbered(Only.Loop),
                             Latest.size() == 1 ? Only.LeastCount : 0,
                             *Entry->getTerminator());
  Entry->getTerminator()->eraseFromParent();
  for (BasicBlock &Block : drop_begin(A.F))
    Block.dropAllReferences();
  while (A.F.size() > 1)
    A.F.back().eraseFromParent();
  return IsLong;
}

static void emitChoice(Function &F, Value *IsLong, const Targets &Higher,
                       Function &Baseline) {
  auto NewBlock = [&] { return BasicBlock::Create(F.getContext(), "", &F); };
  IRBuilder<> B(&F.getEntryBlock());
  if (DISubprogram *Scope = F.getSubprogram())
    B.SetCurrentDebugLocation(
        DILocation::get(F.getContext(), Scope->getScopeLine(), 0, Scope));
  BasicBlock *Long = NewBlock(), *Unknown = NewBlock(), *Lowest = NewBlock();
  B.CreateCondBr(IsLong, Long, Lowest);
  B.SetInsertPoint(Long);
  auto JumpIfReached = [&](Value *Rank) {
    for (auto [L, Copy] : reverse(Higher)) {
      BasicBlock *Taken = NewBlock(), *Next = NewBlock();
      B.CreateCondBr(B.CreateICmpUGE(Rank, B.getInt32(L->Rank)), Taken, Next);
      B.SetInsertPoint(Taken);
      emitJump(B, F, *Copy);
      B.SetInsertPoint(Next);
    }
  };
  Value *Stored = emitStoredRank(B);
  JumpIfReached(Stored);
  B.CreateCondBr(B.CreateIsNull(Stored), Unknown, Lowest,
                 MDBuilder(F.getContext()).createUnlikelyBranchWeights());
  B.SetInsertPoint(Lowest);
  emitJump(B, F, Baseline);
  // The first call has jumps of its own. A loop would give every path its
  // frame, and the function's symbol may be another file's.
  B.SetInsertPoint(Unknown);
  JumpIfReached(emitDetection(B));
  emitJump(B, F, Baseline);
}

void cloneForLevels(const Sites &All, ArrayRef<Copies> Wanted,
                    bool IsBeforeLto) {
  Function &F = All.analyses().F;
  Targets Higher;
  for (const Level &L : Level::all())
    if (any_of(Wanted,
               [&](const Copies &Own) { return is_contained(Own.Levels, &L); }))
      Higher.emplace_back(&L, &cloneOf(F, IsBeforeLto));
  for (const Copies &Own : Wanted)
    if (Own.ReplacesPlans)
      leaveToStock(*All.loopNumbered(Own.Loop));
  Function &Baseline = cloneOf(F, IsBeforeLto);
  Baseline.setName(F.getName() + ".baseline");
  Baseline.removeFnAttr(Attribute::AlwaysInline);
  Baseline.addFnAttr(Attribute::NoInline);
  for (auto [L, Copy] : Higher) {
    dressCopy(*Copy, F, All.analyses().Machine);
    raiseCopy(*Copy, F, *L);
    nameTwin(*Copy, Baseline);
  }
  emitChoice(F, reduceToTest(All, Wanted), Higher, Baseline);
}

} // namespace lanewise
