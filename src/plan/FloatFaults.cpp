#include "plan/FloatFaults.h"

using namespace llvm;

namespace lanewise {

bool isPartial(unsigned Opcode, Intrinsic::ID Which) {
  if (Opcode != Instruction::Call)
    return is_contained<unsigned>({Instruction::FDiv, Instruction::FRem,
                                   Instruction::FPToSI, Instruction::FPToUI},
                                  Opcode);
  return !is_contained(
      {Intrinsic::fabs, Intrinsic::copysign, Intrinsic::fma, Intrinsic::fmuladd,
       Intrinsic::minnum, Intrinsic::maxnum, Intrinsic::minimum,
       Intrinsic::maximum, Intrinsic::minimumnum, Intrinsic::maximumnum,
       Intrinsic::floor, Intrinsic::ceil, Intrinsic::trunc, Intrinsic::rint,
       Intrinsic::nearbyint, Intrinsic::round, Intrinsic::roundeven,
       Intrinsic::is_fpclass, Intrinsic::arithmetic_fence},
      Which);
}

bool isPartial(const Plan &P, const Node &N) {
  if (N.Kind != Op::Compute || N.Uniform ||
      !P[N.Operands[0]].Ty->isFloatingPointTy())
    return false;
  const auto *Divisor =
      N.is(Instruction::FDiv) && P[N.Operands[1]].Kind == Op::Input
          ? dyn_cast<ConstantFP>(P[N.Operands[1]].Source)
          : nullptr;
  return (!Divisor || Divisor->isZero()) &&
         isPartial(N.What.Opcode, N.What.Intrinsic);
}

} // namespace lanewise
