// phase += step;  position += phase >> 10;  phase &= 1023;
//
// A resampler keeps its position in two parts. Together they are one induction
// in fixed point, so neither needs to be carried.
#include "lift/Recurrences.h"
#include "plan/Premises.h"
#include "strategy/carry/Cycles.h"

using namespace llvm;

namespace lanewise {

/// The operand of the addition \p Sum that is not \p Known.
static std::optional<NodeId> otherTerm(const Plan &P, NodeId Sum,
                                       NodeId Known) {
  const Node &N = P[Sum];
  if (!N.is(Instruction::Add) || !is_contained(N.Operands, Known))
    return std::nullopt;
  return N.Operands[N.Operands[0] == Known];
}

static bool isFree(const Plan &P, const Carry &C) {
  return C.Kind == Carry::Role::Serial && P[C.Phi].Ty->isIntegerTy(32) &&
         !escapes(P, C.Phi) && !escapes(P, C.Next);
}

static void replaceCarry(Plan &P, NodeId Phi, NodeId Closed) {
  erase_if(P.Carries, [&](const Carry &C) { return C.Phi == Phi; });
  P.replace(Phi, Closed);
}

/// Adds the conditions under which Start + Step * i never leaves 31 bits.
static void presumeNoWrap(const Analyses &A, Plan &P, const SCEV *Step) {
  ScalarEvolution &SE = A.SE;
  constexpr int64_t Most = int64_t{1} << 30;
  const SCEV *Wide = SE.getZeroExtendExpr(Step, A.indexType());
  P.Conditions.push_back({CmpInst::ICMP_ULE, P.Count, A.constant(Most)});
  P.Conditions.push_back(
      {CmpInst::ICMP_ULT, SE.getMulExpr(Wide, P.Count), A.constant(Most)});
}

static bool closePhase(const Analyses &A, Plan &P, const Carry &Phase) {
  constexpr unsigned MostBits = 24;
  Node Next = P[Phase.Next];
  const APInt *Mask =
      Next.is(Instruction::And) ? P.constantOf(Next.Operands[1]) : nullptr;
  if (!Mask || !Mask->isMask() || Mask->countr_one() > MostBits)
    return false;
  NodeId Sum = Next.Operands[0];
  std::optional<NodeId> Term = otherTerm(P, Sum, Phase.Phi);
  const SCEV *Step = Term ? expressionOf(A, P, *Term) : nullptr,
             *Start = expressionOf(A, P, Phase.Initial);
  if (!Step || !Start)
    return false;
  presume(A, P, Start, 0, Mask->getSExtValue());
  NodeId Total = P.add({.Kind = Op::Induction,
                        .Ty = Next.Ty,
                        .Source = P[Phase.Phi].Source,
                        .Form = {Start, Step}});
  for (const Carry &Whole : SmallVector<Carry, 2>(P.Carries)) {
    std::optional<NodeId> Spill =
        isFree(P, Whole) ? otherTerm(P, Whole.Next, Whole.Phi) : std::nullopt;
    if (!Spill)
      continue;
    Node Shift = P[*Spill];
    if (!(Shift.is(Instruction::AShr) || Shift.is(Instruction::LShr)) ||
        Shift.Operands[0] != Sum || !P.constantOf(Shift.Operands[1]) ||
        *P.constantOf(Shift.Operands[1]) != Mask->countr_one())
      continue;
    presumeNoWrap(A, P, Step);
    NodeId Passed = P.compute(Shift.What, Next.Ty, {Total, Shift.Operands[1]});
    replaceCarry(
        P, Whole.Phi,
        P.compute({Instruction::Add}, Next.Ty, {Passed, Whole.Initial}));
  }
  replaceCarry(P, Phase.Phi,
               P.compute(Next.What, Next.Ty, {Total, Next.Operands[1]}));
  return true;
}

std::optional<Plan> closePhases(const Analyses &A, const Plan &P) {
  if (P.Strip || P.Resumes || P.Nested || !P.Where->TheLoop->isInnermost())
    return std::nullopt;
  for (const Carry &C : P.Carries) {
    if (!isFree(P, C) || !P[C.Next].is(Instruction::And))
      continue;
    Plan Closed = P;
    if (!closePhase(A, Closed, C))
      continue;
    Closed.Phis.clear(); // Scalar code can no longer take over.
    Closed.addWord("phase");
    return Closed;
  }
  return std::nullopt;
}

} // namespace lanewise
