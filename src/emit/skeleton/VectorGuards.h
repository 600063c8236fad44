// Guards between many arrays. Their addresses go into the lanes of a vector,
// and each array that is stored to is tested against all of those at once.
#pragma once

#include "emit/Lanes.h"

namespace lanewise {

/// The numbers of two arrays.
struct ArrayPair {
  unsigned From, To;
};

/// That Low < To - From < High.
struct BadDistance : ArrayPair {
  int64_t Low, High;
};

/// Whether any of \p Guards holds of \p Addresses. Only 32 bits are compared,
/// so there may be a false alarm.
llvm::Value *anyIsTooClose(Builder &B, llvm::ArrayRef<llvm::Value *> Addresses,
                           llvm::ArrayRef<BadDistance> Guards);

/// Whether the bytes from \p Lows up to \p Highs meet, for any of \p Pairs.
llvm::Value *anyTwoMeet(Builder &B, llvm::ArrayRef<llvm::Value *> Lows,
                        llvm::ArrayRef<llvm::Value *> Highs,
                        llvm::ArrayRef<ArrayPair> Pairs);

} // namespace lanewise
