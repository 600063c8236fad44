// How each language spells a remedy.
#pragma once

#include "advice/Remedies.h"

namespace lanewise {

/// What to tell the author of \p L, with {0} for what the remedy changes. Null
/// if the loop's language has no way to ask for it, or if it edits a loop that
/// is a library's.
const char *phraseFor(Remedy Which, const llvm::Loop &L);

} // namespace lanewise
