// Turns LLVM's fatal errors, which end the process, into values.
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace lanewise {

/// Runs \p Work on a thread of its own, and waits for it. A fatal error ends
/// only that thread, and with it any thread-local state that was left half
/// done. LLVM cannot be unwound, so what \p Work had allocated is then lost.
llvm::Error runContained(llvm::function_ref<llvm::Error()> Work);

} // namespace lanewise
