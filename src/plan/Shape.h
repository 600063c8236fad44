// The choices that turn a plan into code: width, unrolling and tail.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include <string>

namespace lanewise {

/// How the iterations that do not fill a vector are run. The cost model makes
/// the choice, from the Surroundings; these notes say what it finds, and why.
enum class Tail : uint8_t {
  /// One iteration at a time. Always legal, and the least code. It wins when
  /// the body is large and the count long, so that the tail hardly matters.
  Scalar,
  /// One vector with the excess lanes masked off. No branch depends on the
  /// count, so it wins on lengths that cannot be predicted, where masked stores
  /// are fast. It loses when a load follows within the vector's width, be it of
  /// the last element or of the next row: a masked store does not forward.
  Masked,
  /// One vector that ends at the last iteration, and repeats some. It needs
  /// iterations that can be repeated, or else loads the last two vectors before
  /// it stores either. It wins on most counts of a vector or more: it costs one
  /// body, and its plain stores forward.
  Overlap,
  /// A half, a quarter and so on, each behind a branch. Always legal. It wins
  /// where iterations cannot be repeated and masks are slow or missing, and on
  /// constant counts, where the branches fold away.
  Ladder,
  /// The ladder without branches: a rung that is not needed works on a spare
  /// stack slot. It needs contiguous accesses and nothing carried. It wins on
  /// lengths that cannot be predicted, where masked stores are slow or missing.
  Branchless,
};

constexpr Tail AllTails[] = {Tail::Scalar, Tail::Masked, Tail::Overlap,
                             Tail::Ladder, Tail::Branchless};

/// A mask must fit in a word.
constexpr unsigned LongestVector = 64;

struct Shape {
  /// Iterations in one vector.
  unsigned Lanes = 1;
  unsigned Unroll = 1;
  Tail Rest = Tail::Scalar;
  /// Counts under one vector go by size class, each as two overlapping narrower
  /// vectors. It wins on short counts that repeat: a few predicted branches and
  /// two plain stores, with no loop and no mask.
  bool ShortPath = false;
  /// The last iteration runs again alone. A load of the last element then
  /// forwards from a scalar store, and does not wait for a broadcast.
  bool RepeatLast = false;
  /// Streams that outgrow the caches are prefetched.
  bool Prefetch = false;
  /// In a nest, iterations of the loop around that run together.
  unsigned Rows = 1;
  /// In a nest, the cache that blocks are sized for; 0 for no blocks.
  unsigned CacheBytes = 0;

  bool operator==(const Shape &) const = default;
  /// Whether some iterations run twice, or out of order.
  bool repeatsIterations() const {
    return Rest == Tail::Overlap || ShortPath || RepeatLast;
  }
};

/// The name of a plan with the strategies \p Words, in the shape \p S.
std::string planName(llvm::ArrayRef<llvm::StringRef> Words, const Shape &S);

} // namespace lanewise
