#include "search/ShapeSpace.h"
#include "plan/Streams.h"
#include "search/TileSpace.h"

using namespace llvm;

namespace lanewise {

/// With more lanes' updates in a trip, Zen 3 stops passing a bin from one to
/// the next in a register, and a run of equal elements takes four times as
/// long.
constexpr unsigned MostUpdates = 8;

static bool hasUpdates(const Plan &P) {
  return any_of(P.Effects, [&](NodeId Id) {
    return P[Id].isUpdate() &&
           std::holds_alternative<std::monostate>(P[Id].access().Route);
  });
}

/// One iteration, and as many as fill the registers.
static SmallVector<unsigned> widthsForTuples(const Plan &P,
                                             const Target &Machine, bool All) {
  unsigned Widest = 1, Narrowest = Machine.VectorBits;
  for (NodeId Id : P.liveNodes())
    if (unsigned Bits = 8 * P.bytesOf(Id) * P[Id].Members;
        P[Id].Members > 1 && !P[Id].Ty->isIntegerTy(1)) {
      Widest = std::max(Widest, Bits);
      Narrowest = std::min(Narrowest, Bits);
    }
  SmallVector<unsigned> Widths{1};
  if (!All && P.Where->TheLoop && any_of(P.liveNodes(), [&](NodeId Id) {
        return P[Id].isAccess() && P[Id].Members > 1 &&
               liesFarApart(P, Id, P[Id].Members);
      })) {
    // Each row is moved by itself, and a block has few of them.
    for (unsigned Rows : {2, 4})
      if (Rows * Widest <= 2 * Machine.VectorBits)
        Widths.push_back(Rows);
    return Widths;
  }
  // Without a carry, the plans that vectorize along the loop do that better.
  for (unsigned Lanes = 2; (All || !P.Carries.empty()) && Lanes <= 16 &&
                           Lanes * Widest <= 4 * Machine.VectorBits;
       Lanes *= 2)
    if (All || (Lanes * Widest % Machine.VectorBits == 0 &&
                (Lanes / 2 * Narrowest) % Machine.VectorBits))
      Widths.push_back(Lanes);
  return Widths;
}

/// Whether an iteration is mostly one long chain, as a polynomial is. With two
/// registers for each value, one's steps fill the other's waits.
static bool isOneLongChain(const Plan &P) {
  constexpr unsigned LeastDepth = 16;
  DenseMap<NodeId, unsigned> Depths;
  unsigned Deepest = 0;
  for (NodeId Id : P.liveNodes())
    if (P[Id].Kind == Op::Compute && !P[Id].Uniform) {
      unsigned Before = 0;
      for (NodeId In : P[Id].Operands)
        Before = std::max(Before, Depths.lookup(In));
      Deepest = std::max(Deepest, Depths[Id] = Before + 1);
    }
  return Deepest >= LeastDepth && Depths.size() <= size_t{2} * Deepest;
}

/// From a register of the widest values to a register of the narrowest.
static SmallVector<unsigned> widthsFor(const Plan &P, const Target &Machine,
                                       uint64_t Longest, bool All,
                                       bool WithHalves) {
  constexpr unsigned MostRegistersAValue = 4;
  if (P.hasTuples())
    return widthsForTuples(P, Machine, All || WithHalves);
  unsigned Narrowest = 64, Widest = 8;
  for (NodeId Id : P.liveNodes()) {
    const Node &N = P[Id];
    bool IsAddress =
        !N.isAccess() &&
        (N.Ty->isPointerTy() || (N.Ty->isIntegerTy(64) && P.isIndex(Id)));
    if (N.Uniform || N.Ty->isIntegerTy(1) || IsAddress)
      continue;
    unsigned Bits = 8 * P.bytesOf(Id);
    Narrowest = std::min(Narrowest, Bits);
    Widest = std::max(Widest, Bits);
  }
  Widest = std::max(Widest, Narrowest);
  unsigned Least = Machine.VectorBits / Widest;
  unsigned Most =
      std::min(Machine.VectorBits / Narrowest, Least * MostRegistersAValue);
  // The longer a vector, the fewer steps on a recurrence's chain.
  if (any_of(P.Carries,
             [](const Carry &C) { return C.Kind == Carry::Role::Linear; }))
    Most = std::min(LongestVector, Least * MostRegistersAValue);
  if (!P.Nested && !P.Strip && Most == Least && isOneLongChain(P))
    Most = std::min(LongestVector, 2 * Most);
  // Shuffles are cheaper in half a register, and a short count may not fill
  // one. Where a register takes two passes, half of one loses little.
  if (All || WithHalves || Machine.VectorBits > Machine.Cpu->DatapathBits ||
      (!P.Groups.empty() && Machine.VectorBits > BlockBits))
    Least /= All ? 4 : 2;
  if (Machine.hasWideSve()) // NEON has the better shuffles.
    Least = std::min(Least, BlockBits / Widest);
  if (hasUpdates(P))
    Least = std::min(Least, MostUpdates);
  if (P.hasInnerLanes()) { // A lane is a row, with a register of its own.
    Least = 2;
    Most = 8;
  }
  if (Longest < 4 * uint64_t{Least})
    Least = std::min<uint64_t>(Least / 2, bit_floor(Longest));
  SmallVector<unsigned> Widths;
  for (unsigned Lanes = Most; Lanes >= std::max(Least, 2U); Lanes /= 2)
    if (All || Lanes <= Longest)
      Widths.push_back(Lanes);
  return Widths;
}

static SmallVector<unsigned> unrollsFor(const Plan &P, unsigned Lanes,
                                        uint64_t Longest) {
  constexpr size_t LargestBody = 80;
  size_t Size =
      count_if(P.liveNodes(), [&](NodeId Id) { return !P[Id].Uniform; }) +
      (P.Groups.size() * 8);
  unsigned Most = P.Carries.empty() && P.Stops.empty() ? 4 : 8;
  SmallVector<unsigned> Unrolls{1};
  for (unsigned Copies = 2; Copies <= Most && Copies * Size <= LargestBody &&
                            uint64_t{Copies} * Lanes <= Longest;
       Copies *= 2)
    Unrolls.push_back(Copies);
  return Unrolls;
}

/// The tails, and the extras that could pay where the region is.
static SmallVector<Shape> endingsFor(const Plan &P, const Target &Machine,
                                     const Surroundings &Use, bool All) {
  // Masked loads stream badly from memory, and the branches of other tails are
  // predicted when all rows are alike.
  bool MasksPay =
      Machine.hasMaskedAccess(32) &&
      (!Machine.suffers(Fault::SlowMaskedStreams) || !Use.IsWidth ||
       none_of(P.Nodes, [](auto &N) { return N.Kind == Op::Load; }));
  // A load that follows waits until every rung knows where it stores.
  bool RungsPay = Use.countVaries() && Use.NearbyLoad < 0.5;
  bool HasPlainRows = P.Nested && P.Inner.empty() && !P.otherParts();
  SmallVector<Shape> Endings;
  for (Tail Rest : {Tail::Overlap, Tail::Scalar, Tail::Masked, Tail::Ladder,
                    Tail::Branchless}) {
    // A load that spans two stores, as it does after an overlap, waits for
    // both.
    if (!All && Rest == Tail::Overlap && Use.UpdatesOneRow)
      continue;
    // Every row of a block would pay for a scalar tail.
    bool Hopeless = (Rest == Tail::Scalar && HasPlainRows) ||
                    (Rest == Tail::Masked && !MasksPay) ||
                    (Rest == Tail::Branchless && !RungsPay);
    if (All || !Hopeless)
      Endings.push_back({.Rest = Rest});
    if (All || (Rest == Tail::Overlap && Use.Counts.size() > 1))
      Endings.push_back({.Rest = Rest, .ShortPath = true});
  }
  // A nest is first priced with one tail, which should take its narrow rows
  // too.
  if (HasPlainRows)
    std::ranges::stable_partition(Endings, &Shape::ShortPath);
  auto AlsoWith = [&](bool Shape::*Extra) {
    for (Shape S : SmallVector<Shape>(Endings)) {
      S.*Extra = true;
      Endings.push_back(S);
    }
  };
  if (All || Use.ReadBack > 0)
    AlsoWith(&Shape::RepeatLast);
  if (All || static_cast<double>(Use.Counts.back().Count) *
                     static_cast<double>(Use.Repeats) >
                 Machine.Cpu->SecondCacheBytes / 16)
    AlsoWith(&Shape::Prefetch);
  return Endings;
}

/// Whether so many elements would be moved one by one that pricing is a waste.
static bool isMostlyScalar(const Plan &P, unsigned Lanes) {
  constexpr int64_t MostElements = 256;
  return Lanes * count_if(P.liveNodes(),
                          [&](NodeId Id) {
                            const Node &N = P[Id];
                            return N.isAccess() && N.Form.Step &&
                                   !N.Form.Step->isZero() && N.Members == 1 &&
                                   !N.isGrouped() && !N.isTransposed() &&
                                   !P.isContiguous(Id);
                          }) >
         MostElements;
}

SmallVector<Shape, 0> shapesFor(const Analyses &A, const Plan &P,
                                const Surroundings &Use, const Hints &Asked,
                                const Options &Opts, bool Unpruned) {
  PlanPattern Forced = Opts.Force.value_or(PlanPattern());
  bool All = Unpruned || Opts.RandomSeed ||
             !all_of(Forced.Words, namesStrategy) || Asked.MaskedTail == true;
  unsigned OnlyLanes = Forced.Lanes ? Forced.Lanes : Asked.Lanes;
  unsigned OnlyUnroll = Forced.Unroll ? Forced.Unroll : Asked.Unroll;
  bool IsFiltered = Opts.Force || !Opts.Disabled.empty();

  SmallVector<Shape, 0> Shapes;
  SmallVector<Shape> Endings = endingsFor(P, A.Machine, Use, All);
  uint64_t Longest = P.Nested
                         ? A.SE.getUnsignedRangeMax(P.Count).getLimitedValue()
                         : Use.Counts.back().Count * P.Rolled;
  auto Bodies = [&](unsigned Lanes) {
    if (!Unpruned && !Opts.Force && !Asked.Forced && isMostlyScalar(P, Lanes))
      return SmallVector<Shape, 0>();
    if (P.Nested)
      return tilesFor(A, P, Lanes, OnlyUnroll, Opts);
    return map_to_vector<0>(
        OnlyUnroll ? SmallVector<unsigned>{OnlyUnroll}
                   : unrollsFor(P, Lanes, Longest),
        [&](unsigned Unroll) { return Shape{Lanes, Unroll}; });
  };
  for (unsigned Lanes : OnlyLanes
                            ? SmallVector<unsigned>{OnlyLanes}
                            : widthsFor(P, A.Machine, Longest,
                                        Opts.RandomSeed.has_value(), Unpruned))
    for (const Shape &Body : Bodies(Lanes))
      for (Shape S : Endings) {
        S.Lanes = Lanes;
        S.Unroll = Body.Unroll;
        S.Rows = Body.Rows;
        S.CacheBytes = Body.CacheBytes;
        if (!All && !Asked.Forced && S.Lanes * S.Unroll > MostUpdates &&
            hasUpdates(P))
          continue;
        std::string Name = IsFiltered ? planName(P.Words, S) : "";
        if (Asked.MaskedTail.value_or(S.Rest == Tail::Masked) ==
                (S.Rest == Tail::Masked) &&
            Forced.matches(Name) && none_of(Opts.Disabled, [&](StringRef Word) {
              return hasWord(Name, Word);
            }))
          Shapes.push_back(S);
      }
  return Shapes;
}

} // namespace lanewise
