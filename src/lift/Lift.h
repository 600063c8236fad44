// Builds a region's first plan. Branches become masks and selects, a small
// inner loop is unrolled, and exits whose iteration is known disappear into
// the count.
#pragma once

#include "plan/Plan.h"

namespace lanewise {

llvm::Expected<Plan> lift(const Analyses &A, const Region &R);

llvm::Expected<Plan> liftBlock(const Analyses &A, const Region &R);

/// Which of a nest's outermost loops goes where. They are perfectly nested.
struct Arrangement {
  /// Outermost first.
  llvm::SmallVector<unsigned, 2> Around;
  unsigned Lanes;
  llvm::SmallVector<unsigned, 2> Inside;
  /// As in ScalarEnds, for the only inner loop that the facts have blocks of.
  bool EndsInScalarCode = false;
};

/// A nest whose other loops stay loops. Whether memory allows the arrangement
/// is not checked.
llvm::Expected<Plan> liftNest(const Analyses &A, const Region &R,
                              std::shared_ptr<const NestFacts> Facts,
                              const Arrangement &Order);

/// A memset or memcpy is a loop over bytes that stays a call when it is long.
Plan liftMemoryCall(const Analyses &A, const Region &R);

} // namespace lanewise
