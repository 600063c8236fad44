#include "emit/CarryState.h"
#include "plan/Folding.h"

using namespace llvm;

namespace lanewise {

AllocaInst *CarryState::slot(const Carry &C, unsigned Lanes, unsigned Copy) {
  // Only a reduction's copies are independent of each other.
  AllocaInst *&Slot =
      Slots[{&C, Lanes, C.Kind == Carry::Role::Reduction ? Copy : 0}];
  if (!Slot)
    Slot = Code.addSlot(withLanes(P[C.Next].Ty, Lanes));
  return Slot;
}

Value *CarryState::read(Builder &B, const Carry &C, unsigned Lanes,
                        unsigned Copy) {
  AllocaInst *Slot = slot(C, Lanes, Copy);
  return B.CreateLoad(Slot->getAllocatedType(), Slot);
}

void CarryState::write(Builder &B, const Carry &C, Value *V, unsigned Copy) {
  B.CreateStore(V, slot(C, lanesOf(V), Copy));
}

void CarryState::open(Builder &B, unsigned Lanes, unsigned Copies) {
  for (const Carry &C : P.Carries) {
    if (C.Phi == NoNode)
      continue;
    Value *Initial = Once.uniform(C.Initial);
    bool OnlyOnce = C.Kind == Carry::Role::Reduction && !isIdempotent(C.Fold);
    Value *Start = splat(
        B, OnlyOnce ? identityOf(C.Fold, Initial->getType()) : Initial, Lanes);
    for (unsigned Copy : seq(Copies))
      write(B, C, Start, Copy);
    if (OnlyOnce)
      write(B, C,
            Lanes == 1 ? Initial
                       : B.CreateInsertElement(Start, Initial, uint64_t{0}));
  }
}

void CarryState::merge(Builder &B, unsigned Lanes, unsigned Copies) {
  for (const Carry &C : P.Carries)
    for (unsigned Half = Copies / 2;
         Half > 0 && C.Kind == Carry::Role::Reduction; Half /= 2)
      for (unsigned Copy : seq(Half)) {
        Value *Low = read(B, C, Lanes, Copy);
        write(B, C, combine(B, C.Fold, Low, read(B, C, Lanes, Copy + Half)),
              Copy);
      }
}

void CarryState::narrow(Builder &B, unsigned From, unsigned To) {
  for (const Carry &C : P.Carries) {
    Value *V = read(B, C, From);
    if (C.Kind == Carry::Role::Previous)
      V = slice(B, V, From - To, To);
    else if (To == 1)
      V = foldLanes(B, C.Fold, V);
    while (lanesOf(V) > To) {
      unsigned Half = lanesOf(V) / 2;
      Value *Low = slice(B, V, 0, Half);
      V = combine(B, C.Fold, Low, slice(B, V, Half, Half));
    }
    write(B, C, V);
  }
}

} // namespace lanewise
