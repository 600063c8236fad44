// How often each region of a program ran, for how many iterations and how long.
// A build with probes writes this, and a later one prices its candidates at it.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <array>
#include <map>

namespace lanewise {

/// As it lies in the program's memory, and in the file.
struct RegionCounts {
  /// A count below this has a bucket of its own. A longer one shares with those
  /// that have as many bits.
  static constexpr uint64_t ExactCounts = 64;
  struct Bucket {
    uint64_t Entries, Iterations;
  };

  uint64_t Fingerprint;
  /// That of the loop around the region, or 0.
  uint64_t Parent;
  /// The instructions that are in no inner loop.
  uint64_t Size;
  /// The same for all the copies of one loop of the source.
  uint64_t Origin;
  /// In a file of several runs, the number of this one.
  uint64_t Run;
  uint64_t LastCount;
  /// The entries whose count was not that of the one before.
  uint64_t Changes;
  /// The time in the region by the CPU's counter, and the part of that which
  /// went to reading the counter. Both are 0 if the region was not timed.
  uint64_t Ticks, IdleTicks;
  std::array<Bucket, ExactCounts + 64> Buckets;

  uint64_t entries() const;
  uint64_t iterations() const;
  double meanCount() const;
};

/// One run's, by fingerprint.
using RunCounts = std::map<uint64_t, RegionCounts>;

/// Each run of a file. The counts of one region, from several modules or
/// processes, are added up.
llvm::Expected<std::vector<RunCounts>> readCounts(llvm::StringRef Path);
std::string serialize(llvm::ArrayRef<RunCounts> Runs);

/// What was counted after the state \p Before.
RunCounts since(const RunCounts &Before, RunCounts After);

} // namespace lanewise
