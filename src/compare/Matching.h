// Which loop of one build is which loop of another.
#pragma once

#include "compare/SourceLoops.h"

namespace lanewise {

struct LoopPair {
  /// One is null for a loop that only the other build has.
  const SourceLoop *Old = nullptr, *New = nullptr;
  bool ByLocation = false;
};

/// Has every loop once, in the order of \p New and then of \p Old. If the two
/// are of the \p SameSource, loops at different places are different loops.
llvm::SmallVector<LoopPair, 0> matchLoops(llvm::ArrayRef<SourceLoop> Old,
                                          llvm::ArrayRef<SourceLoop> New,
                                          bool SameSource);

} // namespace lanewise
