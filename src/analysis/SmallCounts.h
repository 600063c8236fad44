// The small counts that the inner loops of a nest are likely to have, where
// only the running program knows. The nest's addresses are the evidence:
//
//   x[f * n + c] *= gain[c]           n is a number of channels
//   pixel[y * stride + x], x < n      n is the width of a block
//   in[i + k] * tap[k], k < n         n is a number of taps
#pragma once

#include "analysis/Surroundings.h"

namespace lanewise {

/// That Size, a value from outside the nest, is Amount more than Base, or
/// without one just Amount. Pointers are that many bytes apart.
struct KnownSize {
  llvm::Value *Size;
  llvm::Value *Base;
  int64_t Amount;
};

struct SmallCount {
  /// Of the first inner loop whose count is not a constant.
  unsigned Trips;
  /// What gives it so many, and every inner loop a constant count.
  llvm::SmallVector<KnownSize, 2> Sizes;
  /// The share of such nests' time that goes into this count.
  double Chance;
  /// Of the outer loop.
  llvm::ArrayRef<LikelyCount> Counts;
};

/// The likeliest first. Most nests have none, and that is found out quickly.
llvm::SmallVector<SmallCount, 0> likelySmallCounts(const Analyses &A,
                                                   const llvm::Loop &Nest);

} // namespace lanewise
