// Runs of straight-line code that may be worth packing.
#pragma once

#include "analysis/Region.h"

namespace lanewise {

/// From First to Last, within one block.
struct Statements {
  llvm::Instruction *First;
  llvm::Instruction *Last;

  /// Gives them a block of their own, and their results phis.
  Region isolate(const Analyses &A) const;
  /// Undoes that.
  static void rejoin(const Region &R, const Analyses &A);
};

bool hasPromisingStatements(llvm::BasicBlock &Block);

/// The runs in \p Block that compute neighbouring elements. A loop that could
/// be vectorized has none: its own plans pack statements too.
llvm::SmallVector<Statements, 1> findStatements(llvm::BasicBlock &Block,
                                                const Analyses &A);

} // namespace lanewise
