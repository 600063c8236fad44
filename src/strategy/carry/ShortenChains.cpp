// A recurrence runs at the latency of its chain, however wide it is. So:
//
//   (left + up - corner) - up      =>   left - corner
//   zext(trunc(x) + y)             =>   (x + zext(y)) & 255
//
// Sums are regrouped with what is carried added last, and a narrow value is
// carried in the lanes that it is worked on in.
#include "lift/Recurrences.h"
#include "strategy/Strategies.h"
#include "llvm/ADT/MapVector.h"

using namespace llvm;

namespace lanewise {

/// The nodes that depend on a value that depends on itself.
static BitVector chainsOf(const Plan &P) {
  BitVector Chains(P.Nodes.size());
  for (const Carry &C : P.Carries)
    if (C.Kind == Carry::Role::Recurrent)
      if (BitVector Own = dependentsOf(P, C.Phi); Own[C.Next])
        Chains |= Own;
  return Chains;
}

static bool isSum(const Node &N) {
  return N.is(Instruction::Add) || N.is(Instruction::Sub);
}

/// Adds \p Id's terms to \p Times. Returns how many sums its chain goes
/// through.
static unsigned expandSum(const Plan &P, const BitVector &Chains, NodeId Id,
                          int Sign, SmallMapVector<NodeId, int, 8> &Times,
                          unsigned Depth = 4) {
  const Node &N = P[Id];
  if (!isSum(N) || !Chains[Id] || Depth == 0) {
    Times[Id] += Sign;
    return 0;
  }
  unsigned First = expandSum(P, Chains, N.Operands[0], Sign, Times, Depth - 1);
  return 1 + std::max(First, expandSum(P, Chains, N.Operands[1],
                                       N.is(Instruction::Sub) ? -Sign : Sign,
                                       Times, Depth - 1));
}

static bool regroupSums(Plan &P) {
  bool Changed = false;
  BitVector Chains = chainsOf(P);
  auto Users = P.users();
  for (NodeId Root : P.liveNodes()) {
    Node N = P[Root];
    if (!isSum(N) || !Chains[Root] ||
        (!P.carryInto(Root) &&
         all_of(Users[Root], [&](NodeId User) { return isSum(P[User]); })))
      continue;
    SmallMapVector<NodeId, int, 8> Times;
    unsigned Before = expandSum(P, Chains, Root, 1, Times);
    SmallVector<std::pair<NodeId, bool>> Terms;
    for (auto [Id, Factor] : Times)
      Terms.append(std::abs(Factor), {Id, Factor > 0});
    // The later that a node was lifted, the later it is likely to be ready.
    auto Order = [&](std::pair<NodeId, bool> Term) {
      return std::pair(Chains.test(Term.first),
                       Chains[Term.first] ? Term.first : !Term.second);
    };
    stable_sort(Terms, [&](auto X, auto Y) { return Order(X) < Order(Y); });
    auto Late = count_if(Terms, [&](auto Term) { return Chains[Term.first]; });
    if (Terms.size() < 2 || Before < 2 || Late > std::max(Before - 1, 2U) ||
        none_of(Terms,
                [&](auto Term) { return P[Term.first].Members == N.Members; }))
      continue;

    if (Terms.size() == 2 && !Terms[0].second)
      std::swap(Terms[0], Terms[1]);
    NodeId Sum = Terms[0].second ? Terms[0].first : P.constant(N.Ty, 0);
    for (auto [Id, Adds] : drop_begin(Terms, Terms[0].second))
      Sum = P.compute({Adds ? Instruction::Add : Instruction::Sub}, N.Ty,
                      {Sum, Id}, N.Source);
    P.replace(Root, Sum);
    Chains.resize(P.Nodes.size());
    Chains[Sum] = Late > 0;
    Changed = true;
  }
  return Changed;
}

namespace {

/// Redoes narrow work in wide lanes, whose upper bits then hold anything.
class Widener {
public:
  Widener(Plan &P, Type *Ty) : P(P), Ty(Ty), Chains(chainsOf(P)) {}
  NodeId widen(NodeId Id);
  void widenCarries();

private:
  Plan &P;
  Type *Ty;
  BitVector Chains;
  DenseMap<NodeId, NodeId> Known;
  SmallVector<NodeId> Phis;
};

} // namespace

NodeId Widener::widen(NodeId Id) {
  if (auto Found = Known.find(Id); Found != Known.end())
    return Found->second;
  Node N = P[Id];
  N.Ty = Ty;
  bool InChain = Id < Chains.size() && Chains[Id];
  if (N.is(Instruction::Trunc) && P[N.Operands[0]].Ty == Ty)
    return N.Operands[0];
  if (InChain && N.Kind == Op::Carried &&
      P.carryOf(Id)->Kind == Carry::Role::Recurrent) {
    Phis.push_back(Id);
  } else if (InChain && (isSum(N) || N.is(Instruction::Select) ||
                         Instruction::isBitwiseLogicOp(N.What.Opcode))) {
    for (NodeId &Operand : drop_begin(N.Operands, N.is(Instruction::Select)))
      Operand = widen(Operand);
  } else {
    return Known[Id] = P.compute({Instruction::ZExt}, Ty, Id);
  }
  NodeId Wide = P.add(N);
  return Known[Id] = Wide;
}

void Widener::widenCarries() {
  while (!Phis.empty()) {
    Carry Old = *P.carryOf(Phis.pop_back_val());
    Node Initial = P[Old.Initial];
    Initial.Ty = Ty;
    for (NodeId &Member : Initial.Operands)
      Member = P.compute({Instruction::ZExt}, Ty, Member);
    Carry New{Old.Kind,
              {},
              Known.at(Old.Phi),
              Initial.Kind == Op::Relayout
                  ? P.add(Initial)
                  : P.compute({Instruction::ZExt}, Ty, Old.Initial),
              widen(Old.Next)};
    erase_if(P.Carries, [&](const Carry &C) { return C.Phi == Old.Phi; });
    // What comes after the loop still finds the narrow value in a carry.
    P.Carries.append({New, {.Next = Old.Next}});
    Type *Narrow = P[Old.Phi].Ty;
    P.replace(Old.Phi, P.compute({Instruction::Trunc}, Narrow, New.Phi));
    if (Old.Next < Chains.size() && !P[New.Next].is(Instruction::ZExt))
      P.replace(Old.Next, P.compute({Instruction::Trunc}, Narrow, New.Next));
  }
}

static bool carryWidely(Plan &P) {
  BitVector Chains = chainsOf(P);
  for (NodeId Id : P.liveNodes()) {
    Node N = P[Id];
    const Carry *C =
        N.is(Instruction::ZExt) ? P.carryOf(N.Operands[0]) : nullptr;
    if (!C || C->Kind != Carry::Role::Recurrent || !Chains[C->Phi] ||
        P[N.Operands[0]].Ty->isIntegerTy(1))
      continue;
    Widener Lanes(P, N.Ty);
    NodeId Mask = P.constant(
        N.Ty,
        maskTrailingOnes<uint64_t>(P[N.Operands[0]].Ty->getIntegerBitWidth()));
    P.replace(Id, P.compute({Instruction::And}, N.Ty,
                            {Lanes.widen(N.Operands[0]), Mask}, N.Source));
    Lanes.widenCarries();
    return true;
  }
  return false;
}

std::optional<Plan> shortenChains(Plan P) {
  bool Changed = regroupSums(P);
  // Every change of width would lengthen the chain, and words have room for
  // most.
  if (std::optional<Plan> Narrow = narrowLanes(P, 16))
    P = std::move(*Narrow);
  for (size_t Left = P.Carries.size(); Left > 0 && carryWidely(P); --Left)
    Changed = true;
  if (!Changed)
    return std::nullopt;
  P.addWord("chain");
  return P;
}

} // namespace lanewise
