#include "plan/MaskLogic.h"
#include <bitset>

using namespace llvm;

namespace lanewise {
namespace {

constexpr unsigned MostAtoms = 10;
using TruthTable = std::bitset<1U << MostAtoms>;

class TruthTables {
public:
  explicit TruthTables(const Plan &P) : P(P) {}

  TruthTable of(NodeId Id) {
    if (auto Found = Known.find(Id); Found != Known.end())
      return Found->second;
    TruthTable Own = derive(Id);
    return Known[Id] = Own;
  }
  bool isAlwaysTrue(const TruthTable &Rows) const {
    return Rows.all() && Atoms <= MostAtoms;
  }

private:
  TruthTable derive(NodeId Id) {
    const Node &N = P[Id];
    if (const APInt *Constant = P.constantOf(Id))
      return Constant->isOne() ? ~TruthTable() : TruthTable();
    if (Atoms <= MostAtoms && (N.is(Instruction::Select) ||
                               Instruction::isBitwiseLogicOp(N.What.Opcode))) {
      TruthTable X = of(N.Operands[0]), Y = of(N.Operands[1]);
      if (N.is(Instruction::Select))
        return (X & Y) | (~X & of(N.Operands[2]));
      return N.is(Instruction::Xor)   ? X ^ Y
             : N.is(Instruction::And) ? X & Y
                                      : X | Y;
    }
    // Runs of ones and zeros, twice as long as the previous atom's.
    size_t Run = size_t{1} << (Atoms++ % MostAtoms);
    TruthTable Column = ~TruthTable() >> (TruthTable().size() - Run);
    for (size_t Filled = 2 * Run; Filled < Column.size(); Filled *= 2)
      Column |= Column << Filled;
    return Column;
  }

  const Plan &P;
  SmallDenseMap<NodeId, TruthTable, 16> Known;
  unsigned Atoms = 0;
};

} // namespace

bool isSubmask(const Plan &P, NodeId Inner, NodeId Outer) {
  TruthTables Tables(P);
  TruthTable Outside = ~Tables.of(Inner);
  return Tables.isAlwaysTrue(Outside | Tables.of(Outer));
}

bool areEqualMasks(const Plan &P, NodeId First, NodeId Second) {
  return isSubmask(P, First, Second) && isSubmask(P, Second, First);
}

bool coverAllLanes(const Plan &P, ArrayRef<NodeId> Masks) {
  if (is_contained(Masks, NoNode))
    return true;
  TruthTables Tables(P);
  TruthTable Any;
  for (NodeId Mask : Masks)
    Any |= Tables.of(Mask);
  return Tables.isAlwaysTrue(Any);
}

} // namespace lanewise
