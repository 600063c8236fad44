// Masked accesses where the machine has no instruction for them, or a slow one.
#pragma once

#include "emit/Lanes.h"
#include "emit/arm/Arm.h"

namespace lanewise {

/// Data comes in runs, so a mask is often full or empty. And where it is
/// random, it is nearly never either, which is just as predictable.
void storeAvoidingMask(Builder &B, Arm &Code, llvm::Value *V,
                       llvm::Value *Address, llvm::Align Alignment,
                       llvm::Value *Mask, const Target &Machine);

/// Turns the stores of target/SetLanes.h into their loops.
void expandSetLaneStores(Arm &Code);

bool mayLoadAvoidingMask(const Analyses &A, llvm::Type *Ty,
                         const llvm::Value *Address);

/// Loads the other lanes too, where they share a page with one of \p Mask. If
/// that is empty, \p Address must be readable and aligned to the vector.
llvm::Value *loadAvoidingMask(Builder &B, Arm &Code, llvm::Type *Ty,
                              llvm::Value *Address, llvm::Value *Mask,
                              const Target &Machine);

} // namespace lanewise
