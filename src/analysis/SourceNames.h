// Instructions, in the words of the source that they came from.
#pragma once

#include "llvm/IR/DebugLoc.h"
#include <string>

namespace llvm {
class Function;
class DISubprogram;
class Instruction;
class Value;
} // namespace llvm

namespace lanewise {

struct Region;

enum class SourceLanguage : uint8_t { C, Fortran, Rust, Julia, Other };

/// C++ counts as C. Without debug information, it is Other.
SourceLanguage languageOf(const llvm::DISubprogram *Function);

/// Empty if it has none.
std::string variableName(const llvm::Value *V);

/// Such as "the store to 'y' on line 12". Names need debug information; without
/// it this says what it can. Empty for null.
std::string describe(const llvm::Instruction *I);

/// Demangled, and without the hashes of Rust and of ThinLTO.
std::string sourceName(llvm::StringRef Symbol);
/// The same, or the name of a Fortran procedure as it was written.
std::string sourceName(const llvm::Function &F);
/// Without namespaces, parameters and template arguments.
std::string shortName(const llvm::Function &F);
std::string shortName(const llvm::DISubprogram &Function);
/// For a function that is a part of another.
void setSourceName(llvm::Function &F, llvm::StringRef Name);

/// A loop of a standard library, such as an iterator's, is known to the user by
/// the place that called it.
llvm::DebugLoc inUsersCode(llvm::DebugLoc Place);
bool isInLibrary(const llvm::DebugLoc &Place);
bool isInLibrary(const llvm::Function &F);

/// The first and last line of \p R, in the function that has \p Place.
std::pair<unsigned, unsigned> linesOf(const Region &R,
                                      const llvm::DebugLoc &Place);

} // namespace lanewise
