#include "lift/Predication.h"
#include "compat/Containers.h"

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

NodeId Predication::branchesTo(Instruction *Branch, BasicBlock *To) {
  BasicBlock *From = Branch->getParent();
  if (Counted.contains(From) || all_of(successors(From), [&](BasicBlock *Next) {
        return Next == To || Untaken.contains({From, Next});
      }))
    return NoNode;
  if (auto *Switch = dyn_cast<SwitchInst>(Branch))
    return selects(*Switch, [&](BasicBlock *Next) { return Next == To; });
  NodeId Test = NodeOf(Branch->getOperand(0));
  return Branch->getSuccessor(0) == To ? Test : P.negate(Test);
}

/// The lanes in which \p Switch goes to one of the wanted blocks.
NodeId Predication::selects(SwitchInst &Switch,
                            function_ref<bool(BasicBlock *)> IsWanted) {
  NodeId Test = NodeOf(Switch.getCondition());
  bool ByDefault = IsWanted(Switch.getDefaultDest());
  NodeId Listed = P.constant(Type::getInt1Ty(Switch.getContext()), 0);
  for (const auto &Case : Switch.cases())
    if (IsWanted(Case.getCaseSuccessor()) != ByDefault)
      Listed = either(
          P.compare(CmpInst::ICMP_EQ, Test, P.input(Case.getCaseValue())),
          Listed);
  return ByDefault ? P.negate(Listed) : Listed;
}

NodeId Predication::takes(const DataExit &Exit) {
  NodeId Reached = ofBlock(Exit.From);
  if (!Exit.Test)
    return both(Reached, selects(cast<SwitchInst>(*Exit.From->getTerminator()),
                                 [&](BasicBlock *To) {
                                   return !P.Where->contains(To);
                                 }));
  NodeId Test = NodeOf(Exit.Test);
  return both(Reached, Exit.Leaves ? Test : P.negate(Test));
}

NodeId Predication::ofEdge(BasicBlock *From, BasicBlock *To) {
  NodeId Reached = ofBlock(From);
  return both(Reached, branchesTo(From->getTerminator(), To));
}

/// Whether an iteration that is at \p Earlier is sure to get to \p Block.
bool Predication::alwaysFollows(BasicBlock *Earlier, BasicBlock *Block) const {
  const Loop *Owner = A.LI.getLoopFor(Block);
  SmallSetVector<BasicBlock *, 8> Reached;
  Reached.insert(Earlier);
  for (unsigned Next = 0; Next < Reached.size(); ++Next)
    for (BasicBlock *To : successors(Reached[Next])) {
      if (To == Block || Untaken.contains({Reached[Next], To}))
        continue;
      if (!P.Where->contains(To) ||
          (Owner && (To == Owner->getHeader() || !Owner->contains(To))))
        return false;
      Reached.insert(To);
    }
  return true;
}

NodeId Predication::ofBlock(BasicBlock *Block) {
  if (A.LI.isLoopHeader(Block))
    return NoNode;
  if (auto Known = Blocks.find(Block); Known != Blocks.end())
    return Known->second;
  DomTreeNode *Above = A.DT[Block]->getIDom();
  while (A.LI.getLoopFor(Above->getBlock()) != A.LI.getLoopFor(Block))
    Above = Above->getIDom();
  std::optional<NodeId> Mask;
  if (alwaysFollows(Above->getBlock(), Block))
    Mask = ofBlock(Above->getBlock());
  else
    for (BasicBlock *From :
         SmallSetVector<BasicBlock *, 4>(pred_begin(Block), pred_end(Block)))
      if (!Untaken.contains({From, Block}))
        Mask = Mask ? either(*Mask, ofEdge(From, Block)) : ofEdge(From, Block);
  return Blocks[Block] = Mask.value();
}

/// Follows the branches from the dominator of \p Phi's block, with a select for
/// each. That spares a cascade the masks of its paths.
std::optional<NodeId>
Predication::decide(PHINode &Phi,
                    function_ref<NodeId(BasicBlock *)> ValueFrom) {
  BasicBlock *Join = Phi.getParent();
  const Loop *Owner = A.LI.getLoopFor(Join);
  DenseMap<BasicBlock *, std::optional<NodeId>> Known;
  auto Decide = [&](auto &Self, BasicBlock *Block) -> std::optional<NodeId> {
    if (auto Done = Known.find(Block); Done != Known.end())
      return Done->second;
    if (A.LI.getLoopFor(Block) != Owner || !P.Where->contains(Block) ||
        A.DT.dominates(Join, Block) || (Owner && Owner->isLoopLatch(Block)))
      return std::nullopt;
    Known[Block] = std::nullopt;
    Instruction *Branch = Block->getTerminator();
    std::optional<NodeId> Value;
    // The last side needs no test: a switch's default, or a branch's second.
    auto Sides = setOf<SmallSetVector<BasicBlock *, 4>>(successors(Block));
    for (BasicBlock *To : isa<SwitchInst>(Branch) ? to_vector(Sides)
                                                  : to_vector(reverse(Sides))) {
      if (Untaken.contains({Block, To}))
        continue;
      std::optional<NodeId> Own =
          To == Join ? ValueFrom(Block) : Self(Self, To);
      if (!Own)
        return std::nullopt;
      Value = Value && Value != Own
                  ? P.select(branchesTo(Branch, To), *Own, *Value)
                  : *Own;
    }
    return Known[Block] = Value;
  };
  return Decide(Decide, A.DT[Join]->getIDom()->getBlock());
}

NodeId Predication::blend(PHINode &Phi, function_ref<NodeId(Value *)> NodeFor,
                          const BasicBlock *Except) {
  // The edges exclude each other, so one needs no test. Spare the one whose
  // mask would be a negation.
  auto From = filter_to_vector(Phi.blocks(), [&](BasicBlock *Block) {
    return Block != Except && !Untaken.contains({Block, Phi.getParent()});
  });
  if (From.size() == 2) {
    BasicBlock *Fork = A.DT.findNearestCommonDominator(From[0], From[1]);
    BasicBlock *Taken = Fork->getTerminator()->getSuccessor(0);
    if (Taken == From[0] || (Fork == From[0] && Taken == Phi.getParent()))
      std::swap(From[0], From[1]);
  }
  auto ValueFrom = [&](BasicBlock *Block) {
    return NodeFor(Phi.getIncomingValueForBlock(Block));
  };
  // Where a value comes by several edges, none of those needs one.
  auto Values = map_to_vector(From, ValueFrom);
  if (!Except && P.Where->TheLoop &&
      setOf<SmallDenseSet<NodeId>>(Values).size() > 3)
    if (std::optional<NodeId> Tree = decide(Phi, ValueFrom))
      return *Tree;
  NodeId Default = std::ranges::max(
      Values, {}, [&](NodeId Id) { return count(Values, Id); });
  NodeId Blend = Default;
  for (auto [Block, Incoming] : zip(From, Values)) {
    if (Incoming == Default)
      continue;
    NodeId Mask = ofEdge(Block, Phi.getParent());
    Blend = Mask == NoNode ? Incoming : P.select(Mask, Incoming, Blend);
  }
  return Blend;
}

} // namespace lanewise
