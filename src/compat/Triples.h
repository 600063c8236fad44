// Functions that took a triple as text now take a Triple, a few more in each
// version.
#pragma once

#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"

namespace lanewise {

inline llvm::Triple tripleOf(const llvm::Module &M) {
  return llvm::Triple(M.getTargetTriple());
}

/// For lookupTarget, createTargetMachine and setTargetTriple.
inline auto forTarget(const llvm::Triple &Arch) {
#if LLVM_VERSION_MAJOR >= 21
  return Arch;
#else
  return Arch.str();
#endif
}

/// For createMCSubtargetInfo and its relatives.
inline auto forMC(const llvm::Triple &Arch) {
#if LLVM_VERSION_MAJOR >= 22
  return Arch;
#else
  return Arch.str();
#endif
}

} // namespace lanewise
