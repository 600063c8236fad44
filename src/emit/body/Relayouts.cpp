// A Relayout of few sources is a shuffle or a chain of them. One that is part
// of a transpose shares a network with the others of its family, which are
// those with the same operands.
#include "emit/body/MemberCode.h"
#include "emit/shuffle/Transposer.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace lanewise {

static SmallVector<NodeId> familyOf(const Plan &P, const Schedule &Order,
                                    NodeId Id) {
  return filter_to_vector<12>(Order.Order, [&](NodeId Other) {
    return P[Other].Kind == Op::Relayout && P[Other].Operands == P[Id].Operands;
  });
}

bool MemberCode::needsNetwork(NodeId Relayout) const {
  const Node &N = P[Relayout];
  unsigned Iterations = Owner.W.Lanes;
  if (Iterations * N.Members == 1 || N.Ty->isIntegerTy(1) ||
      N.Ty->isPointerTy() ||
      N.Ty->getPrimitiveSizeInBits() != 8ULL * P.bytesOf(Relayout) ||
      any_of(N.Operands, [&](NodeId In) {
        return P[In].Uniform || P[In].Laid == Layout::ByUser ||
               Iterations * P[In].Members == 1 ||
               (P[In].Kind == Op::Relayout && P[In].Members == 1);
      }))
    return false;
  return N.Laid == Layout::ByUser || N.Operands.size() > 2 || Iterations > 1 ||
         familyOf(P, Owner.E.Order, Relayout).size() > 2;
}

SmallVector<Value *>
MemberCode::relayAll(ArrayRef<std::pair<NodeId, LaneMap>> Wanted,
                     Type *Widened) {
  SmallVector<Value *> Sources;
  SmallDenseMap<NodeId, unsigned, 8> Begins;
  unsigned Lanes = 0;
  for (NodeId In : P[Wanted[0].first].Operands) {
    if (!Begins.try_emplace(In, Lanes).second)
      continue;
    Lanes += Owner.W.Lanes * P[In].Members;
    if (auto Loaded = Owner.Blocks.find(In); Loaded != Owner.Blocks.end())
      append_range(Sources, Loaded->second);
    else
      Sources.push_back(Owner.vector(In));
  }
  auto Masks = map_to_vector(Wanted, [&](const auto &One) {
    return map_to_vector<16>(seq(One.second.lanes()), [&](unsigned Lane) {
      auto [Iteration, Member] = One.second.at(Lane);
      MemberOf From = P.sourceOf(One.first, Member);
      return static_cast<int>(Begins.at(From.Id) +
                              (Iteration * P[From.Id].Members) + From.Index);
    });
  });
  return transpose(B, Sources, Masks, Widened, Machine);
}

void MemberCode::emitFamily(NodeId Relayout) {
  SmallVector<NodeId> Family = familyOf(P, Owner.E.Order, Relayout);
  erase_if(Family, [&](NodeId Id) { return !needsNetwork(Id); });
  if (Relayout != Family[0])
    return;
  // The narrowest type that they are all extended to, if nothing else is done
  // with them.
  NodeId Narrowest = NoNode;
  bool AreExtended = all_of(P.liveNodes(), [&](NodeId User) {
    const Node &N = P[User];
    if (none_of(N.inputs(),
                [&](NodeId In) { return is_contained(Family, In); }))
      return true;
    if (Narrowest == NoNode || P.bytesOf(User) < P.bytesOf(Narrowest))
      Narrowest = User;
    return N.Kind == Op::Compute && extendsInteger(N.What.Opcode);
  });
  auto Wanted = map_to_vector(Family, [&](NodeId Id) {
    return std::pair(Id, LaneMap::inOrder(Owner.W.Lanes, P[Id].Members));
  });
  Type *Widened = AreExtended && Narrowest != NoNode
                      ? B.getIntNTy(8 * P.bytesOf(Narrowest))
                      : nullptr;
  for (auto [Id, V] : zip(Family, relayAll(Wanted, Widened)))
    Owner.Vectors[Id] = V;
}

Value *MemberCode::relay(NodeId Relayout, const LaneMap &Map) {
  const Node &N = P[Relayout];
  unsigned Lanes = Map.lanes();
  auto SourceOf = [&](unsigned Lane) {
    return P.sourceOf(Relayout, Map.at(Lane).Member);
  };
  if (all_of(N.Operands, [&](NodeId In) { return P[In].Uniform; })) {
    auto Parts = map_to_vector(seq(Lanes), [&](unsigned Lane) {
      return Owner.E.Once.uniform(SourceOf(Lane).Id);
    });
    return Owner.hoisted([&] { return concatenate(B, Parts); });
  }
  // A source without a layout is made for the iterations that these lanes have.
  auto Iterations = map_to_vector(
      seq(Lanes), [&](unsigned Lane) { return Map.at(Lane).Iteration; });
  auto [First, Last] = std::ranges::minmax(Iterations);
  MapVector<NodeId, SmallVector<int>> Masks;
  for (auto [Lane, Iteration] : enumerate(Iterations)) {
    auto [Id, Index] = SourceOf(Lane);
    unsigned Skipped = P[Id].Laid == Layout::ByUser ? First : 0;
    Masks.try_emplace(Id, Lanes, -1).first->second[Lane] =
        static_cast<int>(((Iteration - Skipped) * P[Id].Members) + Index);
  }
  auto VectorOf = [&](NodeId Id) {
    if (P[Id].Laid == Layout::InOrder)
      return Owner.vector(Id);
    SaveAndRestore Outer(Known, DenseMap<NodeId, Value *>());
    unsigned Members = P[Id].Members;
    return valueOf(Id, {{{First, 0}}, (Last - First + 1) * Members, Members});
  };
  auto Sources = map_to_vector(make_first_range(Masks), VectorOf);
  if (Sources.size() == 1)
    return pick(B, Sources[0], Masks.front().second);
  if (Sources.size() == 2 && lanesOf(Sources[0]) > 1 &&
      lanesOf(Sources[0]) == lanesOf(Sources[1])) {
    SmallVector<int> Mask = Masks.front().second;
    for (auto [Pick, Other] : zip(Mask, Masks.back().second))
      Pick = Pick >= 0 ? Pick : Other + static_cast<int>(lanesOf(Sources[0]));
    return B.CreateShuffleVector(Sources[0], Sources[1], Mask);
  }
  Value *All = PoisonValue::get(withLanes(N.Ty, Lanes));
  for (auto [Source, Mask] : zip(Sources, make_second_range(Masks)))
    All = blendIn(B, All, Source, Mask);
  return All;
}

} // namespace lanewise
