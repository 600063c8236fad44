// The search: one hot loop at a time, each on top of the changes kept so far.
//
// The best of several candidates is flattered by chance. So it must then beat
// the incumbent again and again, in fresh builds and runs, and only those runs
// give the gain that is reported.
#pragma once

#include "tune/UserProgram.h"

namespace lanewise {

struct TuneRules {
  unsigned Loops, Candidates;
  /// A fraction.
  double LeastGain;
};

/// The name of the candidate that has no entry in the plan file.
constexpr llvm::StringLiteral DefaultName = "default";

struct Trial {
  std::string Plan;
  /// The model's cycles for the region, over the whole workload.
  std::optional<double> Predicted;
  Costs Found;
};

struct TunedLoop {
  RegionIdentity Identity;
  uint64_t Entries = 0;
  double MeanCount = 0;
  /// The incumbent comes first.
  std::vector<Trial> Trials;
  /// The one that beat the noise, if any, and its gain in each rematch.
  std::optional<size_t> Challenger;
  std::vector<double> Rematches;
  bool IsKept = false;

  /// The fraction of the incumbent's cost that \p Other saves.
  double gainOf(const Trial &Other) const;
};

struct Tuning {
  PlanFile Plans;
  std::vector<TunedLoop> Loops;
  /// The entries whose loops have changed.
  std::vector<PlanEntry> Dropped;
};

/// Leaves \p Program built with the result.
llvm::Expected<Tuning> tune(UserProgram &Program, PlanFile Start,
                            const TuneRules &Rules);

} // namespace lanewise
