// Where the workload's time goes, by what the probes saw.
#pragma once

#include "feedback/Counts.h"

namespace lanewise {

/// Each is a fraction of the time in all the regions.
struct RunShare {
  /// Without the regions inside it, and with them.
  double Own = 0, Whole = 0;
};
/// By fingerprint.
using RunShares = std::map<uint64_t, RunShare>;

RunShares sharesOf(const RunCounts &All);

/// The regions of the \p Most loops of the source that took longest, and the
/// loops around them.
RunCounts busiest(const RunCounts &All, const RunShares &Shares, size_t Most);

} // namespace lanewise
