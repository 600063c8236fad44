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

/// For AMD's CPUs, the back end shuffles short vectors with SSE4a, which has no
/// VEX form. Among AVX code, each use takes some 100 ns. This takes the feature
/// from \p F, unless that could keep it from what it \p MayStillInline.
void avoidSse4a(llvm::Function &F, bool MayStillInline);

} // namespace lanewise
