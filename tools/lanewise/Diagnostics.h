// Makes every failure, ours or LLVM's, one message and exit status 1. Outputs
// are written last, so exiting at once leaves nothing half done.
#pragma once

namespace llvm {
class LLVMContext;
class Twine;
} // namespace llvm

namespace lanewise {

[[noreturn]] void fail(const llvm::Twine &Message);

/// LLVM's back ends reject some valid IR with a fatal error, which would
/// otherwise look like a crash.
void failOnFatalErrors();

/// Fails on the first error in \p Context and prints its warnings, and with
/// \p ShowRemarks Lanewise's remarks too.
void reportDiagnostics(llvm::LLVMContext &Context, bool ShowRemarks);

} // namespace lanewise
