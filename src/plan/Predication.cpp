#include "plan/Predication.h"

using namespace llvm;

namespace lanewise {

NodeId Predication::both(NodeId First, NodeId Second) {
  if (First == NoNode || Second == NoNode)
    return std::min(First, Second);
  return P.select(First, Second, P.constant(P[First].Ty, 0));
}

NodeId Predication::either(NodeId First, NodeId Second) {
  if (First == NoNode || Second == NoNode)
    return NoNode;
  return P.select(First, P.constant(P[First].Ty, 1), Second);
}

NodeId Predication::negate(NodeId Test) {
  return P.compute({Instruction::Xor}, P[Test].Ty,
                   {Test, P.constant(P[Test].Ty, 1)});
}

NodeId Predication::branchesTo(Instruction *Branch, BasicBlock *To) {
  // The vector code runs no iteration that leaves the loop.
  if (all_of(
          successors(Branch),
          [&](BasicBlock *Next) { return Next == To || !L.contains(Next); }) ||
      A.LI.getLoopFor(Branch->getParent()) != &L)
    return NoNode;
  NodeId Test = NodeOf(Branch->getOperand(0));
  auto *Switch = dyn_cast<SwitchInst>(Branch);
  if (!Switch)
    return Branch->getSuccessor(0) == To ? Test : negate(Test);

  bool IsDefault = Switch->getDefaultDest() == To;
  std::optional<NodeId> Listed;
  for (const auto &Case : Switch->cases())
    if ((Case.getCaseSuccessor() == To) != IsDefault) {
      NodeId Equal =
          P.compare(CmpInst::ICMP_EQ, Test, P.input(Case.getCaseValue()));
      Listed = Listed ? either(*Listed, Equal) : Equal;
    }
  return IsDefault ? negate(Listed.value()) : Listed.value();
}

NodeId Predication::ofEdge(BasicBlock *From, BasicBlock *To) {
  NodeId Reached = ofBlock(From);
  return both(Reached, branchesTo(From->getTerminator(), To));
}

NodeId Predication::ofBlock(BasicBlock *Block) {
  if (A.DT.dominates(Block, L.getLoopLatch()))
    return NoNode;
  if (auto Known = Blocks.find(Block); Known != Blocks.end())
    return Known->second;
  std::optional<NodeId> Mask;
  for (BasicBlock *From :
       SmallSetVector<BasicBlock *, 4>(pred_begin(Block), pred_end(Block)))
    if (From != Block)
      Mask = Mask ? either(*Mask, ofEdge(From, Block)) : ofEdge(From, Block);
  return Blocks[Block] = Mask.value();
}

NodeId Predication::blend(PHINode &Phi) {
  // The edges exclude each other, so one needs no test. Spare the one whose
  // mask would be a negation.
  SmallVector<BasicBlock *> From(Phi.blocks());
  if (From.size() == 2) {
    BasicBlock *Fork = A.DT.findNearestCommonDominator(From[0], From[1]);
    BasicBlock *Taken = Fork->getTerminator()->getSuccessor(0);
    if (Taken == From[0] || (Fork == From[0] && Taken == Phi.getParent()))
      std::swap(From[0], From[1]);
  }
  NodeId Blend = NodeOf(Phi.getIncomingValueForBlock(From[0]));
  for (BasicBlock *Block : drop_begin(From)) {
    NodeId Incoming = NodeOf(Phi.getIncomingValueForBlock(Block));
    NodeId Mask = ofEdge(Block, Phi.getParent());
    Blend = Mask == NoNode ? Incoming : P.select(Mask, Incoming, Blend);
  }
  return Blend;
}

} // namespace lanewise
