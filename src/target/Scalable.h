// The length of SVE's registers. Plans have fixed lengths, but LLVM's own code,
// which they compete with, is often scalable.
#pragma once

#include "llvm/IR/Function.h"

namespace lanewise {

/// The vscale that \p F is compiled for, if there is only one.
std::optional<unsigned> knownVScale(const llvm::Function &F);

/// That, or else the vscale of the core that \p F is tuned for.
unsigned expectedVScale(const llvm::Function &F);
unsigned vscaleOfCore(llvm::StringRef Cpu);

int64_t expectedSize(llvm::TypeSize Size, const llvm::Function &F);

} // namespace lanewise
