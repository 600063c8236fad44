#include "emit/skeleton/GuardCode.h"
#include "emit/skeleton/VectorGuards.h"

using namespace llvm;

namespace lanewise {

static Value *anyOf(Builder &B, ArrayRef<Value *> Tests) {
  return Tests.empty() ? B.getFalse() : B.CreateOr(Tests);
}

Value *emitConditionsFail(Builder &B, Setup &Once,
                          ArrayRef<Condition> Conditions) {
  return anyOf(B, map_to_vector(Conditions, [&](const Condition &C) {
                 Value *Left = Once.expand(C.Left);
                 return B.CreateICmp(CmpInst::getInversePredicate(C.Holds),
                                     Left, Once.expand(C.Right));
               }));
}

static Value *isTooClose(Setup &Once, const DistanceGuard &G) {
  Builder &B = Once.B;
  Value *Distance = Once.expand(G.To);
  if (G.From) {
    Value *From = Once.expand(G.From);
    // A collector's pointers may be compared, but not turned into integers.
    if (B.GetInsertBlock()->getDataLayout().isNonIntegralPointerType(
            From->getType())) {
      Value *Above =
          B.CreateICmpUGT(Distance, B.CreatePtrAdd(From, B.getInt64(G.Low)));
      return B.CreateAnd(
          Above,
          B.CreateICmpULT(Distance, B.CreatePtrAdd(From, B.getInt64(G.High))));
    }
    Distance = B.CreatePtrDiff(B.getInt8Ty(), Distance, From);
  }
  return B.CreateICmpULT(B.CreateSub(Distance, B.getInt64(G.Low + 1)),
                         B.getInt64(G.High - G.Low - 1));
}

/// The offsets of the first byte of \p E and of the one past its last. Adds to
/// \p Fails the test that they are computed without overflow: a count may be
/// far larger than the iterations that touch memory.
static std::pair<Value *, Value *> boundsOf(Setup &Once, const Extent &E,
                                            Value *First, Value *Count,
                                            SmallVectorImpl<Value *> &Fails) {
  constexpr int64_t MostIterations = int64_t{1} << 32,
                    LargestStep = int64_t{1} << 28;
  Builder &B = Once.B;
  Value *Step = Once.expand(E.Form.Step);
  Value *Low = B.getInt64(E.Begin), *High = B.getInt64(E.End);
  if (!E.Form.Step->isZero()) {
    if (!E.IsTouched) {
      Fails.push_back(B.CreateICmpUGT(Count, B.getInt64(MostIterations)));
      Fails.push_back(
          B.CreateICmpUGT(B.CreateAdd(Step, B.getInt64(LargestStep)),
                          B.getInt64(2 * LargestStep)));
    }
    if (E.Lags) // It starts from where the strip finds it.
      Count = B.CreateSub(Count, First);
    Value *Travel = B.CreateMul(B.CreateSub(Count, B.getInt64(1)), Step);
    Value *Falls = B.CreateIsNeg(Step),
          *Behind = E.Lags ? B.getInt64(0) : B.CreateMul(First, Step);
    Low = B.CreateAdd(B.CreateSelect(Falls, Travel, Behind), Low);
    High = B.CreateAdd(B.CreateSelect(Falls, Behind, Travel), High);
  }
  return {Low, High};
}

/// Two extents meet if their middles are closer than their mean length. Neither
/// needs to know which way a stride goes. Both sides are doubled.
static Value *middlesAreClose(Setup &Once, const ExtentGuard &G, Value *Count) {
  Builder &B = Once.B;
  auto MiddleAndTravel = [&](const Extent &E) {
    Value *Last = B.CreateSub(Count, B.getInt64(1));
    Value *Travel = B.CreateMul(Last, Once.expand(E.Form.Step));
    Value *Start = B.CreatePtrToInt(Once.expand(E.Form.Start), B.getInt64Ty());
    Value *Middle = B.CreateAdd(B.CreateShl(Start, 1), Travel);
    if (std::optional<int64_t> Step = smallConstant(E.Form.Step))
      return std::pair(Middle, B.CreateMul(Last, B.getInt64(std::abs(*Step))));
    return std::pair(
        Middle, B.CreateBinaryIntrinsic(Intrinsic::abs, Travel, B.getFalse()));
  };
  auto [First, FirstTravel] = MiddleAndTravel(G.First);
  auto [Second, SecondTravel] = MiddleAndTravel(G.Second);
  Value *Travels = B.CreateAdd(FirstTravel, SecondTravel);
  int64_t Rows = G.First.End - G.First.Begin + G.Second.End - G.Second.Begin;
  Value *Shifted =
      B.CreateAdd(B.CreateAdd(B.CreateSub(Second, First), Travels),
                  B.getInt64((2 * (G.Second.End - G.First.Begin)) - 1));
  return B.CreateICmpULT(Shifted, B.CreateAdd(B.CreateShl(Travels, 1),
                                              B.getInt64((2 * Rows) - 1)));
}

static Value *extentsMeet(Setup &Once, const ExtentGuard &G, Value *From,
                          Value *End, SmallVectorImpl<Value *> &Fails) {
  Builder &B = Once.B;
  bool AreIntegers =
      !B.GetInsertBlock()->getDataLayout().isNonIntegralPointerType(
          G.First.Form.Start->getType());
  if (AreIntegers && G.First.IsTouched && G.Second.IsTouched &&
      !(smallConstant(G.First.Form.Step) && smallConstant(G.Second.Form.Step)))
    return middlesAreClose(Once, G, End);
  auto [FirstLow, FirstHigh] = boundsOf(Once, G.First, From, End, Fails);
  auto [SecondLow, SecondHigh] = boundsOf(Once, G.Second, From, End, Fails);
  Value *First = Once.expand(G.First.Form.Start),
        *Second = Once.expand(G.Second.Form.Start);
  if (!G.MayTrail && AreIntegers) {
    // All but three instructions are the same for each row of a nest.
    Value *Least =
        B.CreateAdd(B.CreateSub(FirstLow, SecondHigh), B.getInt64(1));
    Value *Range = B.CreateSub(B.CreateSub(FirstHigh, SecondLow), Least);
    Value *Distance = B.CreatePtrDiff(B.getInt8Ty(), Second, First);
    return B.CreateICmpULT(B.CreateSub(Distance, Least), Range);
  }
  Value *Begin = B.CreatePtrAdd(Second, SecondLow);
  Value *Before = G.MayTrail
                      ? B.CreateICmpULT(B.CreatePtrAdd(First, FirstLow), Begin)
                      : B.CreateICmpULT(B.CreatePtrAdd(First, FirstLow),
                                        B.CreatePtrAdd(Second, SecondHigh));
  return B.CreateAnd(Before,
                     B.CreateICmpULT(Begin, B.CreatePtrAdd(First, FirstHigh)));
}

/// Whether two rows of \p Length that start \p Distance apart do not meet, and
/// fit in one \p Pitch.
static Value *lieSideBySide(Builder &B, Value *Distance, Value *Length,
                            Value *Pitch) {
  auto Magnitude = [&](Value *V) {
    return B.CreateBinaryIntrinsic(Intrinsic::abs, V, B.getFalse());
  };
  Value *Apart = Magnitude(Distance);
  Value *Room = B.CreateSub(Magnitude(Pitch), Length);
  Value *Clears = B.CreateICmpSGE(Apart, Length);
  return B.CreateAnd(Clears, B.CreateICmpSLE(Apart, Room));
}

static Value *distanceBetween(Setup &Once, const SCEV *From, const SCEV *To) {
  Value *First = Once.expand(From);
  return Once.B.CreatePtrDiff(Once.B.getInt8Ty(), Once.expand(To), First);
}

static Value *lieSideBySide(Setup &Once, const ExtentGuard &G) {
  Builder &B = Once.B;
  Value *Distance = B.CreateAdd(
      distanceBetween(Once, G.First.Form.Start, G.Second.Form.Start),
      B.getInt64(G.Second.Begin - G.First.Begin));
  Value *Length = B.getInt64(
      std::max(G.First.End - G.First.Begin, G.Second.End - G.Second.Begin));
  return lieSideBySide(B, Distance, Length, Once.expand(G.First.Form.Step));
}

static Value *lieSideBySide(Setup &Once, const PlanePair &Two) {
  Value *Distance = distanceBetween(Once, Two.First, Two.Second),
        *Length = Once.expand(Two.Length);
  return lieSideBySide(Once.B, Distance, Length, Once.expand(Two.Pitch));
}

static Value *rangesMeet(Setup &Once, const RangeGuard &G) {
  // Signed, since an extent that overshoots may reach below address zero.
  auto IsBelow = [&](const SCEV *Low, const SCEV *High) {
    Value *Left = Once.expand(Low);
    return Once.B.CreateICmpSLT(Left, Once.expand(High));
  };
  Value *Before = IsBelow(G.First.Low, G.Second.High);
  Value *Meet = Once.B.CreateAnd(Before, IsBelow(G.Second.Low, G.First.High));
  return G.Planes ? Once.B.CreateAnd(
                        Meet, Once.B.CreateNot(lieSideBySide(Once, *G.Planes)))
                  : Meet;
}

/// Tests the guards that vectors can, and takes them out of \p G.
static void testInVectors(Setup &Once, Guards &G, Value *From, Value *End,
                          SmallVectorImpl<Value *> &Fails) {
  Builder &B = Once.B;
  auto IsPlain = [&](const SCEV *Start) {
    return Start && Start->getType() == B.getPtrTy();
  };
  auto Address = [&](const SCEV *S) {
    return B.CreatePtrToInt(Once.expand(S), B.getInt64Ty());
  };
  MapVector<const SCEV *, Value *> Starts;
  auto NumberOf = [&](const SCEV *Start) -> unsigned {
    auto [Own, IsNew] = Starts.try_emplace(Start);
    if (IsNew)
      Own->second = Address(Start);
    return Own - Starts.begin();
  };
  SmallVector<BadDistance> Distances;
  erase_if(G.Distances, [&](const DistanceGuard &D) {
    if (!IsPlain(D.From) || !isInt<30>(D.Low) || !isInt<30>(D.High))
      return false;
    Distances.push_back({{NumberOf(D.From), NumberOf(D.To)}, D.Low, D.High});
    return true;
  });
  if (!Distances.empty())
    Fails.push_back(
        anyIsTooClose(B, to_vector(make_second_range(Starts)), Distances));

  SmallVector<Extent> Known;
  SmallVector<Value *> Lows, Highs;
  auto NumberOfExtent = [&](const Extent &E) -> unsigned {
    if (!is_contained(Known, E)) {
      auto [Low, High] = boundsOf(Once, E, From, End, Fails);
      Known.push_back(E);
      Lows.push_back(B.CreateAdd(Address(E.Form.Start), Low));
      Highs.push_back(B.CreateAdd(Address(E.Form.Start), High));
    }
    return find(Known, E) - Known.begin();
  };
  SmallVector<ArrayPair> Pairs;
  erase_if(G.Extents, [&](const ExtentGuard &Two) {
    if (!IsPlain(Two.First.Form.Start) || Two.MayTrail || Two.MayBeBeside)
      return false;
    Pairs.push_back({NumberOfExtent(Two.First), NumberOfExtent(Two.Second)});
    return true;
  });
  if (!Pairs.empty())
    Fails.push_back(anyTwoMeet(B, Lows, Highs, Pairs));
}

Value *emitArraysConflict(Setup &Once, Guards G, Value *From, Value *End) {
  Builder &B = Once.B;
  SmallVector<Value *> Fails;
  if (G.areTestedInVectors())
    testInVectors(Once, G, From, End, Fails);
  auto Meetings = map_to_vector(G.Extents, [&](const ExtentGuard &Two) {
    Value *Meet = extentsMeet(Once, Two, From, End, Fails);
    return Two.MayBeBeside
               ? B.CreateAnd(Meet, B.CreateNot(lieSideBySide(Once, Two)))
               : Meet;
  });
  append_range(Fails, Meetings);
  for (const DistanceGuard &Distance : G.Distances)
    Fails.push_back(isTooClose(Once, Distance));
  if (!G.Conditions.empty())
    Fails.push_back(emitConditionsFail(B, Once, G.Conditions));
  for (const RangeGuard &Two : G.Ranges)
    if (!Two.FirstRows && !Two.SecondRows)
      Fails.push_back(rangesMeet(Once, Two));
  // A pointer that scalar code never uses may be poison.
  return Fails.empty() ? B.getFalse()
                       : B.CreateFreeze(anyOf(B, Fails), "lw.overlap");
}

} // namespace lanewise
