// x = (c[i] ? a : b)[i];          =>        x = c[i] ? a[i] : b[i];
//
// LLVM sinks the loads or stores of two branches into one at a chosen array or
// offset, which is a gather or a scatter. Each choice on its own is a masked
// access.
#include "strategy/Strategies.h"

using namespace llvm;

namespace lanewise {
namespace {

class Splitter {
public:
  Splitter(const Analyses &A, Plan &P, Node Access, Value *Choice)
      : A(A), P(P), Access(std::move(Access)), Choice(Choice) {}

  /// The access with the choice \p Id, in the lanes of \p Mask. For a load,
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
  if (!N.Source || N.Source->getType() != Choice->getType() ||
      Parts.size() == MostArrays)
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
  // A strided store may be merged with one from the other branch.
  if (P.isContiguous(Split) ||
      (Own.Kind == Op::Store && smallConstant(Own.Form.Step).value_or(0) != 0))
    return Split;
  return std::nullopt;
}

/// The select that \p Address, which is the node \p Id, is computed from.
static std::pair<NodeId, Value *>
findChoice(const Plan &P, NodeId Id, Value *Address, unsigned Depth = 0) {
  constexpr unsigned Deepest = 5;
  const Node &N = P[Id];
  if (N.Kind != Op::Compute || N.Uniform || Depth > Deepest)
    return {};
  if (N.is(Instruction::Select))
    return {Id, Address};
  if (N.Source == Address)
    for (auto [Operand, Source] :
         zip(N.Operands, cast<User>(Address)->operands()))
      if (auto Found = findChoice(P, Operand, Source, Depth + 1); Found.second)
        return Found;
  return {};
}

std::optional<Plan> splitChosenAccesses(const Analyses &A, Plan P) {
  if (P.Strip || !P.Where->TheLoop->isInnermost())
    return std::nullopt;
  bool Changed = false;
  for (NodeId Id : P.liveNodes()) {
    if (!P[Id].isIndexed() || P[Id].Serial)
      continue;
    auto [Base, Choice] = findChoice(P, P[Id].Operands.back(),
                                     getLoadStorePointerOperand(P[Id].Source));
    if (!Choice || !isa<PHINode, SelectInst>(Choice) ||
        !A.SE.isSCEVable(Choice->getType()))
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
