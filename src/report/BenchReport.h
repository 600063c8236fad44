// The JSON of "lanewise bench", read back for a page. docs/bench.md has it.
#pragma once

#include "report/Fields.h"
#include <map>

namespace lanewise {

struct TimedCandidate {
  std::string Name, Kind, Status;
  std::optional<std::string> Detail, Bottleneck;
  std::optional<double> Measured, Predicted, Noise;
  std::map<std::string, double> Counters;
};

struct TimedRegion {
  std::string Function, Kind, Chosen;
  std::optional<SourcePlace> Location;
  double Entries = 0, MeanCount = 0;
  bool IsPriced = true;
};

struct SweptValue {
  std::string Text;
  std::optional<double> Number;
};

struct TimedPoint {
  std::map<std::string, SweptValue> Parameters;
  std::optional<std::string> Error;
  std::vector<TimedRegion> Regions;
  std::vector<TimedCandidate> Candidates;
};

struct BenchReport {
  static constexpr int64_t Version = 1;

  struct Machine {
    std::string Host, Profile;
  };

  std::string File, Function;
  std::vector<std::string> Flags;
  Machine Where;
  std::optional<std::string> Driver;
  /// Slowest first. Every point has a parameter for each.
  std::vector<std::string> Swept;
  std::vector<TimedPoint> Points;
};

bool fromJSON(const llvm::json::Value &From, BenchReport &Report,
              llvm::json::Path At);

} // namespace lanewise
