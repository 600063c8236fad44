// float side[3] = {a, b, c};  out[i] = side[axis[i]];
//
// Each element of a local array is a node. An access at a varying index is a
// select for each element that it could reach.
#include "compat/Intrinsics.h"
#include "lift/Lifter.h"
#include "plan/Streams.h"

using namespace llvm;

namespace lanewise {

constexpr int64_t MostChoices = 16;

std::optional<Lifter::Places> Lifter::placesOf(const Node &Access,
                                               AllocaInst &Array) {
  const DataLayout &DL = Array.getDataLayout();
  if (Access.Form.Start && Access.standsStill())
    if (auto Offset =
            constantDistance(A, A.SE.getSCEV(&Array), Access.Form.Start))
      return Places{{*Offset, NoNode}};

  unsigned Bits = DL.getIndexTypeSizeInBits(Array.getType());
  SmallMapVector<Value *, APInt, 4> Indices;
  APInt Fixed(Bits, 0);
  if (getLoadStoreType(Access.Source) != Access.Ty)
    return std::nullopt;
  for (Value *Address = getLoadStorePointerOperand(Access.Source);
       Address != &Array;) {
    auto *Step = dyn_cast<GEPOperator>(Address);
    if (!Step || !Step->isInBounds() ||
        !Step->collectOffset(DL, Bits, Indices, Fixed))
      return std::nullopt;
    Address = Step->getPointerOperand();
  }
  if (Indices.size() != 1 ||
      !Indices.front().first->getType()->isIntegerTy(Bits) ||
      !Indices.front().second.isStrictlyPositive() ||
      Indices.front().second.getActiveBits() > 16 || !Fixed.isSignedIntN(16))
    return std::nullopt;
  int64_t Scale = Indices.front().second.getSExtValue();
  auto Size =
      static_cast<int64_t>(Array.getAllocationSize(DL).value().getFixedValue());
  if (Size > MostChoices * Scale)
    return std::nullopt;
  // The few indices that stay in the array differ in their low bits.
  Type *Ty = Type::getInt32Ty(Array.getContext());
  NodeId Index = nodeOf(Indices.front().first);
  if (Bits > 32)
    Index = P.compute({Instruction::Trunc}, Ty, Index);
  Places Found;
  for (int64_t Offset : seq(Size))
    if (int64_t Apart = Offset - Fixed.getSExtValue(); Apart % Scale == 0)
      Found.emplace_back(Offset, P.compare(CmpInst::ICMP_EQ, Index,
                                           P.constant(Ty, Apart / Scale)));
  return Found;
}

Expected<NodeId> Lifter::liftLocalAccess(const Node &Access,
                                         AllocaInst &Array) {
  std::map<int64_t, NodeId> &Held = Contents[&Array];
  auto Bytes = static_cast<int64_t>(
      Array.getDataLayout().getTypeStoreSize(Access.Ty).getFixedValue());
  Places Reached = placesOf(Access, Array).value_or(Places());
  if (Reached.empty() ||
      any_of(Reached, [&](auto Place) { return Place.first % Bytes; }) ||
      (!Held.empty() && P[Held.begin()->second].Ty != Access.Ty))
    return refuse(Reason::UnsupportedOperation,
                  cast<Instruction>(Access.Source));
  NodeId Loaded = NoNode;
  for (auto [Offset, IsHere] : Reached) {
    NodeId &Element =
        Held.try_emplace(Offset, P.input(Constant::getNullValue(Access.Ty)))
            .first->second;
    if (Access.Kind == Op::Load) {
      Loaded = Loaded == NoNode ? Element : P.select(IsHere, Element, Loaded);
      continue;
    }
    NodeId New = Access.Operands[0];
    for (NodeId Test : {IsHere, Access.Mask})
      New = Test == NoNode ? New : P.select(Test, New, Element);
    Element = New;
  }
  return Loaded;
}

Expected<SmallVector<Lifter::LocalElement>>
Lifter::elementsCarriedBy(const Loop &L) {
  SmallMapVector<const AllocaInst *, StoreInst *, 2> Changed;
  SmallPtrSet<const Value *, 2> Own;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (auto *Store = dyn_cast<StoreInst>(&I);
          Store && Locals.contains(Store->getPointerOperand()))
        Changed.try_emplace(Locals.lookup(Store->getPointerOperand()), Store);
      else if (I.isLifetimeStartOrEnd())
        Own.insert(lifetimeSlot(I));

  SmallVector<LocalElement> Carried;
  for (auto [Array, Store] : Changed) {
    if (Own.contains(Array))
      continue;
    const DataLayout &DL = Array->getDataLayout();
    Type *Ty = getLoadStoreType(Store);
    auto Bytes = static_cast<int64_t>(DL.getTypeStoreSize(Ty).getFixedValue()),
         Size = static_cast<int64_t>(
             Array->getAllocationSize(DL).value().getFixedValue());
    std::map<int64_t, NodeId> &Held = Contents[Array];
    if (!fitsInLane(Ty) || Size > MostChoices * Bytes ||
        (!Held.empty() && P[Held.begin()->second].Ty != Ty))
      return refuse(Reason::UnsupportedOperation, Store);
    for (int64_t Offset = 0; Offset < Size; Offset += Bytes) {
      Held.try_emplace(Offset, P.input(Constant::getNullValue(Ty)));
      Carried.emplace_back(Array, Offset);
    }
  }
  return Carried;
}

} // namespace lanewise
