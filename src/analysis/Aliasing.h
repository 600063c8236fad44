// Alias questions that span iterations.
#pragma once

#include "analysis/Region.h"

namespace lanewise {

/// Whether two loads or stores in \p L may touch the same byte, in the same
/// iteration or in different ones.
bool mayOverlap(const Analyses &A, const llvm::Loop &L,
                const llvm::Instruction *First,
                const llvm::Instruction *Second);

/// The same in any region. In a block, each access is made only once.
bool mayOverlap(const Analyses &A, const Region &R,
                const llvm::Instruction *First,
                const llvm::Instruction *Second);

/// Whether \p Store may overwrite what \p Load has read, be it of another type:
/// allocated storage takes the type of each store.
bool mayOverwrite(const Analyses &A, const llvm::Loop &L,
                  const llvm::Instruction *Load,
                  const llvm::Instruction *Store);

/// Whether it may, though \p Load never reads what \p Store wrote.
inline bool differOnlyInType(const Analyses &A, const llvm::Loop &L,
                             const llvm::Instruction *Load,
                             const llvm::Instruction *Store) {
  return !mayOverlap(A, L, Load, Store) && mayOverwrite(A, L, Load, Store);
}

/// Whether it could if the program broke its promise of "restrict".
bool mayBeInPlace(const Analyses &A, const llvm::Instruction *Load,
                  const llvm::Instruction *Store);

/// Whether \p Access loads what nothing ever changes.
bool readsConstant(const llvm::Instruction *Access);

} // namespace lanewise
