// Instructions, in the words of the source that they came from.
#pragma once

#include "llvm/IR/DebugLoc.h"
#include <string>

namespace llvm {
class Function;
class Instruction;
} // namespace llvm

namespace lanewise {

/// Such as "the store to 'y' on line 12". Names need debug information; without
/// it this says what it can. Empty for null.
std::string describe(const llvm::Instruction *I);

/// Demangled, and without the hashes of Rust and of ThinLTO.
std::string sourceName(llvm::StringRef Symbol);
/// The same, or the name of a Fortran procedure as it was written.
std::string sourceName(const llvm::Function &F);
/// For a function that is a part of another.
void setSourceName(llvm::Function &F, llvm::StringRef Name);

/// A loop of a standard library, such as an iterator's, is known to the user by
/// the place that called it.
llvm::DebugLoc inUsersCode(llvm::DebugLoc Place);

} // namespace lanewise
