#include "lift/Limits.h"

using namespace llvm;

namespace lanewise {

static void takePieces(const Assumptions &Assumed, Plan &P) {
  P.Turns.Piece = Assumed.Piece;
  P.Turns.Choices = Assumed.Choices;
  append_range(P.Conditions, Assumed.Conditions);
  P.Turns.MayEndHalfway |= Assumed.MayWrapOften;
  for (auto [Phi, Form] : Assumed.Counters) {
    NodeId Id = find_if(P.Phis, [&](Result R) { return R.Phi == Phi; })->Value;
    erase_if(P.Carries, [&](const Carry &C) { return C.Phi == Id; });
    P[Id].Kind = Op::Induction;
    P[Id].Form = Form;
    P.Results.clear(); // Scalar code runs the last iteration, and makes them.
  }
}

static void settleCount(const Analyses &A, const LoopFacts &Facts,
                        const Assumptions &Assumed, Plan &P) {
  P.SourceCount = P.Count = Facts.Count;
  P.Turns.Peels = Assumed.Peels;
  if (P.Turns.Peels) {
    // Scalar code runs the last iteration, which a bet may not reach.
    if (!std::exchange(P.Resumes, true))
      P.Count = A.SE.getMinusSCEV(P.Count, A.constant(1));
    for (const Bet &Wager : Assumed.Bets) {
      P.Count = fewerOf(A, P.Count, holdsUntil(A, Wager, FirstBetIteration));
      P.Turns.MayEndHalfway |= !isAboutAnEnd(A, Wager, Facts.Count);
    }
    for (auto [Phi, Form] : Assumed.Phis)
      for (const Result &Own : P.Phis)
        if (Own.Phi == Phi && P[Own.Value].Kind == Op::Carried)
          P.Turns.Expected.emplace_back(Own.Value, Form);
    P.addWord("fixup");
  }
  P.IsCounted = P.Count != nullptr;
  if (!P.IsCounted) // Far, but not so far that a narrow index wraps.
    P.Count = A.constant(int64_t{1} << (Assumed.Wraps.empty() ? 40 : 30));
  if (P.Turns.HasDataExits)
    P.addWord(Facts.Detours.empty() ? "exit" : "detour");
  if (P.Turns.Peels || P.Turns.HasDataExits)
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
    unsigned Bits = SE.getTypeSizeInBits(Value.Start->getType());
    auto Range = static_cast<int64_t>(maxUIntN(Bits));
    const SCEV *AboveLeast =
        Signed
            ? SE.getMinusSCEV(SE.getSignExtendExpr(Value.Start, A.indexType()),
                              A.constant(minIntN(Bits)))
            : SE.getZeroExtendExpr(Value.Start, A.indexType());
    const SCEV *Step = SE.getSignExtendExpr(Value.Step, A.indexType());
    if (Bits > 32)
      Require(SE.getMinusSCEV(Step, A.constant(INT32_MIN)), UINT32_MAX);
    const SCEV *Travel =
        SE.getMulExpr(Step, SE.getMinusSCEV(P.Count, A.constant(1)));
    AboveLeast = SE.getAddExpr(AboveLeast, A.constant(Offset));
    Require(AboveLeast, Range);
    Require(SE.getAddExpr(AboveLeast, Travel), Range);
  }
}

void stateLimits(const Analyses &A, const LoopFacts &Facts,
                 const Assumptions &Assumed, Plan &P) {
  settleCount(A, Facts, Assumed, P);
  guardWraps(A, Assumed, P);
  takePieces(Assumed, P);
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
