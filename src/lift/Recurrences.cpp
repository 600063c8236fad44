#include "lift/Recurrences.h"
#include "plan/Folding.h"

using namespace llvm;

namespace lanewise {

BitVector dependentsOf(const Plan &P, NodeId Phi) {
  auto Users = P.users();
  auto Carries = P.allCarries();
  BitVector Reached(P.Nodes.size());
  SmallVector<NodeId> Pending{Phi};
  while (!Pending.empty()) {
    NodeId Id = Pending.pop_back_val();
    if (Reached[Id])
      continue;
    Reached.set(Id);
    append_range(Pending, Users[Id]);
    for (const Carry *C : Carries)
      if (C->Phi != NoNode && is_contained(C->inputs(), Id))
        Pending.push_back(C->Phi);
  }
  return Reached;
}

SmallVector<NodeId> neededAfterwards(const Plan &P) {
  SmallVector<NodeId> Needed;
  for (const Result &R : P.Results)
    Needed.push_back(R.Value);
  for (NodeId Store : P.FinalStores)
    Needed.push_back(P[Store].Operands[0]);
  return Needed;
}

bool escapes(const Plan &P, NodeId Id) {
  return is_contained(P.Stops, Id) || is_contained(neededAfterwards(P), Id) ||
         any_of(P.Inner, [&](const InnerLoop &L) {
           return L.Entered == Id || L.Continues == Id;
         });
}

void findCycles(Plan &P) {
  // Inductions and inputs have a closed form.
  for (NodeId Id : neededAfterwards(P))
    if (P[Id].Kind != Op::Induction && !P[Id].Uniform && !P.carryInto(Id))
      P.Carries.push_back({.Next = Id});
  for (Carry &C : P.Carries)
    if (C.Phi != NoNode && dependentsOf(P, C.Phi)[C.Next])
      C.Kind = Carry::Role::Serial;
}

namespace {

/// Rebuilds a carry's update with the identity in place of the carried value.
class TermFinder {
public:
  TermFinder(Plan &P, const Carry &C)
      : P(P), Phi(C.Phi), Chain(dependentsOf(P, C.Phi)) {
    Found.Fold.Flags.set();
  }

  /// Checks that each node up to \p Id passes the running value on, once.
  bool follow(NodeId Id);
  /// NoNode stands for the identity.
  NodeId termOf(NodeId Id);

  Accumulation Found;

private:
  bool chooses(const Node &N) const {
    return N.is(Instruction::Select) && !Chain[N.Operands[0]] &&
           Chain[N.Operands[1]] && Chain[N.Operands[2]];
  }
  NodeId orIdentity(NodeId Term) {
    return Term == NoNode ? P.input(identityOf(Found.Fold, P[Phi].Ty)) : Term;
  }

  Plan &P;
  NodeId Phi;
  BitVector Chain;
  DenseMap<NodeId, NodeId> Terms;
};

} // namespace

bool TermFinder::follow(NodeId Id) {
  if (Id == Phi || is_contained(Found.Path, Id))
    return true;
  const Node &N = P[Id];
  Found.Path.push_back(Id);
  if (chooses(N))
    return follow(N.Operands[1]) && follow(N.Operands[2]);
  auto InChain = [&](NodeId Some) { return Chain[Some]; };
  std::optional<FoldStep> Step = asFoldStep(P, Id);
  if (!Step || count_if(Step->Terms, InChain) != 1 ||
      (Found.Fold.Kind != RecurKind::None &&
       Found.Fold.Kind != Step->Fold.Kind))
    return false;
  if (N.is(Instruction::Select))
    Found.Path.push_back(N.Operands[0]);
  else if (count_if(N.Operands, InChain) != 1)
    return false;
  Found.Fold.Kind = Step->Fold.Kind;
  Found.Fold.Flags &= Step->Fold.Flags;
  if (!Step->MayReorder)
    Found.Ordered = isIdempotent(Found.Fold) ? Reason::StrictFloatExtremum
                                             : Reason::OrderedFloatSum;
  return follow(*find_if(Step->Terms, InChain));
}

NodeId TermFinder::termOf(NodeId Id) {
  if (Id == Phi)
    return NoNode;
  if (auto Known = Terms.find(Id); Known != Terms.end())
    return Known->second;
  Node N = P[Id];
  if (chooses(N)) {
    NodeId IfTrue = orIdentity(termOf(N.Operands[1]));
    NodeId Choice =
        P.select(N.Operands[0], IfTrue, orIdentity(termOf(N.Operands[2])));
    return Terms[Id] = Choice;
  }
  MutableArrayRef<NodeId> Operands =
      MutableArrayRef(N.Operands).drop_front(N.is(Instruction::Select));
  NodeId *Running = find_if(Operands, [&](NodeId Some) { return Chain[Some]; });
  NodeId Term = termOf(*Running);
  Operation Combine = operationOf(Found.Fold);
  bool IsPlain = N.is(Instruction::Select) || N.What.isSameAs(Combine);
  if (IsPlain && Term == NoNode)
    return Terms[Id] = Operands[Running == Operands.begin()];
  *Running = orIdentity(Term);
  N.What.Flags = Combine.Flags;
  NodeId Rebuilt =
      P.compute(IsPlain ? Combine : N.What, N.Ty, Operands, N.Source);
  return Terms[Id] = Rebuilt;
}

std::optional<Accumulation> asAccumulation(Plan &P, const Carry &C) {
  TermFinder Finder(P, C);
  if (!Finder.follow(C.Next) || Finder.Found.Fold.Kind == RecurKind::None)
    return std::nullopt;
  Finder.Found.Term = Finder.termOf(C.Next);
  return Finder.Found;
}

} // namespace lanewise
