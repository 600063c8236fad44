// The builds that bench compares, and what the model predicts for each.
#pragma once

#include "RegionsRun.h"
#include "feedback/PlanFile.h"

namespace lanewise {

struct Entrant {
  enum class Role : uint8_t { Scalar, Stock, Default, Plan, Rival };

  Role Kind;
  std::string Name;
  /// For a plan, its region; for a rival, its place among the rivals.
  size_t Index = 0;
  std::string Plan;
};

/// Which plans to build, by their words.
struct PlanFilter {
  /// A plan must have all the words of one of these, if there are any.
  std::vector<std::string> Wanted;
  std::vector<std::string> Skipped;

  bool accepts(llvm::StringRef Plan) const;
};

class Lineup : public RegionsRun {
public:
  using RegionsRun::RegionsRun;

  /// Whether the model has a price for it, or for a loop around or inside it.
  bool isCovered(size_t Region) const;

  /// Scalar code first. A plan changes one region, and leaves the others to
  /// Lanewise.
  std::vector<Entrant> entrants(const PlanFilter &Filter,
                                llvm::ArrayRef<std::string> Rivals) const;
  /// The plan file that makes a build take the plan of \p Who.
  PlanFile pinsFor(const Entrant &Who) const;
  /// For all the entries of all the regions.
  std::optional<Prediction> predict(const Entrant &Who, size_t Run) const;

private:
  /// Unrolling and inlining make copies of a loop. Those that run alike
  /// take a plan together.
  size_t firstCopyOf(size_t Region) const;
  bool changes(const Entrant &Who, size_t Region) const;
  llvm::StringRef planIn(const Entrant &Who, size_t Region) const;
  bool speaksForItsLoops(const Entrant &Who, size_t Region) const;
};

} // namespace lanewise
