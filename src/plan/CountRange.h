// The counts that a plan takes. It leaves the others to LLVM's code.
#pragma once

#include <cstdint>

namespace lanewise {

struct CountRange {
  uint64_t Least = 0;
  uint64_t Most = UINT64_MAX;

  bool contains(uint64_t Count) const {
    return Least <= Count && Count <= Most;
  }
  bool isBounded() const { return Most != UINT64_MAX; }
  bool isAll() const { return Least == 0 && !isBounded(); }
};

} // namespace lanewise
