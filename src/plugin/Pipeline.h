// The one entry point of every host: the plugin, and the command-line tool.
#pragma once

#include "search/Options.h"

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace lanewise {

/// Adds Lanewise to the -O2 and -O3 pipelines that \p Builder makes, and
/// teaches it the pass name "lanewise".
void registerPasses(llvm::PassBuilder &Builder, Options Opts,
                    llvm::raw_ostream &Report = llvm::outs());

} // namespace lanewise
