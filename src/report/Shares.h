// Shares a profile's samples out among the regions of a report.
#pragma once

#include "report/ExplainReport.h"

namespace lanewise {

/// An instruction that was sampled.
struct Spot {
  /// Its line, and those of the calls that it was inlined at, innermost first.
  std::vector<SourcePlace> Frames;
  /// Its function, or else its library.
  std::string Owner;
  double Share = 0;
};

/// A sample belongs to the innermost loop around it, unless the plan for a nest
/// replaces that. Merges the regions' copies, and puts the largest share first.
void shareOut(llvm::ArrayRef<Spot> Spots, ExplainReport &Report);

} // namespace lanewise
