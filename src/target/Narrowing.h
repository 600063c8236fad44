// Truncations that the back end merges with the wide operations before them.
#pragma once

#include "llvm/IR/Instruction.h"

namespace lanewise {

struct Narrowing {
  /// The wide operations; none for a plain truncation.
  llvm::SmallVector<const llvm::Value *> Absorbed;
  /// Whether nothing is widened at all: an average, or a product's high half.
  /// Otherwise it is a clamp, which the packs do in passing.
  bool StaysNarrow = false;
  /// How many x86 needs for each register, if it does.
  unsigned Instructions = 1;
  /// Whether the clamp starts at zero.
  bool IsUnsigned = false;

  static Narrowing of(const llvm::Instruction &Trunc);
};

} // namespace lanewise
