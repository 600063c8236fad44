#include "analysis/Statements.h"
#include "llvm/Analysis/DomTreeUpdater.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace lanewise {

static bool isPlain(const Instruction &I) {
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return isTriviallyVectorizable(Call->getIntrinsicID()) &&
           Call->getType()->isSingleValueType();
  if (isa<LoadInst, StoreInst>(I))
    return !I.isVolatile() && !I.isAtomic();
  return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst,
             FreezeInst, GetElementPtrInst>(I);
}

/// Whether \p Run computes two neighbouring elements, and little else is seen
/// of it: LLVM's SLP could no longer pack what comes out through phis.
static bool isPromising(ArrayRef<Instruction *> Run) {
  constexpr size_t MostInstructions = 600, MostResults = 2;
  SmallDenseSet<std::pair<const Value *, int64_t>, 16> Begins, Ends;
  for (Instruction *I : Run) {
    auto *Store = dyn_cast<StoreInst>(I);
    auto *Data = Store ? dyn_cast<Instruction>(Store->getOperand(0)) : nullptr;
    if (!Data || Data->getParent() != I->getParent() ||
        !(Data->getType()->isIntegerTy() ||
          Data->getType()->isFloatingPointTy()))
      continue;
    int64_t Offset = 0;
    const Value *Base = GetPointerBaseWithConstantOffset(
        Store->getPointerOperand(), Offset, I->getDataLayout());
    Begins.insert({Base, Offset});
    Ends.insert({Base, Offset + (Data->getType()->getScalarSizeInBits() / 8)});
  }
  if (Run.size() > MostInstructions ||
      none_of(Ends, [&](auto End) { return Begins.contains(End); }))
    return false;
  SmallPtrSet<const User *, 32> Inside(Run.begin(), Run.end());
  return static_cast<size_t>(count_if(Run, [&](const Instruction *I) {
           return !I->getType()->isPointerTy() &&
                  !all_of(I->users(),
                          [&](auto *U) { return Inside.contains(U); });
         })) <= MostResults;
}

static bool hasOpaqueCall(const Loop &L) {
  return any_of(L.blocks(), [](const BasicBlock *Block) {
    return any_of(*Block, [](const Instruction &I) {
      return isa<CallBase>(I) && !isa<IntrinsicInst>(I) && I.mayWriteToMemory();
    });
  });
}

static SmallVector<Statements, 1> promisingRuns(BasicBlock &Block) {
  SmallVector<Statements, 1> Found;
  SmallVector<Instruction *> Run;
  for (Instruction &I : Block) {
    if (isPlain(I)) {
      Run.push_back(&I);
      continue;
    }
    while (!Run.empty() && !isa<StoreInst>(Run.back()))
      Run.pop_back();
    if (isPromising(Run))
      Found.push_back({Run.front(), Run.back()});
    Run.clear();
  }
  return Found;
}

bool hasPromisingStatements(BasicBlock &Block) {
  return !promisingRuns(Block).empty();
}

SmallVector<Statements, 1> findStatements(BasicBlock &Block,
                                          const Analyses &A) {
  SmallVector<Statements, 1> Found = promisingRuns(Block);
  if (const Loop *L = A.LI.getLoopFor(&Block);
      !Found.empty() && L && !hasOpaqueCall(*L))
    Found.clear();
  return Found;
}

Region Statements::isolate(const Analyses &A) const {
  Region R = Region::isolate(*First, *Last, A);
  for (Instruction &I : *R.Blocks[0]) {
    if (!I.isUsedOutsideOfBlock(R.Blocks[0]))
      continue;
    A.SE.forgetValue(&I);
    PHINode *Phi = PHINode::Create(I.getType(), 2, "", R.Exits[0]->begin());
    I.replaceUsesOutsideBlock(Phi, R.Blocks[0]);
    Phi->addIncoming(&I, R.Blocks[0]);
  }
  return R;
}

void Statements::rejoin(const Region &R, const Analyses &A) {
  DomTreeUpdater Updater(A.DT, DomTreeUpdater::UpdateStrategy::Eager);
  for (BasicBlock *Block : {R.Exits[0], R.Blocks[0]})
    MergeBlockIntoPredecessor(Block, &Updater, &A.LI);
  A.SE.forgetBlockAndLoopDispositions();
}

} // namespace lanewise
