// Gathers the plugin's report on one file of source or of IR.
#pragma once

#include "BuildFlags.h"
#include "report/ExplainReport.h"

namespace lanewise {

/// With no \p CPU, it is planned for the build that \p Flags describe, or
/// without flags for this machine. LANEWISE_OPTIONS must ask for JSON.
llvm::Expected<ExplainReport> explainFile(llvm::StringRef Path,
                                          llvm::StringRef CPU,
                                          llvm::ArrayRef<std::string> Flags);

} // namespace lanewise
