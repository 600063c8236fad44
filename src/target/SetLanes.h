// A masked store that is to become a loop over the lanes that are set. The back
// end would give it a branch for each lane. It stays one instruction while it
// is priced, so that the loop around it is still an innermost one.
#pragma once

#include "llvm/IR/Instruction.h"

namespace lanewise {

constexpr llvm::StringLiteral SetLanesTag = "lanewise.setlanes";

inline bool storesSetLanes(const llvm::Instruction &I) {
  return I.hasMetadata(SetLanesTag);
}

} // namespace lanewise
