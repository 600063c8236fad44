// Shuffles that take interleaved records apart, put them together, or slide
// them along. x86's back end has better ways for these than for any shuffle of
// their size, and shares work between the members.
#pragma once

#include "target/Target.h"
#include "llvm/IR/Instructions.h"

namespace lanewise {

/// N, if \p Shuffle takes every Nth lane; else 0.
unsigned strideOf(const llvm::ShuffleVectorInst &Shuffle);

/// The most instructions that \p Shuffle takes, if it is one of those. The
/// figures are fitted to llc's output.
std::optional<double> groupInstructions(const llvm::ShuffleVectorInst &Shuffle,
                                        const Target &Machine);

} // namespace lanewise
