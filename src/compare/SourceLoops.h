// The innermost loops of a finished function, gathered by the loop of the
// source that they came from: its vector body, its remainders and its
// fallbacks.
#pragma once

#include "compare/Pace.h"
#include "compare/TripCost.h"
#include "llvm/IR/DebugLoc.h"

namespace lanewise {

struct LoopVersion {
  TripCost Cost;
  Pace Moves;
  bool IsOfPlan = false;
  /// Whether it only gets what a vector body leaves, or may not take.
  bool IsRemainder = false;
};

struct SourceLoop {
  std::string Function;
  /// Null without debug information.
  const llvm::DILocation *Start = nullptr;
  /// The first version's header as the IR's text calls it: a name, or, in a
  /// function without debug information, a number.
  std::string Label;
  /// Of all the versions together.
  Traits Body;
  llvm::SmallVector<LoopVersion, 0> Versions;
};

/// In the order of the code. Changes \p F, as normalizeLoops() does.
llvm::SmallVector<SourceLoop, 0>
findSourceLoops(llvm::Function &F, const Target &Machine,
                const llvm::TargetTransformInfo &TTI);

} // namespace lanewise
