#include "analysis/ExitCount.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise {
namespace {

/// Drops each min and max that the branches in front of a loop have decided.
struct GuardedSimplifier : SCEVRewriteVisitor<GuardedSimplifier> {
  GuardedSimplifier(ScalarEvolution &SE, const Loop &L)
      : SCEVRewriteVisitor(SE), L(L) {}

  const SCEV *pick(const SCEVMinMaxExpr *S, ICmpInst::Predicate Wins) {
    if (S->getNumOperands() == 2 && SE.isLoopInvariant(S, &L))
      for (unsigned Side : {0, 1})
        if (SE.isLoopEntryGuardedByCond(&L, Wins, S->getOperand(Side),
                                        S->getOperand(1 - Side)))
          return visit(S->getOperand(Side));
    return S;
  }
  const SCEV *visitSMaxExpr(const SCEVSMaxExpr *S) {
    return pick(S, ICmpInst::ICMP_SGE);
  }
  const SCEV *visitUMaxExpr(const SCEVUMaxExpr *S) {
    return pick(S, ICmpInst::ICMP_UGE);
  }

  const Loop &L;
};

class ConditionCounter {
public:
  ConditionCounter(const Analyses &A, const Evolution &Values,
                   Assumptions &Assumed)
      : A(A), SE(A.SE), Values(Values), Assumed(Assumed) {}

  /// Iterations, from the first, in which \p Condition equals \p Wanted.
  const SCEV *whileIs(Value *Condition, bool Wanted);

private:
  const SCEV *whileHolds(ICmpInst::Predicate Holds, Affine Moving,
                         const SCEV *Bound);
  const SCEV *toInteger(const SCEV *S) {
    if (!S->getType()->isPointerTy())
      return S;
    S = SE.getPtrToIntExpr(S, A.indexType());
    return isa<SCEVCouldNotCompute>(S) ? nullptr : S;
  }

  const Analyses &A;
  ScalarEvolution &SE;
  const Evolution &Values;
  Assumptions &Assumed;
};

} // namespace

const SCEV *ConditionCounter::whileIs(Value *Condition, bool Wanted) {
  if (Values.isInvariant(Condition)) { // All of them, or none.
    const SCEV *Flag = SE.getUnknown(Condition);
    return SE.getSignExtendExpr(Wanted ? Flag : SE.getNotSCEV(Flag),
                                A.indexType());
  }
  Value *Left = nullptr, *Right = nullptr;
  if (match(Condition, m_Not(m_Value(Left))))
    return whileIs(Left, !Wanted);
  if (Wanted ? match(Condition, m_LogicalAnd(m_Value(Left), m_Value(Right)))
             : match(Condition, m_LogicalOr(m_Value(Left), m_Value(Right)))) {
    const SCEV *First = whileIs(Left, Wanted), *Second = whileIs(Right, Wanted);
    return First && Second ? SE.getUMinExpr(First, Second, /*Sequential=*/true)
                           : nullptr;
  }

  auto *Compare = dyn_cast<ICmpInst>(Condition);
  if (!Compare)
    return nullptr;
  std::optional<Affine> Moving =
      Values.affine(Compare->getOperand(0), &Assumed);
  std::optional<Affine> Bound = Values.affine(Compare->getOperand(1), &Assumed);
  if (!Moving || !Bound)
    return nullptr;
  ICmpInst::Predicate Holds =
      Wanted ? Compare->getPredicate() : Compare->getInversePredicate();
  if (Moving->Step->isZero()) {
    std::swap(Moving, Bound);
    Holds = ICmpInst::getSwappedPredicate(Holds);
  }
  const SCEV *Start = toInteger(Moving->Start),
             *Limit = toInteger(Bound->Start);
  if (!Start || !Limit || !Bound->Step->isZero())
    return nullptr;
  return whileHolds(Holds, {Start, Moving->Step}, Limit);
}

const SCEV *ConditionCounter::whileHolds(ICmpInst::Predicate Holds,
                                         Affine Moving, const SCEV *Bound) {
  std::optional<int64_t> Step = smallConstant(Moving.Step);
  if (!Step || *Step == 0 || Holds == ICmpInst::ICMP_EQ)
    return nullptr;
  Type *Ty = Bound->getType();
  const SCEV *One = SE.getOne(Ty), *Start = Moving.Start;
  // Complementing both sides turns a falling value into a rising one.
  if (*Step < 0) {
    Start = SE.getNotSCEV(Start);
    Bound = SE.getNotSCEV(Bound);
    Holds = ICmpInst::getSwappedPredicate(Holds);
  }
  bool Signed = ICmpInst::isSigned(Holds);
  auto Larger = [&](const SCEV *X, const SCEV *Y) {
    return Signed ? SE.getSMaxExpr(X, Y) : SE.getUMaxExpr(X, Y);
  };
  // 1 if X > Y, else 0.
  auto Exceeds = [&](const SCEV *X, const SCEV *Y) {
    return SE.getUMinExpr(SE.getMinusSCEV(Larger(X, Y), Y), One);
  };

  // The value may rise by less than this before the comparison can change.
  const SCEV *Room = nullptr;
  if (Holds == ICmpInst::ICMP_NE) {
    Room = SE.getMinusSCEV(Bound, Start);
  } else if (ICmpInst::isLT(Holds) || ICmpInst::isLE(Holds)) {
    Room = SE.getMinusSCEV(Larger(Bound, Start), Start);
  } else { // It moves away from the bound, until it wraps.
    unsigned Bits = Ty->getIntegerBitWidth();
    const SCEV *Top = SE.getConstant(Signed ? APInt::getSignedMaxValue(Bits)
                                            : APInt::getMaxValue(Bits));
    const SCEV *HoldsAtFirst =
        ICmpInst::isGT(Holds) ? Exceeds(Start, Bound)
                              : SE.getMinusSCEV(One, Exceeds(Bound, Start));
    Room = SE.getMulExpr(SE.getMinusSCEV(Top, Start), HoldsAtFirst);
  }
  Room = SE.getNoopOrZeroExtend(Room, A.indexType());
  return std::abs(*Step) == 1
             ? Room
             : SE.getUDivCeilSCEV(Room, A.constant(std::abs(*Step)));
}

static const SCEV *stockCount(const Analyses &A, const Loop &L,
                              const Evolution &Values, BasicBlock *Exiting) {
  const SCEV *Count = Values.fixed(A.SE.getExitCount(&L, Exiting));
  if (!Count || A.SE.getTypeSizeInBits(Count->getType()) > 64)
    return nullptr;
  return GuardedSimplifier(A.SE, L).visit(Count);
}

const SCEV *iterationsPastExit(const Analyses &A, const Loop &L,
                               const Evolution &Values, BasicBlock *Exiting,
                               Assumptions &Assumed) {
  if (const SCEV *Count = stockCount(A, L, Values, Exiting))
    return A.SE.getNoopOrZeroExtend(Count, A.indexType());
  auto *Branch = dyn_cast<BranchInst>(Exiting->getTerminator());
  if (!Branch)
    return nullptr;
  Assumptions Needed = Assumed;
  const SCEV *Count =
      ConditionCounter(A, Values, Needed)
          .whileIs(Branch->getCondition(), L.contains(Branch->getSuccessor(0)));
  if (!Count)
    return nullptr;
  Assumed = Needed;
  return GuardedSimplifier(A.SE, L).visit(Count);
}

const SCEV *exactIterations(const Analyses &A, const Loop &L,
                            const Evolution &Values) {
  if (L.getExitingBlock() != L.getLoopLatch() || !L.getExitBlock())
    return nullptr;
  const SCEV *Count = stockCount(A, L, Values, L.getLoopLatch());
  return Count ? A.SE.getTripCountFromExitCount(Count, A.indexType(), &L)
               : nullptr;
}

} // namespace lanewise
