#include "compat/Intrinsics.h"
#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace lanewise {

/// Before LLVM 22, an operand between the address and the mask has it.
constexpr bool AlignmentIsOperand = LLVM_VERSION_MAJOR < 22;

static unsigned addressIndexOf(const CallBase &Access) {
  return Access.getType()->isVoidTy();
}

Value *maskOfAccess(const CallBase &Access) {
  return Access.getArgOperand(addressIndexOf(Access) + 1 + AlignmentIsOperand);
}

Value *unreadLanesOf(const CallBase &Load) {
  return Load.getArgOperand(Load.arg_size() - 1);
}

Align alignmentOfAccess(const CallBase &Access) {
  unsigned Address = addressIndexOf(Access);
  MaybeAlign Known = AlignmentIsOperand
                         ? cast<ConstantInt>(Access.getArgOperand(Address + 1))
                               ->getMaybeAlignValue()
                         : Access.getParamAlign(Address);
  return Known.valueOrOne();
}

Value *lifetimeSlot(const Instruction &I) {
  // Before LLVM 22, a size comes first.
  return I.isLifetimeStartOrEnd()
             ? std::prev(cast<CallBase>(I).arg_end())->get()
             : nullptr;
}

unsigned interleaveFactorOf(Intrinsic::ID Id) {
#if LLVM_VERSION_MAJOR >= 21
  return getInterleaveIntrinsicFactor(Id);
#else
  return Id == Intrinsic::vector_interleave2 ? 2 : 0;
#endif
}

unsigned deinterleaveFactorOf(Intrinsic::ID Id) {
#if LLVM_VERSION_MAJOR >= 21
  return getDeinterleaveIntrinsicFactor(Id);
#else
  return Id == Intrinsic::vector_deinterleave2 ? 2 : 0;
#endif
}

Value *createCastingCall(IRBuilderBase &B, Intrinsic::ID Id,
                         ArrayRef<Value *> Operands) {
  SmallVector<Value *, 3> Cast;
  for (auto [Operand, Ty] :
       zip_equal(Operands, Intrinsic::getType(B.getContext(), Id)->params()))
    Cast.push_back(B.CreateBitCast(Operand, Ty));
  return B.CreateIntrinsic(Id, {}, Cast);
}

} // namespace lanewise
