#include "cost/AArch64Idioms.h"
#include "compat/Intrinsics.h"
#include "cost/Lowering.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IntrinsicsAArch64.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise {

static Intrinsic::ID intrinsicOf(const Value *V) {
  const auto *Call = dyn_cast<IntrinsicInst>(V);
  return Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic;
}

/// Whether \p V takes records of \p Factor fields apart, or else joins them.
static bool transposes(const Value *V, unsigned Factor, bool Joins) {
  const auto *Shuffle = dyn_cast<ShuffleVectorInst>(V);
  if (!Shuffle)
    return Factor == (Joins ? interleaveFactorOf(intrinsicOf(V))
                            : deinterleaveFactorOf(intrinsicOf(V)));
  ArrayRef<int> Mask = Shuffle->getShuffleMask();
  size_t Rows = Joins ? Mask.size() / Factor : Mask.size();
  unsigned Lanes = laneCount(Shuffle->getOperand(0)->getType());
  if (Rows < 2 || Rows * V->getType()->getScalarSizeInBits() < 64 ||
      Shuffle->isZeroEltSplat())
    return false;
  return Joins
             ? ShuffleVectorInst::isInterleaveMask(Mask, Factor, 2 * Lanes)
             : Rows * Factor == Lanes &&
                   ShuffleVectorInst::isDeInterleaveMaskOfFactor(Mask, Factor);
}

unsigned structuredFactor(const Instruction &Access) {
  for (unsigned Factor : seq(2U, 5U))
    if (isa<StoreInst>(Access)
            ? Access.getOperand(0)->hasOneUse() &&
                  transposes(Access.getOperand(0), Factor, /*Joins=*/true)
            : isa<LoadInst>(Access) && !Access.use_empty() &&
                  all_of(Access.users(), [&](const User *U) {
                    return transposes(U, Factor, /*Joins=*/false);
                  }))
      return Factor;
  return 0;
}

bool isInsideStructured(const Instruction &I) {
  if (!isa<ShuffleVectorInst, IntrinsicInst>(I))
    return false;
  if (const auto *Load = dyn_cast<LoadInst>(I.getOperand(0));
      Load && structuredFactor(*Load))
    return true;
  if (!I.hasOneUse())
    return false;
  // The fields of a store are first put side by side.
  const auto *Next = cast<Instruction>(I.user_back());
  const auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I);
  if (Shuffle && isa<ShuffleVectorInst>(Next) &&
      (Shuffle->isConcat() || Shuffle->isIdentityWithPadding()))
    return Next->hasOneUse() && !isa<LoadInst>(Next->getOperand(0)) &&
           isInsideStructured(*Next);
  return isa<StoreInst>(Next) && structuredFactor(*Next);
}

const Value *narrowSource(const IntrinsicInst &Call, const Target &Machine) {
  const Value *Terms = Call.getArgOperand(1), *Source = nullptr;
  auto Extended = m_ZExtOrSExt(m_Value(Source));
  if (!match(Terms, Extended) &&
      !match(Terms, m_Mul(Extended,
                          m_CombineOr(m_ZExtOrSExt(m_Value()), m_Constant()))))
    return nullptr;
  unsigned Bits = Source->getType()->getScalarSizeInBits(),
           SumBits = Call.getType()->getScalarSizeInBits();
  if (Bits < 8)
    return nullptr;
  bool HasInstruction = Machine.HasSve || (Bits == 8 && Machine.HasDotProduct);
  if (SumBits == 2 * Bits)
    HasInstruction = Machine.HasSve2 ||
                     !(Machine.hasWideSve() || Call.getType()->isScalableTy());
  return HasInstruction ? Source : nullptr;
}

bool isInsidePartialSum(const Instruction &I, const Target &Machine) {
  bool Extends = isa<SExtInst, ZExtInst>(I);
  return (Extends || I.getOpcode() == Instruction::Mul) &&
         all_of(I.users(), [&](const User *U) {
           if (intrinsicOf(U) == PartialSum)
             return U->getOperand(1) == &I &&
                    narrowSource(*cast<IntrinsicInst>(U), Machine);
           return Extends && match(U, m_Mul(m_Value(), m_Value())) &&
                  isInsidePartialSum(*cast<Instruction>(U), Machine);
         });
}

bool isLongOperation(const User &I) {
  return match(&I, m_Add(m_Value(), m_Value())) ||
         match(&I, m_Sub(m_Value(), m_ZExtOrSExt(m_Value()))) ||
         match(&I, m_Shl(m_Value(), m_Constant())) ||
         match(&I, m_Mul(m_ZExt(m_Value()),
                         m_CombineOr(m_ZExt(m_Value()), m_Constant()))) ||
         match(&I, m_Mul(m_SExt(m_Value()),
                         m_CombineOr(m_SExt(m_Value()), m_Constant())));
}

bool isInsideOperand(const Instruction &I) {
  auto Product = m_OneUse(m_Mul(m_Value(), m_Value()));
  if (match(&I, m_Sub(m_Value(), Product)) ||
      match(&I, m_c_Add(m_Value(), Product)))
    return true;
  if (!I.getType()->isVectorTy())
    return match(
        &I, m_c_Add(m_Value(), m_OneUse(m_Shift(m_Value(), m_ConstantInt()))));
  return match(&I,
               m_c_Add(m_Value(),
                       m_CombineOr(
                           m_Intrinsic<Intrinsic::aarch64_neon_uaddlp>(),
                           m_Intrinsic<Intrinsic::aarch64_neon_saddlp>()))) ||
         match(&I, m_Intrinsic<Intrinsic::abs>(m_Sub(m_ZExtOrSExt(m_Value()),
                                                     m_ZExtOrSExt(m_Value()))));
}

bool isInsideProduct(const Instruction &I) {
  bool IsScalar = !I.getType()->isVectorTy();
  return I.getOpcode() == Instruction::FNeg &&
         all_of(I.uses(), [&](const Use &U) {
           if (is_contained({Intrinsic::fma, Intrinsic::fmuladd},
                            intrinsicOf(U.getUser())))
             return IsScalar || U.getOperandNo() < 2;
           return IsScalar && match(U.getUser(), m_FMul(m_Value(), m_Value()));
         });
}

bool keepsItsWidth(const Value &Mask, unsigned Bits) {
  return all_of(Mask.users(), [&](const User *U) {
    if (!U->getType()->isVectorTy() || !U->getType()->isIntOrIntVectorTy(1))
      return !isa<SelectInst, SExtInst, ZExtInst>(U) ||
             U->getType()->getScalarSizeInBits() >= Bits;
    bool JoinsComparisons = isa<BinaryOperator>(U) &&
                            all_of(U->operands(), IsaPred<CmpInst, FreezeInst>);
    return (JoinsComparisons || isa<FreezeInst>(U)) && keepsItsWidth(*U, Bits);
  });
}

bool isInsideGather(const Instruction &I) {
  if (isa<SExtInst, ZExtInst>(I))
    return I.getOperand(0)->getType()->getScalarSizeInBits() == 32 &&
           all_of(I.users(), [](const User *U) {
             return isa<GetElementPtrInst>(U) &&
                    isInsideGather(*cast<Instruction>(U));
           });
  return isa<GetElementPtrInst>(I) &&
         I.getOperand(0)->getType()->isPointerTy() &&
         all_of(I.users(), [](const User *U) {
           return is_contained(
               {Intrinsic::masked_gather, Intrinsic::masked_scatter},
               intrinsicOf(U));
         });
}

} // namespace lanewise
