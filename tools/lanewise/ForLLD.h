// The wrapper chooses lld for LTO, so it mends the command lines that the usual
// linker takes and lld would refuse.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace lanewise {

/// \p Args are clang's. They come back as they are unless they need mending.
llvm::Expected<std::vector<std::string>>
adaptForLLD(llvm::ArrayRef<std::string> Args);

} // namespace lanewise
