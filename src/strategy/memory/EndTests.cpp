// for (k = 1; k <= n; k++) { ...; if (k < n) next[k] = ...; }
//
// A test that changes only in the last few iterations needs no mask, if scalar
// code runs those.
#include "analysis/ExitCount.h"
#include "plan/MaskLogic.h"
#include "strategy/Strategies.h"

using namespace llvm;

namespace lanewise {

/// If \p N compares a counter with a bound near its end: the iterations before
/// it changes, and what it is in those.
static std::optional<std::pair<const SCEV *, bool>>
asEndTest(const Analyses &A, const Plan &P, const Node &N) {
  constexpr int64_t Few = 8;
  if (!N.is(Instruction::ICmp) || N.Uniform)
    return std::nullopt;
  bool IsLeft = P[N.Operands[1]].Uniform;
  const Node &Counter = P[N.Operands[!IsLeft]];
  if (Counter.Kind != Op::Induction || !Counter.Ty->isIntegerTy() ||
      !P[N.Operands[IsLeft]].Uniform)
    return std::nullopt;
  int64_t Step = smallConstant(Counter.Form.Step).value_or(0);
  const Node &Fixed = P[N.Operands[IsLeft]];
  const SCEV *Bound =
      Fixed.Kind == Op::Input && P.Where->TheLoop->isLoopInvariant(Fixed.Source)
          ? Evolution(A, *P.Where->TheLoop).fixed(A.SE.getSCEV(Fixed.Source))
          : nullptr;
  if (!Bound || Step == 0 ||
      std::abs(gapAtEnd(A, Counter.Form, Bound, P.Count).value_or(Few)) >= Few)
    return std::nullopt;
  CmpInst::Predicate Holds =
      IsLeft ? N.What.Predicate
             : CmpInst::getSwappedPredicate(N.What.Predicate);
  bool AtFirst =
      ICmpInst::isEquality(Holds)
          ? Holds == CmpInst::ICMP_NE
          : (ICmpInst::isLT(Holds) || ICmpInst::isLE(Holds)) == (Step > 0);
  if (!AtFirst)
    Holds = CmpInst::getInversePredicate(Holds);
  return {{holdsUntil(A, {Holds, Counter.Form, Bound}, 0), AtFirst}};
}

static void dropConstantMasks(Plan &P) {
  NodeId None =
      P.constant(Type::getInt1Ty(P.Count->getType()->getContext()), 0);
  erase_if(P.Effects, [&](NodeId Id) {
    return P[Id].Mask != NoNode && isSubmask(P, P[Id].Mask, None);
  });
  for (NodeId Id : P.liveNodes()) {
    if (P[Id].Mask != NoNode && coverAllLanes(P, P[Id].Mask))
      P[Id].Mask = NoNode;
    if (!P[Id].is(Instruction::Select))
      continue;
    if (NodeId Test = P[Id].Operands[0]; coverAllLanes(P, Test))
      P.replace(Id, P[Id].Operands[1]);
    else if (isSubmask(P, Test, None))
      P.replace(Id, P[Id].Operands[2]);
  }
}

std::optional<Plan> leaveEndToScalarCode(const Analyses &A,
                                         const Plan &Before) {
  if (!Before.Where->TheLoop->isInnermost() || !Before.IsCounted ||
      Before.Strip || Before.Resumes || !Before.FinalStores.empty())
    return std::nullopt;
  SmallVector<NodeId> Live = Before.liveNodes(), Masks;
  for (NodeId Id : Live)
    if (Before[Id].isAccess() && Before[Id].Mask != NoNode)
      Masks.push_back(Before[Id].Mask);
  std::optional<Plan> P;
  for (NodeId Id : Before.coneOf(Masks))
    if (auto Test = asEndTest(A, Before, Before[Id])) {
      if (!P) {
        P = Before;
        P->Count = A.SE.getMinusSCEV(P->Count, A.constant(1));
      }
      P->Count = fewerOf(A, P->Count, Test->first);
      P->replace(Id, P->constant(Before[Id].Ty, Test->second));
    }
  if (!P)
    return P;
  P->Resumes = true;
  P->runInStrips();
  dropConstantMasks(*P);
  P->addWord("fixup");
  return P;
}

} // namespace lanewise
