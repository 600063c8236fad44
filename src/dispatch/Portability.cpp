#include "dispatch/Portability.h"
#include "analysis/Hints.h"
#include "analysis/SourceNames.h"
#include "compat/Branches.h"
#include "compat/Intrinsics.h"
#include "contest/Twin.h"
#include "dispatch/Inputs.h"
#include "dispatch/Rounding.h"
#include "target/Levels.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise {

static bool dependsOnFrame(const CallBase &Call) {
  return Call.isInlineAsm() || Call.isConvergent() || Call.isMustTailCall() ||
         Call.hasOperandBundles() ||
         is_contained({Intrinsic::returnaddress, Intrinsic::frameaddress,
                       Intrinsic::addressofreturnaddress, Intrinsic::sponentry,
                       Intrinsic::stacksave, Intrinsic::stackrestore,
                       Intrinsic::vastart, Intrinsic::eh_typeid_for},
                      Call.getIntrinsicID());
}

/// A lane takes at least a byte there.
static uint64_t bitsInRegisters(const FixedVectorType &Ty,
                                const DataLayout &DL) {
  return Ty.getNumElements() * DL.getTypeAllocSizeInBits(Ty.getElementType());
}

/// Levels pass wide vectors in different ways.
static bool isPassedAlike(const Value *V, const DataLayout &DL) {
  Type *Ty = V->getType();
  return !Ty->isTokenTy() && !Ty->isScalableTy() && !V->isSwiftError() &&
         !(Ty->isVectorTy() &&
           bitsInRegisters(*cast<FixedVectorType>(Ty), DL) > BlockBits) &&
         !(Ty->isAggregateType() && any_of(Ty->subtypes(), [](Type *Part) {
             return !Part->isIntOrPtrTy() && !Part->isFloatingPointTy();
           }));
}

/// Whether \p I marks the life of a variable that is also used outside \p L.
static bool marksSharedSlot(const Instruction &I, const Loop &L) {
  return I.isLifetimeStartOrEnd() && !isLocalTo(lifetimeSlot(I), L);
}

static bool isPortable(const Instruction &I) {
  auto IsAlike = [&](const Value *V) {
    return isPassedAlike(V, I.getDataLayout());
  };
  const auto *Call = dyn_cast<CallBase>(&I);
  return !isa<VAArgInst>(I) &&
         (!Call || isa<AssumeInst>(I) || !dependsOnFrame(*Call)) &&
         IsAlike(&I) && all_of(I.operand_values(), IsAlike);
}

bool mayOutline(const Loop &L) {
  return L.isLoopSimplifyForm() && L.isSafeToClone() &&
         all_of(L.blocks(), [&](const BasicBlock *Block) {
           return !Block->hasAddressTaken() &&
                  isBranchOrSwitch(Block->getTerminator()) &&
                  all_of(*Block, [&](const Instruction &I) {
                    return !isa<AllocaInst>(I) && !marksSharedSlot(I, L) &&
                           isPortable(I);
                  });
         });
}

bool mayCopyWhole(const Function &F) {
  return mayJumpToCopy(F) &&
         all_of(F.args(),
                [&](const Argument &Own) {
                  return isPassedAlike(&Own, F.getDataLayout());
                }) &&
         all_of(instructions(F), [](const Instruction &I) {
           const auto *Call = dyn_cast<CallBase>(&I);
           return isPortable(I) && !(Call && Call->cannotDuplicate());
         });
}

void dressCopy(Function &Copy, const Function &From, const Target &Baseline) {
  Copy.addFnAttr(Attribute::NoInline);
  Copy.removeFnAttr(Attribute::AlwaysInline);
  Copy.setSection(From.getSection());
  Copy.setAlignment(From.getAlign());
  setSourceName(Copy, sourceName(From));
  // Under LTO, a callee would come to be compiled for the level too.
  for (Instruction &I : instructions(Copy))
    if (auto *Call = dyn_cast<CallBase>(&I); Call && !isa<IntrinsicInst>(I)) {
      Call->removeFnAttr(Attribute::AlwaysInline);
      Call->setIsNoInline();
    }
  if (!Baseline.HasFma)
    unfuse(Copy);
}

void raiseCopy(Function &Copy, const Function &From, const Level &Higher) {
  std::string Suffix = Higher.Name.str();
  std::ranges::replace(Suffix, '-', '_');
  Copy.setName(From.getName() + "." + Suffix);
  Higher.raise(Copy);
}

void leaveToStock(Loop &L) {
  for (Loop *Inner : L.getLoopsInPreorder())
    addStringMetadataToLoop(Inner, FallbackMark, 1);
}

} // namespace lanewise
