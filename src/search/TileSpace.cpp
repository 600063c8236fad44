#include "search/TileSpace.h"
#include "legal/Tiling.h"

using namespace llvm;

namespace lanewise {

namespace {

/// What one body of a tile takes.
struct Needs {
  /// Vector registers that live through an innermost loop.
  unsigned Registers = 0;
  unsigned Nodes = 0;
  unsigned Batch = 1;
  /// Whether an update needs no register but its operands and its accumulator.
  bool UpdatesInPlace = true;
};

} // namespace

static Needs needsOf(const Analyses &A, const Plan &P, unsigned Lanes) {
  SmallVector<NodeId> Live = P.liveNodes();
  Needs One;
  for (NodeId Id : Live) {
    const Node &N = P[Id];
    bool GoesByLane =
        N.isAccess() && !(N.Form.Step && N.Form.Step->isZero()) &&
        !N.isTransposed() &&
        (!P.isContiguous(Id) ||
         (N.Mask != NoNode && !A.Machine.hasMaskedAccess(8 * P.bytesOf(Id))));
    One.Nodes += GoesByLane ? Lanes * (N.Mask == NoNode ? 1 : 4) : !N.Uniform;
  }
  for (const InnerLoop &L : P.Inner) {
    unsigned Registers = 0;
    for (const Carry &C : L.Carries)
      if (is_contained(Live, C.Phi) && !P[C.Phi].Ty->isIntegerTy(1))
        Registers += L.hasLanes() ? Lanes
                                  : divideCeil(8 * P.bytesOf(C.Phi) * Lanes,
                                               A.Machine.VectorBits);
    for (const Carry &C : L.Carries)
      One.UpdatesInPlace &= none_of(P[C.Next].Operands, [&](NodeId In) {
        return P[In].Kind == Op::Compute;
      });
    One.Registers = std::max(One.Registers, Registers);
    One.Nodes *= L.hasLanes() ? Lanes : std::max(1U, L.batch() / 2);
    One.Batch = std::max(One.Batch, L.batch());
  }
  return One;
}

static bool isLegal(const Analyses &A, const Plan &P, const Shape &S) {
  return !errorToBool(guardsForTiles(A, P, S).takeError());
}

SmallVector<Shape, 0> tilesFor(const Analyses &A, const Plan &P, unsigned Lanes,
                               unsigned Unroll, const Options &Opts) {
  constexpr unsigned LargestTile = 400;
  // Random plans get blocks that a small test overflows.
  constexpr unsigned TinyCache = 256;
  Needs One = needsOf(A, P, Lanes);

  auto Fits = [&](unsigned Copies, unsigned Rows) {
    // One row's loads stay while the other rows use them.
    unsigned Others =
        (Rows > 1 || One.Batch > 1 ? Copies * One.Registers * One.Batch : 2) +
        (One.UpdatesInPlace ? 1 : 2);
    unsigned Bodies = Copies * Rows;
    // A chain that waits on an exit test or on a neighbour is long, and worth
    // some spills.
    return Bodies <=
               ((P.diverges() || P.wavefront()) && One.Nodes < 64 ? 2 : 1) ||
           (Bodies * One.Nodes <= LargestTile &&
            (One.Registers ? (Bodies * One.Registers) + Others <=
                                 A.Machine.vectorRegisters()
                           : Bodies * One.Batch <= 8));
  };
  auto Longest = [&](const SCEV *Count) {
    return A.SE.getUnsignedRangeMax(Count).getLimitedValue();
  };
  unsigned OnlyRows = Opts.Force && !P.Around.empty() ? Opts.Force->Rows : 0;
  uint64_t MostRows =
      rowsShareLoads(A, P) || (Opts.RandomSeed && !P.Around.empty())
          ? Longest(P.loopAt(P.Around.back()).Count)
          : 1;

  // More would share nothing, or be wasted at an exit.
  unsigned MostCopies =
      P.Strip || (P.Inner.empty() && MostRows == 1 && !P.otherParts()) ? 2 : 8;

  SmallVector<Shape, 0> Tiles;
  for (unsigned Copies : {1, 2, 4, 8, 16}) {
    if (Unroll ? Copies != Unroll
               : Copies > 1 && (P.hasInnerLanes() || Copies > MostCopies ||
                                !Fits(Copies, 1) ||
                                uint64_t{Copies} * Lanes > Longest(P.Count)))
      continue;
    unsigned Wanted = Opts.RandomSeed ? 8 : 2;
    for (unsigned Rows : OnlyRows ? SmallVector<unsigned>{OnlyRows}
                                  : SmallVector<unsigned>{8, 6, 4, 3, 2, 1}) {
      if (Wanted == 0 ||
          (!OnlyRows && Rows > 1 && (Rows > MostRows || !Fits(Copies, Rows))))
        continue;
      Shape S{.Lanes = Lanes, .Unroll = Copies, .Rows = Rows}, Blocked = S;
      Blocked.CacheBytes =
          Opts.RandomSeed
              ? TinyCache
              : static_cast<unsigned>(A.Machine.Cpu->SecondCacheBytes / 2);
      bool Blocks = !is_contained(Opts.Disabled, "blocked") &&
                    Blocking::of(A, P, Blocked) && isLegal(A, P, Blocked);
      if (Blocks)
        Tiles.push_back(Blocked);
      // An illegal one is kept only to be refused, with its reason.
      if (Blocks ? Opts.RandomSeed.has_value()
                 : isLegal(A, P, S) || Copies * Rows == 1)
        Tiles.push_back(S);
      Wanted -= !Tiles.empty() && Tiles.back().Unroll == Copies &&
                Tiles.back().Rows == Rows;
    }
  }
  // The most work for each load, and then the fewest iterations left over.
  stable_sort(Tiles, [](const Shape &X, const Shape &Y) {
    auto Reuse = [](const Shape &S) {
      return std::pair(-static_cast<double>(S.Unroll * S.Rows) /
                           (S.Unroll + S.Rows),
                       S.Unroll);
    };
    return Reuse(X) < Reuse(Y);
  });
  return Tiles;
}

} // namespace lanewise
