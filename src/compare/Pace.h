// How many iterations of the source one trip of an optimized loop does.
//
// Finished IR does not say. But a trip that moves eight times as far through an
// array as another does eight times as much, so loops are measured against each
// other, and only the slowest-moving one has to be judged alone.
#pragma once

#include "compare/Traits.h"
#include "cost/Trace.h"

namespace lanewise {

class Pace {
public:
  static Pace of(const llvm::Loop &L, const Code &Blocks, const Traits &Body);

  /// The trips of \p Other that do the work of one trip of this loop.
  double relativeTo(const Pace &Other) const;
  /// The iterations of a trip, as far as the loop itself shows.
  double alone() const { return Copies; }

  size_t arrays() const { return Advance.size(); }

private:
  /// For each array, the fewest bytes that an access to it moves in a trip.
  std::map<std::string, double> Advance;
  std::map<std::string, double> Work;
  /// The steps of the loops around that have a counter.
  llvm::SmallVector<uint64_t, 2> OuterSteps;
  double Copies = 1;
  bool HasPlaces = false;
};

} // namespace lanewise
