#pragma once

#include "llvm/Support/JSON.h"

namespace lanewise {

/// The error names the file and the cause.
llvm::Expected<llvm::json::Value> readJsonFile(llvm::StringRef Path);

} // namespace lanewise
