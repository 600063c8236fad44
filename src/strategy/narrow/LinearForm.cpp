#include "strategy/narrow/LinearForm.h"

using namespace llvm;

namespace lanewise {

static bool isConstant(const Plan &P, NodeId Id, int64_t Value) {
  return P.constantOf(Id) && P.constantOf(Id)->trySExtValue() == Value;
}

NodeId sumOf(Plan &P, NodeId Left, NodeId Right) {
  if (isConstant(P, Left, 0) || isConstant(P, Right, 0))
    return isConstant(P, Left, 0) ? Right : Left;
  return P.compute({Instruction::Add}, P[Left].Ty, {Left, Right});
}

NodeId productOf(Plan &P, NodeId Left, NodeId Right) {
  if (isConstant(P, Left, 1) || isConstant(P, Right, 1))
    return isConstant(P, Left, 1) ? Right : Left;
  return P.compute({Instruction::Mul}, P[Left].Ty, {Left, Right});
}

LinearForm LinearForm::of(Plan &P, NodeId Root,
                          ArrayRef<SmallVector<NodeId, 2>> Users) {
  constexpr size_t MostNodes = 128;
  Type *Ty = P[Root].Ty;
  unsigned Bits = Ty->getIntegerBitWidth();
  LinearForm Form{.Offset = P.constant(Ty, 0)};
  SmallVector<Term> Pending{{Root, P.constant(Ty, 1)}};
  while (!Pending.empty()) {
    auto [Id, Weight] = Pending.pop_back_val();
    Node N = P[Id];
    if (N.Uniform) {
      Form.Offset = sumOf(P, Form.Offset, productOf(P, Id, Weight));
      continue;
    }
    bool IsOwn = N.Kind == Op::Compute && !N.Serial &&
                 Form.Absorbed.size() < MostNodes &&
                 (Id == Root || (Id < Users.size() && Users[Id].size() == 1));
    NodeId Left = IsOwn ? N.Operands.front() : NoNode,
           Right = IsOwn ? N.Operands.back() : NoNode;
    if (IsOwn && N.is(Instruction::Mul) && P[Left].Uniform)
      std::swap(Left, Right);
    const APInt *Amount = IsOwn ? P.constantOf(Right) : nullptr;
    if (IsOwn && N.is(Instruction::Add)) {
      Pending.append({{Right, Weight}, {Left, Weight}});
    } else if (IsOwn && N.is(Instruction::Sub)) {
      Pending.append(
          {{Right, productOf(P, Weight, P.constant(Ty, -1))}, {Left, Weight}});
    } else if (IsOwn && N.is(Instruction::Mul) && P[Right].Uniform) {
      Pending.push_back({Left, productOf(P, Weight, Right)});
    } else if (N.is(Instruction::Shl) && Amount && Amount->ult(Bits)) {
      NodeId Factor = P.constant(Ty, int64_t{1} << Amount->getZExtValue());
      Pending.push_back({Left, productOf(P, Weight, Factor)});
    } else if (IsOwn && N.is(Instruction::Mul) && isConstant(P, Weight, 1)) {
      Form.Terms.push_back({Left, Right});
    } else {
      auto *Same = find_if(Form.Terms, [&](Term Other) {
        return Other.Value == Id && P[Other.Weight].Uniform;
      });
      if (Same == Form.Terms.end())
        Form.Terms.push_back({Id, Weight});
      else
        Same->Weight = sumOf(P, Same->Weight, Weight);
      continue;
    }
    Form.Absorbed.push_back(Id);
  }
  return Form;
}

NodeId LinearForm::addTo(Plan &P, NodeId Start) const {
  for (auto [Value, Weight] : Terms)
    Start = isConstant(P, Weight, -1)
                ? P.compute({Instruction::Sub}, P[Value].Ty, {Start, Value})
                : sumOf(P, Start, productOf(P, Value, Weight));
  return sumOf(P, Start, Offset);
}

} // namespace lanewise
