#include "analysis/ExitCount.h"
#include "compat/Branches.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise {
namespace {

/// Drops each maximum that the branches in front of a loop have decided.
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
  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): LLVM's CRTP.
  const SCEV *visitSMaxExpr(const SCEVSMaxExpr *S) {
    return pick(S, ICmpInst::ICMP_SGE);
  }
  const SCEV *visitUMaxExpr(const SCEVUMaxExpr *S) {
    return pick(S, ICmpInst::ICMP_UGE);
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

  const Loop &L;
};

class ConditionCounter {
public:
  /// Iterations, from the first, in which the parts of \p Condition that can be
  /// counted do not keep it from being \p Wanted.
  const SCEV *whileIs(Value *Condition, bool Wanted);

  const Analyses &A;
  const Evolution &Values;
  Assumptions &Assumed;
  BasicBlock *Exiting;
  SmallVectorImpl<DataExit> &ByData;

private:
  std::optional<const SCEV *> whileCompares(Value *Test, bool Wanted);
};

} // namespace

/// A value that starts at \p Start may rise by less than this, and still Holds
/// Bound.
static const SCEV *roomToRise(ScalarEvolution &SE, ICmpInst::Predicate Holds,
                              const SCEV *Start, const SCEV *Bound) {
  const SCEV *One = SE.getOne(Bound->getType());
  bool Signed = ICmpInst::isSigned(Holds);
  auto Larger = [&](const SCEV *X, const SCEV *Y) {
    return Signed ? SE.getSMaxExpr(X, Y) : SE.getUMaxExpr(X, Y);
  };
  // 1 if X > Y, else 0.
  auto Exceeds = [&](const SCEV *X, const SCEV *Y) {
    return SE.getUMinExpr(SE.getMinusSCEV(Larger(X, Y), Y), One);
  };
  if (Holds == ICmpInst::ICMP_NE)
    return SE.getMinusSCEV(Bound, Start);
  if (ICmpInst::isLT(Holds) || ICmpInst::isLE(Holds))
    return SE.getMinusSCEV(Larger(Bound, Start), Start);
  // It moves away from the bound, until it wraps.
  unsigned Bits = Bound->getType()->getIntegerBitWidth();
  const SCEV *Top = SE.getConstant(Signed ? APInt::getSignedMaxValue(Bits)
                                          : APInt::getMaxValue(Bits));
  const SCEV *HoldsAtFirst = ICmpInst::isGT(Holds)
                                 ? Exceeds(Start, Bound)
                                 : SE.getMinusSCEV(One, Exceeds(Bound, Start));
  return SE.getMulExpr(SE.getMinusSCEV(Top, Start), HoldsAtFirst);
}

/// Iterations, from the first, in which Moving Holds Bound. May be null.
static const SCEV *whileHolds(const Analyses &A, ICmpInst::Predicate Holds,
                              Affine Moving, const SCEV *Bound) {
  ScalarEvolution &SE = A.SE;
  auto [Start, Step] = Moving;
  if (Step->isZero() || Holds == ICmpInst::ICMP_EQ)
    return nullptr;
  auto Room = [&](bool Rises) {
    // Complementing both sides turns a falling value into a rising one.
    return Rises ? roomToRise(SE, Holds, Start, Bound)
                 : roomToRise(SE, ICmpInst::getSwappedPredicate(Holds),
                              SE.getNotSCEV(Start), SE.getNotSCEV(Bound));
  };
  auto Widened = [&](const SCEV *S) {
    return SE.getNoopOrZeroExtend(S, A.indexType());
  };
  const SCEV *One = SE.getOne(Step->getType()), *Either = nullptr;
  if (SE.isKnownNonNegative(Step) || SE.isKnownNonPositive(Step)) {
    Either = Room(SE.isKnownNonNegative(Step));
  } else {
    const SCEV *Rises =
        SE.getUMinExpr(SE.getSMaxExpr(Step, SE.getZero(Step->getType())), One);
    Either =
        SE.getAddExpr(SE.getMulExpr(Rises, Room(true)),
                      SE.getMulExpr(SE.getMinusSCEV(One, Rises), Room(false)));
  }
  return SE.getUDivExpr(
      Widened(Either),
      Widened(SE.getUMaxExpr(SE.getAbsExpr(Step, /*IsNSW=*/false), One)));
}

const SCEV *toInteger(const Analyses &A, const SCEV *S) {
  if (S->getType()->isPointerTy())
    S = A.SE.getPtrToIntExpr(S, A.indexType());
  return isa<SCEVCouldNotCompute>(S) ? nullptr : S;
}

/// Nothing if it goes by the data, and null if it only ends a strip.
std::optional<const SCEV *> ConditionCounter::whileCompares(Value *Test,
                                                            bool Wanted) {
  Assumptions Needed = Assumed;
  std::optional<Bet> Wager = Values.asComparison(Test, Needed);
  if (!Wager)
    return std::nullopt;
  if (!Wanted)
    Wager->Holds = ICmpInst::getInversePredicate(Wager->Holds);
  const SCEV *Count = nullptr;
  if (Values.isPiecewise(Wager->Moving.Start)) {
    if (!Values.endPieceWith(*Wager, Needed))
      return std::nullopt;
  } else {
    // A value that is wrong in the first iterations may be taken as it is
    // after.
    Count = holdsUntil(A, *Wager, Needed.Peels ? FirstBetIteration : 0);
    if (!Count)
      return std::nullopt;
  }
  Assumed = Needed;
  return Count;
}

const SCEV *ConditionCounter::whileIs(Value *Condition, bool Wanted) {
  ScalarEvolution &SE = A.SE;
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
    const SCEV *First = whileIs(Left, Wanted);
    return fewerOf(A, First, whileIs(Right, Wanted));
  }
  std::optional<const SCEV *> Count = whileCompares(Condition, Wanted);
  if (!Count)
    ByData.push_back({Exiting, Condition, !Wanted});
  return Count.value_or(nullptr);
}

const SCEV *fewerOf(const Analyses &A, const SCEV *First, const SCEV *Second) {
  if (!First || !Second)
    return First ? First : Second;
  return A.SE.getUMinExpr(First, Second, /*Sequential=*/true);
}

const SCEV *holdsUntil(const Analyses &A, const Bet &Wager, int64_t First) {
  ScalarEvolution &SE = A.SE;
  auto [Start, Step] = Wager.Moving;
  Start = SE.getAddExpr(
      Start, SE.getMulExpr(Step, SE.getTruncateOrNoop(A.constant(First),
                                                      Step->getType())));
  const SCEV *More = whileHolds(A, Wager.Holds, {Start, Step}, Wager.Bound);
  // Should this wrap, it is still a lower bound.
  return More ? SE.getAddExpr(More, A.constant(First)) : nullptr;
}

std::optional<int64_t> gapAtEnd(const Analyses &A, Affine Moving,
                                const SCEV *Bound, const SCEV *Count) {
  auto [Start, Step] = Moving;
  const SCEV *End = A.SE.getAddExpr(
      Start,
      A.SE.getMulExpr(Step, A.SE.getTruncateOrNoop(Count, Step->getType())));
  // Compared in 32 bits, it does not matter how each was extended.
  Type *Low = Type::getInt32Ty(A.F.getContext());
  return smallConstant(
      A.SE.getTruncateOrSignExtend(A.SE.getMinusSCEV(Bound, End), Low));
}

bool isAboutAnEnd(const Analyses &A, const Bet &Wager, const SCEV *Count) {
  constexpr int64_t Few = 16;
  return ICmpInst::isEquality(Wager.Holds) ||
         std::abs(smallConstant(Wager.Bound).value_or(Few)) < Few ||
         (Count &&
          gapAtEnd(A, Wager.Moving, Wager.Bound, Count).value_or(-Few) > -Few);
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
                               Assumptions &Assumed,
                               SmallVectorImpl<DataExit> &ByData) {
  if (const SCEV *Count = stockCount(A, L, Values, Exiting))
    return A.SE.getNoopOrZeroExtend(Count, A.indexType());
  auto *Branch = dyn_cast<CondBrInst>(Exiting->getTerminator());
  if (!Branch) {
    ByData.push_back({Exiting, nullptr, true});
    return nullptr;
  }
  const SCEV *Count =
      ConditionCounter{A, Values, Assumed, Exiting, ByData}.whileIs(
          Branch->getCondition(), L.contains(Branch->getSuccessor(0)));
  return Count ? GuardedSimplifier(A.SE, L).visit(Count) : nullptr;
}

const SCEV *exactIterations(const Analyses &A, const Loop &L,
                            const Evolution &Values) {
  if (L.getExitingBlock() != L.getLoopLatch() || !L.getExitBlock())
    return nullptr;
  const SCEV *Count = stockCount(A, L, Values, L.getLoopLatch());
  return Count ? A.SE.getTripCountFromExitCount(Count, A.indexType(), &L)
               : nullptr;
}

const SCEV *iterationsToEnd(const Analyses &A, const Loop &L,
                            const Evolution &Values, Assumptions &Assumed) {
  ScalarEvolution &SE = A.SE;
  if (L.getExitingBlock() != L.getLoopLatch() || !L.getExitBlock())
    return nullptr;
  ICmpInst *Test = L.getLatchCmpInst();
  if (!Test || !Test->isEquality() ||
      L.contains(L.getLoopLatch()->getTerminator()->getSuccessor(
          Test->getPredicate() == ICmpInst::ICMP_NE)))
    return nullptr;
  std::optional<Affine> Moving = Values.affine(Test->getOperand(0)),
                        End = Values.affine(Test->getOperand(1));
  if (Moving && Moving->Step->isZero())
    std::swap(Moving, End);
  if (!Moving || !End || isa<SCEVConstant>(Moving->Step) ||
      !End->Step->isZero() || Moving->Start->getType() != A.indexType())
    return nullptr;
  const SCEV *Distance = SE.getMinusSCEV(End->Start, Moving->Start);
  const SCEV *Steps =
      SE.getUDivExpr(Distance, SE.getUMaxExpr(Moving->Step, A.constant(1)));
  Assumed.Conditions.push_back(
      {CmpInst::ICMP_EQ, SE.getMulExpr(Steps, Moving->Step), Distance});
  return SE.getAddExpr(Steps, A.constant(1));
}

} // namespace lanewise
