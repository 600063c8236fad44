// Gathers the plugin's reports on every C and C++ file of a build.
#pragma once

#include "BuildFlags.h"
#include "report/ExplainReport.h"

namespace lanewise {

struct ProjectRequest {
  /// The compile_commands.json.
  llvm::StringRef Path;
  /// A regular expression for the files to take; empty for all.
  llvm::StringRef Only;
  /// These follow each command's own flags.
  Words Flags;
  /// 0 for one a core.
  unsigned Jobs = 0;
};

/// Prints progress, and each file's failure, to standard
/// error; it is an error only if they all fail. LANEWISE_OPTIONS must ask for
/// JSON.
llvm::Expected<ExplainReport> explainProject(const ProjectRequest &Request);

} // namespace lanewise
