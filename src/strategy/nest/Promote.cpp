// for (k)                                sum = c[j];
//   c[j] += a[k] * b[k][j];        =>    for (k) sum += a[k] * b[k][j];
//                                        c[j] = sum;
#include "compat/Containers.h"
#include "strategy/Strategies.h"

using namespace llvm;

namespace lanewise {

static bool isDirectlyIn(const Plan &P, const InnerLoop &L, const Node &N) {
  return L.holds(N) && none_of(P.Inner, [&](const InnerLoop &Other) {
           return Other.FirstStage > L.FirstStage && Other.holds(N);
         });
}

static NodeId bitsDiffer(Plan &P, NodeId First, NodeId Second) {
  Type *Ty = P[First].Ty;
  if (Ty->isFloatingPointTy()) {
    Type *Bits = IntegerType::get(Ty->getContext(), Ty->getScalarSizeInBits());
    First = P.compute({Instruction::BitCast}, Bits, First);
    Second = P.compute({Instruction::BitCast}, Bits, Second);
  }
  return P.compute({Instruction::Freeze}, Type::getInt1Ty(Ty->getContext()),
                   P.compare(CmpInst::ICMP_NE, First, Second));
}

/// Makes the element of \p Store a value that \p L carries, in place of \p
/// Loads.
static NodeId carryElement(Plan &P, InnerLoop &L, const Node &Store,
                           ArrayRef<NodeId> Loads) {
  NodeId Initial = P.input(Constant::getNullValue(Store.Ty));
  if (!Loads.empty()) {
    Node First =
        P[*find_if(Loads, [&](NodeId Id) { return P[Id].Mask == NoNode; })];
    First.Stage = L.FirstStage - 1;
    for (NodeId Load : Loads)
      First.access().Origins[0].Position =
          std::min(First.origins()[0].Position, P[Load].origins()[0].Position);
    Initial = P.add(First);
  }
  NodeId Phi = P.add({.Kind = Op::Looping,
                      .Ty = Store.Ty,
                      .Operands = {Initial},
                      .Stage = L.FirstStage});
  L.Carries.push_back(
      {.Kind = Carry::Role::Serial,
       .Phi = Phi,
       .Next = Store.Mask == NoNode
                   ? Store.Operands[0]
                   : P.select(Store.Mask, Store.Operands[0], Phi)});
  for (NodeId Load : Loads)
    P.replace(Load, P[Load].origins()[0].Position < Store.origins()[0].Position
                        ? Phi
                        : L.Carries.back().Next);
  return Phi;
}

static bool promote(Plan &P, InnerLoop &L, NodeId Id) {
  Node Store = P[Id];
  auto Sharing = filter_to_vector(P.liveNodes(), [&](NodeId Other) {
    return Other != Id && P[Other].isAccess() && L.holds(P[Other]) &&
           P.Nested->Memory.conflict(Store.origins()[0].Access,
                                     P[Other].origins()[0].Access);
  });
  bool IsRead =
      any_of(Sharing, [&](NodeId Load) { return P[Load].Mask == NoNode; });
  if (!isDirectlyIn(P, L, Store) || Store.movesIn(L.Level) ||
      (!IsRead && (!Sharing.empty() || Store.Mask != NoNode)) ||
      !all_of(Sharing, [&](NodeId Other) {
        const Node &N = P[Other];
        return N.Kind == Op::Load && N.Ty == Store.Ty && N.Form == Store.Form &&
               N.Steps == Store.Steps && isDirectlyIn(P, L, N);
      }))
    return false;

  // LLVM may have forwarded the store to the load already.
  const Carry *Own = find_if(
      L.Carries, [&](const Carry &C) { return C.Next == Store.Operands[0]; });
  NodeId Phi = Sharing.empty() && Own != L.Carries.end()
                   ? Own->Phi
                   : carryElement(P, L, Store, Sharing);
  NodeId Last = P.add({.Kind = Op::Final,
                       .Ty = Store.Ty,
                       .Operands = {Phi},
                       .Stage = L.LastStage + 1});
  // An element that has changed is one that scalar code stores to.
  NodeId Mask =
      Store.Mask == NoNode ? NoNode : bitsDiffer(P, P[Phi].Operands[0], Last);
  P[Id].Operands[0] = Last;
  P[Id].Mask = Mask;
  P[Id].Stage = L.LastStage + 1;
  return true;
}

std::optional<Plan> promoteAccumulators(Plan P) {
  bool Changed = false;
  for (InnerLoop &L : reverse(P.Inner))
    if (L.Entered == NoNode && L.Continues == NoNode)
      for (NodeId Store : P.Effects)
        Changed |= promote(P, L, Store);
  if (!Changed)
    return std::nullopt;
  P.addWord("promote");
  return P;
}

} // namespace lanewise
