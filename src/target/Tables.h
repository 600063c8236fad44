// A profile for a core that has none, read from LLVM's scheduling tables.
#pragma once

#include "target/Profile.h"

namespace llvm {
class Target;
class Triple;
} // namespace llvm

namespace lanewise {

/// The tables have no caches and no stalls, and are too kind to gathers and
/// masked stores. Those figures stay \p Compromise's, and so do all if \p Cpu
/// has no tables.
const Profile &profileFromTables(const llvm::Target &BackEnd,
                                 const llvm::Triple &Arch, llvm::StringRef Cpu,
                                 const Profile &Compromise);

} // namespace lanewise
