// v & ~255 ? ~v >> 31 : v
//
// Scalar code clamps with one test, and works out the side only if it fails.
// Vectors do it with a minimum and a maximum, or while they narrow.
#include "plan/Ranges.h"
#include "strategy/Strategies.h"

using namespace llvm;

namespace lanewise {

/// The one value that \p Id has where \p Tested is in \p Some, if it has one.
static std::optional<APInt> valueWhere(const Plan &P, NodeId Id, NodeId Tested,
                                       const ConstantRange &Some) {
  Ranges Usual(P), Given(P);
  Given.assume(Tested, Some);
  // LLVM folds an offset into the comparisons that follow.
  if (const Node &N = P[Tested]; N.is(Instruction::Add))
    if (const APInt *Offset = P.constantOf(N.Operands[1]))
      Given.assume(N.Operands[0], Some.subtract(*Offset).intersectWith(
                                      Usual.of(N.Operands[0])));
  ConstantRange Own = Given.of(Id);
  return Own.isSingleElement() ? std::optional(Own.getLower()) : std::nullopt;
}

/// The shifts and truncations that lead from \p Tested to \p Id, last first.
static std::optional<SmallVector<NodeId, 2>>
stepsFrom(const Plan &P, NodeId Tested, NodeId Id) {
  SmallVector<NodeId, 2> Steps;
  for (; Id != Tested; Id = P[Id].Operands[0]) {
    const Node &N = P[Id];
    if (!N.is(Instruction::Trunc) &&
        !((N.is(Instruction::LShr) || N.is(Instruction::AShr)) &&
          P.constantOf(N.Operands[1])))
      return std::nullopt;
    Steps.push_back(Id);
  }
  return Steps;
}

/// 0 <= v <= top ? f(v) : v < 0 ? f(0) : f(top)  =  f(clamp(v, 0, top))
static void rewriteClamp(Plan &P, NodeId Id) {
  Node Select = P[Id], Test = P[Select.Operands[0]];
  bool TestsInside = Test.What.Predicate == CmpInst::ICMP_ULT;
  const APInt *Bound = TestsInside || Test.What.Predicate == CmpInst::ICMP_UGT
                           ? P.constantOf(Test.Operands[1])
                           : nullptr;
  if (!Bound || !Bound->isStrictlyPositive() || Bound->isMaxSignedValue())
    return;
  NodeId Tested = Test.Operands[0],
         Inside = Select.Operands[TestsInside ? 1 : 2],
         Outside = Select.Operands[TestsInside ? 2 : 1];
  auto Steps = stepsFrom(P, Tested, Inside);
  APInt Top = *Bound - TestsInside, Zero = APInt::getZero(Top.getBitWidth()),
        Least = APInt::getSignedMinValue(Top.getBitWidth());
  auto Agree = [&](const ConstantRange &Beyond, const APInt &End) {
    std::optional<APInt> Own = valueWhere(P, Outside, Tested, Beyond);
    return Own && Own == valueWhere(P, Inside, Tested, End);
  };
  if (!Steps || !Agree({Least, Zero}, Zero) || !Agree({Top + 1, Least}, Top))
    return;
  NodeId Clamped = Tested;
  for (auto [Which, End] :
       {std::pair(Intrinsic::smax, Zero), {Intrinsic::smin, Top}})
    Clamped = P.compute(
        {.Opcode = Instruction::Call, .Intrinsic = Which}, P[Tested].Ty,
        {Clamped, P.input(ConstantInt::get(P[Tested].Ty, End))}, Select.Source);
  for (NodeId Step : reverse(*Steps)) {
    Node Again = P[Step];
    Again.Operands[0] = Clamped;
    Clamped = P.add(std::move(Again));
  }
  P.replace(Id, Clamped);
}

void findClamps(Plan &P) {
  for (NodeId Id : P.liveNodes())
    if (P[Id].is(Instruction::Select) && P[Id].Ty->isIntegerTy() &&
        !P[Id].Uniform && !P[Id].Serial && !P.carryInto(Id) &&
        P[P[Id].Operands[0]].is(Instruction::ICmp))
      rewriteClamp(P, Id);
}

} // namespace lanewise
