// The user's program, as far as tune knows it: a command that builds it, and
// one that runs it.
#pragma once

#include "Process.h"
#include "ScratchDirectory.h"
#include "feedback/Counts.h"
#include "feedback/PlanFile.h"
#include "report/Survey.h"

namespace lanewise {

struct ProgramRules {
  /// For the shell.
  std::string Build, Workload;
  /// Whether the cost is the last number that the workload prints, and not the
  /// time that it takes.
  bool ReadsCost = false;
  bool ComparesOutput = true;
  unsigned Runs = 0;
  /// For a run, in seconds; 0 to go by the first build's time.
  unsigned Timeout = 0;
};

/// The costs of several runs of one build.
struct Costs {
  /// If not empty, the build or a run has failed, and there are no values.
  std::string Failure;
  std::vector<double> Values;

  double usual() const;
  /// The distance between the quartiles, as a fraction of the median.
  double noise() const;
};

class UserProgram {
public:
  explicit UserProgram(ProgramRules Rules) : Rules(std::move(Rules)) {}

  /// Builds with probes, and runs once.
  llvm::Expected<RunCounts> count();
  /// Builds with no plan file, and prices the regions of \p Counts in full.
  llvm::Expected<std::vector<SurveyedRegion>> price(const RunCounts &Counts);
  llvm::Error build(const PlanFile &Plans);
  /// Builds, and runs several times. The first call sets the output to expect.
  /// The build must compile the region \p Changed anew.
  llvm::Expected<Costs> measure(const PlanFile &Plans,
                                const RegionIdentity &Changed);

  /// False if the runs of the first build disagreed.
  bool comparesOutput() const { return Rules.ComparesOutput; }

private:
  llvm::Expected<Completion> runBuild(const PlanFile &Plans,
                                      const std::string &More);
  llvm::Error buildOrFail(const PlanFile &Plans, const std::string &More);
  llvm::Expected<Completion> runWorkload(unsigned Timeout);
  llvm::Expected<Costs> runSeveralTimes();

  ProgramRules Rules;
  ScratchDirectory Scratch;
  /// Those of the latest build.
  std::string BuildOptions, SurveyPath;
  std::optional<std::string> ExpectedOutput;
};

} // namespace lanewise
