#include "analysis/Assumptions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace PatternMatch;

namespace lanewise {

static ConstantRange assumedRange(const Value &V, const LoadInst &Load) {
  auto Range = ConstantRange::getFull(V.getType()->getIntegerBitWidth());
  auto Follows = [&](const Use &U) {
    const auto *Assume = dyn_cast<AssumeInst>(U.getUser());
    return Assume && Assume->isArgOperand(&U) &&
           Assume->getParent() == Load.getParent() &&
           isValidAssumeForContext(Assume, &Load, nullptr,
                                   /*AllowEphemerals=*/true);
  };
  for (const User *U : V.users()) {
    CmpPredicate Holds;
    const APInt *Number = nullptr;
    if (match(U, m_ICmp(Holds, m_Specific(&V), m_APInt(Number))) &&
        any_of(U->uses(), Follows))
      Range = Range.intersectWith(
          ConstantRange::makeExactICmpRegion(Holds, *Number));
    // LLVM tests both ends of a range in one comparison of a sum.
    else if (match(U, m_Add(m_Specific(&Load), m_APInt(Number))) && &V == &Load)
      Range = Range.intersectWith(assumedRange(*U, Load).subtract(*Number));
  }
  return Range;
}

ConstantRange assumedRange(const LoadInst &Load) {
  return assumedRange(Load, Load);
}

} // namespace lanewise
