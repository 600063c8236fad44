// Several registers at once, each into one lane of the result: by folding, or
// by transposing.
#pragma once

#include "emit/Lanes.h"

namespace lanewise {

/// One round of the tree: combines the lanes that are \p Distance apart in
/// each of the two, and keeps within blocks of \p Block lanes if it can.
llvm::Value *foldPair(Builder &B, Folding Fold, llvm::Value *First,
                      llvm::Value *Second, int Block, int Distance);

/// Transposes each square block that the same lanes of \p Rows make.
llvm::SmallVector<llvm::Value *>
transposeBlocks(Builder &B, llvm::ArrayRef<llvm::Value *> Rows);

/// Lane N of the result is the fold of all the lanes of \p Rows[N].
llvm::Value *foldEach(Builder &B, Folding Fold,
                      llvm::ArrayRef<llvm::Value *> Rows);

} // namespace lanewise
