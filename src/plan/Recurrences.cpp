#include "plan/Recurrences.h"
#include "analysis/Refusal.h"
#include "plan/Folding.h"
#include "llvm/ADT/BitVector.h"

using namespace llvm;

namespace lanewise {

/// The nodes that depend on \p Phi, in this iteration or a later one.
static BitVector dependents(const Plan &P, NodeId Phi,
                            ArrayRef<SmallVector<NodeId, 2>> Users) {
  BitVector Reached(P.Nodes.size());
  SmallVector<NodeId> Pending{Phi};
  while (!Pending.empty()) {
    NodeId Id = Pending.pop_back_val();
    if (Reached[Id])
      continue;
    Reached.set(Id);
    append_range(Pending, Users[Id]);
    for (const Carry &C : P.Carries)
      if (C.Next == Id && C.Phi != NoNode)
        Pending.push_back(C.Phi);
  }
  return Reached;
}

static SmallVector<NodeId> neededAfterwards(const Plan &P) {
  SmallVector<NodeId> Needed;
  for (const Result &R : P.Results)
    Needed.push_back(R.Value);
  for (NodeId Store : P.FinalStores)
    Needed.push_back(P[Store].Operands[0]);
  return Needed;
}

/// Checks that every node in \p Chain passes the running value on, once, and
/// that nothing else sees it: a lane holds only a part of it.
static Error makeReduction(Plan &P, Carry &C, const BitVector &Chain,
                           ArrayRef<SmallVector<NodeId, 2>> Users) {
  auto *Blamed = cast<Instruction>(P[C.Phi].Source);
  auto InChain = [&](NodeId Id) { return Chain[Id]; };
  std::optional<Reason> Strict;
  C.Fold.Flags.set();
  for (NodeId Id : Chain.set_bits()) {
    const Node &N = P[Id];
    if (Id == C.Phi)
      continue;
    bool TestsExtremum = N.is(Instruction::FCmp) && Users[Id].size() == 1 &&
                         asFoldStep(P, Users[Id][0]).has_value() &&
                         P[Users[Id][0]].is(Instruction::Select);
    bool Chooses = N.is(Instruction::Select) && !InChain(N.Operands[0]) &&
                   InChain(N.Operands[1]) && InChain(N.Operands[2]);
    if (TestsExtremum || Chooses)
      continue;
    std::optional<FoldStep> Step = asFoldStep(P, Id);
    if (!Step || count_if(Step->Terms, InChain) != 1 ||
        (!N.is(Instruction::Select) && count_if(N.Operands, InChain) != 1) ||
        (C.Fold.Kind != RecurKind::None && C.Fold.Kind != Step->Fold.Kind))
      return refuse(Reason::CarriedValue, Blamed);
    C.Fold.Kind = Step->Fold.Kind;
    C.Fold.Flags &= Step->Fold.Flags;
    if (!Step->MayReorder)
      Strict = isIdempotent(C.Fold) ? Reason::StrictFloatExtremum
                                    : Reason::OrderedFloatSum;
  }
  if (C.Fold.Kind == RecurKind::None ||
      any_of(neededAfterwards(P),
             [&](NodeId Id) { return Id != C.Next && InChain(Id); }))
    return refuse(Reason::CarriedValue, Blamed);
  if (Strict)
    return refuse(*Strict, Blamed);

  C.Kind = Carry::Role::Reduction;
  if (!isIdempotent(C.Fold))
    for (NodeId Id : Chain.set_bits()) {
      P[Id].What.Flags.setNoNaNs(false);
      P[Id].What.Flags.setNoInfs(false);
    }
  return Error::success();
}

Error classifyCarries(Plan &P) {
  // Inductions and inputs have a closed form.
  for (NodeId Id : neededAfterwards(P))
    if (P[Id].Kind != Op::Induction && !P[Id].Uniform &&
        none_of(P.Carries, [&](const Carry &C) { return C.Next == Id; }))
      P.Carries.push_back({.Next = Id});

  auto Users = P.users();
  for (Carry &C : P.Carries) {
    if (C.Phi == NoNode)
      continue;
    BitVector Chain = dependents(P, C.Phi, Users);
    if (Chain[C.Next])
      if (Error Failure = makeReduction(P, C, Chain, Users))
        return Failure;
  }
  return Error::success();
}

} // namespace lanewise
