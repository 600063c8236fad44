#include "cost/Idioms.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise {

static bool isAddressArithmetic(const Instruction &I, unsigned Depth) {
  bool Scales = match(&I, m_Add(m_Value(), m_Value())) ||
                match(&I, m_DisjointOr(m_Value(), m_ConstantInt())) ||
                match(&I, m_Shl(m_Value(), m_ConstantInt())) ||
                match(&I, m_Mul(m_Value(), m_ConstantInt())) ||
                isa<SExtInst, ZExtInst>(I);
  if (Depth == 0 || !(Scales || isa<GetElementPtrInst>(I)))
    return false;
  return all_of(I.users(), [&](const User *U) {
    if (isa<LoadInst, StoreInst, IntrinsicInst>(U))
      return I.getType()->isPointerTy();
    return isAddressArithmetic(*cast<Instruction>(U), Depth - 1);
  });
}

bool isAddressArithmetic(const Instruction &I) {
  return isAddressArithmetic(I, 6);
}

bool foldsIntoUser(const Instruction &I, const Target &Machine) {
  if (Machine.Level == Isa::Neon || !isa<LoadInst>(I) || !I.hasOneUse() ||
      (Machine.Level < Isa::Avx2 && I.getType()->isVectorTy()))
    return false;
  const auto *User = cast<Instruction>(I.user_back());
  if (User->getParent() != I.getParent() ||
      isa<StoreInst, PHINode, GetElementPtrInst>(User) ||
      (isa<CastInst>(User) && !I.getType()->isVectorTy()) ||
      (isa<InsertElementInst>(User) && isa<UndefValue>(User->getOperand(0))))
    return false;
  // An instruction has one memory operand at most.
  return &I == *find_if(reverse(User->operands()),
                        [](Value *V) { return isa<LoadInst>(V); });
}

bool fusesIntoBranch(const Instruction &I) {
  return isa<ICmpInst>(I) && I.hasOneUse() && isa<BranchInst>(I.user_back());
}

bool fusesIntoAdd(const Value *V, const Target &Machine) {
  const auto *Product = dyn_cast<Instruction>(V);
  if (!Machine.HasFma || !Product ||
      Product->getOpcode() != Instruction::FMul ||
      !Product->hasAllowContract() || !Product->hasOneUse())
    return false;
  const auto *Sum = cast<Instruction>(Product->user_back());
  return is_contained({Instruction::FAdd, Instruction::FSub},
                      Sum->getOpcode()) &&
         Sum->hasAllowContract() &&
         (Sum->getOperand(0) == V ||
          !fusesIntoAdd(Sum->getOperand(0), Machine));
}

bool isPartOfAccess(const ShuffleVectorInst &Shuffle, const Target &Machine) {
  if (Shuffle.isZeroEltSplat())
    return Machine.Level != Isa::Sse2 &&
           Shuffle.getType()->getScalarSizeInBits() >= 32 &&
           match(Shuffle.getOperand(0),
                 m_InsertElt(m_Value(), m_Load(m_Value()), m_Zero()));
  if (Machine.Level != Isa::Neon)
    return Shuffle.isConcat() && isa<LoadInst>(Shuffle.getOperand(1)) &&
           Shuffle.getType()->getPrimitiveSizeInBits() > BlockBits;
  return any_of(seq(2U, 5U), [&](unsigned Factor) {
    if (isa<LoadInst>(Shuffle.getOperand(0)) && Shuffle.changesLength())
      return ShuffleVectorInst::isDeInterleaveMaskOfFactor(
          Shuffle.getShuffleMask(), Factor);
    return Shuffle.hasOneUse() && isa<StoreInst>(Shuffle.user_back()) &&
           const_cast<ShuffleVectorInst &>(Shuffle).isInterleave(Factor);
  });
}

bool isInsideIdiom(const Instruction &I, const Target &Machine) {
  if (!I.getType()->isVectorTy() || !I.hasOneUse())
    return false;
  // AVX-512 applies a mask as part of the operation.
  return Machine.Level == Isa::Avx512 && isa<SelectInst>(I) &&
         isa<BinaryOperator>(I.getOperand(1)) && I.getOperand(1)->hasOneUse();
}

bool isErasedLater(const CallBase &Call) {
  return Call.getType()->isPointerTy() && Call.doesNotAccessMemory();
}

} // namespace lanewise
