// The regions of a program that ran: the plugin's prices, joined with the
// probes' counts.
#pragma once

#include "feedback/Counts.h"
#include "report/Survey.h"

namespace lanewise {

class RegionsRun {
public:
  /// Keeps those of \p Surveyed that ran in some of \p AllRuns.
  RegionsRun(std::vector<SurveyedRegion> Surveyed,
             std::vector<RunCounts> AllRuns);

  llvm::ArrayRef<SurveyedRegion> regions() const { return Regions; }
  /// Null if it did not run.
  const RegionCounts *countsOf(size_t Region, size_t Run) const;
  bool encloses(size_t Outer, size_t Inner) const;
  /// Whether the two have the same iterations in every run.
  bool runAlike(size_t One, size_t Other) const;

protected:
  std::vector<SurveyedRegion> Regions;

private:
  std::vector<RunCounts> Runs;
  std::map<uint64_t, uint64_t> Parents;
};

} // namespace lanewise
