// What bench found, and its two reports.
#pragma once

#include "bench/Lineup.h"
#include "bench/Runner.h"
#include "bench/Subject.h"
#include "llvm/Support/JSON.h"

namespace lanewise {

/// Figures are for one call with generated inputs, and else for one run().
struct PointResult {
  struct Region {
    RegionIdentity Identity;
    double Entries = 0, MeanCount = 0;
    bool IsPriced = false;
  };
  struct Row {
    Entrant Who;
    RunOutcome Found;
    std::optional<Prediction> Predicted;

    bool isOk() const { return Found.State == Status::Ok; }
  };

  Point Where;
  /// Why scalar code itself failed, if it did.
  std::string Error;
  double Gigahertz = 0, AddsPerCycle = 0;
  std::vector<Region> Regions;
  /// Fastest first, and failures last.
  std::vector<Row> Rows;

  double cyclesOf(const Row &One) const {
    return One.Found.Nanoseconds * Gigahertz;
  }
};

struct BenchResults {
  std::string Profile;
  /// Nothing with the user's driver.
  std::optional<std::vector<GeneratedInputs::Input>> Inputs;
  double Tolerance = 0;
  std::vector<PointResult> Points;
};

/// With \p Top, each point gets a table of that many plans, or of all for 0.
void printText(const SubjectRequest &Asked, const BenchResults &Found,
               std::optional<unsigned> Top, llvm::raw_ostream &OS);
llvm::json::Object toJson(const SubjectRequest &Asked,
                          const BenchResults &Found);

} // namespace lanewise
