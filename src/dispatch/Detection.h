// Code that finds out, once, which level the running CPU has. It is a part of
// each module that needs it, so there is no library, constructor or ifunc.
// Threads that race to do it all end by storing the same number.
#pragma once

#include "llvm/IR/IRBuilder.h"

namespace lanewise {

/// The CPU's Level::Rank, or 0 before the first detection.
llvm::Instruction *emitStoredRank(llvm::IRBuilder<> &B);
/// Gives the rank, and stores it.
llvm::Instruction *emitDetection(llvm::IRBuilder<> &B);

/// Emits what gives the CPU's Level::Rank, in front of \p Before. That splits
/// its block.
llvm::Value *emitRankOfCpu(llvm::Instruction &Before);

} // namespace lanewise
