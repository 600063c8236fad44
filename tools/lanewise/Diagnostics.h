// Makes every failure, ours or LLVM's, one message and one exit status. Outputs
// are written last, so exiting at once leaves nothing half done.
#pragma once

namespace llvm {
class LLVMContext;
class Twine;
} // namespace llvm

namespace lanewise {

[[noreturn]] void fail(const llvm::Twine &Message);
/// For a failure whose message has been printed.
[[noreturn]] void exitAsFailed();
/// It is 1, unless a subcommand gives that another meaning.
void setFailureStatus(int Status);

/// LLVM's back ends reject some valid IR with a fatal error, which would
/// otherwise look like a crash.
void failOnFatalErrors();

/// Fails on the first error in \p Context and prints its warnings, and with
/// \p ShowRemarks Lanewise's remarks too.
void reportDiagnostics(llvm::LLVMContext &Context, bool ShowRemarks);

} // namespace lanewise
