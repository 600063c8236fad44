#include "emit/skeleton/NestShapes.h"

using namespace llvm;

namespace lanewise {

Value *deepestIterations(Setup &Once, const Nest &N) {
  Builder &B = Once.B;
  const NestLoop &Deepest =
      *max_element(N.Loops, [](const NestLoop &X, const NestLoop &Y) {
        return X.Source->getLoopDepth() < Y.Source->getLoopDepth();
      });
  Value *Work = B.getInt64(1);
  for (const NestLoop &L : N.Loops)
    if (L.Last && L.Source->contains(Deepest.Source))
      Work = B.CreateMul(Work, B.CreateAdd(Once.expand(L.Last), B.getInt64(1)));
  return Work;
}

static void declineIfBelow(Setup &Once, const SCEV *Count, uint64_t Least) {
  if (Count && !isa<SCEVConstant>(Count) && Least > 1)
    Once.declineIf(
        Once.B.CreateICmpULT(Once.expand(Count), Once.B.getInt64(Least)));
}

/// Compares the nest's iterations with those of one whose every open count is
/// \p Each, as far as it takes to get to \p Plenty.
static void declineByWork(Setup &Once, const Plan &P, CmpInst::Predicate Holds,
                          uint64_t Each, uint64_t Plenty) {
  Builder &B = Once.B;
  Value *Work = B.getInt64(1);
  uint64_t Bound = 1;
  for (const NestLoop &L : P.Nested->Loops.Loops)
    if (L.Count && !isa<SCEVConstant>(L.Count) && Bound * Each < Plenty) {
      Value *Count = Once.expand(L.Count);
      Work = Bound == 1 ? Count : B.CreateMul(Work, Count);
      Bound *= Each;
    }
  // If the product wraps, the answer may be wrong, but either way is right.
  Once.declineIf(B.CreateICmp(Holds, Work, B.getInt64(Bound)));
}

/// What a tile saves in a loop, it saves only if that has enough iterations.
static void declineThinLoops(Setup &Once, const Plan &P, const Shape &S) {
  constexpr unsigned LeastMovedInside = 4, MostVectorsInRow = 24;
  if (!P.Around.empty())
    declineIfBelow(Once, P.loopAt(P.Around.back()).Count, S.Rows);
  for (const InnerLoop &L : P.Inner) {
    const SCEV *Count = P.loopAt(L.Level).Count;
    declineIfBelow(
        Once, Count,
        std::max(L.batch(), L.Level < P.Band ? LeastMovedInside : 1));
    // A long row has paid for its own fold, and LLVM unrolls it further. But
    // the rows of a tile also share their loads.
    if (L.hasLanes() && S.Lanes < 4 && S.Rows == 1 && !isa<SCEVConstant>(Count))
      Once.declineIf(Once.B.CreateICmpUGT(
          Once.expand(Count), Once.B.getInt64(MostVectorsInRow * L.lanes())));
  }
}

/// Where each lane walks along a row of its own.
static void declineHostileStrides(Setup &Once, const Plan &P, const Shape &S) {
  constexpr unsigned CacheWays = 8;
  constexpr int64_t Line = 64, HalfPage = 2048, LastCacheBytes = 16 << 20;
  SmallMapVector<const SCEV *, bool, 2> GoesByLane;
  for (NodeId Id : P.liveNodes())
    if (const Node &N = P[Id];
        N.isAccess() && N.Form.Step && !isa<SCEVConstant>(N.Form.Step) &&
        N.Picker != P.LaneLevel &&
        any_of(P.Inner, [&](auto &L) { return !L.hasLanes() && L.holds(N); }))
      GoesByLane[N.Form.Step] |= !N.isTransposed();
  Builder &B = Once.B;
  for (auto [Step, ByLane] : GoesByLane) {
    Value *Stride = Once.expand(Step);
    // All rows then share a set of the cache, and evict each other.
    if (ByLane && S.Lanes * S.Unroll > CacheWays)
      Once.bailIf(B.CreateIsNull(B.CreateAnd(Stride, (2 * HalfPage) - 1)));
    // No prefetcher follows several streams in one page.
    Value *SharesPages = B.CreateICmpULT(
        B.CreateSub(Stride, B.getInt64(Line + 1)), B.getInt64(HalfPage - Line));
    Once.bailIf(B.CreateAnd(
        SharesPages, B.CreateICmpUGT(B.CreateMul(Stride, Once.expand(P.Count)),
                                     B.getInt64(LastCacheBytes / 2))));
  }
}

/// Rows that are left over from whole tiles each run as one chain.
static void declineFewLongRows(Setup &Once, const Plan &P, const Shape &S) {
  constexpr uint64_t FewRows = 16, LongRow = 64;
  Builder &B = Once.B;
  for (const InnerLoop &L : P.Inner)
    if (const SCEV *Length = P.loopAt(L.Level).Count;
        Length && L.Level + 1 == P.Nested->Loops.Loops.size() &&
        !(isa<SCEVConstant>(Length) && isa<SCEVConstant>(P.Count)))
      Once.declineIf(B.CreateAnd(
          B.CreateICmpULT(
              Once.expand(P.Count),
              B.getInt64(std::max<uint64_t>(FewRows, 2 * S.Lanes * S.Unroll))),
          B.CreateICmpUGT(Once.expand(Length), B.getInt64(LongRow))));
}

/// The guards on stored rows take some twenty cycles for each.
static void declineShortPickedRows(Setup &Once, const Plan &P) {
  constexpr uint64_t LeastWorkForRow = 24;
  const NestFacts &Whole = P.Nested->whole();
  SmallSetVector<unsigned, 2> Pickers;
  for (const RangeGuard &G : Whole.Memory.Ranges)
    if (G.IsOfOneArray)
      Pickers.insert(G.FirstRows.value());
  Builder &B = Once.B;
  for (unsigned Level : Pickers)
    Once.declineIf(
        B.CreateICmpULT(deepestIterations(Once, Whole.Loops),
                        B.CreateMul(Once.expand(Whole.Loops.Loops[Level].Count),
                                    B.getInt64(LeastWorkForRow))));
}

/// A wavefront's rows start and end one by one, and so go those that are left
/// over from whole tiles.
static void declineSmallWaves(Setup &Once, const Plan &P, const Shape &S) {
  if (const Wavefront *Front = P.wavefront()) {
    uint64_t Rows = uint64_t{S.Lanes} * S.Unroll;
    declineIfBelow(Once, P.loopAt(1).Count, 4 * Front->Lag * Rows);
    declineIfBelow(Once, P.Count, 3 * Rows);
  }
}

void declineCrowdedRows(Setup &Once, const Plan &P) {
  constexpr int64_t SetBytes = 4096, FewRows = 16;
  const NodeId *Store = find_if(P.Effects, [&](NodeId Id) {
    const Node &N = P[Id];
    return N.Members > 1 && !isa<SCEVConstant>(N.Form.Step);
  });
  if (Store == P.Effects.end() ||
      smallConstant(P.Count).value_or(FewRows) < FewRows)
    return;
  Builder &B = Once.B;
  Value *Step = B.CreateOr(Once.expand(P[*Store].Form.Step), SetBytes);
  Value *Period = B.CreateAnd(Step, B.CreateNeg(Step));
  // At a short period the rows use many sets, and only outgrow the cache.
  Once.bailIf(B.CreateICmpUGE(
      B.CreateMul(B.CreateAnd(Period, -SetBytes / 4), Once.expand(P.Count)),
      B.getInt64(FewRows * SetBytes)));
}

void declinePoorShapes(Setup &Once, const Plan &P, const Shape &S,
                       const CountRange &Taken) {
  uint64_t Least = Taken.Least;
  declineByWork(Once, P, CmpInst::ICMP_ULT, Least, /*Plenty=*/1 << 16);
  if (Taken.isBounded())
    declineByWork(Once, P, CmpInst::ICMP_UGT, Taken.Most,
                  /*Plenty=*/UINT32_MAX);
  // Rows that are too narrow lose however many they are.
  if (Least > LeastNestCount && P.LaneLevel + 1 == P.Nested->Loops.Loops.size())
    declineIfBelow(Once, P.Count, Least);
  if (Taken.ExceptFewLongRows)
    declineFewLongRows(Once, P, S);
  declineThinLoops(Once, P, S);
  declineSmallWaves(Once, P, S);
  declineShortPickedRows(Once, P);
  declineHostileStrides(Once, P, S);
}

} // namespace lanewise
