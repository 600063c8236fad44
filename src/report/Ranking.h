// A project's loops, by what there is to gain.
#pragma once

#include "report/ExplainReport.h"

namespace lanewise {

/// Puts the largest gain first. Of the regions at one place in the source, only
/// the one that gains most stays.
void rank(std::vector<RegionReport> &Regions);

/// The regions that one reason keeps from having a plan.
struct Obstacle {
  const RefusalReport *Why;
  size_t Regions = 0;
};

/// The commonest first.
std::vector<Obstacle> obstaclesOf(const ExplainReport &Report);

/// How many files and regions there are, and how many gain.
std::string summary(const ExplainReport &Report);

/// Lists the first \p Top regions of a ranked report.
void printRanking(const ExplainReport &Report, size_t Top,
                  llvm::raw_ostream &Out);

} // namespace lanewise
