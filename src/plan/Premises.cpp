#include "plan/Premises.h"

using namespace llvm;

namespace lanewise {

const SCEV *expressionOf(const Analyses &A, const Plan &P, NodeId Id) {
  ScalarEvolution &SE = A.SE;
  const Node &N = P[Id];
  if (!N.Uniform || !N.Ty->isIntegerTy())
    return nullptr;
  if (N.Kind == Op::Input)
    return P.constantOf(Id) ? SE.getConstant(*P.constantOf(Id))
                            : SE.getUnknown(N.Source);
  auto Operands = map_to_vector<2>(
      N.Operands, [&](NodeId In) { return expressionOf(A, P, In); });
  if (is_contained(Operands, nullptr))
    return nullptr;
  switch (N.What.Opcode) {
  case Instruction::Add:
    return SE.getAddExpr(Operands);
  case Instruction::Sub:
    return SE.getMinusSCEV(Operands[0], Operands[1]);
  case Instruction::Mul:
    return SE.getMulExpr(Operands);
  case Instruction::SExt:
    return SE.getSignExtendExpr(Operands[0], N.Ty);
  case Instruction::ZExt:
    return SE.getZeroExtendExpr(Operands[0], N.Ty);
  case Instruction::Trunc:
    return SE.getTruncateExpr(Operands[0], N.Ty);
  default:
    return nullptr;
  }
}

void presume(const Analyses &A, Plan &P, const SCEV *Value, int64_t Low,
             int64_t High) {
  auto Constant = [&](int64_t Number) {
    return A.SE.getConstant(Value->getType(), Number, /*isSigned=*/true);
  };
  Condition Holds{.Holds = CmpInst::ICMP_ULE,
                  .Left = A.SE.getMinusSCEV(Value, Constant(Low)),
                  .Right = Constant(High - Low),
                  .ReadsData = true};
  if (!is_contained(P.Conditions, Holds))
    P.Conditions.push_back(Holds);
}

} // namespace lanewise
