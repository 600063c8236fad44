#include "emit/skeleton/VectorGuards.h"

using namespace llvm;

namespace lanewise {

static Value *inLanes(Builder &B, ArrayRef<Value *> Scalars, Type *Ty) {
  auto Lanes = map_to_vector(
      Scalars, [&](Value *V) { return B.CreateFreeze(B.CreateTrunc(V, Ty)); });
  Lanes.resize(alignTo(Lanes.size(), 4), ConstantInt::get(Ty, 0));
  return concatenate(B, Lanes);
}

/// Covers \p Left with rounds, each of one array against some of the others.
/// \p Test gets that array, and for each lane its pair or null.
template <typename Pair, typename Function>
static Value *anyInRounds(Builder &B, unsigned Lanes, SmallVector<Pair> Left,
                          Function Test) {
  Value *Any = nullptr;
  while (!Left.empty()) {
    SmallVector<unsigned> Uses(Lanes);
    for (const Pair &Two : Left) {
      ++Uses[Two.From];
      ++Uses[Two.To];
    }
    unsigned Busiest = max_element(Uses) - Uses.begin();
    SmallVector<std::optional<Pair>> Round(Lanes);
    erase_if(Left, [&](const Pair &Two) {
      std::optional<Pair> &Own = Round[Two.From == Busiest ? Two.To : Two.From];
      if (Own || (Two.From != Busiest && Two.To != Busiest))
        return false;
      Own = Two;
      return true;
    });
    Value *Fails = Test(Busiest, Round);
    Any = Any ? B.CreateOr(Any, Fails) : Fails;
  }
  return foldLanes(B, {RecurKind::Or}, Any);
}

Value *anyIsTooClose(Builder &B, ArrayRef<Value *> Addresses,
                     ArrayRef<BadDistance> Guards) {
  Value *All = inLanes(B, Addresses, B.getInt32Ty());
  unsigned Lanes = lanesOf(All);
  auto Test = [&](unsigned Own, ArrayRef<std::optional<BadDistance>> Round) {
    // With the sign bit flipped, since x86 compares only signed lanes.
    SmallVector<uint32_t> Offsets, Lengths;
    for (const std::optional<BadDistance> &G : Round) {
      int64_t Low = !G ? 0 : G->From == Own ? G->Low : -G->High;
      Offsets.push_back(INT32_MIN - (Low + 1));
      Lengths.push_back(INT32_MIN + (G ? G->High - G->Low - 1 : 0));
    }
    Value *Apart = B.CreateSub(All, splat(B, laneOf(B, All, Own), Lanes));
    return B.CreateICmpSLT(
        B.CreateAdd(Apart, ConstantDataVector::get(B.getContext(), Offsets)),
        ConstantDataVector::get(B.getContext(), Lengths));
  };
  return anyInRounds(B, Lanes, SmallVector<BadDistance>(Guards), Test);
}

Value *anyTwoMeet(Builder &B, ArrayRef<Value *> Lows, ArrayRef<Value *> Highs,
                  ArrayRef<ArrayPair> Pairs) {
  Value *AllLows = inLanes(B, Lows, B.getInt64Ty()),
        *AllHighs = inLanes(B, Highs, B.getInt64Ty());
  unsigned Lanes = lanesOf(AllLows);
  auto Test = [&](unsigned Own, ArrayRef<std::optional<ArrayPair>> Round) {
    // Two meet if each begins before the other ends: both differences are
    // negative.
    Value *Before = B.CreateSub(AllLows, splat(B, Highs[Own], Lanes));
    Value *After = B.CreateSub(splat(B, Lows[Own], Lanes), AllHighs);
    return B.CreateAnd(
        B.CreateIsNeg(B.CreateAnd(Before, After)),
        ConstantVector::get(map_to_vector(Round, [&](auto &Two) -> Constant * {
          return B.getInt1(Two.has_value());
        })));
  };
  return anyInRounds(B, Lanes, SmallVector<ArrayPair>(Pairs), Test);
}

} // namespace lanewise
