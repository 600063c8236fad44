// for (i) for (k) for (j <= i)            for (i, some rows at a time)
//   c[i][j] += a[i][k] * a[j][k];    =>     for (j that all of them have) ...
//                                           for (each row) for (its other j)
//
// A loop whose count follows the row can supply the lanes of a tile, as if the
// nest were a rectangle. One that gets shorter is numbered so that it loses its
// first iterations, which gives j = i .. n the same j in every row.
#include "compat/Branches.h"
#include "strategy/Strategies.h"

using namespace llvm;

namespace lanewise {

std::optional<NestFacts> squareOff(const Analyses &A, NestFacts Facts,
                                   unsigned Level) {
  Nest &N = Facts.Loops;
  const Loop &Top = *N.Loops[0].Source, &Own = *N.Loops[Level].Source;
  for (const SCEV *Last : {N.Loops[0].Last, N.Loops[Level].Last})
    if (!require(A, N.Conditions,
                 {CmpInst::ICMP_ULE, Last, A.constant(LongestLoop)}))
      return std::nullopt;

  // A branch may skip a row that has no iteration, and so does nothing.
  auto HasEffect = [&](const Instruction &I) {
    return I.mayHaveSideEffects() && !Facts.omits(&I) &&
           !isa<NoAliasScopeDeclInst, AssumeInst>(I);
  };
  for (BasicBlock *Block : N.Blocks) {
    if (!Own.contains(Block) && any_of(*Block, HasEffect))
      return std::nullopt;
    auto *Branch = dyn_cast<CondBrInst>(Block->getTerminator());
    if (!Branch || Own.contains(Block) ||
        A.LI.getLoopFor(Block)->isLoopExiting(Block))
      continue;
    if (std::optional<unsigned> Side = N.sideInRows(*Branch, Level, 0))
      N.Skipped.insert({Block, Branch->getSuccessor(1 - *Side)});
  }
  erase_if(N.Blocks, [&](BasicBlock *Block) {
    if (Block == Top.getHeader() ||
        any_of(predecessors(Block), [&](BasicBlock *From) {
          return !N.Skipped.contains({From, Block}) &&
                 !A.DT.dominates(Block, From);
        }))
      return false;
    for (BasicBlock *To : successors(Block))
      N.Skipped.insert({Block, To});
    return true;
  });
  if (!all_of(N.Loops, [&](const NestLoop &L) {
        return is_contained(N.Blocks, L.Source->getLoopLatch());
      }))
    return std::nullopt;

  NestLoop &L = N.Loops[Level];
  L.Diverges = false;
  L.Count = A.SE.getAddExpr(L.Last, A.constant(1));
  return Facts;
}

} // namespace lanewise
