// What vector code leaves behind, in phis and in memory.
#include "emit/skeleton/Scaffold.h"

using namespace llvm;

namespace lanewise {

Value *Scaffold::lastValue(NodeId Id, Value *Last) {
  const Node &N = P[Id];
  if (N.Uniform)
    return Once.uniform(Id);
  if (N.Kind == Op::Induction)
    return Once.evaluate(B, N.Form, Last);
  if (const Carry *Own = P.carryInto(Id))
    return Carried.scalar(B, *Own);
  const Carry &From = *P.carryInto(N.Operands[0]);
  Value *Kept = Carried.scalar(B, From);
  if (N.Kind == Op::RowFold)
    return foldLanes(B, std::get<RowFolding>(N.Own).Fold, Kept);
  if (N.Kind == Op::Relayout)
    return laneOf(B, Kept, N.picks()[0]);
  return B.CreateIntCast(Kept, N.Ty,
                         N.is(Instruction::SExt)); // A narrowed carry.
}

void Scaffold::emitFinalStores(Value *Last) {
  for (NodeId Id : P.FinalStores) {
    const Node &N = P[Id];
    const Carry *Own = P.carryInto(N.Operands[0]);
    if (N.Mask != NoNode && Own && Own->Kind == Carry::Role::Cursor)
      continue; // It is made as the cursor is closed.
    Value *V = lastValue(N.Operands[0], Last),
          *Address = Once.address(B, N, Last);
    auto Store = [&] {
      B.CreateAlignedStore(V, Address, N.access().Alignment);
    };
    if (N.Mask == NoNode) {
      Store();
      continue;
    }
    auto Bits = [&](Value *Some) {
      return B.CreateBitOrPointerCast(Some, B.getIntNTy(8 * P.bytesOf(Id)));
    };
    Value *Old = Bits(B.CreateAlignedLoad(N.Ty, Address, N.access().Alignment));
    when(B.CreateFreeze(B.CreateICmpNE(Old, Bits(V))), "lw.changed", Store);
  }
}

} // namespace lanewise
