#include "plan/Limits.h"

using namespace llvm;

namespace lanewise {

/// Whether \p Wager can be lost only in the first or the last few iterations.
static bool isAboutAnEnd(const Analyses &A, const Bet &Wager,
                         const SCEV *Count) {
  constexpr int64_t Few = 16;
  if (ICmpInst::isEquality(Wager.Holds) ||
      std::abs(smallConstant(Wager.Bound).value_or(Few)) < Few)
    return true;
  if (!Count)
    return false;
  auto [Start, Step] = Wager.Moving;
  const SCEV *Last = A.SE.getAddExpr(
      Start,
      A.SE.getMulExpr(Step, A.SE.getTruncateOrNoop(Count, Step->getType())));
  // Compared in 32 bits, it does not matter how each was extended.
  Type *Low = Type::getInt32Ty(A.F.getContext());
  const SCEV *Gap =
      A.SE.getTruncateOrSignExtend(A.SE.getMinusSCEV(Wager.Bound, Last), Low);
  return smallConstant(Gap).value_or(-Few) > -Few;
}

static void settleCount(const Analyses &A, const LoopFacts &Facts,
                        const Assumptions &Assumed, Plan &P) {
  P.SourceCount = P.Count = Facts.Count;
  P.Peels = Assumed.Peels;
  if (P.Peels) {
    // Scalar code runs the last iteration, which a bet may not reach.
    if (!std::exchange(P.Resumes, true))
      P.Count = A.SE.getMinusSCEV(P.Count, A.constant(1));
    for (const Bet &Wager : Assumed.Bets) {
      P.Count = fewerOf(A, P.Count, holdsUntil(A, Wager, PeeledIterations));
      P.MayEndHalfway |= !isAboutAnEnd(A, Wager, Facts.Count);
    }
    for (auto [Phi, Form] : Assumed.Phis)
      for (const Result &Own : P.Phis)
        if (Own.Phi == Phi && P[Own.Value].Kind == Op::Carried)
          P.Expected.emplace_back(Own.Value, Form);
    P.addWord("fixup");
  }
  P.IsCounted = P.Count != nullptr;
  if (!P.IsCounted) // Far, but not so far that a narrow index wraps.
    P.Count = A.constant(int64_t{1} << (Assumed.Wraps.empty() ? 40 : 30));
  if (P.HasDataExits)
    P.addWord(Facts.Detours.empty() ? "exit" : "detour");
  if (P.Peels || P.HasDataExits)
    P.runInStrips();
}

static void guardWraps(const Analyses &A, const Assumptions &Assumed, Plan &P) {
  ScalarEvolution &SE = A.SE;
  auto Require = [&](const SCEV *Value, int64_t Most) {
    if (SE.getUnsignedRangeMax(Value).ugt(Most))
      P.Conditions.push_back({CmpInst::ICMP_ULE, Value, A.constant(Most)});
  };
  // With 32-bit steps and this many iterations, the sums below cannot wrap.
  if (!Assumed.Wraps.empty())
    Require(P.Count, INT32_MAX);
  for (auto [Value, Offset, Signed] : Assumed.Wraps) {
    const SCEV *AboveLeast =
        Signed
            ? SE.getMinusSCEV(SE.getSignExtendExpr(Value.Start, A.indexType()),
                              A.constant(INT32_MIN))
            : SE.getZeroExtendExpr(Value.Start, A.indexType());
    const SCEV *Travel =
        SE.getMulExpr(SE.getSignExtendExpr(Value.Step, A.indexType()),
                      SE.getMinusSCEV(P.Count, A.constant(1)));
    AboveLeast = SE.getAddExpr(AboveLeast, A.constant(Offset));
    Require(AboveLeast, UINT32_MAX);
    Require(SE.getAddExpr(AboveLeast, Travel), UINT32_MAX);
  }
}

void stateLimits(const Analyses &A, const LoopFacts &Facts,
                 const Assumptions &Assumed, Plan &P) {
  settleCount(A, Facts, Assumed, P);
  guardWraps(A, Assumed, P);
}

Error checkManagedPointers(const Plan &P, const DataLayout &DL) {
  auto IsManaged = [&](NodeId Id) {
    return P[Id].Kind == Op::Identity ||
           (!P[Id].Uniform && DL.isNonIntegralPointerType(P[Id].Ty));
  };
  for (NodeId Id : P.liveNodes()) {
    const Node &N = P[Id];
    if (any_of(N.Operands, IsManaged) ||
        (N.Kind != Op::Identity && IsManaged(Id)) ||
        (N.isAccess() && N.Form.Start && !P.isContiguous(Id) &&
         N.Mask != NoNode &&
         DL.isNonIntegralPointerType(
             getLoadStorePointerOperand(N.Source)->getType())))
      return refuse(Reason::UnsupportedType,
                    dyn_cast_if_present<Instruction>(N.Source));
  }
  for (const Carry &C : P.Carries)
    if (IsManaged(C.Next))
      return refuse(Reason::UnsupportedType);
  return Error::success();
}

} // namespace lanewise
