// What a version of a loop or a nest takes some of its invariants to be.
#pragma once

#include "analysis/Surroundings.h"

namespace lanewise {

/// That Size, a value from outside the region, is Amount more than Base, or
/// without one just Amount. Pointers are that many bytes apart.
struct KnownSize {
  llvm::Value *Size;
  llvm::Value *Base;
  int64_t Amount;
};

/// Tells the versions of one region apart.
struct CaseName {
  enum class Of : uint8_t {
    /// Of the first inner loop whose count is not a constant.
    InnerCount,
    /// By which an index is shifted.
    Shift,
    /// From an iteration's elements to the next one's.
    Stride,
  };
  Of What;
  unsigned Value;

  bool operator==(const CaseName &) const = default;
  /// As in a JSON report.
  llvm::StringRef key() const;
  /// Fingerprints depend on it, so it must not change.
  unsigned number() const {
    return (static_cast<unsigned>(What) << 16) + Value;
  }
};

struct Case {
  CaseName Name;
  llvm::SmallVector<KnownSize, 2> Sizes;
  /// The share of such regions' time that goes into this case.
  double Chance;
  /// Of the outermost loop.
  llvm::ArrayRef<LikelyCount> Counts;
};

/// The most that a version may have, with its inner loops unrolled.
constexpr size_t MostInstructionsOfCase = 600;

/// The likeliest first. Most loops have none, and that is found out quickly.
llvm::SmallVector<Case, 0> likelyCases(const Analyses &A, const llvm::Loop &L);

} // namespace lanewise
