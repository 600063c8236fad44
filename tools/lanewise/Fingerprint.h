// Tells caches of compiled code what they cannot see for themselves.
#pragma once

#include "llvm/Support/Error.h"

namespace lanewise {

/// Prints all that decides what `lanewise cc` makes of a command line and its
/// sources, for a compiler cache to hash.
llvm::Error printFingerprint(llvm::raw_ostream &OS);

/// For a compiler that links with lld. They also keep ThinLTO's cache from
/// returning what another plugin, or other options, made.
llvm::Expected<std::vector<std::string>> flagsToLoadPluginInLinker();

} // namespace lanewise
