// A plan with tuples has one layout for every value: the members of the first
// iteration, then those of the next. So each node is one vector.
#include "emit/body/Body.h"
#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace lanewise {

/// \p Id with \p Members lanes for each iteration.
Value *Body::spread(NodeId Id, unsigned Members) {
  if (P[Id].Members == Members)
    return vector(Id);
  if (P[Id].Uniform)
    return broadcast(Id, W.Lanes * Members);
  return permute(B, vector(Id), createReplicatedMask(Members, W.Lanes));
}

/// The first and the length of each access that moves \p N. They are powers of
/// two, as in the end they must be, so that the cost model sees them.
SmallVector<std::pair<unsigned, unsigned>, 2> Body::piecesOf(NodeId Id) const {
  unsigned Members = P[Id].Members, Total = W.Lanes * Members;
  unsigned Run = smallConstant(P[Id].Form.Step) == P.bytesOf(Id) * Members
                     ? Total
                     : Members;
  unsigned Fit = E.A.Machine.VectorBits / 8 / P.bytesOf(Id);
  SmallVector<std::pair<unsigned, unsigned>, 2> Pieces;
  for (unsigned First = 0; First < Total; First += Pieces.back().second)
    Pieces.emplace_back(First, std::min(Fit, bit_floor(Run - (First % Run))));
  return Pieces;
}

Value *Body::addressOfMember(const Node &N, unsigned Lane) {
  return B.CreateConstGEP1_64(N.Ty, addressOf(N, Lane / N.Members),
                              Lane % N.Members);
}

/// \p Into, with the lanes of \p From that \p Picks names; -1 keeps its own.
static Value *blendIn(Builder &B, Value *Into, Value *From,
                      ArrayRef<int> Picks) {
  auto Lanes = static_cast<int>(Picks.size());
  if (lanesOf(From) == 1 && count(Picks, 0) == 1)
    return B.CreateInsertElement(Into, From, find(Picks, 0) - Picks.begin());
  Value *Moved = permute(B, From, Picks);
  return isa<PoisonValue>(Into)
             ? Moved
             : B.CreateShuffleVector(
                   Into, Moved, map_to_vector(seq(Lanes), [&](int Lane) {
                     return Picks[Lane] < 0 ? Lane : Lanes + Lane;
                   }));
}

Value *Body::gatherTuple(const Node &N) {
  unsigned Total = W.Lanes * N.Members;
  if (all_of(N.Operands, [&](NodeId In) { return P[In].Uniform; })) {
    auto Parts = map_to_vector(seq(Total), [&](unsigned Lane) {
      return E.Once.uniform(N.Operands[Lane % N.Members]);
    });
    return hoisted([&] { return concatenate(B, Parts); });
  }
  // Members of one pack come over in one shuffle.
  MapVector<NodeId, SmallVector<int>> Sources;
  for (unsigned Lane : seq(Total)) {
    NodeId Source = N.Operands[Lane % N.Members];
    auto Pick = static_cast<int>(Lane / N.Members);
    if (const Node &Part = P[Source]; Part.Kind == Op::Member) {
      Source = Part.Operands[0];
      Pick = (Pick * static_cast<int>(P[Source].Members)) + Part.Swizzle[0];
    }
    Sources.try_emplace(Source, Total, -1).first->second[Lane] = Pick;
  }
  Value *All = PoisonValue::get(withLanes(N.Ty, Total));
  if (Sources.size() == 2 && P[Sources.front().first].Members > 1 &&
      P[Sources.front().first].Members == P[Sources.back().first].Members) {
    Value *First = vector(Sources.front().first);
    SmallVector<int> Mask = Sources.front().second;
    for (auto [Pick, Other] : zip(Mask, Sources.back().second))
      Pick = Pick >= 0 ? Pick : Other + static_cast<int>(lanesOf(First));
    return B.CreateShuffleVector(First, vector(Sources.back().first), Mask);
  }
  for (const auto &[Source, Picks] : Sources)
    All = blendIn(B, All, vector(Source), Picks);
  return All;
}

Value *Body::tupleValue(NodeId Id) {
  const Node &N = P[Id];
  unsigned Total = W.Lanes * N.Members;
  switch (N.Kind) {
  case Op::Carried:
    return E.Carried.read(B, *P.carryOf(Id), W.Lanes, W.Copy);
  case Op::Tuple:
    return gatherTuple(N);
  case Op::Member: {
    Value *Pack = vector(N.Operands[0]);
    return W.Lanes == 1
               ? laneOf(B, Pack, N.Swizzle[0])
               : permute(B, Pack,
                         createStrideMask(N.Swizzle[0],
                                          P[N.Operands[0]].Members, W.Lanes));
  }
  case Op::Load: {
    Value *All = PoisonValue::get(withLanes(N.Ty, Total));
    for (auto [First, Length] : piecesOf(Id)) {
      Value *Piece = B.CreateAlignedLoad(
          withLanes(N.Ty, Length), addressOfMember(N, First),
          commonAlignment(N.Alignment, P.bytesOf(Id)));
      SmallVector<int> Picks(Total, -1);
      std::iota(&Picks[First], &Picks[First] + Length, 0);
      All = Length == Total ? Piece : blendIn(B, All, Piece, Picks);
    }
    return All;
  }
  default:
    SmallVector<Value *, 3> Operands;
    for (auto [Index, In] : enumerate(N.Operands))
      Operands.push_back(prefersScalar(N, Index) ? E.Once.uniform(In)
                                                 : spread(In, N.Members));
    return apply(B, N, Operands, Total, E.A.Machine);
  }
}

SmallVector<std::pair<Value *, Value *>> Body::tupleWrites(NodeId Store) {
  const Node &N = P[Store];
  Value *All = spread(N.Operands[0], N.Members);
  SmallVector<std::pair<Value *, Value *>> Writes;
  for (auto [First, Length] : piecesOf(Store)) {
    Value *Piece = slice(B, All, First, Length);
    Writes.emplace_back(Piece, addressOfMember(N, First));
  }
  return Writes;
}

} // namespace lanewise
