// What the plugin tells `lanewise bench` and `lanewise tune` of each region.
// The compilers of a build append to one file, a line of JSON for a region.
#pragma once

#include "report/Fields.h"
#include "search/Decision.h"
#include <map>

namespace lanewise {

/// The model's figure for one entry of a region, in one run of the program.
struct Prediction {
  double Cycles;
  std::string Bottleneck;
};
/// By the run's number. A run is missing if the model has no price for it.
using Predictions = std::map<size_t, Prediction>;

struct RegionIdentity {
  uint64_t Fingerprint = 0;
  /// As in a PlanEntry.
  std::string Symbol, Source;
  /// As in explain's JSON.
  std::string Function, Kind;
  std::optional<SourcePlace> Location;
  std::string Profile, Chosen;
  bool FollowsPlanFile = false;
};

struct SurveyedRegion : RegionIdentity {
  /// By plan. Of two with one name, that which forcing the name would take.
  std::map<std::string, Predictions> Candidates;
  /// For the chosen plan, with the short counts that it leaves to LLVM.
  Predictions AsChosen;
  /// If no candidate has vectors, they are all much the same code.
  bool HasVectors = false;
};

/// Appends the \p Decisions on \p F to the file \p Path.
llvm::Error writeSurvey(const llvm::Function &F,
                        llvm::ArrayRef<Decision> Decisions,
                        llvm::StringRef Path);

/// A region that several modules have is there once.
llvm::Expected<std::vector<SurveyedRegion>> readSurvey(llvm::StringRef Path);

} // namespace lanewise
