// peak = 0;
// for (j = 0; j < 32; j++) if (fabsf(x[j]) > peak) peak = fabsf(x[j]);
//
// The order of a strict maximum matters for two things: a NaN, and which of two
// zeros wins. A term that is first compared with the constant at the start is
// no NaN. And it is no zero of the other sign, if that would not have won.
#include "plan/Folding.h"
#include "strategy/Strategies.h"

using namespace llvm;

namespace lanewise {

/// For a step that keeps one operand unless the other is strictly beyond it,
/// the two in that order.
static std::optional<std::array<NodeId, 2>> keptAndNew(const Plan &P,
                                                       const Node &N) {
  if (!N.is(Instruction::Select)) { // These pass over a NaN on either side.
    bool FirstIsKept =
        P[N.Operands[0]].Uniform || P[N.Operands[0]].What.isSameAs(N.What);
    return {{N.Operands[!FirstIsKept], N.Operands[FirstIsKept]}};
  }
  switch (P[N.Operands[0]].What.Predicate) {
  case CmpInst::FCMP_OGT:
  case CmpInst::FCMP_OLT:
    return {{N.Operands[2], N.Operands[1]}};
  case CmpInst::FCMP_UGE:
  case CmpInst::FCMP_ULE:
    return {{N.Operands[1], N.Operands[2]}};
  default:
    return std::nullopt;
  }
}

static bool relaxChain(Plan &P, NodeId Root, RecurKind Kind) {
  constexpr size_t ShortestChain = 4;
  SmallVector<NodeId> Terms;
  NodeId Start = Root;
  for (std::optional<FoldStep> Step; !P[Start].Uniform;) {
    Step = asFoldStep(P, Start);
    auto Sides = Step && Step->Fold.Kind == Kind ? keptAndNew(P, P[Start])
                                                 : std::nullopt;
    if (!Sides)
      return false;
    Start = (*Sides)[0];
    Terms.push_back((*Sides)[1]);
  }
  const auto *Bound = P[Start].Kind == Op::Input
                          ? dyn_cast<ConstantFP>(P[Start].Source)
                          : nullptr;
  bool IsMax = Kind == RecurKind::FMax;
  if (!Bound || Bound->isNaN() || Terms.size() < ShortestChain ||
      !(Bound->isZero() || Bound->isNegative() != IsMax ||
        all_of(Terms, [&](NodeId Id) {
          return P[Id].What.Intrinsic == Intrinsic::fabs;
        })))
    return false;

  Folding Fold{Kind};
  Fold.Flags.setNoNaNs();
  Fold.Flags.setNoSignedZeros();
  NodeId Total = NoNode;
  for (NodeId Term : reverse(Terms)) {
    NodeId Beyond =
        P.compare(IsMax ? CmpInst::FCMP_OGT : CmpInst::FCMP_OLT, Term, Start);
    Term = P.select(Beyond, Term, Start);
    Total = Total == NoNode ? Term
                            : P.compute(operationOf(Fold), P[Root].Ty,
                                        {Total, Term}, P[Root].Source);
  }
  P.replace(Root, Total);
  return true;
}

Plan relaxExtrema(Plan P) {
  SmallVector<NodeId> Live = P.liveNodes(), Before = Live;
  for (NodeId Id : reverse(Before))
    if (std::optional<FoldStep> Step = asFoldStep(P, Id);
        Step && !Step->MayReorder && isIdempotent(Step->Fold) &&
        !P[Id].Serial && binary_search(Live, Id) &&
        relaxChain(P, Id, Step->Fold.Kind))
      Live = P.liveNodes();
  return P;
}

} // namespace lanewise
