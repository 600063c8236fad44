#include "dispatch/Copies.h"
#include "compat/Utilities.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace lanewise {

Value *emitIsLong(const Analyses &A, const Loop &L, uint64_t Least,
                  Instruction &Before) {
  IRBuilder<> B(&Before);
  const SCEV *Last = A.SE.getSymbolicMaxBackedgeTakenCount(&L);
  SCEVExpander Expander = makeExpander(A.SE, "lw.last");
  if (Least < 2 || isa<SCEVCouldNotCompute>(Last) ||
      !isUIntN(A.SE.getTypeSizeInBits(Last->getType()), Least) ||
      !Expander.isSafeToExpandAt(Last, &Before))
    return B.getTrue();
  return B.CreateFreeze(
      B.CreateICmpUGE(Expander.expandCodeFor(Last, Last->getType(), &Before),
                      ConstantInt::get(Last->getType(), Least - 1)));
}

} // namespace lanewise
