#include "cost/X86Sums.h"
#include "cost/Lowering.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise {

static bool isHorizontalSum(const Value *V) {
  return match(V, m_Intrinsic<Intrinsic::vector_reduce_add>());
}

/// Whether \p I only ever flows, through additions, into a horizontal sum.
static bool isOnlySummed(const Value *Terms) {
  SmallSetVector<const Value *, 16> Sums;
  Sums.insert(Terms);
  for (unsigned Next = 0; Next < Sums.size(); ++Next)
    for (const User *U : Sums[Next]->users())
      if (isa<PHINode>(U)
              ? cast<PHINode>(U)->getNumIncomingValues() == 1 ||
                    is_contained(successors(cast<PHINode>(U)->getParent()),
                                 cast<PHINode>(U)->getParent())
              : match(U, m_Add(m_Value(), m_Value())))
        Sums.insert(U);
      else if (!isHorizontalSum(U))
        return false;
  return true;
}

static bool isExtendedByte(const Value *V) {
  return isa<ZExtInst>(V) &&
         cast<ZExtInst>(V)->getSrcTy()->isIntOrIntVectorTy(8);
}

static bool isByteDistance(const Value *V) {
  const Value *X = nullptr, *Y = nullptr;
  return match(V, m_Intrinsic<Intrinsic::abs>(m_Sub(m_Value(X), m_Value(Y)))) &&
         isExtendedByte(X) && isExtendedByte(Y);
}

/// The bits that \p V needs as a signed number, if narrowing it is free.
static std::optional<unsigned> extendedBits(const Value *V,
                                            const BasicBlock *Block) {
  const APInt *Number = nullptr;
  if (match(V, m_APInt(Number)))
    return Number->getSignificantBits();
  const auto *Cast = dyn_cast<CastInst>(V);
  if (!isa<SExtInst, ZExtInst>(V) || Cast->getParent() != Block)
    return std::nullopt;
  return Cast->getSrcTy()->getScalarSizeInBits() + isa<ZExtInst>(V);
}

static bool isShortFactor(const Value *V, const Instruction &Product) {
  constexpr unsigned Short = 16, Wide = 32;
  auto BitsOf = [&](const Value *Some) {
    return extendedBits(Some, Product.getParent()).value_or(Wide);
  };
  const Value *X = nullptr, *Y = nullptr;
  if (!isa<Constant>(V) && !V->hasOneUser())
    return false;
  if (match(V, m_CombineOr(m_Add(m_Value(X), m_Value(Y)),
                           m_Sub(m_Value(X), m_Value(Y)))))
    return std::max(BitsOf(X), BitsOf(Y)) < Short;
  return BitsOf(V) <= Short;
}

unsigned summedTermBits(const Value *V) {
  const auto *I = dyn_cast<Instruction>(V);
  unsigned Lanes = laneCount(V->getType());
  if (!I || Lanes < 4 || !isPowerOf2_32(Lanes) || !I->hasOneUse())
    return 0;
  bool AreInts = I->getType()->isIntOrIntVectorTy(32);
  if (I->getOpcode() == Instruction::Mul)
    return AreInts && Lanes >= 8 && isShortFactor(I->getOperand(0), *I) &&
                   isShortFactor(I->getOperand(1), *I) && isOnlySummed(I)
               ? 16
               : 0;
  // Instruction selection sees a sum that is taken at once. Only a pass before
  // it follows additions and loops, and that knows fewer forms.
  const User *Next = I->user_back();
  if (isExtendedByte(I))
    return isHorizontalSum(Next) ? 8 : 0;
  if (!isByteDistance(I))
    return 0;
  if (isa<ZExtInst>(Next) && Next->hasOneUse())
    Next = Next->user_back();
  return isHorizontalSum(Next) || (AreInts && isOnlySummed(I)) ? 8 : 0;
}

unsigned bitsInsideSum(const Instruction &I) {
  if (isa<ZExtInst>(I) && isByteDistance(I.getOperand(0)))
    return summedTermBits(I.getOperand(0));
  const Instruction *Part = &I;
  for (unsigned Steps = 0; Steps < 2 && Part->hasOneUser(); ++Steps) {
    if (!isa<SExtInst, ZExtInst>(Part) &&
        !is_contained({Instruction::Add, Instruction::Sub}, Part->getOpcode()))
      break;
    Part = cast<Instruction>(Part->user_back());
    if (isa<CastInst>(Part))
      break;
    if (unsigned Bits = summedTermBits(Part))
      return Bits;
  }
  return 0;
}

static unsigned summedLanes(const Value *V, unsigned Depth) {
  unsigned Lanes = laneCount(V->getType());
  const Value *X = nullptr, *Y = nullptr;
  if (match(V, m_ZExt(m_Value(X))) && isByteDistance(X))
    V = X;
  if (unsigned Bits = summedTermBits(V))
    return std::max(1U, Lanes / (Bits == 8 ? 8 : 2));
  if (Depth == 0 || !match(V, m_Add(m_Value(X), m_Value(Y))))
    return Lanes;
  unsigned First = summedLanes(X, Depth - 1);
  return First == Lanes ? Lanes : std::max(First, summedLanes(Y, Depth - 1));
}

unsigned summedLanes(const Value *V) { return summedLanes(V, 4); }

} // namespace lanewise
