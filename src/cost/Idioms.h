// Groups of IR instructions that the back end turns into one.
#pragma once

#include "target/Target.h"
#include "llvm/IR/Instructions.h"

namespace lanewise {

/// Whether \p I is only ever part of an addressing mode. Strength reduction
/// makes that true of affine addresses, on every side of a comparison alike.
bool isAddressArithmetic(const llvm::Instruction &I);

/// Whether the load \p I becomes the memory operand of its user.
bool foldsIntoUser(const llvm::Instruction &I, const Target &Machine);

bool fusesIntoBranch(const llvm::Instruction &I);

/// How many phis get a constant from \p Block, each of which takes a move. For
/// a loop, that is only on the way in.
unsigned constantsForPhis(const llvm::BasicBlock &Block);

/// Whether \p V is a multiplication that becomes part of a multiply-add.
bool fusesIntoAdd(const llvm::Value *V, const Target &Machine);

/// Whether the load or store does the shuffle: a broadcast, or an insert of a
/// half.
bool isPartOfAccess(const llvm::ShuffleVectorInst &Shuffle,
                    const Target &Machine);

/// Whether \p V is a pmuldq or a pmuludq.
bool multipliesLowHalves(const llvm::Value *V, const Target &Machine);

/// Whether \p I costs nothing because its user's instruction does its work.
bool isInsideIdiom(const llvm::Instruction &I, const Target &Machine);

/// Whether \p I is the inline assembly of a load that reads ahead.
bool isLoadAhead(const llvm::Instruction &I);

/// Whether \p Call is a memset or a copy that is short enough to become moves.
bool isInlined(const llvm::CallBase &Call);

/// Whether \p Call only marks a pointer for a runtime, and leaves no code.
bool isErasedLater(const llvm::CallBase &Call);

} // namespace lanewise
