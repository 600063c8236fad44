// What is fixed for a whole loop: its invariants, and its count.
#pragma once

#include "analysis/ExitCount.h"

namespace lanewise {

/// A load from a fixed address, which may be made in front of the loop.
struct FixedLoad {
  llvm::LoadInst *Load;
  /// Scalar code gets to it only if this is not zero. Null if it always does.
  const llvm::SCEV *Reached;
  /// Whether its address is known to be valid only once scalar code has used
  /// it.
  bool AwaitsScalarCode = false;
};

struct LoopFacts {
  Evolution Values;
  /// In reverse post-order, without the detours.
  llvm::SmallVector<llvm::BasicBlock *> Blocks;
  /// Those that read the same value every time, provided that no store reaches
  /// them; and those of variables that the loop keeps in memory.
  llvm::SmallVector<FixedLoad> InvariantLoads, StateLoads;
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

/// Whether \p I would mean something else in a copy of its loop.
bool cannotBeCopied(const llvm::Instruction &I);

} // namespace lanewise
