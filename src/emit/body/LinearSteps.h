// A vector's step of a system of linear recurrences: s = A^n s + the sum over
// its n iterations i of A^(n - 1 - i) B x[i].
#pragma once

#include "emit/Lanes.h"

namespace lanewise {

/// The most lanes that the state of a Linear carry has.
unsigned lanesOfState(const Carry::Combination &Sum, const Target &Machine);

/// So many \p Lanes that have the same total as those of \p V.
llvm::Value *sumToLanes(Builder &B, llvm::Value *V, unsigned Lanes);

/// \p V by the modulus, if there is one.
llvm::Value *remainderOf(Builder &B, llvm::Value *V,
                         const Carry::Combination &Sum);

} // namespace lanewise
