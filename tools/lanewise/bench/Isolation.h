// Edits a module so that one function is compiled as it would be in a library,
// and the driver around it is the same in every build.
#pragma once

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace lanewise {

/// The functions that \p M defines and \p Name may mean: a symbol, or a C++
/// name with or without its scope and its parameters.
llvm::SmallVector<llvm::Function *> functionsNamed(llvm::Module &M,
                                                   llvm::StringRef Name);

/// Whether \p M defines a function or a variable \p Name, outside any scope.
bool definesName(const llvm::Module &M, llvm::StringRef Name);

/// Lets a std::vector whose elements are in a buffer() reallocate them.
void spareBuffersFromDelete(llvm::Module &M);

/// The first of setup, run and check that \p M does not define, if any.
std::optional<llvm::StringRef> missingEntry(llvm::Module &M);

/// Gives the entries and helpers of the driver \p M the names that the runner
/// uses, which neither C++ mangles nor a kernel has.
void adoptDriver(llvm::Module &M);

/// Keeps \p F from being inlined, or specialized for its arguments.
void hideFromCallers(llvm::Function &F);

/// Deletes what the driver does not need, and keeps vectorizers off what
/// \p Kernel does not.
void trimAround(llvm::Function &Kernel);

/// Whether \p Kernel, or what it calls, may regroup or approximate floats.
bool hasLooseFloats(const llvm::Function &Kernel);

} // namespace lanewise
