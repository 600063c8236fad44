// What an arm and its function must agree on, in both directions.
#pragma once

#include "llvm/IR/Function.h"

namespace lanewise {

/// Whether \p Kind changes what a function's instructions mean, or how they may
/// be compiled. The others describe the whole function, or its frame.
bool governsInstructions(llvm::Attribute::AttrKind Kind);

/// Has the passes treat \p Arm as a part of \p Parent.
void inheritAttributes(llvm::Function &Arm, const llvm::Function &Parent);

/// Gives \p Parent what it needs to hold the code of \p Arm.
void admitCode(llvm::Function &Parent, const llvm::Function &Arm);

} // namespace lanewise
