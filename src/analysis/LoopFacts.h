// What is fixed for a whole loop: its invariants, and its count.
#pragma once

#include "analysis/ExitCount.h"

namespace lanewise {

/// A load in the loop that reads the same value every time, provided that no
/// store in the loop reaches it.
struct InvariantLoad {
  llvm::LoadInst *Load;
  /// Scalar code gets to it only if this is not zero. Null if it always does.
  const llvm::SCEV *Reached;
};

struct LoopFacts {
  Evolution Values;
  /// In reverse post-order, without the detours.
  llvm::SmallVector<llvm::BasicBlock *> Blocks;
  llvm::SmallVector<InvariantLoad> InvariantLoads;
  Assumptions Assumed;
  /// Blocks that are seldom run and that make calls, such as the one that
  /// repairs a complex product's NaNs. To vector code, the way into them is an
  /// exit.
  llvm::SmallPtrSet<const llvm::BasicBlock *, 4> Detours;
  /// Whether a detour may change, or free, any memory.
  bool DetoursWrite = false;
  llvm::SmallVector<DataExit, 2> DataExits;
  /// Iterations that take no other exit before their end. Null if there is
  /// none.
  const llvm::SCEV *Count = nullptr;
  /// Whether the loop ends after exactly Count iterations.
  bool IsExact = false;

  static llvm::Expected<LoopFacts> of(const Analyses &A, llvm::Loop &L);
};

} // namespace lanewise
