// x = (c[i] ? a : b)[i];          =>        x = c[i] ? a[i] : b[i];
//
// LLVM sinks the loads or stores of two branches into one at a chosen address,
// which is a gather or a scatter. Each array on its own is a masked access.
#include "strategy/Strategies.h"

using namespace llvm;

namespace lanewise {
namespace {

class Splitter {
public:
  Splitter(const Analyses &A, Plan &P, Node Access, Value *Choice)
      : A(A), P(P), Access(std::move(Access)), Choice(Choice) {}

  /// The access through the pointer \p Id, in the lanes of \p Mask. For a load,
  /// that is its value.
  std::optional<NodeId> through(NodeId Id, NodeId Mask);

  /// One for each array.
  SmallVector<NodeId, 4> Parts;

private:
  const Analyses &A;
  Plan &P;
  Node Access;
  Value *Choice;
};

} // namespace

std::optional<NodeId> Splitter::through(NodeId Id, NodeId Mask) {
  Node N = P[Id];
  if (N.is(Instruction::Select) && !N.Uniform) {
    auto Where = [&](NodeId Test) {
      return Mask == NoNode ? Test
                            : P.select(Mask, Test, P.constant(P[Test].Ty, 0));
    };
    std::optional<NodeId> IfTrue = through(N.Operands[1], Where(N.Operands[0]));
    std::optional<NodeId> IfFalse =
        IfTrue ? through(N.Operands[2], Where(P.negate(N.Operands[0])))
               : std::nullopt;
    if (!IfFalse || Access.Kind == Op::Store)
      return IfFalse;
    return P.select(N.Operands[0], *IfTrue, *IfFalse);
  }
  constexpr size_t MostArrays = 4;
  if (!N.Source || Parts.size() == MostArrays)
    return std::nullopt;
  const Loop &L = *P.Where->TheLoop;
  ValueToSCEVMapTy Chosen{{Choice, A.SE.getSCEV(N.Source)}};
  const auto *Address = dyn_cast<SCEVAddRecExpr>(SCEVParameterRewriter::rewrite(
      A.SE.getSCEV(getLoadStorePointerOperand(Access.Source)), A.SE, Chosen));
  if (!Address || Address->getLoop() != &L)
    return std::nullopt;
  Evolution Values(A, L);
  Node Own = Access;
  Own.Operands.pop_back();
  Own.Mask = Mask;
  Own.Form = {Values.fixed(Address->getStart()),
              Values.fixed(Address->getStepRecurrence(A.SE))};
  if (!Own.Form.Start || !Own.Form.Step)
    return std::nullopt;
  NodeId Split = Parts.emplace_back(P.add(Own));
  return P.isContiguous(Split) ? std::optional(Split) : std::nullopt;
}

std::optional<Plan> splitChosenAccesses(const Analyses &A, Plan P) {
  if (P.Strip || !P.Where->TheLoop->isInnermost())
    return std::nullopt;
  bool Changed = false;
  for (NodeId Id : P.liveNodes()) {
    if (!P[Id].isIndexed() || P[Id].Serial)
      continue;
    NodeId Base = P[Id].Operands.back();
    Value *Choice = getLoadStorePointerOperand(P[Id].Source);
    while (P[Base].is(Instruction::GetElementPtr) && P[Base].Source == Choice) {
      Base = P[Base].Operands[0];
      Choice = cast<Instruction>(Choice)->getOperand(0);
    }
    if (!P[Base].is(Instruction::Select) || P[Base].Uniform)
      continue;
    Splitter Arrays(A, P, P[Id], Choice);
    std::optional<NodeId> Split = Arrays.through(Base, P[Id].Mask);
    if (!Split)
      continue;
    if (P[Id].Kind == Op::Load)
      P.replace(Id, *Split);
    else
      P.Effects.insert(P.Effects.erase(find(P.Effects, Id)),
                       Arrays.Parts.begin(), Arrays.Parts.end());
    Changed = true;
  }
  if (!Changed)
    return std::nullopt;
  P.addWord("choose");
  return P;
}

} // namespace lanewise
