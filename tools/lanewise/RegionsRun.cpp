#include "RegionsRun.h"

using namespace llvm;
using namespace lanewise;

RegionsRun::RegionsRun(std::vector<SurveyedRegion> Surveyed,
                       std::vector<RunCounts> AllRuns)
    : Regions(std::move(Surveyed)), Runs(std::move(AllRuns)) {
  for (const RunCounts &Run : Runs)
    for (const auto &[Fingerprint, Counts] : Run)
      Parents[Fingerprint] = Counts.Parent;
  erase_if(Regions, [&](const SurveyedRegion &R) {
    return !Parents.contains(R.Fingerprint);
  });
}

const RegionCounts *RegionsRun::countsOf(size_t Region, size_t Run) const {
  auto Found = Runs[Run].find(Regions[Region].Fingerprint);
  return Found == Runs[Run].end() ? nullptr : &Found->second;
}

bool RegionsRun::encloses(size_t Outer, size_t Inner) const {
  for (auto Link = Parents.find(Regions[Inner].Fingerprint);
       Link != Parents.end(); Link = Parents.find(Link->second))
    if (Link->second == Regions[Outer].Fingerprint)
      return true;
  return false;
}

bool RegionsRun::runAlike(size_t One, size_t Other) const {
  return all_of(seq(Runs.size()), [&](size_t Run) {
    const RegionCounts *X = countsOf(One, Run), *Y = countsOf(Other, Run);
    return X && Y ? X->iterations() == Y->iterations() : X == Y;
  });
}
