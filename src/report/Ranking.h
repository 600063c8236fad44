// A project's loops, by what there is to gain.
#pragma once

#include "report/ExplainReport.h"

namespace lanewise {

/// Leaves one region for each place in the source and each level, or with
/// \p OnlyIfAlike for each outcome there.
void mergeCopies(std::vector<RegionReport> &Regions, bool OnlyIfAlike);

void sortBySource(std::vector<RegionReport> &Regions);

/// Merges copies, and puts the largest gain first.
void rank(std::vector<RegionReport> &Regions);

/// The regions that one reason keeps from having a plan.
struct Obstacle {
  const RefusalReport *Why;
  size_t Regions = 0, Advised = 0;
};

/// The commonest first.
std::vector<Obstacle> obstaclesOf(const ExplainReport &Report);

/// How many files and regions there are, and how many gain.
std::string summary(const ExplainReport &Report);

/// Lists the first \p Top regions of a ranked report.
void printRanking(const ExplainReport &Report, size_t Top,
                  llvm::raw_ostream &Out);

} // namespace lanewise
