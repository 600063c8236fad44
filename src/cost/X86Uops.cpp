// The instructions that only x86 lowers as it does.
#include "cost/Idioms.h"
#include "cost/Lowering.h"
#include "cost/X86Sums.h"

using namespace llvm;

namespace lanewise {

void Lowering::extend(unsigned ToBits) {
  const Value *From = I.getOperand(0);
  double In = registers(From), Out = registersFor(&I, ToBits);
  unsigned FromBits = laneBits(From, Machine);
  if (Machine.Level == Isa::Sse2) // Doubles at each step.
    return vector(std::max<double>(Log2_32(std::max(2U, ToBits / FromBits)),
                                   2 * (Out - In)) +
                      (isa<SExtInst>(I) ? Out : 0),
                  2 * Cpu.VectorLatency, Limit::Shuffles);
  // A load is repeated for each part, if all its users want the same.
  if (isa<LoadInst>(From) && all_of(From->users(), [&](const User *Other) {
        return Other->getType() == I.getType();
      })) {
    U[Limit::VectorLoads] += Out - In;
    return vector(Out, Cpu.TransferLatency, Limit::Shuffles);
  }
  vector((2 * Out) - std::min(In, Out), Cpu.TransferLatency, Limit::Shuffles);
  if (laneCount(I.getType()) * ToBits > BlockBits)
    U[Limit::Shuffles] += Out * (Cpu.CrossLaneSlots - 1);
}

bool Lowering::partOfSum() {
  if (unsigned Bits = summedTermBits(&I)) {
    vector(registersFor(&I, Bits), Cpu.MultiplyLatency, Limit::Multiplies);
    return true;
  }
  if (unsigned Bits = bitsInsideSum(I)) {
    const auto *From = dyn_cast<Instruction>(I.getOperand(0));
    if (!I.isCast()) {
      if (Bits == 16)
        vector(registersFor(&I, Bits), Cpu.VectorLatency);
    } else if (laneBits(I.getOperand(0), Machine) < Bits) {
      extend(Bits);
    } else if (From && foldsIntoUser(*From, Machine)) {
      // With no extension to fold into, only one load of a pair folds, and
      // only if it is whole.
      bool IsWhole = laneCount(I.getType()) * Bits >= BlockBits;
      U[Limit::Issue] += registersFor(&I, Bits) * (IsWhole ? 0.5 : 1);
    }
    return true;
  }
  if (I.getOpcode() != Instruction::Add)
    return false;
  unsigned Lanes = laneCount(I.getType()),
           Left = std::min(summedLanes(I.getOperand(0)),
                           summedLanes(I.getOperand(1)));
  if (Left < Lanes)
    vector(registersFor(&I, Left * 2 < Lanes ? 8 : 16), Cpu.VectorLatency);
  return Left < Lanes;
}

bool Lowering::onX86() {
  return I.getType()->isVectorTy() && I.getType()->isIntOrIntVectorTy() &&
         partOfSum();
}

} // namespace lanewise
