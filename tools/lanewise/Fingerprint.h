#pragma once

#include "llvm/Support/Error.h"

namespace lanewise {

/// Prints all that decides what `lanewise cc` makes of a command line and its
/// sources, for a compiler cache to hash.
llvm::Error printFingerprint(llvm::raw_ostream &OS);

} // namespace lanewise
