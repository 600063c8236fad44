// Sums of narrow terms, for which x86's back end finds psadbw and pmaddwd.
//
//   reduce.add(abs(zext(a) - zext(b)))    psadbw a, b
//   reduce.add(zext(a))                   psadbw a, 0
//   reduce.add(ext(a) * ext(b))           pmaddwd a, b
//
// Each adds neighbours, so the wide terms never exist, and the sum goes on with
// fewer lanes.
#pragma once

#include "llvm/IR/Instruction.h"

namespace lanewise {

/// The width of the operands of the instruction that makes the terms \p V: 8
/// for psadbw and 16 for pmaddwd. 0 if there is none.
unsigned summedTermBits(const llvm::Value *V);

/// The same for the terms that the extension or difference \p I is part of.
unsigned bitsInsideSum(const llvm::Instruction &I);

/// How many lanes of \p V, a part of a sum, are not known to be zero.
unsigned summedLanes(const llvm::Value *V);

} // namespace lanewise
