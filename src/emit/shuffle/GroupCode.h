// Loads and stores of whole groups.
#pragma once

#include "emit/Lanes.h"

namespace lanewise {

struct GroupAccess {
  const Plan &P;
  const Group &G;
  const Target &Machine;
  unsigned Lanes;
  /// Of the first member, in the first lane.
  llvm::Value *Address;
  /// May be null.
  llvm::Value *Mask;

  /// A value for each member; null for a gap.
  llvm::SmallVector<llvm::Value *> load(Builder &B) const;
  void store(Builder &B, llvm::ArrayRef<llvm::Value *> Members) const;
};

/// A load or store of consecutive elements. \p Mask may be null.
llvm::Value *loadLanes(Builder &B, llvm::Type *Ty, llvm::Value *Address,
                       llvm::Align Alignment, llvm::Value *Mask);
void storeLanes(Builder &B, llvm::Value *V, llvm::Value *Address,
                llvm::Align Alignment, llvm::Value *Mask);

} // namespace lanewise
