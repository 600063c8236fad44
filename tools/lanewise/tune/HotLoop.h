// A loop of the source, with the copies that the compiler made of it. They take
// a plan together: a gain in one alone may be too small to measure, and may
// hide what the others lose.
#pragma once

#include "RegionsRun.h"
#include "feedback/PlanFile.h"
#include "tune/Times.h"

namespace lanewise {

/// The plan that \p R gets with \p Plans.
std::string planOf(const SurveyedRegion &R, const PlanFile &Plans);

struct HotLoop {
  struct Copy : SurveyedRegion {
    /// Its index in the RegionsRun.
    size_t Number;
    uint64_t Entries, Iterations;
    double Share;

    bool offers(llvm::StringRef Plan) const;
  };

  /// Those that ran, hottest first.
  std::vector<Copy> Copies;

  /// Of the time in all the regions.
  double share() const;
  uint64_t entries() const;
  double meanCount() const;

  /// What its copies get with \p Plans, in a word or two.
  std::string nameOfPlan(const PlanFile &Plans) const;
  /// \p Plans, with \p Plan for each copy that offers it.
  PlanFile withPlan(PlanFile Plans, llvm::StringRef Plan,
                    const std::string &Note = "") const;
  /// The model's cycles for the whole workload, if built with \p Plans.
  std::optional<double> predictedWith(const PlanFile &Plans) const;
};

/// The loops that have a choice of plans, and time enough to be worth a try.
std::vector<HotLoop> hottestFirst(const RegionsRun &Ran,
                                  const RunShares &Shares);

} // namespace lanewise
