// Which way a branch goes in the rows of a triangular nest that are not empty.
#include "analysis/Nest.h"
#include "compat/Branches.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise {

std::optional<unsigned> Nest::sideInRows(const CondBrInst &Branch,
                                         unsigned Level, int64_t LeastLast) {
  ScalarEvolution &SE = A.SE;
  CmpPredicate Found;
  Value *Left = nullptr, *Right = nullptr;
  if (!match(Branch.getCondition(),
             m_ICmp(Found, m_Value(Left), m_Value(Right))) ||
      !Left->getType()->isIntegerTy() ||
      Left->getType()->getIntegerBitWidth() < 32)
    return std::nullopt;
  CmpInst::Predicate Holds = CmpInst::Predicate(Found);
  if (isInvariant(Left)) {
    std::swap(Left, Right);
    Holds = CmpInst::getSwappedPredicate(Holds);
  }
  SmallVector<Condition> Needed = Conditions;
  std::optional<NestForm> Row = formOf(Left, Branch, &Needed),
                          Bound = formOf(Right, Branch, &Needed);
  if (!Row || !Bound || !isInvariant(Right) ||
      !all_of(drop_begin(Row->Steps), [](auto *S) { return S->isZero(); }))
    return std::nullopt;
  int64_t Step = smallConstant(Row->Steps[0]).value_or(0);
  if (std::abs(Step) != 1)
    return std::nullopt;

  // Left - Right = Offset + or - the row's last iteration.
  Type *Ty = Left->getType();
  bool Rises = Step == Loops[Level].Growth;
  const SCEV *First = SE.getTruncateOrNoop(Loops[Level].FirstLast, Ty);
  std::optional<int64_t> Offset =
      smallConstant(SE.getAddExpr(SE.getMinusSCEV(Row->Base, Bound->Base),
                                  Rises ? SE.getNegativeSCEV(First) : First));
  if (!Offset || std::abs(*Offset) > LongestLoop)
    return std::nullopt;
  auto Number = [&](int64_t Value) {
    return APInt(Ty->getIntegerBitWidth(), Value, /*isSigned=*/true);
  };
  ConstantRange Gaps(Number(*Offset + (Rises ? LeastLast : -LongestLoop)),
                     Number(*Offset + (Rises ? LongestLoop : -LeastLast) + 1));
  APInt Against = Number(0);
  if (const auto *Known = dyn_cast<SCEVConstant>(Bound->Base)) {
    Against = Known->getAPInt();
  } else if (!ICmpInst::isEquality(Holds)) {
    // Between small numbers, the sign of the gap decides.
    const SCEV *End = SE.getAddExpr(
        Row->Base,
        SE.getMulExpr(Row->Steps[0], SE.getTruncateOrNoop(Loops[0].Last, Ty)));
    for (const SCEV *Small : {Bound->Base, Row->Base, End})
      if (!require(
              A, Needed,
              {CmpInst::ICMP_ULE, Small, SE.getConstant(Ty, 4 * LongestLoop)}))
        return std::nullopt;
    Holds = ICmpInst::getSignedPredicate(Holds);
  }
  for (unsigned Side : {0, 1})
    if (Gaps.add(Against).icmp(
            Side == 0 ? Holds : CmpInst::getInversePredicate(Holds), Against)) {
      Conditions = std::move(Needed);
      return Side;
    }
  return std::nullopt;
}

} // namespace lanewise
