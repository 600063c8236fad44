// Makes a build's own compiler flags safe to run again for a report.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace lanewise {

using Words = std::vector<std::string>;

/// Splits \p Line as a shell would, but expands nothing.
Words splitCommand(llvm::StringRef Line);

/// \p Flags without those that write into the build, or that hide where the
/// sources are. Response files are read, from \p Directory if it is given.
llvm::Expected<Words> withoutOutputs(llvm::ArrayRef<std::string> Flags,
                                     llvm::StringRef Directory = "");

} // namespace lanewise
