// x = (c[i] ? a : b)[i];          =>        x = c[i] ? a[i] : b[i];
//
// LLVM sinks the loads of two branches into one load from a chosen address,
// which is a gather. Each array on its own is a masked load.
#include "strategy/Strategies.h"

using namespace llvm;

namespace lanewise {
namespace {

class LoadSplitter {
public:
  LoadSplitter(const Analyses &A, Plan &P, Node Load, Value *Choice)
      : A(A), P(P), Load(std::move(Load)), Choice(Choice) {}

  /// The load through the pointer \p Id, in the lanes of \p Mask.
  std::optional<NodeId> through(NodeId Id, NodeId Mask);

private:
  const Analyses &A;
  Plan &P;
  Node Load;
  Value *Choice;
  unsigned ArraysLeft = 4;
};

} // namespace

std::optional<NodeId> LoadSplitter::through(NodeId Id, NodeId Mask) {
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
    return IfFalse ? std::optional(P.select(N.Operands[0], *IfTrue, *IfFalse))
                   : std::nullopt;
  }
  if (!N.Source || ArraysLeft-- == 0)
    return std::nullopt;
  const Loop &L = *P.Where->TheLoop;
  ValueToSCEVMapTy Chosen{{Choice, A.SE.getSCEV(N.Source)}};
  const auto *Address = dyn_cast<SCEVAddRecExpr>(SCEVParameterRewriter::rewrite(
      A.SE.getSCEV(getLoadStorePointerOperand(Load.Source)), A.SE, Chosen));
  if (!Address || Address->getLoop() != &L)
    return std::nullopt;
  Evolution Values(A, L);
  Node Own = Load;
  Own.Operands.clear();
  Own.Mask = Mask;
  Own.Form = {Values.fixed(Address->getStart()),
              Values.fixed(Address->getStepRecurrence(A.SE))};
  if (!Own.Form.Start || !Own.Form.Step)
    return std::nullopt;
  NodeId Split = P.add(Own);
  return P.isContiguous(Split) ? std::optional(Split) : std::nullopt;
}

std::optional<Plan> splitChosenLoads(const Analyses &A, Plan P) {
  if (P.Strip || !P.Where->TheLoop->isInnermost())
    return std::nullopt;
  bool Changed = false;
  for (NodeId Id : P.liveNodes()) {
    if (P[Id].Kind != Op::Load || !P[Id].isIndexed() || P[Id].Serial)
      continue;
    NodeId Base = P[Id].Operands.back();
    Value *Choice = getLoadStorePointerOperand(P[Id].Source);
    while (P[Base].is(Instruction::GetElementPtr) && P[Base].Source == Choice) {
      Base = P[Base].Operands[0];
      Choice = cast<Instruction>(Choice)->getOperand(0);
    }
    if (!P[Base].is(Instruction::Select) || P[Base].Uniform)
      continue;
    if (std::optional<NodeId> Loaded =
            LoadSplitter(A, P, P[Id], Choice).through(Base, P[Id].Mask)) {
      P.replace(Id, *Loaded);
      Changed = true;
    }
  }
  if (!Changed)
    return std::nullopt;
  P.addWord("choose");
  return P;
}

} // namespace lanewise
