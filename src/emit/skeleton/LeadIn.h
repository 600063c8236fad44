// The first iterations of a loop that the data may end at once.
//
// Vector code has a fixed cost, for its set-up and for replaying the vector
// that stops. So scalar code goes first, unrolled and without the tests of the
// count. That is faster than the source's loop, and what it saves pays for the
// vectors of a loop that ends just after it.
#pragma once

#include "emit/arm/Setup.h"

namespace lanewise {

/// What each phi of a loop's header has.
using HeaderValues = llvm::DenseMap<llvm::PHINode *, llvm::Value *>;

class LeadIn {
public:
  /// Nothing, unless the data can end the loop other than by a failure.
  static std::optional<LeadIn> of(const Analyses &A, const Plan &P);

  /// Whether a count ends the loop within its first \p Iterations.
  llvm::Value *endsWithin(Setup &Once, int64_t Iterations) const;
  /// Runs the first \p Iterations, which no count may end, from
  /// \p Values. Returns the values for the next.
  HeaderValues emit(Builder &B, Arm &Code, int64_t Iterations,
                    HeaderValues Values) const;

private:
  explicit LeadIn(const Region &R) : R(R) {}
  void emitIteration(Builder &B, Arm &Code, HeaderValues &Values) const;

  const Region &R;
  /// The blocks that leave after a known number of iterations, and that number.
  llvm::SmallMapVector<llvm::BasicBlock *, const llvm::SCEV *, 2> Counted;
};

} // namespace lanewise
