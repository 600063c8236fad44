// Accesses that have an index, and yet are no gathers.
#include "emit/body/Body.h"

using namespace llvm;

namespace lanewise {

/// The lanes fall into blocks of as many as share an element. A block has the
/// element of its first lane, and from some lane on that of its last.
Value *Body::loadRepeating(NodeId Id, const MemoryUse::Repeating &Way) {
  const Node &N = P[Id];
  bool Falls = smallConstant(Way.Position.Step) < 0;
  unsigned Period = 1U << Way.Shift, Block = std::min(Period, W.Lanes),
           Span = ((W.Lanes / Block - 1) * Way.Stride) + 1,
           Piece = bit_floor(Span);
  auto Spread = [&](unsigned Lane) {
    Value *First = addressOf(N, Falls ? W.Lanes - 1 - Lane : Lane);
    auto PieceAt = [&](unsigned Element) {
      return read(Id, withLanes(N.Ty, Piece),
                  B.CreateConstGEP1_64(N.Ty, First, Element));
    };
    Value *All = PieceAt(0);
    if (Span > Piece)
      All = concatenate(B, {All, PieceAt(Span - Piece)});
    return permute(B, All, map_to_vector(seq(W.Lanes), [&](unsigned Own) {
                     unsigned Element = Own / Block * Way.Stride;
                     return static_cast<int>(Element < Piece
                                                 ? Element
                                                 : Element + 2 * Piece - Span);
                   }));
  };
  // All the vectors of a loop start at the same place in their periods.
  bool IsSteady = W.Loop && W.Lanes >= Period;
  auto LateLanes = [&]() -> Value * {
    Value *Lowest = B.CreateAdd(IsSteady ? W.Loop->Begin : W.First,
                                B.getInt64(Falls ? W.Lanes - 1 : 0));
    Type *Ty = B.getIntNTy(8 * std::min<int64_t>(P.bytesOf(Id), 4));
    Value *Room =
        B.CreateAnd(B.CreateNot(B.CreateTrunc(
                        E.Once.evaluate(B, Way.Position, Lowest), Ty)),
                    Period - 1);
    Value *InBlock = B.CreateAnd(laneNumbers(Ty, W.Lanes), Block - 1);
    if (Period == 2 && !isa<Constant>(Room))
      return B.CreateIsNotNull(InBlock);
    return B.CreateICmpUGT(InBlock, splat(B, Room, W.Lanes));
  };
  Value *Late = IsSteady ? hoisted(LateLanes) : LateLanes();
  Value *Rising = Spread(0);
  if (!isa<ConstantAggregateZero>(Late))
    Rising = B.CreateSelect(Late, Spread(Block - 1), Rising);
  return Falls ? reverseLanes(B, Rising) : Rising;
}

std::optional<Body::WholeRow> Body::wholeRowOf(const Node &N) {
  const auto *Way = N.route<MemoryUse::Permuted>();
  if (!Way || Way->Places.size() != W.Lanes || Active)
    return std::nullopt;
  SmallVector<int> Lanes(W.Lanes);
  for (auto [Lane, Place] : enumerate(Way->Places))
    Lanes[Place] = static_cast<int>(Lane);
  Value *Mask = maskOf(N);
  return WholeRow{addressOf(N, Lanes[0]),
                  Mask ? permute(B, Mask, Lanes) : nullptr, Way->Places, Lanes};
}

} // namespace lanewise
