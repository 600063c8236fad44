#include "emit/body/Scans.h"
#include "emit/Mirror.h"
#include "plan/Folding.h"

using namespace llvm;

namespace lanewise {

/// One shuffle, in which \p Source says where each lane comes from.
static Value *shuffle(Builder &B, Value *First, Value *Second,
                      function_ref<int(int)> Source) {
  auto Mask = map_to_vector(seq(static_cast<int>(lanesOf(First))), Source);
  return keepApart(B, B.CreateShuffleVector(First, Second, Mask));
}

/// Scans each run of \p Length lanes.
static Value *scanRuns(Builder &B, Folding Fold, Value *Sums, int Distance,
                       int Length, bool HidesZeros = false) {
  unsigned Lanes = lanesOf(Sums);
  Value *Nothing =
      splat(B, identityOf(Fold, Sums->getType()->getScalarType()), Lanes);
  if (HidesZeros)
    Nothing = keepApart(B, Nothing);
  int Neutral = isIdempotent(Fold) ? 0 : static_cast<int>(Lanes);
  for (int Reach = Distance; Reach < Length; Reach *= 2) {
    // At distance 1, each upper half takes the last of its lower half. Then
    // only the last round crosses a 128-bit block.
    auto Source = [&](int Lane) {
      int From = Distance > 1   ? Lane - Reach
                 : Lane & Reach ? (Lane & -Reach) - 1
                                : -1;
      return From >= 0 ? From : Lane + Neutral;
    };
    Sums = combine(B, Fold, Sums, shuffle(B, Sums, Nothing, Source));
  }
  return Sums;
}

Value *scanLanes(Builder &B, Folding Fold, Value *Terms, int Distance,
                 const Target &Machine) {
  // The back end shifts zeros in with vexpand, which on Zen 4 waits for the old
  // value of its destination, and so for the previous trip.
  return scanRuns(B, Fold, Terms, Distance, static_cast<int>(lanesOf(Terms)),
                  /*HidesZeros=*/Distance > 1 &&
                      Machine.suffers(Fault::ExpandsToShift));
}

static Value *applyInner(Builder &B, const Composition &Steps, Value *X) {
  Node Step{.Kind = Op::Compute,
            .Ty = X->getType()->getScalarType(),
            .What = Steps.Inner};
  return apply(B, Step, {X, Steps.Factors}, lanesOf(X), Steps.Machine);
}

Value *Composition::applyTo(Builder &B, Value *States) const {
  return combine(B, Fold, applyInner(B, *this, States), Offsets);
}

void Composition::scan(Builder &B) {
  int Lanes = static_cast<int>(lanesOf(Offsets));
  for (int Reach = 1; Reach < Lanes; Reach *= 2) {
    // Each upper half goes on from the last lane of its lower half.
    auto Advance = [&](Value *Own, function_ref<Value *(Value *)> Step) {
      Value *Below = permute(B, Own, map_to_vector(seq(Lanes), [&](int Lane) {
                               return (Lane & -(2 * Reach)) + Reach - 1;
                             }));
      return B.CreateShuffleVector(Own, Step(Below),
                                   map_to_vector(seq(Lanes), [&](int Lane) {
                                     return Lane & Reach ? Lanes + Lane : Lane;
                                   }));
    };
    Offsets = Advance(Offsets, [&](Value *V) { return applyTo(B, V); });
    Factors =
        Advance(Factors, [&](Value *V) { return applyInner(B, *this, V); });
  }
}

Composition Composition::ofLastLane(Builder &B, unsigned Lanes) const {
  SmallVector<int> Last(Lanes, static_cast<int>(lanesOf(Offsets)) - 1);
  return {Fold, Inner, Machine, pick(B, Factors, Last), pick(B, Offsets, Last)};
}

bool suitsTwoBlocks(const Plan &P, const Carry &C, Value *Terms,
                    const Target &Machine) {
  // It has two steps on the carried chain, which must take a cycle each.
  // Running backward, the last result is in lane 0, and cheap to broadcast
  // anyway.
  Type *Ty = Terms->getType();
  bool IsQuick =
      Ty->isIntOrIntVectorTy() && C.Fold.Kind != RecurKind::Mul &&
      (C.Fold.Kind == RecurKind::Add || Ty->getScalarSizeInBits() < 64);
  return IsQuick && C.distance() == 1 && Machine.VectorBits > BlockBits &&
         Ty->getPrimitiveSizeInBits() == uint64_t{2} * BlockBits &&
         !runsBackward(P);
}

Value *scanTwoBlocks(Builder &B, Folding Fold, Value *Terms, Value *Before,
                     Value *&After) {
  int Lanes = static_cast<int>(lanesOf(Terms)), Block = Lanes / 2;
  Value *Sums = scanRuns(B, Fold, Terms, 1, Block);
  Value *Own =
      shuffle(B, Sums, Sums, [&](int Lane) { return Lane | (Block - 1); });
  Value *Other = shuffle(B, Own, Own, [&](int Lane) { return Lane ^ Block; });
  Value *Partway = combine(B, Fold, Before, Other);
  After = combine(B, Fold, Partway, Own);
  return combine(B, Fold, Sums, shuffle(B, Before, Partway, [&](int Lane) {
                   return Lane < Block ? Lane : Lanes + Lane;
                 }));
}

} // namespace lanewise
