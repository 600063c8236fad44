// Inlining and unrolling make copies of a loop. Those that changed in the same
// way are reported once.
#pragma once

#include "compare/SourceLoops.h"
#include "report/DiffReport.h"

namespace lanewise {

struct ComparedLoop {
  /// The new build's, if it has the loop.
  const SourceLoop *Shown;
  LoopChange Change;
};

/// One of each set of like copies, which then speaks for the others.
std::vector<ComparedLoop> foldCopies(llvm::ArrayRef<ComparedLoop> All);

} // namespace lanewise
