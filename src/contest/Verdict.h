// Compares our offer for a region with what LLVM has made of it.
#pragma once

#include "search/Search.h"

namespace lanewise {

/// LLVM's result, as the cost model sees it.
struct Incumbent {
  Code Own;
  /// LLVM takes a filter apart again, into loops that no count describes.
  bool IsSplit;
  /// If we lose, LLVM gets the loop as it was, and leaves that scalar.
  bool IsOfReshapedLoop;
  const Target &Machine;
  const llvm::TargetTransformInfo &TTI;
};

/// Completes \p D, which has the candidates of \p Ours. \p MayDecline says that
/// LLVM's code stays whoever wins.
void judge(Decision &D, const Offer &Ours, bool MayDecline,
           const Incumbent &Theirs);

} // namespace lanewise
