// Runs of code without a loop that may be worth packing.
#pragma once

#include "analysis/Region.h"

namespace lanewise {

struct Statements {
  /// In an order of execution, with the branches between them.
  llvm::SmallVector<llvm::Instruction *, 0> Code;
  /// The last store, or else the last instruction. The run is known by it.
  llvm::Instruction *Last;

  llvm::Instruction *first() const { return Code.front(); }
  /// Gives them blocks of their own, and their results phis.
  Region isolate(const Analyses &A) const;
  /// Undoes that.
  static void rejoin(const Region &R, const Analyses &A);
};

/// Whether \p I could be the Last of a run.
bool mayEndStatements(const llvm::Instruction &I);

/// The runs that start in \p Block, and compute neighbouring elements or a long
/// sum. A run with branches adds its blocks to \p Taken, and no other starts
/// there.
llvm::SmallVector<Statements, 1>
findStatements(llvm::BasicBlock &Block,
               llvm::SmallPtrSetImpl<const llvm::BasicBlock *> &Taken);

} // namespace lanewise
