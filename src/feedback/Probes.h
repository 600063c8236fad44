// Makes a program keep counts and times for each region, and append those that
// ran to a file when it exits or is unloaded. It needs only the C library, so
// the user's link line stays as it is. Threads may lose each other's counts.
#pragma once

#include "feedback/Fingerprints.h"

namespace lanewise {

/// What a probe is told of its region.
struct ProbeLabel {
  Fingerprint Own, Parent;
};

void addProbe(llvm::Loop *L, ProbeLabel Label);
void addProbe(llvm::MemIntrinsic *Call, ProbeLabel Label);
void addProbe(const Statements &Run, ProbeLabel Label);

/// Defines the functions that the probes of \p M need, if it has any.
void finishProbes(llvm::Module &M, llvm::StringRef Path);

} // namespace lanewise
