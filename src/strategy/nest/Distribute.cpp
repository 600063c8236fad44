// for (i) {                               for (i) for (j) c[i][j] = 0;
//   for (j) c[i][j] = 0;            =>    for (i) for (k) for (j) c[i][j] +=
//   ...; for (k) for (j) c[i][j] += ...;
// }
//
// What prepares a row keeps the outer loop out of the tile. So it runs first,
// for every row, as scalar code.
#include "strategy/Strategies.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace lanewise {

/// Whether the same code runs after \p L, however it ends.
static bool hasOneWayOut(const Nest &N, const Loop &L) {
  SmallVector<Loop::Edge> Exits;
  L.getExitEdges(Exits);
  erase_if(Exits, [&](Loop::Edge Exit) { return N.Skipped.contains(Exit); });
  return all_equal(make_second_range(Exits));
}

std::optional<NestFacts> splitOffPreamble(NestFacts Facts) {
  Nest &N = Facts.Loops;
  const Loop *Top = N.Loops[0].Source, *Main = N.Loops[1].Source;
  if (!all_of(*Top, [&](const Loop *L) { return hasOneWayOut(N, *L); }) ||
      any_of(successors(Main->getLoopLatch()), [&](const BasicBlock *Next) {
        return !Main->contains(Next) && !Next->phis().empty();
      }))
    return std::nullopt;
  SmallPtrSet<const BasicBlock *, 8> InEarlierLoops;
  for (BasicBlock *Block : N.Blocks) {
    if (Block == Main->getHeader())
      break;
    bool IsOwn = N.Loops[N.levelOf(Block)].Source == Top;
    if (!IsOwn)
      InEarlierLoops.insert(Block);
    for (Instruction &I : *Block) {
      // The rest must not need its results, nor mind when it runs.
      const auto *Phi = dyn_cast<PHINode>(&I);
      if ((IsOwn && Phi && Block != Top->getHeader()) ||
          (I.mayReadOrWriteMemory() &&
           !isa<MemSetInst, LoadInst, StoreInst>(I)) ||
          I.isVolatile() || I.isAtomic() ||
          !isGuaranteedToTransferExecutionToSuccessor(&I))
        return std::nullopt;
      if (IsOwn ? I.mayWriteToMemory()
                : I.mayReadOrWriteMemory() && !N.isInvariant(&I))
        Facts.Preamble.insert(&I);
    }
  }
  auto IsEarly = [&](const Instruction *I) {
    return Facts.Preamble.contains(I);
  };
  if (Facts.Preamble.empty() ||
      any_of(N.InvariantLoads,
             [&](const InvariantLoad &Early) {
               return InEarlierLoops.contains(Early.Load->getParent());
             }) ||
      any_of(Facts.Memory.Conflicts, [&](const Conflict &C) {
        const Instruction *Later = IsEarly(C.First) ? C.Second : C.First;
        return IsEarly(C.First) != IsEarly(C.Second) &&
               (C.Distances[0] != 0 || !Main->contains(Later));
      }))
    return std::nullopt;

  erase_if(N.Blocks,
           [&](BasicBlock *Block) { return InEarlierLoops.contains(Block); });
  erase_if(Facts.Memory.Accesses,
           [&](const NestAccess &X) { return IsEarly(X.Source); });
  erase_if(Facts.Memory.Conflicts, [&](const Conflict &C) {
    return IsEarly(C.First) || IsEarly(C.Second);
  });
  return Facts;
}

} // namespace lanewise
