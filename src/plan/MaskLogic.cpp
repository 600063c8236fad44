#include "plan/MaskLogic.h"

using namespace llvm;

namespace lanewise {
namespace {

class TruthTables {
public:
  explicit TruthTables(const Plan &P) : P(P) {}

  bool implies(NodeId Cause, NodeId Effect) {
    uint64_t Table = of(Cause);
    return (Table & ~of(Effect)) == 0 && Atoms.size() <= std::size(Columns);
  }

private:
  static constexpr uint64_t Columns[] = {
      0xAAAAAAAAAAAAAAAA, 0xCCCCCCCCCCCCCCCC, 0xF0F0F0F0F0F0F0F0,
      0xFF00FF00FF00FF00, 0xFFFF0000FFFF0000, 0xFFFFFFFF00000000};

  uint64_t of(NodeId Id) {
    const Node &N = P[Id];
    if (const APInt *Known = P.constantOf(Id))
      return Known->isOne() ? ~uint64_t{0} : 0;
    if (++Steps < 256 && (N.is(Instruction::Select) ||
                          Instruction::isBitwiseLogicOp(N.What.Opcode))) {
      uint64_t X = of(N.Operands[0]), Y = of(N.Operands[1]);
      if (N.is(Instruction::Select))
        return (X & Y) | (~X & of(N.Operands[2]));
      return N.is(Instruction::Xor)   ? X ^ Y
             : N.is(Instruction::And) ? X & Y
                                      : X | Y;
    }
    Atoms.insert(Id);
    return Columns[(find(Atoms, Id) - Atoms.begin()) % std::size(Columns)];
  }

  const Plan &P;
  SmallSetVector<NodeId, 8> Atoms;
  unsigned Steps = 0;
};

} // namespace

bool isSubmask(const Plan &P, NodeId Inner, NodeId Outer) {
  return TruthTables(P).implies(Inner, Outer);
}

bool areEqualMasks(const Plan &P, NodeId First, NodeId Second) {
  return isSubmask(P, First, Second) && isSubmask(P, Second, First);
}

} // namespace lanewise
