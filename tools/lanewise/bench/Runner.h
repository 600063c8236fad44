// Runs builds of the subject in child processes, so that one which crashes or
// hangs takes nothing else with it.
#pragma once

#include "bench/Counters.h"
#include "bench/Sweep.h"
#include <set>

namespace lanewise {

struct RunRules {
  double TimeoutSeconds = 0;
  /// For timing one build at one point.
  double Milliseconds = 0;
  double Tolerance = 0;
  std::vector<std::string> ResultNames;
};

enum class Status : uint8_t { Ok, Wrong, Crashed, Hung, Unbuilt };

struct RunOutcome {
  Status State = Status::Ok;
  /// Unless it is Ok, what happened.
  std::string Detail;
  /// For one run().
  double Nanoseconds = 0;
  double Noise = 0;
  CounterValues Counted;
};

struct Rehearsal {
  RunOutcome Ending;
  /// As in DriverNotes.
  std::optional<size_t> Overrun;
  std::set<std::string> Asked;
};

/// Loads \p Library, calls setup() and then run() \p Runs times, and unloads
/// it.
llvm::Expected<Rehearsal> rehearse(llvm::StringRef Library,
                                   const Parameters &Values,
                                   const RunRules &Rules, unsigned Runs,
                                   bool IsFenced);

struct Race {
  /// For each library. If the first is not Ok, the others mean nothing.
  std::vector<RunOutcome> Outcomes;
  double Gigahertz = 0, AddsPerCycle = 0;
};

/// Checks each of \p Libraries against the first, and times them in turn.
/// \p Report is told, in the child, which fraction of the timing is done.
llvm::Expected<Race> race(llvm::ArrayRef<std::string> Libraries,
                          const Parameters &Values, const RunRules &Rules,
                          llvm::function_ref<void(double)> Report);

} // namespace lanewise
