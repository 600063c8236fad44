#include "emit/body/MemberCode.h"
#include "emit/Primitives.h"
#include "emit/shuffle/GroupCode.h"

using namespace llvm;

namespace lanewise {

/// Their lengths are powers of two, as in the end they must be, so that the
/// cost model sees each.
SmallVector<MemberCode::Piece> MemberCode::piecesOf(NodeId Access,
                                                    const LaneMap &Map,
                                                    unsigned MostBits) const {
  const Node &N = P[Access];
  bool RunsOn = smallConstant(N.Form.Step) == P.bytesOf(Access) * N.Members &&
                (N.Mask == NoNode || P[N.Mask].Members > 1);
  unsigned Fit = MostBits / 8 / P.bytesOf(Access);
  SmallVector<Piece> Pieces;
  for (unsigned Lane = 0; Lane < Map.lanes(); Lane += Pieces.back().Length) {
    unsigned Left = Map.RunLength - (Lane % Map.RunLength);
    if (!RunsOn)
      Left = std::min(Left, N.Members - Map.at(Lane).Member);
    Pieces.push_back({Lane, std::min(Fit, bit_floor(Left))});
  }
  return Pieces;
}

MemberCode::Write MemberCode::reach(const Node &Access, const LaneMap &Map,
                                    Piece Part) {
  auto [Iteration, Member] = Map.at(Part.First);
  Value *Address = B.CreateConstGEP1_64(
      Access.Ty, Owner.addressOf(Access, Iteration), Member);
  if (Access.Mask == NoNode)
    return {nullptr, Address, nullptr};
  bool IsStore = Access.Kind == Op::Store;
  if (P[Access.Mask].Members > 1)
    return {nullptr, Address,
            slice(B, valueOf(Access.Mask, Map), Part.First, Part.Length)};
  // A whole row is on or off. That takes no masked access, and no branch.
  Value *Mask = B.CreateFreeze(Owner.vector(Access.Mask));
  if (unsigned Lanes = lanesOf(Mask); Lanes > 1)
    Mask = B.CreateIsNotNull(B.CreateAnd(
        B.CreateBitCast(Mask, B.getIntNTy(Lanes)), uint64_t{1} << Iteration));
  unsigned Bytes = Machine.VectorBits / 8;
  return {nullptr,
          selectWithoutBranch(B, Mask, Address,
                              IsStore ? Owner.E.Code.presentPlace(Bytes, true)
                                      : readableZeros(B, Bytes)),
          nullptr};
}

SmallVector<Value *> MemberCode::loadPieces(NodeId Id, const LaneMap &Map,
                                            unsigned MostBits) {
  const Node &N = P[Id];
  return map_to_vector<6>(piecesOf(Id, Map, MostBits), [&](Piece Part) {
    Write From = reach(N, Map, Part);
    Type *Ty = withLanes(N.Ty, Part.Length);
    if (From.Mask)
      From.Address = Owner.presentIfEmpty(From.Address, Ty, From.Mask,
                                          /*ForStores=*/false);
    return loadLanes(B, Ty, From.Address,
                     commonAlignment(N.access().Alignment, P.bytesOf(Id)),
                     From.Mask);
  });
}

Value *MemberCode::make(NodeId Id, const LaneMap &Map) {
  const Node &N = P[Id];
  if (N.Kind == Op::Relayout)
    return relay(Id, Map);
  if (N.Kind == Op::Load)
    return concatenate(B, loadPieces(Id, Map, Machine.VectorBits));
  if (N.Kind == Op::Lookup)
    return Owner.lookUpInTable(N, valueOf(N.Operands[1], Map));
  if (N.Kind == Op::GroupSums)
    return sumGroups(N, Map);
  SmallVector<Value *, 3> Operands;
  for (auto [Index, In] : enumerate(N.Operands))
    Operands.push_back(prefersScalar(N, Index) ? Owner.E.Once.uniform(In)
                                               : valueOf(In, Map));
  return apply(B, N, Operands, Map.lanes(), Machine);
}

Value *MemberCode::valueOf(NodeId Id, const LaneMap &Map) {
  if (Value *Done = Known.lookup(Id))
    return Done;
  const Node &N = P[Id];
  Value *V = nullptr;
  if (N.Uniform) {
    V = Owner.broadcast(Id, Map.lanes());
  } else if (N.Laid == Layout::ByUser) {
    V = make(Id, Map);
  } else {
    V = pick(B, Owner.vector(Id),
             map_to_vector(seq(Map.lanes()), [&](unsigned Lane) {
               auto [Iteration, Member] = Map.at(Lane);
               return static_cast<int>((Iteration * N.Members) +
                                       (Member % N.Members));
             }));
  }
  return Known[Id] = V;
}

Value *MemberCode::evaluate(NodeId Id, const LaneMap &Map) {
  Known.clear();
  return valueOf(Id, Map);
}

void MemberCode::emit(NodeId Id) {
  const Node &N = P[Id];
  const Window &W = Owner.W;
  if (N.Kind == Op::Relayout && needsNetwork(Id))
    return emitFamily(Id);
  LaneMap Whole = LaneMap::inOrder(W.Lanes, N.Members);
  Owner.Vectors[Id] =
      N.Kind == Op::Carried
          ? Owner.E.Carried.read(B, *P.carryOf(Id), W.Lanes, W.Copy)
          : make(Id, Whole);
  // A network would rather load each block into its place. If there is none,
  // these are deleted.
  if (N.Kind == Op::Load && any_of(P.Nodes, [&](const Node &User) {
        return User.Kind == Op::Relayout && is_contained(User.Operands, Id);
      }))
    Owner.Blocks[Id] = loadPieces(Id, Whole, BlockBits);
}

SmallVector<MemberCode::Write> MemberCode::writesOf(NodeId Store) {
  const Node &N = P[Store];
  NodeId Stored = N.Operands[0];
  unsigned Iterations = Owner.W.Lanes, Total = Iterations * N.Members;
  SmallVector<Write> Writes;
  if (P[Stored].Kind == Op::Relayout && P[Stored].Laid == Layout::ByUser &&
      needsNetwork(Stored)) {
    LaneMap Whole = LaneMap::inOrder(Iterations, N.Members);
    SmallVector<std::pair<NodeId, LaneMap>> Wanted;
    for (Piece Part : piecesOf(Store, Whole, Machine.VectorBits)) {
      Writes.push_back(reach(N, Whole, Part));
      Wanted.push_back(
          {Stored, {{Whole.at(Part.First)}, Part.Length, N.Members}});
    }
    for (auto [Own, V] : zip(Writes, relayAll(Wanted)))
      Own.V = V;
    return Writes;
  }

  // A register at a time keeps few of them alive.
  bool RunsOn = N.Laid == Layout::InOrder || P.hasAdjacentRecords(Store);
  unsigned Lanes = N.Laid == Layout::InOrder ? Total
                   : RunsOn                  ? Iterations
                                             : std::max(Iterations, N.Members);
  if (isPowerOf2_32(N.Members)) // A long row fills one by itself.
    Lanes = std::max<unsigned>(
        Lanes, std::min<int64_t>(N.Members,
                                 Machine.VectorBits / 8 / P.bytesOf(Store)));
  for (unsigned First = 0; First < Total; First += Lanes) {
    LaneMap Map{{}, RunsOn ? Lanes : N.Members, N.Members};
    for (unsigned Start = First; Start < First + Lanes; Start += Map.RunLength)
      Map.Runs.push_back({Start / N.Members, Start % N.Members});
    Value *V = evaluate(Stored, Map);
    for (Piece Part : piecesOf(Store, Map, Machine.VectorBits)) {
      Writes.push_back(reach(N, Map, Part));
      Writes.back().V = slice(B, V, Part.First, Part.Length);
    }
  }
  return Writes;
}

} // namespace lanewise
