// The counts that a plan takes. It leaves the others to LLVM's code.
#pragma once

#include <cstdint>

namespace lanewise {

/// Below this count in each, the loops of a nest are not worth setting up.
constexpr uint64_t LeastNestCount = 5;

struct CountRange {
  uint64_t Least = 0;
  uint64_t Most = UINT64_MAX;
  /// If not 0, a power of two. LLVM's code is at its best where it needs no
  /// tail.
  uint64_t ExceptMultiplesOf = 0;
  /// Of a nest whose inner loop LLVM vectorizes: a few long rows are its best
  /// case, and are mostly tail for us.
  bool ExceptFewLongRows = false;

  bool contains(uint64_t Count) const {
    return Least <= Count && Count <= Most &&
           (!ExceptMultiplesOf || Count % ExceptMultiplesOf);
  }
  bool isBounded() const { return Most != UINT64_MAX; }
  bool isAll() const { return !Least && !isBounded() && !ExceptMultiplesOf; }
};

} // namespace lanewise
