// Finds the one region that breaks a build, though the compiler runs many times
// and in any order: each region has a name of bits, and a prefix picks regions.
#pragma once

#include "search/Decision.h"

namespace lanewise {

/// The bits of the \p Number'th region of \p F, the same in every build.
std::string bisectionName(const llvm::Function &F, size_t Number);

/// Says which of \p Decisions changed the code.
void listForBisection(llvm::ArrayRef<Decision> Decisions,
                      llvm::raw_ostream &Out);

} // namespace lanewise
