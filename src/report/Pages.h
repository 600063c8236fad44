// From a JSON report to a self-contained page. Each fails on a report that is
// damaged, or of a newer version.
#pragma once

#include "llvm/Support/JSON.h"

namespace lanewise {

/// For one file, or for a project.
llvm::Expected<std::string> explainPage(const llvm::json::Value &Json);
llvm::Expected<std::string> diffPage(const llvm::json::Value &Json);
llvm::Expected<std::string> benchPage(const llvm::json::Value &Json);

} // namespace lanewise
