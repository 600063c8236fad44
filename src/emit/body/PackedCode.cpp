#include "emit/body/PackedCode.h"
#include "emit/shuffle/RowTree.h"
#include "plan/Folding.h"

using namespace llvm;

namespace lanewise {

Value *PackedCode::addressOf(const Node &Access, LaneMap::Run Place) {
  return B.CreateConstGEP1_64(
      Access.Ty, Owner.addressOf(Access, Place.Iteration), Place.Member);
}

Value *PackedCode::valueOf(NodeId Id, const LaneMap &Map, unsigned Members) {
  if (Value *Done = Known.lookup(Id))
    return Done;
  const Node &N = P[Id];
  auto EachLane = [&](auto Element) {
    return map_to_vector(seq(Map.lanes()), [&](unsigned Lane) {
      return Element(Map.at(Lane, Members));
    });
  };
  Value *V = nullptr;
  if (N.Uniform) {
    V = Owner.broadcast(Id, Map.lanes());
  } else if (N.Members == 1) {
    V = Map.lanes() == 1
            ? laneOf(B, Owner.vector(Id), Map.at(0, Members).Iteration)
            : permute(B, Owner.vector(Id), EachLane([](LaneMap::Run At) {
                        return static_cast<int>(At.Iteration);
                      }));
  } else if (N.Kind == Op::Tuple) {
    auto Parts = EachLane([&](LaneMap::Run At) {
      return Owner.E.Once.uniform(N.Operands[At.Member]);
    });
    V = Owner.hoisted([&] { return concatenate(B, Parts); });
  } else if (N.Kind == Op::Load && !N.Swizzle.empty()) {
    // The whole records that these lanes lie in.
    LaneMap::Run First{Map.Runs[0].Iteration, 0};
    Value *Records = B.CreateAlignedLoad(
        withLanes(N.Ty, std::max(Map.lanes(), Members)), addressOf(N, First),
        commonAlignment(N.Alignment, P.bytesOf(Id)));
    auto Fields = EachLane([&](LaneMap::Run At) {
      return static_cast<int>((At.Iteration - First.Iteration) * Members) +
             N.Swizzle[At.Member];
    });
    V = Fields.size() == 1 ? laneOf(B, Records, Fields[0])
                           : permute(B, Records, Fields);
  } else if (N.Kind == Op::Load) {
    V = concatenate(B,
                    map_to_vector(Map.Runs, [&](LaneMap::Run Start) -> Value * {
                      return B.CreateAlignedLoad(
                          withLanes(N.Ty, Map.RunLength), addressOf(N, Start),
                          commonAlignment(N.Alignment, P.bytesOf(Id)));
                    }));
  } else {
    SmallVector<Value *, 3> Operands;
    for (auto [Index, In] : enumerate(N.Operands))
      Operands.push_back(prefersScalar(N, Index) ? Owner.E.Once.uniform(In)
                                                 : valueOf(In, Map, Members));
    V = apply(B, N, Operands, Map.lanes(), Owner.E.A.Machine);
  }
  return Known[Id] = V;
}

SmallVector<std::pair<Value *, Value *>>
PackedCode::storeRecords(NodeId Store) {
  const Node &N = P[Store];
  unsigned Members = N.Members, Iterations = Owner.W.Lanes;
  bool AreAdjacent = P.hasAdjacentRecords(Store);
  unsigned Lanes = AreAdjacent ? Iterations : std::max(Iterations, Members);
  unsigned RunLength = AreAdjacent ? Lanes : Members;
  SmallVector<std::pair<Value *, Value *>> Writes;
  for (unsigned First = 0; First < Iterations * Members; First += Lanes) {
    LaneMap Map{{}, RunLength};
    for (unsigned Start = First; Start < First + Lanes; Start += RunLength)
      Map.Runs.push_back({Start / Members, Start % Members});
    Known.clear();
    Value *V = valueOf(N.Operands[0], Map, Members);
    for (auto [Number, Start] : enumerate(Map.Runs)) {
      Value *Run = slice(B, V, Number * RunLength, RunLength);
      Writes.emplace_back(Run, addressOf(N, Start));
    }
  }
  return Writes;
}

Value *PackedCode::packBits(const Node &Bits) {
  unsigned Members = P[Bits.Operands[0]].Members, Lanes = Owner.W.Lanes;
  // As many rows at a time as make one movemask.
  unsigned Rows =
      std::clamp(Owner.E.A.Machine.VectorBits / 8 / Members, 1U, Lanes);
  bool AreAdjacent = P.hasAdjacentRecords(Bits.Operands[0]);
  SmallVector<Value *> Words;
  for (unsigned First = 0; First < Lanes; First += Rows) {
    LaneMap Map{{}, AreAdjacent ? Rows * Members : Members};
    for (unsigned Row : seq(AreAdjacent ? 1 : Rows))
      Map.Runs.push_back({First + Row, 0});
    Known.clear();
    Value *Flags = permute(B, valueOf(Bits.Operands[0], Map, Members),
                           map_to_vector(seq(Map.lanes()), [&](unsigned Lane) {
                             return static_cast<int>(Lane / Members * Members) +
                                    Bits.Swizzle[Lane % Members];
                           }));
    Words.push_back(B.CreateBitCast(Flags, withLanes(Bits.Ty, Rows)));
  }
  return concatenate(B, Words);
}

/// A register with \p Width partial results for each of \p Rows.
Value *PackedCode::foldAlong(const Node &Fold, ArrayRef<unsigned> Rows,
                             unsigned Width) {
  unsigned Members = P[Fold.Operands[0]].Members;
  Value *Total = nullptr;
  for (unsigned Done = 0; Done < Members; Done += Width) {
    // The last run ends with the row, and so repeats some members.
    unsigned First = std::min(Done, Members - Width);
    LaneMap Map{{}, Width};
    for (unsigned Row : Rows)
      Map.Runs.push_back({Row, First});
    Known.clear();
    Value *V = valueOf(Fold.Operands[0], Map, Members);
    if (First < Done && !isIdempotent(Fold.Fold))
      V = B.CreateShuffleVector(
          V, splat(B, identityOf(Fold.Fold, Fold.Ty), Map.lanes()),
          map_to_vector(seq(Map.lanes()), [&](unsigned Lane) {
            return static_cast<int>(
                First + (Lane % Width) < Done ? Lane + Map.lanes() : Lane);
          }));
    Total = Total ? combine(B, Fold.Fold, Total, V) : V;
  }
  return Total;
}

/// Folds \p Rows rows, which start out \p Width lanes each, into a lane each.
Value *PackedCode::foldTree(const Node &Fold, unsigned FirstRow, unsigned Rows,
                            unsigned Width) {

  int Block =
      std::min(static_cast<int>(Width),
               static_cast<int>(BlockBits / 8 / P.bytesOf(Fold.Operands[0])));
  // Register R holds rows R, R + Width and so on. They come out in order.
  SmallVector<Value *> Level;
  for (unsigned Register : seq(Width)) {
    SmallVector<unsigned> Held;
    for (unsigned Row = Register; Row < Rows; Row += Width)
      Held.push_back(FirstRow + Row);
    Level.push_back(foldAlong(Fold, Held, Width));
    // Combining as soon as possible keeps few registers alive.
    for (int Distance = 1; Register & Distance; Distance *= 2) {
      Value *Second = Level.pop_back_val(), *First = Level.pop_back_val();
      Level.push_back(foldPair(B, Fold.Fold, First, Second, Block, Distance));
    }
  }
  return Level[0];
}

Value *PackedCode::foldRows(const Node &Fold) {
  unsigned Lanes = Owner.W.Lanes;
  unsigned InRegister =
      Owner.E.A.Machine.VectorBits / 8 / P.bytesOf(Fold.Operands[0]);
  unsigned Width = std::min(bit_floor(P[Fold.Operands[0]].Members), InRegister);
  SmallVector<Value *> Parts;
  if (P.Rows == RowMethod::Tree && Lanes >= Width / 2 && Lanes > 1) {
    unsigned Rows = std::min(Lanes, InRegister);
    for (unsigned First = 0; First < Lanes; First += Rows)
      Parts.push_back(foldTree(Fold, First, Rows, std::min(Width, Rows)));
  } else {
    for (unsigned Row : seq(Lanes))
      Parts.push_back(foldLanes(B, Fold.Fold, foldAlong(Fold, Row, Width)));
  }
  return concatenate(B, Parts);
}

} // namespace lanewise
