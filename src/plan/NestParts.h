// A nest that is distributed: each part makes some of its stores, in an order
// of its own.
#pragma once

#include "plan/Plan.h"
#include "plan/Shape.h"

namespace lanewise {

/// A value that one part computes for each row, and a later part needs. It goes
/// through a buffer on the stack.
struct HandOver {
  llvm::Instruction *Value;
  /// Stands for the address of the first row's element.
  const llvm::SCEV *Buffer;
  /// Stand-ins for the accesses, which are in no block.
  std::shared_ptr<llvm::Instruction> Load, Store;
};

/// What one part does of the nest.
struct NestSlice {
  NestFacts Whole;
  /// What only other parts compute, the values that it receives included.
  llvm::SmallPtrSet<const llvm::Instruction *, 16> Omitted;
  llvm::SmallVector<HandOver, 1> Sends, Receives;
};

struct NestPart {
  std::shared_ptr<const NestFacts> Facts;
  /// Without one, it is scalar code.
  std::optional<Plan> InLanes;
  Shape S;
};

/// The parts that run before and after the one that a plan describes.
struct OtherParts {
  llvm::SmallVector<NestPart, 0> Before, After;
  /// If not 0, the parts take turns, with at least this many rows each.
  unsigned RowsInTurn = 0;
};

inline bool isHandedOver(const Node &N) {
  return N.isAccess() && !N.origins().empty() &&
         !N.origins()[0].Access->getParent();
}

} // namespace lanewise
