#include "emit/shuffle/RowTree.h"

using namespace llvm;

namespace lanewise {

/// The two shuffles that line the lanes up.
static std::array<SmallVector<int>, 2> pairUp(int Lanes, int Block,
                                              int Distance) {
  std::array<SmallVector<int>, 2> Masks;
  for (int Lane : seq(Lanes)) {
    if (Distance <
        Block) { // Even and odd lanes, as a horizontal add takes them.
      int InBlock = 2 * (Lane % Block);
      int Even = (InBlock / Block * Lanes) + (Lane / Block * Block) +
                 (InBlock % Block);
      Masks[0].push_back(Even);
      Masks[1].push_back(Even + 1);
    } else { // A blend, and an exchange.
      int Own = Lane & Distance ? Lane + Lanes : Lane;
      Masks[0].push_back(Own);
      Masks[1].push_back(Own ^ Distance);
    }
  }
  return Masks;
}

Value *foldPair(Builder &B, Folding Fold, Value *First, Value *Second,
                int Block, int Distance) {
  auto [Own, Partner] =
      pairUp(static_cast<int>(lanesOf(First)), Block, Distance);
  // Left alone, these become a horizontal add, which is microcoded.
  Value *Left = keepApart(B, B.CreateShuffleVector(First, Second, Own));
  return combine(B, Fold, Left, B.CreateShuffleVector(First, Second, Partner));
}

SmallVector<Value *> transposeBlocks(Builder &B, ArrayRef<Value *> Rows) {
  auto Side = static_cast<int>(Rows.size()),
       Lanes = static_cast<int>(lanesOf(Rows[0]));
  SmallVector<Value *> Now(Rows);
  for (int Round = 1; Round < Side; Round *= 2)
    Now = map_to_vector<6>(seq(Side), [&](int Row) {
      auto Zip = map_to_vector(seq(Lanes), [&](int Lane) {
        return (Lane % 2 * Lanes) + (Lane / Side * Side) +
               (Row % 2 * Side / 2) + (Lane % Side / 2);
      });
      return keepApart(
          B, B.CreateShuffleVector(Now[Row / 2], Now[(Row + Side) / 2], Zip));
    });
  return Now;
}

static Value *foldHalves(Builder &B, Folding Fold, Value *V, unsigned Lanes) {
  for (unsigned Half = lanesOf(V) / 2; Half >= Lanes; Half /= 2) {
    Value *Low = slice(B, V, 0, Half);
    V = combine(B, Fold, Low, slice(B, V, Half, Half));
  }
  return V;
}

Value *foldEach(Builder &B, Folding Fold, ArrayRef<Value *> Rows) {
  unsigned Count = Rows.size(), Width = lanesOf(Rows[0]);
  if (Count == 1)
    return foldLanes(B, Fold, Rows[0]);
  if (Count > Width) {
    Value *Front = foldEach(B, Fold, Rows.take_front(Count / 2));
    return concatenate(B,
                       {Front, foldEach(B, Fold, Rows.drop_front(Count / 2))});
  }
  // Once the rows fill a block, every block has them in order.
  unsigned Block =
      BlockBits /
      std::max(8U, bit_ceil(Rows[0]->getType()->getScalarSizeInBits()));
  auto Level = map_to_vector(Rows, [&](Value *Row) {
    return Count < Block ? foldHalves(B, Fold, Row, Count) : Row;
  });
  for (unsigned Distance = 1; Distance < Count; Distance *= 2)
    for (unsigned Row = 0; Row < Count; Row += 2 * Distance)
      Level[Row] = foldPair(B, Fold, Level[Row], Level[Row + Distance],
                            static_cast<int>(std::min(Block, Count)),
                            static_cast<int>(Distance));
  return foldHalves(B, Fold, Level[0], Count);
}

} // namespace lanewise
