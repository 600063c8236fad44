#include "target/Narrowing.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise {

/// The instructions of \p Sum, if it is "a + b + 1" on values of type \p Ty.
static SmallVector<const Value *> asRoundedSum(const Value *Sum, Type *Ty) {
  SmallVector<const Value *> Parts{Sum};
  unsigned Terms = 0, Ones = 0;
  for (unsigned Next = 0; Next < Parts.size() && Next < 5; ++Next)
    if (match(Parts[Next], m_Add(m_Value(), m_Value())))
      append_range(Parts, cast<User>(Parts[Next])->operand_values());
    else if (const auto *Term = dyn_cast<ZExtInst>(Parts[Next]))
      Terms += Term->getSrcTy() == Ty;
    else
      Ones += match(Parts[Next], m_One());
  return Terms == 2 && Ones == 1 && Parts.size() == 5
             ? Parts
             : SmallVector<const Value *>();
}

static bool isExtended(const Value *V, Type *From) {
  return isa<SExtInst, ZExtInst>(V) && cast<CastInst>(V)->getSrcTy() == From;
}

/// Whether \p Factor has no more bits than \p Extended, and the same sign.
static bool isLike(const Value *Factor, const CastInst &Extended) {
  unsigned Bits = Extended.getSrcTy()->getScalarSizeInBits();
  const DataLayout &DL = Extended.getDataLayout();
  if (const Value *Scalar = getSplatValue(Factor))
    Factor = Scalar;
  return (isa<SExtInst>(Extended)
              ? ComputeMaxSignificantBits(Factor, DL)
              : computeKnownBits(Factor, DL).countMaxActiveBits()) <= Bits;
}

static Narrowing asAverage(const Value *Wide, Type *Ty) {
  const Value *Sum = nullptr, *X = nullptr, *Y = nullptr;
  if (!match(Wide, m_LShr(m_Value(Sum), m_One())))
    return {};
  if (SmallVector<const Value *> Parts = asRoundedSum(Sum, Ty);
      !Parts.empty()) {
    Parts.push_back(Wide);
    return {Parts, true};
  }
  // Rounded down, it is (a & b) + ((a ^ b) >> 1).
  if (match(Sum, m_Add(m_Value(X), m_Value(Y))) && isExtended(X, Ty) &&
      isExtended(Y, Ty))
    return {{Wide, Sum, X, Y}, true, Ty->isIntOrIntVectorTy(8) ? 5U : 4U};
  return {};
}

static Narrowing asHighProduct(const Value *Wide, Type *Ty) {
  const Value *X = nullptr, *Y = nullptr;
  if (!Ty->isIntOrIntVectorTy(16) ||
      !match(Wide, m_Shr(m_Mul(m_Value(X), m_Value(Y)), m_SpecificInt(16))))
    return {};
  if (!isExtended(X, Ty))
    std::swap(X, Y);
  if (!isExtended(X, Ty) || !isLike(Y, *cast<CastInst>(X)))
    return {};
  Narrowing Product{{Wide, cast<User>(Wide)->getOperand(0), X}, true};
  if (isExtended(Y, Ty))
    Product.Absorbed.push_back(Y);
  return Product;
}

static Narrowing asClamp(const Value *Wide, unsigned Bits) {
  const APInt *Low = nullptr, *High = nullptr;
  auto Raised = m_SMax(m_Value(), m_APInt(Low));
  // Of what has been raised to zero, the unsigned minimum is the signed one.
  if (Wide->getType()->getScalarSizeInBits() > 32 ||
      !(match(Wide, m_SMin(Raised, m_APInt(High))) ||
        match(Wide, m_SMax(m_SMin(m_Value(), m_APInt(High)), m_APInt(Low))) ||
        (match(Wide, m_UMin(Raised, m_APInt(High))) && Low->isZero())) ||
      !(Low->isZero() ? High->isMask(Bits)
                      : High->isMask(Bits - 1) && *Low == ~*High))
    return {};
  return {.Absorbed = {Wide, cast<User>(Wide)->getOperand(0)},
          .IsUnsigned = Low->isZero()};
}

Narrowing Narrowing::of(const Instruction &Trunc) {
  Type *Ty = Trunc.getType();
  const Value *Wide = Trunc.getOperand(0);
  unsigned Bits = Ty->getScalarSizeInBits();
  if (!Ty->isVectorTy() || (Bits != 8 && Bits != 16) || !Wide->hasOneUse())
    return {};
  for (auto *Find : {asAverage, asHighProduct})
    if (Narrowing Found = Find(Wide, Ty); Found.StaysNarrow)
      return Found;
  return asClamp(Wide, Bits);
}

} // namespace lanewise
