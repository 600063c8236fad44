// A DotProduct, by x86's sums of pairs of products or as plain arithmetic.
#pragma once

#include "emit/Lanes.h"

namespace lanewise {

/// Whether each value of \p Dot is the one before it, an iteration later.
llvm::SmallVector<bool> findNeighbours(const Analyses &A, const Plan &P,
                                       const Node &Dot);

/// \p AreNeighbours may be given only if every lane was loaded. With \p Early,
/// all the weights are known there, and vectors of every width share their
/// pairs.
llvm::Value *emitDot(Builder &B, llvm::ArrayRef<llvm::Value *> Operands,
                     const Target &Machine,
                     llvm::ArrayRef<bool> AreNeighbours = {},
                     Builder *Early = nullptr);

} // namespace lanewise
