// v & ~255 ? ~v >> 31 : v
//
// Scalar code clamps with one test, and works out the side only if it fails.
// Vectors do it with a minimum and a maximum, or while they narrow.
#include "compat/Containers.h"
#include "lift/Recurrences.h"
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
/// They need only agree in the \p Kept low bits.
static bool rewriteClamp(Plan &P, NodeId Id, unsigned Kept) {
  Node Select = P[Id], Test = P[Select.Operands[0]];
  bool TestsInside = Test.What.Predicate == CmpInst::ICMP_ULT;
  const APInt *Bound = P.constantOf(Test.Operands[1]);
  if (!Bound || !Bound->isStrictlyPositive() || Bound->isMaxSignedValue())
    return false;
  NodeId Tested = Test.Operands[0],
         Inside = Select.Operands[TestsInside ? 1 : 2],
         Outside = Select.Operands[TestsInside ? 2 : 1];
  auto Steps = stepsFrom(P, Tested, Inside);
  APInt Top = *Bound - TestsInside, Zero = APInt::getZero(Top.getBitWidth()),
        Least = APInt::getSignedMinValue(Top.getBitWidth());
  auto Agree = [&](const ConstantRange &Beyond, const APInt &End) {
    std::optional<APInt> Own = valueWhere(P, Outside, Tested, Beyond),
                         AtEnd = valueWhere(P, Inside, Tested, End);
    return Own && AtEnd && Own->trunc(Kept) == AtEnd->trunc(Kept);
  };
  if (!Steps || !Agree({Least, Zero}, Zero) || !Agree({Top + 1, Least}, Top))
    return false;
  NodeId Clamped = Tested;
  for (const auto &[Which, End] :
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
  return true;
}

std::optional<Plan> findClamps(const Plan &Before) {
  auto Selects = filter_to_vector(Before.liveNodes(), [&](NodeId Id) {
    const Node &N = Before[Id];
    return N.is(Instruction::Select) && N.Ty->isIntegerTy() && !N.Uniform &&
           !N.Serial &&
           none_of(Before.allCarries(),
                   [&](const Carry *C) { return C->Next == Id; }) &&
           is_contained({CmpInst::ICMP_ULT, CmpInst::ICMP_UGT},
                        Before[N.Operands[0]].What.Predicate);
  });
  if (Selects.empty())
    return std::nullopt;
  Plan P = Before;
  auto Users = Before.users();
  bool Changed = false;
  for (NodeId Id : Selects) {
    bool IsCut = Users[Id].size() == 1 &&
                 Before[Users[Id][0]].is(Instruction::Trunc) && !escapes(P, Id);
    Type *Kept = Before[IsCut ? Users[Id][0] : Id].Ty;
    Changed |= rewriteClamp(P, Id, Kept->getIntegerBitWidth());
  }
  if (!Changed)
    return std::nullopt;
  P.addWord("clamp");
  return P;
}

} // namespace lanewise
