// out[i] = clamp(v, 0, top);   with a 16-bit out, and a top known at run time
//
// Narrowing clamps to the whole of the narrow type for free. If top is within
// that, what is left is one minimum, in half as many registers.
#include "plan/Premises.h"
#include "strategy/Strategies.h"

using namespace llvm;

namespace lanewise {
namespace {

/// Value, between zero and Top, if that is not negative.
struct Clamp {
  NodeId Value, Top;
};

} // namespace

static bool isZero(const Plan &P, NodeId Id) {
  return P.constantOf(Id) && P.constantOf(Id)->isZero();
}

static std::optional<Clamp> asMinimum(const Plan &P, NodeId Id,
                                      Intrinsic::ID Which) {
  const Node &N = P[Id];
  if (N.What.Intrinsic != Which ||
      P[N.Operands[0]].Uniform == P[N.Operands[1]].Uniform)
    return std::nullopt;
  bool TopIsFirst = P[N.Operands[0]].Uniform;
  return Clamp{N.Operands[TopIsFirst], N.Operands[!TopIsFirst]};
}

static std::optional<Clamp> asClamp(const Plan &P, NodeId Id) {
  auto IsRaised = [&](const Node &N) {
    return N.What.Intrinsic == Intrinsic::smax && isZero(P, N.Operands[1]);
  };
  // LLVM moves a truncation into the sides of a select.
  auto Uncut = [&](NodeId Some) {
    return P[Some].is(Instruction::Trunc) ? P[Some].Operands[0] : Some;
  };
  Id = Uncut(Id);
  const Node &N = P[Id];
  if (IsRaised(N)) // max(min(v, top), 0)
    return asMinimum(P, N.Operands[0], Intrinsic::smin);
  for (Intrinsic::ID Which : {Intrinsic::smin, Intrinsic::umin})
    if (auto Outer = asMinimum(P, Id, Which); // min(max(v, 0), top)
        Outer && IsRaised(P[Outer->Value]))
      return Clamp{P[Outer->Value].Operands[0], Outer->Top};
  if (!N.is(Instruction::Select) || !isZero(P, N.Operands[1]))
    return std::nullopt;
  const Node &Test = P[N.Operands[0]]; // v < 0 ? 0 : min(v, top)
  std::optional<Clamp> Inner =
      asMinimum(P, Uncut(N.Operands[2]), Intrinsic::smin);
  return Inner && Test.What.Predicate == CmpInst::ICMP_SLT &&
                 Test.Operands[0] == Inner->Value && isZero(P, Test.Operands[1])
             ? Inner
             : std::nullopt;
}

std::optional<Plan> saturateFirst(const Analyses &A, Plan P) {
  bool Changed = false;
  for (NodeId Id : P.Strip ? SmallVector<NodeId>() : P.liveNodes()) {
    Node Cut = P[Id];
    if (Cut.Kind != Op::Compute || Cut.Serial || !Cut.Ty->isIntegerTy(16))
      continue;
    std::optional<Clamp> Found = asClamp(P, Id);
    const SCEV *Top = Found && P[Found->Value].Ty->isIntegerTy(32)
                          ? expressionOf(A, P, Found->Top)
                          : nullptr;
    if (!Top || isa<SCEVConstant>(Top))
      continue;
    presume(A, P, Top, 0, UINT16_MAX);
    auto Apply = [&](Intrinsic::ID Which, NodeId Left, NodeId Right) {
      return P.compute({.Opcode = Instruction::Call, .Intrinsic = Which},
                       P[Left].Ty, {Left, Right}, Cut.Source);
    };
    Type *Wide = P[Found->Value].Ty;
    NodeId Whole = Apply(Intrinsic::smax, Found->Value, P.constant(Wide, 0));
    Whole = Apply(Intrinsic::smin, Whole, P.constant(Wide, UINT16_MAX));
    Whole = P.compute({Instruction::Trunc}, Cut.Ty, Whole, Cut.Source);
    P.replace(Id, Apply(Intrinsic::umin, Whole,
                        P.compute({Instruction::Trunc}, Cut.Ty, Found->Top)));
    Changed = true;
  }
  if (!Changed)
    return std::nullopt;
  P.addWord("saturate");
  return P;
}

} // namespace lanewise
