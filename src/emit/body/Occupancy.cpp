#include "emit/body/Occupancy.h"
#include <cmath>

using namespace llvm;

namespace lanewise {

/// The balance counts in these parts of a scalar trip.
constexpr int64_t PartsOfTrip = 8;
/// A few short rows are no evidence.
constexpr int64_t Opening = 64 * PartsOfTrip;
/// The CPU's window holds several rows of fewer trips.
constexpr int64_t LongRow = 48;

bool mayHandOver(const Plan &P) {
  auto IsKnownBetweenTrips = [&](const PHINode &Phi) {
    return any_of(P.Phis, [&](Result Own) {
      return Own.Phi == &Phi &&
             (P[Own.Value].Kind == Op::Induction || P.carryOf(Own.Value));
    });
  };
  return P.Nested && P.Around.empty() && P.LaneLevel == 0 && !P.otherParts() &&
         !P.hasInnerLanes() && P.FinalStores.empty() &&
         none_of(P.EarlyLoads, std::mem_fn(&EarlyLoad::IsCarried)) &&
         all_of(P.Selections,
                [](auto &Some) { return Some.When.has_value(); }) &&
         all_of(P.Where->TheLoop->getHeader()->phis(), IsKnownBetweenTrips);
}

Occupancy::Occupancy(Builder &B, Arm &Code, unsigned Lanes, BreakEvenLanes Even)
    : Even(Even), Balance(Code.addSlot(B.getInt64Ty())),
      Trips(Code.addSlot(B.getInt64Ty())),
      Busy(Code.addSlot(withLanes(B.getInt32Ty(), Lanes))) {
  B.CreateStore(B.getInt64(Opening), Balance);
  reset(B);
}

void Occupancy::reset(Builder &B) const {
  for (AllocaInst *Slot : {Trips, Busy})
    B.CreateStore(Constant::getNullValue(Slot->getAllocatedType()), Slot);
}

static Value *valueOf(Builder &B, AllocaInst *Slot) {
  return B.CreateLoad(Slot->getAllocatedType(), Slot);
}

void Occupancy::noteTrip(Builder &B, ArrayRef<Value *> Masks) const {
  B.CreateStore(B.CreateAdd(valueOf(B, Trips), B.getInt64(1)), Trips);
  Value *Sum = valueOf(B, Busy);
  for (Value *Mask : Masks)
    Sum = B.CreateSub(Sum, B.CreateSExt(Mask, Sum->getType()));
  B.CreateStore(Sum, Busy);
}

Value *Occupancy::hasLost(Builder &B, unsigned Rows) const {
  // With its last trip, a row costs scalar code at least as much as one.
  Value *Work =
      B.CreateAdd(B.CreateZExt(B.CreateFreeze(foldLanes(B, {RecurKind::Add},
                                                        valueOf(B, Busy))),
                               B.getInt64Ty()),
                  B.getInt64(Rows));
  auto InParts = [&](double Lanes) {
    return B.getInt64(std::llround(Lanes * PartsOfTrip));
  };
  Value *Made = valueOf(B, Trips);
  Value *Price =
      selectWithoutBranch(B, B.CreateICmpULT(Made, B.getInt64(LongRow)),
                          InParts(Even.InShortRows), InParts(Even.InLongRows));
  Value *Gain = B.CreateSub(B.CreateMul(Work, B.getInt64(PartsOfTrip)),
                            B.CreateMul(Made, Price));
  Value *Now = B.CreateAdd(valueOf(B, Balance), Gain);
  B.CreateStore(Now, Balance);
  reset(B);
  return B.CreateIsNeg(Now);
}

} // namespace lanewise
