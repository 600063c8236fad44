#include "plan/Evaluate.h"
#include "llvm/IR/ConstantFold.h"

using namespace llvm;

namespace lanewise {

NodeId Evaluator::chosenBy(NodeId Id) {
  while (P[Id].is(Instruction::Select) && !Known.lookup(Id)) {
    Constant *Test = valueOf(P[Id].Operands[0]);
    if (!Test)
      break;
    Id = P[Id].Operands[Test->isOneValue() ? 1 : 2];
  }
  return Id;
}

Constant *Evaluator::compute(const Node &N) {
  unsigned Opcode = N.What.Opcode;
  bool IsCompare = N.is(Instruction::ICmp) || N.is(Instruction::FCmp);
  bool IsArithmetic =
      N.Ty->isIntegerTy() && P[N.Operands[0]].Ty->isIntegerTy() &&
      (Instruction::isCast(Opcode) || Instruction::isBinaryOp(Opcode));
  if (!IsCompare && !IsArithmetic && !N.is(Instruction::Freeze))
    return nullptr;
  SmallVector<Constant *, 2> Operands;
  for (NodeId In : N.Operands)
    if (!Operands.emplace_back(valueOf(In)))
      return nullptr;
  if (IsCompare)
    return ConstantFoldCompareInstruction(N.What.Predicate, Operands[0],
                                          Operands[1]);
  if (Instruction::isCast(Opcode))
    return ConstantFoldCastInstruction(Opcode, Operands[0], N.Ty);
  return IsArithmetic
             ? ConstantFoldBinaryInstruction(Opcode, Operands[0], Operands[1])
             : Operands[0];
}

Constant *Evaluator::valueOf(NodeId Id) {
  if (auto Done = Known.find(Id); Done != Known.end())
    return Done->second;
  const Node &N = P[Id];
  Constant *Value = nullptr;
  if (NodeId Chosen = chosenBy(Id); Chosen != Id)
    Value = valueOf(Chosen);
  else if (N.Kind == Op::Input)
    Value = dyn_cast<Constant>(N.Source);
  else if (N.Kind == Op::Compute && N.Members == 1)
    Value = compute(N);
  return Known[Id] =
             isa_and_present<ConstantInt, ConstantFP>(Value) ? Value : nullptr;
}

} // namespace lanewise
