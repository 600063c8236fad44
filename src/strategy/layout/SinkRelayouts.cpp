// transpose(a) - transpose(b)   is   transpose(a - b)
//
// An operation on two values that were relaid in the same way can come first,
// and then only its result has to be moved.
#include "strategy/Strategies.h"
#include <map>

using namespace llvm;

namespace lanewise {
namespace {

/// An operand that is a Relayout, perhaps extended.
struct Relaid {
  NodeId Relayout;
  NodeId Extension = NoNode;
};

/// For each source on the left, the one on the right.
using Partners = SmallMapVector<NodeId, NodeId, 8>;

} // namespace

static std::optional<Relaid> asRelaid(const Plan &P, NodeId Id) {
  Relaid Found{Id};
  if (P[Id].is(Instruction::ZExt) || P[Id].is(Instruction::SExt))
    Found = {P[Id].Operands[0], Id};
  const Node &N = P[Found.Relayout];
  if (N.Kind != Op::Relayout || N.Laid != Layout::InOrder ||
      any_of(N.Operands, [&](NodeId In) { return P[In].Members == 1; }))
    return std::nullopt;
  return Found;
}

static bool pairSources(const Plan &P, NodeId User, Partners &Sources) {
  NodeId Left = asRelaid(P, P[User].Operands[0]).value().Relayout,
         Right = asRelaid(P, P[User].Operands[1]).value().Relayout;
  return P[Left].Members == P[Right].Members &&
         all_of(seq(P[Left].Members), [&](unsigned Member) {
           MemberOf X = P.sourceOf(Left, Member), Y = P.sourceOf(Right, Member);
           return X.Index == Y.Index && P[X.Id].Members == P[Y.Id].Members &&
                  Sources.try_emplace(X.Id, Y.Id).first->second == Y.Id;
         });
}

/// \p Alike do one thing to the same two families of Relayouts.
static void sink(Plan &P, ArrayRef<NodeId> Alike) {
  Partners Sources;
  size_t Needed = 0, Computed = 0;
  Node Model = P[Alike[0]];
  for (NodeId Id : Alike) {
    if (!pairSources(P, Id, Sources))
      return;
    Needed += P[Id].Members;
    Model.What.Flags &= P[Id].What.Flags;
  }
  for (NodeId Source : make_first_range(Sources))
    Computed += P[Source].Members;
  Relaid Left = asRelaid(P, Model.Operands[0]).value(),
         Right = asRelaid(P, Model.Operands[1]).value();
  if (Computed > Needed || P.bytesOf(Alike[0]) > P.bytesOf(Left.Relayout) +
                                                     P.bytesOf(Right.Relayout))
    return;

  auto Extended = [&](NodeId Source, Relaid Like) {
    return Like.Extension == NoNode ? Source
                                    : P.compute(P[Like.Extension].What,
                                                P[Like.Extension].Ty, Source);
  };
  for (auto &[Source, Other] : Sources)
    Other = P.compute(Model.What, Model.Ty,
                      {Extended(Source, Left), Extended(Other, Right)},
                      Model.Source);
  auto Results = to_vector(make_second_range(Sources));
  for (NodeId Id : Alike) {
    NodeId Old = asRelaid(P, P[Id].Operands[0]).value().Relayout;
    auto Members = map_to_vector(seq(P[Old].Members), [&](unsigned Member) {
      MemberOf From = P.sourceOf(Old, Member);
      return MemberOf{Sources[From.Id], From.Index};
    });
    P.replace(Id, P.relayout(Members, Results));
  }
}

void sinkRelayouts(Plan &P) {
  auto Users = P.users();
  // The operation, and the extension and the sources of each side.
  std::map<SmallVector<unsigned>, SmallVector<NodeId>> Sets;
  for (NodeId Id : P.liveNodes()) {
    const Node &N = P[Id];
    if (N.Kind != Op::Compute || !Instruction::isBinaryOp(N.What.Opcode) ||
        N.What.isDivision() || N.Mask != NoNode)
      continue;
    SmallVector<unsigned> Key{N.What.Opcode,
                              static_cast<unsigned>(P.bytesOf(Id))};
    auto AddSide = [&](NodeId In) {
      std::optional<Relaid> Side = asRelaid(P, In);
      if (!Side || Users[In].size() > 1 || Users[Side->Relayout].size() > 1)
        return false;
      Key.push_back(P[In].What.Opcode);
      append_range(Key, P[Side->Relayout].Operands);
      Key.push_back(NoNode);
      return true;
    };
    if (all_of(N.Operands, AddSide))
      Sets[Key].push_back(Id);
  }
  for (ArrayRef<NodeId> Alike : make_second_range(Sets))
    sink(P, Alike);
}

} // namespace lanewise
