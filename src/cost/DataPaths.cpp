#include "cost/DataPaths.h"

using namespace llvm;

namespace lanewise {

/// Through a trip of \p L, or without one through all of \p C.
static void takeLightestPath(const Code &C, const Loop *L, Trace &T,
                             function_ref<double(const BasicBlock *)> Weight) {
  struct Way {
    double Total;
    const BasicBlock *Next;
  };
  const BasicBlock *Start = L ? L->getHeader() : C.Blocks.front();
  auto Inside = filter_to_vector(C.Blocks, [&](const BasicBlock *Block) {
    return !L || L->contains(Block);
  });
  // For each block that runs, the lightest way from it to the end.
  DenseMap<const BasicBlock *, Way> Ways;
  for (const BasicBlock *Block : reverse(Inside)) {
    if (T.Runs.lookup(Block) == 0)
      continue;
    std::optional<Way> Best;
    if (!L && succ_empty(Block))
      Best = {0, nullptr};
    for (const BasicBlock *To : successors(Block)) {
      std::optional<Way> Own;
      if (L ? To == Start : !is_contained(Inside, To))
        Own = {0, nullptr};
      else if (Ways.contains(To))
        Own = {Ways.at(To).Total, To};
      if (Own && (!Best || Own->Total < Best->Total))
        Best = Own;
    }
    if (Best)
      Ways[Block] = {Best->Total + Weight(Block), Best->Next};
  }
  if (!Ways.contains(Start))
    return;
  double Trips = T.Runs.lookup(Start);
  for (const BasicBlock *Block : Inside)
    T.Runs[Block] = 0;
  for (const BasicBlock *Block = Start; Block; Block = Ways.at(Block).Next)
    T.Runs[Block] = Trips;
}

/// The blocks that a gate skips, if \p First is the first of them.
static SmallSetVector<const BasicBlock *, 4>
blocksBehindGate(const BasicBlock *First) {
  // A masked load of bytes has three blocks of its own.
  constexpr size_t MostBlocks = 16;
  const BasicBlock *Test = First->getSinglePredecessor();
  if (!Test || succ_size(Test) != 2)
    return {};
  const Instruction *Branch = Test->getTerminator();
  const BasicBlock *Join =
      Branch->getSuccessor(Branch->getSuccessor(0) == First);
  if (!Join->hasNPredecessors(2) ||
      none_of(Join->phis(), [&](const PHINode &Phi) {
        return isa<ConstantAggregateZero>(Phi.getIncomingValueForBlock(Test));
      }))
    return {};
  SmallSetVector<const BasicBlock *, 4> Skipped;
  Skipped.insert(First);
  for (unsigned Next = 0; Next < Skipped.size(); ++Next)
    for (const BasicBlock *To : successors(Skipped[Next])) {
      if (To != Join)
        Skipped.insert(To);
      if ((To != Join && succ_empty(To)) || Skipped.size() > MostBlocks)
        return {};
    }
  return Skipped;
}

bool isBehindGate(const BasicBlock *Block) {
  return !blocksBehindGate(Block).empty();
}

Trace alongLightestPaths(const Code &C, Trace T,
                         function_ref<double(const BasicBlock *)> Weight) {
  SmallPtrSet<const Loop *, 4> Done;
  for (const BasicBlock *Block : C.Blocks)
    if (const Loop *L = C.Loops.getLoopFor(Block); T.Toss.contains(Block) &&
                                                   L && L->isInnermost() &&
                                                   Done.insert(L).second)
      takeLightestPath(C, L, T, Weight);
  if (!T.Toss.empty() && all_of(C.Blocks, [&](const BasicBlock *Block) {
        return C.Loops.getLoopFor(Block) == C.Around;
      }))
    takeLightestPath(C, nullptr, T, Weight);
  auto IsOutsideLoops = [&](const BasicBlock *Block) {
    return C.Loops.getLoopFor(Block) == C.Around;
  };
  for (const BasicBlock *First : C.Blocks)
    if (auto Skipped = blocksBehindGate(First);
        !Skipped.empty() && all_of(Skipped, IsOutsideLoops) &&
        Weight(First) > 0)
      for (const BasicBlock *Block : Skipped)
        T.Runs[Block] = 0;
  T.Toss.clear();
  return T;
}

} // namespace lanewise
