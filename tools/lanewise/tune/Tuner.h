// The search: one hot loop at a time, each on top of the changes kept so far.
//
// The best of several candidates is flattered by chance. So it must then beat
// the incumbent again and again, in fresh builds and runs, and only those runs
// give the gain that is reported.
#pragma once

#include "tune/Baseline.h"
#include "tune/HotLoop.h"

namespace lanewise {

struct TuneRules {
  unsigned Loops, Candidates;
  /// A fraction.
  double LeastGain;
};

struct Trial {
  std::string Plan;
  /// The model's cycles for the loop, over the whole workload.
  std::optional<double> Predicted;
  Costs Found;
};

struct TunedLoop : HotLoop {
  /// The incumbent comes first.
  std::vector<Trial> Trials;
  /// The one that beat the noise, if any, and its gain in each rematch.
  std::optional<size_t> Challenger;
  std::vector<double> Rematches;
  bool IsKept = false;

  /// The fraction of the incumbent's cost that \p Other saves.
  double gainOf(const Trial &Other) const;
  /// As in "mix.c:6:3: loop in mix, and 2 more copies".
  std::string heading() const;
};

struct Tuning {
  PlanFile Plans;
  std::vector<TunedLoop> Loops;
  /// The entries whose loops have changed.
  std::vector<PlanEntry> Dropped;
  std::vector<BaselineMatch> AgainstClang;
};

/// Leaves \p Program built with the result.
llvm::Expected<Tuning> tune(UserProgram &Program, PlanFile Start,
                            const TuneRules &Rules);

} // namespace lanewise
