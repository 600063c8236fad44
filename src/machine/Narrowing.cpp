#include "machine/Narrowing.h"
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

Narrowing Narrowing::of(const Instruction &Trunc) {
  Type *Ty = Trunc.getType();
  const Value *Wide = Trunc.getOperand(0), *Inner = nullptr;
  unsigned Bits = Ty->getScalarSizeInBits();
  if (!Ty->isVectorTy() || (Bits != 8 && Bits != 16))
    return {};
  if (match(Wide, m_LShr(m_Value(Inner), m_One())))
    if (SmallVector<const Value *> Parts = asRoundedSum(Inner, Ty);
        !Parts.empty()) {
      Parts.push_back(Wide);
      return {Parts, true};
    }
  const Value *X = nullptr, *Y = nullptr;
  if (Bits == 16 && match(Wide, m_Shr(m_Value(Inner), m_SpecificInt(16))) &&
      match(Inner, m_Mul(m_Value(X), m_Value(Y))) &&
      isa<SExtInst, ZExtInst>(X) && cast<CastInst>(X)->getSrcTy() == Ty &&
      isa<Instruction>(Y) &&
      cast<CastInst>(X)->isSameOperationAs(cast<Instruction>(Y)))
    return {{Wide, Inner, X, Y}, true};

  const APInt *Low = nullptr, *High = nullptr;
  if (Wide->getType()->getScalarSizeInBits() <= 32 &&
      match(Wide,
            m_CombineOr(
                m_SMin(m_SMax(m_Value(), m_APInt(Low)), m_APInt(High)),
                m_SMax(m_SMin(m_Value(), m_APInt(High)), m_APInt(Low)))) &&
      (Low->isZero() ? High->isMask(Bits)
                     : High->isMask(Bits - 1) && *Low == ~*High))
    return {{Wide, cast<User>(Wide)->getOperand(0)}};
  return {};
}

} // namespace lanewise
