// The user's program, as far as tune knows it: a command that builds it, and
// one that runs it.
#pragma once

#include "Process.h"
#include "ScratchDirectory.h"
#include "feedback/Counts.h"
#include "feedback/PlanFile.h"
#include "report/Survey.h"

namespace lanewise {

/// How often two builds meet before their difference is believed.
constexpr unsigned Rematches = 3;

/// Tells the user of a step, since a search takes minutes.
void say(const llvm::Twine &Step);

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
  /// Whether some run printed something else than the first build.
  bool OutputDiffers = false;

  double usual() const;
  /// The distance between the quartiles, as a fraction of the median.
  double noise() const;
  /// The fraction of \p Old that these save.
  double gainOver(const Costs &Old) const;
  /// Whether that gain is more than \p LeastGain, and more than chance.
  bool beat(const Costs &Old, double LeastGain = 0) const;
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
  /// The same for the whole program, or for plain clang if \p Plans is null.
  /// The output may differ, as fast-math flags allow.
  llvm::Expected<Costs> measureWhole(const PlanFile *Plans);

  /// False if the runs of the first build disagreed.
  bool comparesOutput() const { return Rules.ComparesOutput; }

private:
  llvm::Expected<Completion> runBuild(const PlanFile &Plans,
                                      const std::string &More,
                                      bool TracksLines = false);
  llvm::Error buildOrFail(const PlanFile &Plans, const std::string &More,
                          bool TracksLines = false);
  llvm::Expected<Completion> runWorkload(unsigned Timeout);
  llvm::Expected<Costs> runSeveralTimes(unsigned Timeout);

  ProgramRules Rules;
  ScratchDirectory Scratch;
  /// Those of the latest build.
  std::string BuildOptions, SurveyPath;
  std::optional<std::string> ExpectedOutput;
  /// For a run of a plan on trial, in seconds, once the first build has run.
  unsigned TrialTimeout = Rules.Timeout;
};

} // namespace lanewise
