// bins[f(x[i])] += w[i];
//
// Two lanes may meet in one bin, so the updates stay scalar and in order. The
// work that finds the bin and the term is done in vectors.
#include "plan/Streams.h"
#include "strategy/Strategies.h"

using namespace llvm;

namespace lanewise {

/// Whether \p N, with its operands in this order, can be a store's update.
static bool canBeUpdate(const Node &N, bool Swapped) {
  bool IsExtremum = is_contained(
      {Intrinsic::smin, Intrinsic::smax, Intrinsic::umin, Intrinsic::umax},
      N.What.Intrinsic);
  return N.Kind == Op::Compute && N.Mask == NoNode && !N.Serial &&
         !N.What.isDivision() &&
         (IsExtremum || (Swapped ? Instruction::isCommutative(N.What.Opcode)
                                 : Instruction::isBinaryOp(N.What.Opcode)));
}

/// Makes \p Id read the element itself, if its value is made of that element.
static bool updateInPlace(Plan &P, NodeId Id) {
  Node &Store = P[Id];
  if (!Store.isIndexed() || Store.Mask != NoNode)
    return false;
  const Node &Update = P[Store.Operands[0]];
  auto Users = P.users();
  for (bool Swapped : {false, true}) {
    if (!canBeUpdate(Update, Swapped))
      continue;
    NodeId Old = Update.Operands[Swapped], Term = Update.Operands[!Swapped];
    const Node &Load = P[Old];
    if (Load.Kind != Op::Load || !Load.isIndexed() || Load.Mask != NoNode ||
        Load.Operands.back() != Store.Operands.back() || Old == Term ||
        Users[Old].size() != 1 || Users[Store.Operands[0]].size() != 1 ||
        !mayJoinStore(P, Old, Id))
      continue;
    Store.What = Update.What;
    Store.Operands[0] = Term;
    // A carry or a result may want the element too.
    return !is_contained(P.liveNodes(), Old);
  }
  return false;
}

std::optional<Plan> tallyInOrder(Plan P) {
  if (P.Strip)
    return std::nullopt;
  bool Changed = false;
  for (NodeId Id : SmallVector<NodeId>(P.Effects))
    if (P[Id].Kind == Op::Store && P[Id].isIndexed())
      if (Plan Tried = P; updateInPlace(Tried, Id)) {
        P = std::move(Tried);
        Changed = true;
      }
  if (!Changed)
    return std::nullopt;
  P.addWord("tally");
  return P;
}

} // namespace lanewise
