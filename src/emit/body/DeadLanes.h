// A lane in which no iteration runs must raise no floating-point exception: a
// program may trap on those, or test their flags. Its loads give zeros, which
// most operations take quietly. The others get operands that they do.
#pragma once

#include "emit/Lanes.h"

namespace lanewise {

/// Whether \p N could raise one for iterations that do not exist.
bool mayRaiseInDeadLanes(const Plan &P, const Node &N);

/// Makes the lanes of \p Operands that are not \p Active harmless for \p N.
/// \p SomeActiveLane may be null.
void calmDeadLanes(Builder &B, const Node &N,
                   llvm::MutableArrayRef<llvm::Value *> Operands,
                   llvm::Value *Active, llvm::Value *SomeActiveLane);

/// The back end pads a vector to a whole register, with anything. This pads
/// those of such operations first, with copies of their own lanes. Products are
/// left alone in \p Tuples, which have no tail and would pay on every trip.
void padPartialVectors(llvm::Function &F, bool Tuples);

} // namespace lanewise
