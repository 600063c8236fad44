// From a CPU's name to the code generator for it.
#pragma once

#include "llvm/Support/Error.h"
#include "llvm/Target/TargetMachine.h"

namespace lanewise {

/// \p CPU may be "native". If \p Wanted is empty, the CPU picks the
/// architecture.
llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
createTarget(llvm::Triple Wanted, llvm::StringRef CPU);

/// Replaces the CPU and features that the functions of \p M were built for.
void retarget(llvm::Module &M, const llvm::TargetMachine &Machine);

} // namespace lanewise
