// A load of one element of a table that stays put.
#pragma once

#include "plan/Plan.h"

namespace lanewise {

/// Its address is Base + Offset + the sum of Indices * the size of an element.
struct TableRead {
  /// Uniform.
  NodeId Base;
  int64_t Offset;
  llvm::SmallVector<NodeId, 2> Indices;
  /// If Base is in a global that has a known size, that and the indices in it.
  llvm::GlobalVariable *Global = nullptr;
  int64_t First = 0, Last = 0;

  /// Adds the sum of the indices to \p P.
  NodeId indexIn(Plan &P) const;

  static std::optional<TableRead> of(const Plan &P, NodeId Load);
};

} // namespace lanewise
