// The members of each iteration, as one value.
#include "emit/Primitives.h"
#include "emit/body/MemberCode.h"
#include "emit/shuffle/RowTree.h"
#include "plan/Folding.h"

using namespace llvm;

namespace lanewise {

static Folding foldingOf(const Node &N) {
  return std::get<RowFolding>(N.Own).Fold;
}

Value *MemberCode::packBits(const Node &Bits) {
  unsigned Members = P[Bits.Operands[0]].Members, Lanes = Owner.W.Lanes;
  // As many rows at a time as make one movemask.
  unsigned Rows = std::clamp(Machine.VectorBits / 8 / Members, 1U, Lanes);
  bool AreAdjacent = P.hasAdjacentRecords(Bits.Operands[0]);
  SmallVector<Value *> Words;
  for (unsigned First = 0; First < Lanes; First += Rows) {
    LaneMap Map{{}, AreAdjacent ? Rows * Members : Members, Members};
    for (unsigned Row : seq(AreAdjacent ? 1 : Rows))
      Map.Runs.push_back({First + Row, 0});
    Value *Flags = evaluate(Bits.Operands[0], Map);
    Words.push_back(B.CreateBitCast(Flags, withLanes(Bits.Ty, Rows)));
  }
  return concatenate(B, Words);
}

Value *MemberCode::sumGroups(const Node &Sums, const LaneMap &Map) {
  unsigned Each = termsPerSum(P[Sums.Operands[0]].Ty, Sums.Ty);
  LaneMap OfTerms{Map.Runs, Each * Map.RunLength, Each * Map.Members};
  for (LaneMap::Place &Start : OfTerms.Runs)
    Start.Member *= Each;
  MemberCode Terms(Owner);
  Value *First = Terms.valueOf(Sums.Operands[0], OfTerms);
  return sumInGroups(B, First, Terms.valueOf(Sums.Operands[1], OfTerms),
                     std::get<NarrowTerm::Form>(Sums.Own), Sums.Ty, Machine);
}

/// A register with \p Width partial results for each of \p Rows.
Value *MemberCode::foldAlong(const Node &Fold, ArrayRef<unsigned> Rows,
                             unsigned Width) {
  unsigned Members = P[Fold.Operands[0]].Members;
  Value *Total = nullptr;
  for (unsigned Done = 0; Done < Members; Done += Width) {
    // The last run ends with the row, and so repeats some members.
    unsigned First = std::min(Done, Members - Width);
    LaneMap Map{{}, Width, Members};
    for (unsigned Row : Rows)
      Map.Runs.push_back({Row, First});
    Value *V = evaluate(Fold.Operands[0], Map);
    if (First < Done && !isIdempotent(foldingOf(Fold)))
      V = B.CreateShuffleVector(
          V, splat(B, identityOf(foldingOf(Fold), Fold.Ty), Map.lanes()),
          map_to_vector(seq(Map.lanes()), [&](unsigned Lane) {
            return static_cast<int>(
                First + (Lane % Width) < Done ? Lane + Map.lanes() : Lane);
          }));
    Total = Total ? combine(B, foldingOf(Fold), Total, V) : V;
  }
  return Total;
}

/// Folds \p Rows rows, which start out \p Width lanes each, into a lane each.
Value *MemberCode::foldTree(const Node &Fold, unsigned FirstRow, unsigned Rows,
                            unsigned Width) {
  int Block =
      std::min(static_cast<int>(Width),
               static_cast<int>(BlockBits / 8 / P.bytesOf(Fold.Operands[0])));
  unsigned Members = P[Fold.Operands[0]].Members,
           InRegister = Machine.VectorBits / 8 / P.bytesOf(Fold.Operands[0]);
  // Register R holds rows R, R + Width and so on. They come out in order.
  SmallVector<Value *> Level;
  for (unsigned Register : seq(Width)) {
    SmallVector<unsigned> Held;
    for (unsigned Row = Register; Row < Rows; Row += Width)
      Held.push_back(FirstRow + Row);
    // A long row is better folded in whole registers first.
    unsigned Wide =
        Held.size() == 1 && Members >= 2 * InRegister ? InRegister : Width;
    Value *V = foldAlong(Fold, Held, Wide);
    for (; Wide > Width; Wide /= 2)
      V = combine(B, foldingOf(Fold), slice(B, V, 0, Wide / 2),
                  slice(B, V, Wide / 2, Wide / 2));
    Level.push_back(V);
    // Combining as soon as possible keeps few registers alive.
    for (int Distance = 1; Register & Distance; Distance *= 2) {
      Value *Second = Level.pop_back_val(), *First = Level.pop_back_val();
      Level.push_back(
          foldPair(B, foldingOf(Fold), First, Second, Block, Distance));
    }
  }
  return Level[0];
}

Value *MemberCode::foldRows(const Node &Fold) {
  unsigned Lanes = Owner.W.Lanes;
  unsigned InRegister = Machine.VectorBits / 8 / P.bytesOf(Fold.Operands[0]);
  unsigned Width = std::min(bit_floor(P[Fold.Operands[0]].Members), InRegister);
  SmallVector<Value *> Parts;
  if (std::get<RowFolding>(Fold.Own).InTree && Lanes >= Width / 2 &&
      Lanes > 1) {
    unsigned Rows = std::min(Lanes, InRegister);
    for (unsigned First = 0; First < Lanes; First += Rows)
      Parts.push_back(foldTree(Fold, First, Rows, std::min(Width, Rows)));
  } else {
    for (unsigned Row : seq(Lanes))
      Parts.push_back(
          foldLanes(B, foldingOf(Fold), foldAlong(Fold, Row, Width)));
  }
  return concatenate(B, Parts);
}

} // namespace lanewise
