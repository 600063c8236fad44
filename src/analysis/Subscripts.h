// The dependence test: in which iterations two affine accesses to one array
// touch the same byte. A block, a loop and a nest differ only in how many loops
// they give it.
//
// The gap between two addresses is a sum of steps times ranges of iterations.
// If the largest step is more than all the rest can make up, its term has only
// one value that lets the addresses meet; and so on down. That recovers the
// subscripts of c[i * n + j], and where a step is not a constant, "more than"
// is a run-time guard.
#pragma once

#include "analysis/Nest.h"

namespace lanewise {

/// The bytes that an access touches in each iteration.
struct Footprint {
  NestForm Form;
  int64_t Bytes;
  /// A memset is an access of one byte, at any offset up to this.
  const llvm::SCEV *Extra;
};

struct LoopExtent {
  /// No iteration has a higher number.
  const llvm::SCEV *Last;
  bool HoldsBoth = true;
};

/// By how many iterations of one loop the second access is ahead.
struct Lead {
  int64_t Least = INT64_MIN, Most = INT64_MAX;

  std::optional<int64_t> exact() const {
    return Least == Most ? std::optional(Least) : std::nullopt;
  }
  bool mayBeWithin(int64_t Low, int64_t High) const {
    return Least <= High && Low <= Most;
  }
};

/// For each loop, the lead at which \p X and \p Y can meet; zero unless it
/// holds both. Nothing if they never meet. The answer rests on what this adds
/// to
/// \p Assumed, and on the bounds of Nest::reachOf().
std::optional<llvm::SmallVector<Lead, 4>>
solveSubscripts(const Analyses &A, llvm::ArrayRef<LoopExtent> Loops,
                const Footprint &X, const Footprint &Y,
                llvm::SmallVectorImpl<Condition> &Assumed);

/// Whether the two bases differ by a constant and a few of their steps.
bool areWholeStepsApart(const Analyses &A, const NestForm &X,
                        const NestForm &Y);

/// Whether they differ by what only the nest's sizes make up, as the two ends
/// of a row do.
bool areSizesApart(const Analyses &A, const Nest &N, const NestForm &X,
                   const NestForm &Y);

} // namespace lanewise
