// (int16_t)((5 * a - 3 * b) >> 3)
//
// Only 19 bits of that sum are kept, so LLVM writes the -3 as 524285. With its
// sign back, the sum has a small range again.
#include "strategy/narrow/Narrower.h"

using namespace llvm;

namespace lanewise {

/// A node that agrees with \p Id in its low \p Bits bits.
static NodeId withSigns(Plan &P, NodeId Id, unsigned Bits,
                        ArrayRef<SmallVector<NodeId, 2>> Users) {
  if (const APInt *Number = P.constantOf(Id))
    return Number->getActiveBits() == Bits
               ? P.constant(P[Id].Ty, Number->trunc(Bits).getSExtValue())
               : Id;
  Node N = P[Id];
  if (N.Uniform || Id >= Users.size() || Users[Id].size() > 1 ||
      !(N.is(Instruction::Add) || N.is(Instruction::Sub) ||
        N.is(Instruction::Mul)))
    return Id;
  for (NodeId &Operand : N.Operands)
    Operand = withSigns(P, Operand, Bits, Users);
  return N.Operands == P[Id].Operands ? Id : P.add(std::move(N));
}

void restoreSigns(Plan &P) {
  SmallVector<SmallVector<NodeId, 2>, 0> Users;
  for (NodeId Id : P.liveNodes()) {
    if (!P[Id].is(Instruction::Trunc) || P[Id].Serial)
      continue;
    Node Shift = P[P[Id].Operands[0]];
    const APInt *Amount =
        Shift.is(Instruction::LShr) ? P.constantOf(Shift.Operands[1]) : nullptr;
    uint64_t Bits = P[Id].Ty->getIntegerBitWidth() +
                    (Amount ? Amount->getLimitedValue(64) : 64);
    if (Bits >= std::min(64U, Shift.Ty->getIntegerBitWidth()))
      continue;
    if (Users.empty())
      Users = P.users();
    NodeId Sum = withSigns(P, Shift.Operands[0], Bits, Users);
    if (std::exchange(Shift.Operands[0], Sum) == Sum)
      continue;
    Shift.What.Opcode = Instruction::AShr;
    NodeId Shifted = P.add(std::move(Shift));
    P[Id].Operands[0] = Shifted;
  }
}

} // namespace lanewise
