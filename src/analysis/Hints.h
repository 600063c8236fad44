// What the author asked for, through pragmas and function attributes.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <optional>

namespace llvm {
class Function;
class Loop;
} // namespace llvm

namespace lanewise {

struct LikelyCount;

struct Hints {
  /// vectorize_width and interleave_count, or 0.
  unsigned Lanes = 0;
  unsigned Unroll = 0;
  /// vectorize_predicate
  std::optional<bool> MaskedTail;
  /// The author wants vector code, whatever it costs.
  bool Forced = false;
  /// If given, the only counts to price at, unless the count is a constant.
  llvm::ArrayRef<LikelyCount> Counts;

  /// Refuses if the pragmas forbid vector code, or need LLVM's own passes.
  static llvm::Expected<Hints> of(const llvm::Loop &L);
};

/// Refuses if the function's attributes rule our plans out.
llvm::Error checkAttributes(const llvm::Function &F);

/// Whether the author says that no iteration of \p L depends on another.
bool isDeclaredIndependent(const llvm::Loop &L);

/// Marks LLVM's loops that an arm falls back on.
constexpr const char *FallbackMark = "lanewise.fallback";

/// Whether a vectorizer, ours or LLVM's, produced \p L, or is done with it.
bool isVectorizerOutput(const llvm::Loop &L);

/// On a loop that goes round once for each time that a container grows.
constexpr const char *GrowthMark = "lanewise.growth";
bool isAroundGrowth(const llvm::Loop &L);

} // namespace lanewise
