// x = in[i];   __builtin_assume(x < 1024);
#pragma once

#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/Instructions.h"

namespace lanewise {

/// What the assumptions that always follow the integer \p Load say of it.
llvm::ConstantRange assumedRange(const llvm::LoadInst &Load);

} // namespace lanewise
