#include "analysis/LocalArrays.h"
#include "compat/Intrinsics.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise {

static bool clears(const Instruction &I) {
  const auto *Fill = dyn_cast<MemSetInst>(&I);
  return Fill && !Fill->isVolatile() &&
         PatternMatch::match(Fill->getValue(), PatternMatch::m_Zero());
}

/// The pointers into \p Array. Nothing if there may be others, or if \p L does
/// more with them than to load, store and clear.
static SmallSetVector<const Value *, 16> pointersInto(const AllocaInst &Array,
                                                      const Loop &L) {
  SmallSetVector<const Value *, 16> Pointers;
  Pointers.insert(&Array);
  for (unsigned Next = 0; Next < Pointers.size(); ++Next) {
    const auto *Pointer = cast<Instruction>(Pointers[Next]);
    APInt Offset(
        L.getHeader()->getDataLayout().getIndexTypeSizeInBits(Array.getType()),
        0);
    bool IsFixed = Pointer->stripAndAccumulateConstantOffsets(
                       Array.getDataLayout(), Offset,
                       /*AllowNonInbounds=*/true) == &Array;
    for (const Use &U : Pointer->uses()) {
      const auto *User = cast<Instruction>(U.getUser());
      if (L.contains(Pointer) ? !L.contains(User)
                              : L.contains(User) && !IsFixed)
        return {};
      if (isa<GetElementPtrInst, PHINode>(User))
        Pointers.insert(User);
      else if (!isa<LoadInst, LifetimeIntrinsic>(User) &&
               !(IsFixed && clears(*User)) &&
               !(isa<StoreInst>(User) && U.getOperandNo() == 1))
        return {};
    }
  }
  return Pointers;
}

LocalArrays findLocalArrays(const Analyses &A, const Loop &L) {
  constexpr uint64_t MostBytes = 1024;
  SmallMapVector<AllocaInst *, SmallVector<Instruction *, 2>, 2> Markers;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (auto *Array = dyn_cast_or_null<AllocaInst>(lifetimeSlot(I)))
        Markers[Array].push_back(&I);

  LocalArrays Found;
  for (auto &[Array, Own] : Markers) {
    if (Own.size() != 2 || !Array->isStaticAlloca() ||
        Array->getAllocationSize(Array->getDataLayout())->getKnownMinValue() >
            MostBytes)
      continue;
    auto Starts = [](Instruction *I) {
      return cast<CallInst>(I)->getIntrinsicID() == Intrinsic::lifetime_start;
    };
    Instruction *Start = Own[!Starts(Own[0])], *End = Own[Starts(Own[0])];
    auto IsAtTop = [&](Instruction *I) {
      return A.LI.getLoopFor(I->getParent()) == &L;
    };
    auto Follows = [&](BasicBlock *Block) {
      return (!L.isLoopExiting(Block) && !L.isLoopLatch(Block)) ||
             A.DT.dominates(End->getParent(), Block);
    };
    if (Starts(Start) && !Starts(End) && all_of(Own, IsAtTop) &&
        A.DT.dominates(Start, End) && all_of(L.blocks(), Follows))
      for (const Value *Pointer : pointersInto(*Array, L))
        Found[Pointer] = Array;
  }
  return Found;
}

} // namespace lanewise
